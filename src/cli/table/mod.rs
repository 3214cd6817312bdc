//! `knight table`: a whole board, as a heat map or as data.

mod data;
mod figure;
mod grid;
mod png;
mod scale;
mod svg;
mod terminal;

use std::{
    env,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use knight_service::{
    client::{Client, TableChunks},
    proto::{DistributionRequest, Quantity, Region, TableRequest},
};

use self::{figure::Figure, grid::Grid};
use super::{
    connection::ConnectionArgs, integer, output::Output, rules::RulesArgs, square::Square,
};

const EXAMPLES: &str = "\
Examples:
  knight table 8 10                         chance of surviving 10 moves from each square
  knight table 8 --expected                 expected moves from each square
  knight table 8 4 --from b1                where it stands after 4 moves from b1
  knight table 100 500 --output board.png   also .svg, .csv and .npy
  knight table 1e9 50 --region 0,0,12,12    one corner of a huge board";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct TableArgs {
    /// The board's side
    #[arg(value_parser = integer::argument, allow_negative_numbers = true)]
    n: i64,
    /// The number of moves
    #[arg(value_parser = integer::argument, allow_negative_numbers = true)]
    #[arg(required_unless_present = "expected")]
    k: Option<i64>,
    /// Show the expected number of moves that land on the board; takes no K
    #[arg(long, conflicts_with_all = ["k", "from"])]
    expected: bool,
    /// Show where the piece stands after K moves from here: ROW,COLUMN or a name such as e4
    #[arg(long, value_name = "SQUARE")]
    from: Option<String>,
    /// Show only this part of the board
    #[arg(long, value_name = "ROW,COLUMN,HEIGHT,WIDTH", value_parser = parse_region)]
    region: Option<Region>,
    /// Colour by the logarithm; for NPY, write the natural logarithms
    #[arg(long)]
    log: bool,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The output's format [default: by the extension of --output, or txt]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    rules: RulesArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Txt,
    Csv,
    Npy,
    Png,
    Svg,
}

/// What is asked for, and of which board.
struct Question {
    n: i64,
    /// `None` asks for expected moves.
    k: Option<i64>,
    from: Option<Square>,
    region: Option<Region>,
    rules: RulesArgs,
}

pub async fn run(args: TableArgs) -> Result<()> {
    let TableArgs { n, k, region, rules, log, .. } = args;
    let format = args.format.map_or_else(|| Format::of_output(args.output.as_deref()), Ok)?;
    let parse_square =
        |text: String| Square::parse(&text.split(',').collect::<Vec<_>>(), n, rules.columns(n));
    let from = args.from.map(parse_square).transpose()?;
    let question = Question { n, k, from, region, rules };

    let output = Output::open(args.output.as_deref())?;
    let is_terminal = output.is_terminal();
    ensure!(
        !(is_terminal && matches!(format, Format::Npy | Format::Png)),
        "this format needs --output FILE"
    );
    let client = args.connection.connect().await?;
    let grid = Grid::receive(question.ask(&client), question.region(), k.unwrap_or(0)).await?;

    let title = question.title();
    let mut out = BufWriter::new(output);
    match format {
        Format::Txt if is_terminal && wants_colour() => {
            terminal::draw(&mut out, &grid, &title, log)?
        }
        Format::Txt => terminal::print(&mut out, &grid, &title)?,
        Format::Csv => data::write_csv(&mut out, &grid, question.column_name())?,
        Format::Npy => data::write_npy(&mut out, &grid, log)?,
        Format::Png => png::write(&mut out, &Figure::new(&grid, &title, log, png::MOST_CELLS))?,
        Format::Svg => svg::write(&mut out, &Figure::new(&grid, &title, log, svg::MOST_CELLS))?,
    }
    out.flush()?;
    out.into_parts().0.commit()
}

impl Question {
    fn ask(&self, client: &Client) -> TableChunks {
        let Self { n, k, region, .. } = *self;
        let rules = self.rules.to_proto();
        let Some(Square { row, column }) = self.from else {
            let quantity = k.map_or(Quantity::ExpectedMoves, |_| Quantity::Survival).into();
            let request = TableRequest { n, k, quantity, rules, region, ..Default::default() };
            return client.tables(TableRequest { with_log: true, ..request });
        };
        let (row, column) = (Some(row), Some(column));
        let request =
            DistributionRequest { n, k, row, column, rules, region, ..Default::default() };
        client.distribution(DistributionRequest { with_log: true, ..request })
    }

    fn region(&self) -> Region {
        let board = Region { row: 0, column: 0, height: self.n, width: self.rules.columns(self.n) };
        self.region.unwrap_or(board)
    }

    fn column_name(&self) -> &'static str {
        if self.k.is_some() { "probability" } else { "expected_moves" }
    }

    fn title(&self) -> String {
        let piece = self.rules.piece_name();
        let board = format!("the {} x {} board", self.n, self.rules.columns(self.n));
        let Some(k) = self.k else { return format!("Expected moves of the {piece} on {board}") };
        let moves = format!("{k} move{}", if k == 1 { "" } else { "s" });
        match self.from {
            Some(Square { row, column }) => {
                format!("Where the {piece} is on {board} after {moves} from ({row}, {column})")
            }
            None => format!("Chance that the {piece} is still on {board} after {moves}"),
        }
    }
}

impl Format {
    fn of_output(path: Option<&Path>) -> Result<Self> {
        let Some(extension) = path.and_then(Path::extension) else { return Ok(Self::Txt) };
        Self::from_str(&extension.to_string_lossy(), true).ok().with_context(|| {
            format!("cannot write .{}; use .csv, .npy, .png, .svg or .txt", extension.display())
        })
    }
}

fn wants_colour() -> bool {
    env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

fn parse_region(text: &str) -> Result<Region, String> {
    match text.split(',').map(integer::argument).collect::<Result<Vec<_>, _>>()?[..] {
        [row, column, height, width] => Ok(Region { row, column, height, width }),
        _ => Err("give four numbers, such as 0,0,8,8".into()),
    }
}
