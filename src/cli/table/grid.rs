use anyhow::{Result, ensure};
use knight_service::{client::TableChunks, proto::Region};

use crate::cli::{magnitude::Magnitude, progress};

/// 400 MB of values and logarithms.
const MOST_SQUARES: i128 = 25_000_000;
/// Significant digits in a picture or a terminal.
const DIGITS: usize = 4;

/// A rectangle of values, row by row.
pub struct Grid {
    pub rows: Axis,
    pub columns: Axis,
    pub cells: Vec<Magnitude>,
    /// The number of moves, which decides how many digits of a tiny value can be trusted.
    k: i64,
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
        let Region { row, column, height, width } = region;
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
        Ok(Self { rows: axis(row, height), columns: axis(column, width), cells, k })
    }

    /// Each row's number on the board, and its cells.
    pub fn lines(&self) -> impl Iterator<Item = (i64, &[Magnitude])> {
        self.rows.labels().zip(self.cells.chunks(self.columns.len))
    }

    pub fn text(&self, value: Magnitude) -> String {
        value.rounded(self.k, DIGITS)
    }

    /// The length of the longest [`text`](Self::text).
    pub fn text_width(&self) -> usize {
        self.cells.iter().map(|&cell| self.text(cell).len()).max().unwrap_or(0)
    }

    /// Averages blocks of squares until the grid fits. Sampling would alias the board's colours.
    pub fn shrunk_to(&self, most_rows: usize, most_columns: usize) -> Self {
        let (rows, columns) =
            (self.rows.shrunk_to(most_rows), self.columns.shrunk_to(most_columns));
        let bands = self.cells.chunks(rows.step * self.columns.len);
        let cells = bands.flat_map(|band| {
            (0..columns.len).map(move |column| {
                let start = column * columns.step;
                let span = start..(start + columns.step).min(self.columns.len);
                mean(band.chunks(self.columns.len).flat_map(move |line| &line[span.clone()]))
            })
        });
        Self { rows, columns, cells: cells.collect(), k: self.k }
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

    fn shrunk_to(self, most: usize) -> Self {
        let step = self.len.div_ceil(most.max(1));
        // An even step gives each block as many light squares as dark ones.
        let step = if step > 1 { step.next_multiple_of(2) } else { 1 };
        Self { step, len: self.len.div_ceil(step), ..self }
    }
}

/// Through the logarithms, which are right where the values have underflowed.
fn mean<'a>(block: impl Iterator<Item = &'a Magnitude> + Clone) -> Magnitude {
    let count = block.clone().count();
    match block.clone().max_by(|a, b| a.log.total_cmp(&b.log)) {
        Some(&top) if count == 1 || top.is_zero() => top,
        top => {
            let top = top.map_or(0.0, |top| top.log);
            let sum: f64 = block.map(|cell| (cell.log - top).exp()).sum();
            Magnitude::from_log(top + (sum / count as f64).ln())
        }
    }
}
