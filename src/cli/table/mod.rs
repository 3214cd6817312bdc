//! `knight table`: a whole board, as a heat map or as data.

mod data;
mod figure;
mod grid;
mod mark;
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
    client::v1::{Client, TableChunks},
    v1::{DistributionRequest, Region, Rules, Square, TableRequest},
};

use self::{figure::Figure, grid::Grid};
use super::{
    connection::ConnectionArgs,
    integer,
    output::Output,
    question::{Quantity, QuantityArgs},
    rules::RulesArgs,
    square,
};

const EXAMPLES: &str = "\
Examples:
  knight table 8 10                         chance of surviving 10 moves from each square
  knight table 8 --expected                 expected moves from each square
  knight table 8 4 --from b1                where it stands after 4 moves from b1
  knight table --board maze.txt --piece wazir --edges legal --expected
  knight table 100 500 --output board.png   also .svg, .csv and .npy
  knight table 1e9 50 --region 0,0,12,12    one corner of a huge board";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct TableArgs {
    /// The board's side; --board takes its place
    #[arg(value_parser = integer::argument, allow_negative_numbers = true)]
    #[arg(required_unless_present = "board")]
    n: Option<i64>,
    /// The number of moves
    #[arg(value_parser = integer::argument, allow_negative_numbers = true)]
    #[arg(required_unless_present_any = ["expected", "quantity", "board"], conflicts_with = "board")]
    k: Option<i64>,
    #[command(flatten)]
    quantity: QuantityArgs,
    /// Show where the piece stands after K moves from here: ROW,COLUMN or a name such as e4
    #[arg(long, value_name = "SQUARE", conflicts_with_all = ["expected", "quantity"])]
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
    columns: i64,
    k: Option<i64>,
    quantity: Quantity,
    from: Option<Square>,
    region: Option<Region>,
    rules: Option<Rules>,
    piece: String,
}

pub async fn run(args: TableArgs) -> Result<()> {
    let TableArgs { region, log, .. } = args;
    let format = args.format.map_or_else(|| Format::of_output(args.output.as_deref()), Ok)?;
    let (quantity, game) = (args.quantity.get(), args.rules.read()?);
    let (n, k) = game.rows().map_or((args.n.unwrap_or(0), args.k), |rows| (rows, args.n));
    ensure!(k.is_none() || quantity.allows_k(), "this quantity takes no k");
    ensure!(k.is_some() || !quantity.needs_k(), "give K, the number of moves");
    quantity.check(&game)?;
    let (columns, rules, piece) = (game.columns(n), game.rules(n)?, game.piece().name());
    let parse_square =
        |text: String| square::parse(&text.split(',').collect::<Vec<_>>(), n, columns);
    let from = args.from.map(parse_square).transpose()?;
    let question = Question { n, columns, k, quantity, from, region, rules, piece };

    let output = Output::open(args.output.as_deref())?;
    let is_terminal = output.is_terminal();
    ensure!(
        !(is_terminal && matches!(format, Format::Npy | Format::Png)),
        "this format needs --output FILE"
    );
    let client = args.connection.connect().await?;
    let mut grid = Grid::receive(question.ask(&client), question.region(), k.unwrap_or(0)).await?;
    question.rules.iter().for_each(|rules| grid.mark(rules, from.is_some()));

    let title = question.title();
    let mut out = BufWriter::new(output);
    match format {
        Format::Txt if is_terminal && wants_colour() => {
            terminal::draw(&mut out, &grid, &title, log)?
        }
        Format::Txt => terminal::print(&mut out, &grid, &title)?,
        Format::Csv => data::write_csv(&mut out, &grid, quantity.name())?,
        Format::Npy => data::write_npy(&mut out, &grid, log)?,
        Format::Png => png::write(&mut out, &Figure::new(&grid, &title, log, png::MOST_CELLS))?,
        Format::Svg => svg::write(&mut out, &Figure::new(&grid, &title, log, svg::MOST_CELLS))?,
    }
    out.flush()?;
    out.into_parts().0.commit()
}

impl Question {
    fn ask(&self, client: &Client) -> TableChunks {
        let (rules, region) = (self.rules.clone(), self.region);
        let Some((from, k)) = self.from.zip(self.k) else {
            let mut request = TableRequest::new(self.n, self.k);
            (request.quantity, request.rules) = (self.quantity.code(), rules);
            (request.region, request.with_log) = (region, true);
            return client.tables(request);
        };
        let mut request = DistributionRequest::new(self.n, k, from.row, from.column);
        (request.rules, request.region, request.with_log) = (rules, region, true);
        client.distribution(request)
    }

    fn region(&self) -> Region {
        self.region.unwrap_or(Region::new(0, 0, self.n, self.columns))
    }

    fn title(&self) -> String {
        let (piece, board) = (&self.piece, format!("the {} x {} board", self.n, self.columns));
        let moves = self.k.map(|k| format!("{k} move{}", if k == 1 { "" } else { "s" }));
        match (self.quantity, moves, self.from) {
            (_, Some(moves), Some(Square { row, column, .. })) => {
                format!("Where the {piece} is on {board} after {moves} from ({row}, {column})")
            }
            (Quantity::Arrival, Some(moves), _) => {
                format!("Chance that the {piece} reaches a target on {board} within {moves}")
            }
            (_, Some(moves), _) => {
                format!("Chance that the {piece} is still on {board} after {moves}")
            }
            (Quantity::Arrival, ..) => {
                format!("Chance that the {piece} ever reaches a target on {board}")
            }
            (Quantity::Variance, ..) => format!("Variance of the moves of the {piece} on {board}"),
            (Quantity::ReturnMoves, ..) => {
                format!("Expected moves until the {piece} returns, on {board}")
            }
            _ => format!("Expected moves of the {piece} on {board}"),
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
        [row, column, height, width] => Ok(Region::new(row, column, height, width)),
        _ => Err("give four numbers, such as 0,0,8,8".into()),
    }
}
