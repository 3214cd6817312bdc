//! The flags that change the game, and the rules that they make on a board of n rows.

mod drawing;
mod moves;
mod piece;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use knight_service::{
    client::v1::Client,
    v1::{self, Move, Query, Rules, Square},
};

use self::{drawing::Drawing, moves::MoveList, piece::Piece};
use super::{integer, square::Places};

/// The board's shape and the piece.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Rules")]
pub struct PieceArgs {
    /// Columns on the board, which then has n rows [default: n]
    #[arg(long, value_parser = parse_width, allow_negative_numbers = true)]
    pub width: Option<i64>,
    /// The piece that moves
    #[arg(long, value_enum, ignore_case = true, default_value_t = Piece::Knight)]
    piece: Piece,
    /// The moves to pick from, as changes in row and column, such as "1,2 -2,1". A weight follows
    /// a colon: "0,1:3 0,-1:2"
    #[arg(long, value_parser = moves::parse, allow_hyphen_values = true, conflicts_with = "piece")]
    moves: Option<MoveList>,
}

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Rules")]
pub struct RulesArgs {
    #[command(flatten)]
    piece: PieceArgs,
    /// What becomes of a move off the board or into a wall
    #[arg(long, value_enum, ignore_case = true, default_value_t = Edges::Fall)]
    edges: Edges,
    /// Join the last row to the first, the last column to the first, or both
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',')]
    wrap: Vec<Wrap>,
    /// Squares that count as off the board, as names or pairs: "e4 d5" or "4,4 3,3"
    #[arg(long, value_name = "SQUARES", allow_hyphen_values = true)]
    walls: Vec<Places>,
    /// Squares that end the walk
    #[arg(long, value_name = "SQUARES", allow_hyphen_values = true)]
    pits: Vec<Places>,
    /// Squares that end the walk as an arrival
    #[arg(long, value_name = "SQUARES", allow_hyphen_values = true)]
    targets: Vec<Places>,
    /// A board drawn in text, in place of N: . free, # wall, O pit, T target, S start
    #[arg(long, value_name = "FILE", conflicts_with = "width")]
    board: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Edges {
    /// It ends the walk
    Fall,
    /// It is never picked, as in chess
    Legal,
    /// It is used up, and the piece stays
    Stay,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Wrap {
    Rows,
    Columns,
    #[value(alias = "torus")]
    Both,
}

/// The flags, with the drawing that they name.
#[derive(Clone)]
pub struct Game {
    args: RulesArgs,
    drawing: Option<Drawing>,
}

impl RulesArgs {
    pub fn read(mut self) -> Result<Game> {
        let drawing = self.board.as_deref().map(Drawing::read).transpose()?;
        self.piece.width = drawing.as_ref().map(|drawing| drawing.columns).or(self.piece.width);
        Ok(Game { args: self, drawing })
    }
}

impl Game {
    /// The n that the drawing fixes.
    pub fn rows(&self) -> Option<i64> {
        self.drawing.as_ref().map(|drawing| drawing.rows)
    }

    pub fn columns(&self, n: i64) -> i64 {
        self.args.piece.width.unwrap_or(n)
    }

    pub fn start(&self) -> Option<Square> {
        self.drawing.as_ref()?.start
    }

    pub fn piece(&self) -> &PieceArgs {
        &self.args.piece
    }

    /// Whether [`Self::rules`] depend on n.
    pub fn varies(&self) -> bool {
        let has_names = self.marked().iter().flat_map(|list| *list).any(Places::has_names);
        has_names || self.drawing.is_some() || self.piece().slides()
    }

    pub fn rules(&self, n: i64) -> Result<Option<Rules>> {
        if let Some(rows) = self.rows() {
            ensure!(n == rows, "n is {n}, but the drawn board has {rows} rows");
        }
        let mut rules = self.piece().rules(n)?.unwrap_or_default();
        rules.set_edges(match self.args.edges {
            Edges::Fall => v1::Edges::Unspecified,
            Edges::Legal => v1::Edges::Legal,
            Edges::Stay => v1::Edges::Stay,
        });
        let wraps = |axis| self.args.wrap.iter().any(|&wrap| wrap == axis || wrap == Wrap::Both);
        (rules.wrap_rows, rules.wrap_columns) = (wraps(Wrap::Rows), wraps(Wrap::Columns));

        let mut lists =
            self.drawing.as_ref().map(|drawing| drawing.marked.clone()).unwrap_or_default();
        for (list, typed) in lists.iter_mut().zip(self.marked()) {
            for places in typed {
                list.extend(places.on(n, self.columns(n))?);
            }
        }
        [rules.walls, rules.pits, rules.targets] = lists;
        ensure!(
            rules.walls.is_empty() || !self.piece().slides(),
            "the {} would jump over the walls; give the jumps that you mean with --moves",
            self.piece().name()
        );
        Ok(Some(rules).filter(|rules| *rules != Rules::default()))
    }

    pub fn has_targets(&self) -> bool {
        !self.args.targets.is_empty()
            || self.drawing.as_ref().is_some_and(|drawing| !drawing.marked[2].is_empty())
    }

    fn marked(&self) -> [&[Places]; 3] {
        [&self.args.walls, &self.args.pits, &self.args.targets]
    }
}

impl PieceArgs {
    pub fn rules(&self, n: i64) -> Result<Option<Rules>> {
        let mut rules = Rules::default();
        rules.width = self.width;
        if self.moves.is_some() || self.piece != Piece::Knight {
            rules.moves = self.moves(n)?;
        }
        Ok(Some(rules).filter(|rules| *rules != Rules::default()))
    }

    /// In ascending order, so that equal sets compare equal.
    pub fn moves(&self, n: i64) -> Result<Vec<Move>> {
        let mut moves = match &self.moves {
            Some(list) => list.0.clone(),
            None => self.piece.moves(n, self.width.unwrap_or(n))?,
        };
        moves.sort_unstable_by_key(|jump| (jump.row, jump.column));
        Ok(moves)
    }

    /// Whether its moves depend on the board's size.
    pub fn slides(&self) -> bool {
        self.piece.slides()
    }

    /// For a title or a message.
    pub fn name(&self) -> String {
        self.moves
            .as_ref()
            .map_or_else(|| self.piece.to_string(), |list| format!("{}-move piece", list.0.len()))
    }

    /// Has the server judge typed moves, so that bulk work fails once and not on every row.
    pub async fn check(&self, client: &Client) -> Result<()> {
        if self.moves.is_none() {
            return Ok(());
        }
        let mut probe = Query::new(1, 0, 0, 0);
        probe.rules = self.rules(1)?;
        match client.solve(&[probe]).await?.pop().and_then(|answer| answer.error) {
            Some(error) => bail!(error.message),
            None => Ok(()),
        }
    }
}

fn parse_width(text: &str) -> Result<i64, String> {
    Some(integer::argument(text)?).filter(|&width| width >= 1).ok_or("it must be at least 1".into())
}
