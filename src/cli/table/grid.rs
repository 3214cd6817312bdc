use std::collections::HashMap;

use anyhow::{Result, ensure};
use knight_service::{
    client::v1::TableChunks,
    v1::{Region, Rules},
};

use super::mark::Mark;
use crate::cli::{magnitude::Magnitude, progress};

/// 400 MB of values and logarithms.
const MOST_SQUARES: i128 = 25_000_000;
/// Significant digits in a picture or a terminal.
const DIGITS: usize = 4;

/// A rectangle of values, row by row.
pub struct Grid {
    pub rows: Axis,
    pub columns: Axis,
    pub values: Vec<Magnitude>,
    /// Walls, pits and targets, by the index of their cell.
    marks: HashMap<usize, Mark>,
    /// In a distribution, what arrives on a target is part of the answer.
    shows_arrivals: bool,
    /// The number of moves, which decides how many digits of a tiny value can be trusted.
    k: i64,
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub value: Magnitude,
    pub mark: Option<Mark>,
}

/// Which rows, or columns, of the board the cells stand for.
#[derive(Clone, Copy)]
pub struct Axis {
    first: i64,
    /// Squares to a cell.
    step: usize,
    pub len: usize,
}

impl Grid {
    pub async fn receive(mut chunks: TableChunks, region: Region, k: i64) -> Result<Self> {
        let Region { row, column, height, width, .. } = region;
        // A size under 1 is left for the server to name.
        let squares = i128::from(height.max(0)) * i128::from(width.max(0));
        ensure!(
            squares <= MOST_SQUARES,
            "{height} x {width} is over {MOST_SQUARES} squares; use --region or knight precompute"
        );
        let progress = progress::of_rows(squares as u64);
        let mut cells = Vec::with_capacity(squares as usize);
        while let Some(chunk) = chunks.next().await? {
            let pairs = chunk.values.into_iter().zip(chunk.log_values);
            cells.extend(pairs.map(|(value, log)| Magnitude { value, log }));
            progress.set_position(cells.len() as u64);
        }
        ensure!(squares > 0 && cells.len() as i128 == squares, "the server's table has gaps");
        let axis = |first, len: i64| Axis { first, step: 1, len: len as usize };
        let (rows, columns) = (axis(row, height), axis(column, width));
        Ok(Self { rows, columns, values: cells, marks: HashMap::new(), shows_arrivals: false, k })
    }

    pub fn mark(&mut self, rules: &Rules, is_distribution: bool) {
        self.shows_arrivals = is_distribution;
        for (list, mark) in [&rules.walls, &rules.pits, &rules.targets].into_iter().zip(Mark::ALL) {
            let index = |row, column| {
                Some(self.rows.index(row)? * self.columns.len + self.columns.index(column)?)
            };
            let indices = list.iter().filter_map(|square| index(square.row, square.column));
            self.marks.extend(indices.map(|index| (index, mark)));
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        (0..self.values.len()).map(|index| self.cell(index))
    }

    /// Each row's number on the board, and its cells.
    pub fn lines(&self) -> impl Iterator<Item = (i64, impl Iterator<Item = Cell>)> {
        let line = move |row| {
            (0..self.columns.len).map(move |column| self.cell(row * self.columns.len + column))
        };
        self.rows.labels().zip((0..self.rows.len).map(line))
    }

    fn cell(&self, index: usize) -> Cell {
        let value = self.values[index];
        Cell {
            value,
            mark: self.marks.get(&index).copied().or(value.is_infinite().then_some(Mark::Infinity)),
        }
    }

    pub fn text(&self, cell: Cell) -> String {
        match cell.mark {
            Some(Mark::Target) if self.shows_arrivals => format!("T:{}", self.number(cell.value)),
            Some(mark) => mark.symbol().to_owned(),
            None => self.number(cell.value),
        }
    }

    pub fn number(&self, value: Magnitude) -> String {
        value.rounded(self.k, DIGITS)
    }

    /// The length of the longest [`text`](Self::text).
    pub fn text_width(&self) -> usize {
        self.cells().map(|cell| self.text(cell).len()).max().unwrap_or(0)
    }

    /// Averages blocks of squares until the grid fits. Sampling would alias the board's colours.
    pub fn shrunk_to(&self, most_rows: usize, most_columns: usize) -> Self {
        let (rows, columns) =
            (self.rows.shrunk_to(most_rows), self.columns.shrunk_to(most_columns));
        let mut shrunk = Self { rows, columns, values: Vec::new(), marks: HashMap::new(), ..*self };
        for index in 0..rows.len * columns.len {
            let span =
                |at: usize, axis: Axis, of: Axis| at * axis.step..of.len.min((at + 1) * axis.step);
            let across = span(index % columns.len, columns, self.columns);
            let down = span(index / columns.len, rows, self.rows);
            let block = down.flat_map(|row| {
                across.clone().map(move |column| self.cell(row * self.columns.len + column))
            });
            // Walls only show where there is nothing else.
            let open = block.filter(|cell| cell.mark != Some(Mark::Wall));
            let mark = open.clone().map(|cell| cell.mark).max().unwrap_or(Some(Mark::Wall));
            shrunk.marks.extend(mark.map(|mark| (index, mark)));
            shrunk.values.push(mean(open.map(|cell| cell.value)));
        }
        shrunk
    }

    /// Says what a cell is, if it is not one square.
    pub fn caption(&self) -> Option<String> {
        let (height, width) = (self.rows.step, self.columns.step);
        (height * width > 1).then(|| format!("each cell is the mean of {height} x {width} squares"))
    }
}

impl Axis {
    pub fn label(self, index: usize) -> i64 {
        self.first + (index * self.step) as i64
    }

    pub fn labels(self) -> impl Iterator<Item = i64> {
        (0..self.len).map(move |index| self.label(index))
    }

    pub fn label_width(self) -> usize {
        self.label(self.len - 1).to_string().len()
    }

    fn index(self, label: i64) -> Option<usize> {
        usize::try_from(label - self.first).ok().filter(|&index| index < self.len)
    }

    fn shrunk_to(self, most: usize) -> Self {
        let step = self.len.div_ceil(most.max(1));
        // An even step gives each block as many light squares as dark ones.
        let step = if step > 1 { step.next_multiple_of(2) } else { 1 };
        Self { step, len: self.len.div_ceil(step), ..self }
    }
}

/// Through the logarithms, which are right where the values have underflowed.
fn mean(block: impl Iterator<Item = Magnitude> + Clone) -> Magnitude {
    let count = block.clone().count();
    match block.clone().max_by(|a, b| a.log.total_cmp(&b.log)) {
        None => Magnitude::from_log(f64::NEG_INFINITY),
        Some(top) if count == 1 || top.log.is_infinite() => top,
        Some(Magnitude { log: top, .. }) => {
            let sum: f64 = block.map(|cell| (cell.log - top).exp()).sum();
            Magnitude::from_log(top + (sum / count as f64).ln())
        }
    }
}
