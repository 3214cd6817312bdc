//! Corrects the stencil's sums where the rules make cells differ.

use std::ops::Range;

/// A cell's new count is its gain times the stencil's sum, plus what it keeps of its old count.
#[derive(Debug, Default)]
pub struct Gains {
    /// For each entry of a layer. It is 0 where no walk goes on, and above 1 where the moves that
    /// are left share the chance of those that are not.
    pub factors: Vec<f64>,
    /// As (entry, weight), in order.
    pub kept: Vec<(usize, u32)>,
    /// Where each row's part of `kept` starts, and where the last one ends.
    pub kept_starts: Vec<usize>,
    pub largest: f64,
}

impl Gains {
    #[inline]
    pub fn kept_in(&self, rows: Range<usize>) -> &[(usize, u32)] {
        &self.kept[self.kept_starts[rows.start]..self.kept_starts[rows.end]]
    }

    pub fn kept_at(&self, row: usize, entry: usize) -> u32 {
        let kept = self.kept_in(row..row + 1);
        kept.binary_search_by_key(&entry, |&(entry, _)| entry).map_or(0, |found| kept[found].1)
    }
}
