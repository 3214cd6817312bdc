use std::ops::{Deref, Range};

use pulp::Arch;

use super::{
    block::LANES,
    stencil::{Margins, Stencil},
};
use crate::model::Axis;

/// Where each cell of a stencil lies in a layer, such that no move needs a bounds test.
///
/// A row holds its cells, then the *halo* (copies of cells that lie across a fold), then zeros
/// for what is off the board, which also serve as the left edge of the next row. Rows start on
/// whole vectors, and spare rows lie above and below.
#[derive(Debug)]
pub struct Grid {
    stencil: Stencil,
    pub arch: Arch,
    spare_rows: usize,
    /// Where each row starts, spare rows included, and where the last one ends.
    starts: Vec<usize>,
    /// As (cell, copy). Those of each row's cells lie together.
    halo: Vec<(usize, usize)>,
    /// Where each row's part of `halo` starts, and where the last one ends.
    halo_starts: Vec<usize>,
}

impl Grid {
    pub fn new(stencil: Stencil) -> Self {
        let Margins { spare_rows, halo_width, reach } = stencil.margins();
        let (fold, height) = (stencil.fold, stencil.fold.height());
        let nearest_length = |row: i64| fold.row_length(row.clamp(0, height as i64 - 1) as usize);

        let mut starts = Vec::with_capacity(height + 2 * spare_rows + 1);
        let mut end = 0;
        for row in -(spare_rows as i64)..=(height + spare_rows) as i64 {
            starts.push(end);
            end += (nearest_length(row) + halo_width + reach).next_multiple_of(LANES);
        }

        let index = |(row, column): (usize, usize)| starts[spare_rows + row] + column;
        let (mut copies, mut halo_starts) = (Vec::new(), vec![0; height + 1]);
        for row in 0..height + stencil.moves.reach(Axis::Rows) as usize {
            let length = nearest_length(row as i64);
            for column in (if row < height { length } else { 0 })..length + halo_width {
                if let Some(cell) = fold.cell_at(row as i64, column as i64) {
                    copies.push((cell, index((row, column))));
                    halo_starts[cell.0 + 1] += 1;
                }
            }
        }
        for row in 0..height {
            halo_starts[row + 1] += halo_starts[row];
        }
        let (mut halo, mut places) = (vec![(0, 0); copies.len()], halo_starts.clone());
        for (cell, copy) in copies {
            halo[places[cell.0]] = (index(cell), copy);
            places[cell.0] += 1;
        }
        Self { stencil, arch: Arch::new(), spare_rows, starts, halo, halo_starts }
    }

    /// Entries in a layer.
    pub fn len(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    /// Where a row starts. Spare rows count from -1 upwards and from the height downwards.
    #[inline(always)]
    pub fn start(&self, row: isize) -> usize {
        self.starts[self.spare_rows.wrapping_add_signed(row)]
    }

    /// The starts of `rows`, and of `margin` more rows on either side.
    #[inline(always)]
    pub fn starts_around(&self, rows: &Range<usize>, margin: usize) -> &[usize] {
        &self.starts[self.spare_rows + rows.start - margin..self.spare_rows + rows.end + margin]
    }

    #[inline(always)]
    pub fn index(&self, (row, column): (usize, usize)) -> usize {
        self.start(row as isize) + column
    }

    /// Where a row's own cells lie.
    #[inline(always)]
    pub fn row(&self, row: usize) -> Range<usize> {
        let start = self.start(row as isize);
        start..start + self.fold.row_length(row)
    }

    /// Runs of rows that are short enough to convert or copy between two pauses.
    pub fn row_runs(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        runs(self.fold.height(), 32_768 / self.fold.width())
    }

    /// Brings the whole halo up to date.
    pub fn mirror<C: Clone>(&self, layer: &mut [C]) {
        self.mirror_rows(0..self.fold.height(), layer, 0);
    }

    /// Makes the copies of `rows` within `part`, a piece of a layer that starts at entry `offset`.
    #[inline]
    pub fn mirror_rows<C: Clone>(&self, rows: Range<usize>, part: &mut [C], offset: usize) {
        for &(cell, copy) in &self.halo[self.halo_starts[rows.start]..self.halo_starts[rows.end]] {
            part[copy - offset] = part[cell - offset].clone();
        }
    }

    pub fn clear_halo(&self, layer: &mut [f64]) {
        for &(_, copy) in &self.halo {
            layer[copy] = 0.0;
        }
    }
}

impl Deref for Grid {
    type Target = Stencil;

    #[inline(always)]
    fn deref(&self) -> &Stencil {
        &self.stencil
    }
}

pub(super) fn runs(count: usize, length: usize) -> impl Iterator<Item = Range<usize>> {
    let length = length.max(1);
    (0..count).step_by(length).map(move |first| first..count.min(first + length))
}
