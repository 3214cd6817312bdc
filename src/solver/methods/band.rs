//! The questions without a k on small or narrow boards, by elimination within the band.
//!
//! Each pivot is the sum of what leaves its row (Grassmann, Taksar and Heyman). Nothing is ever
//! subtracted, so tiny and huge answers keep their relative accuracy under any bias.

use pulp::Arch;

use super::equations::{self, Equations, Solver, band_bound};
use crate::{
    model::{Error, Group, Limits, Question},
    solver::{
        method::{Cost, Method, OVERHEAD, each_alone, reduced_board},
        operator::Stencil,
        simd::vectorised,
        slices::Pauses,
        table::Table,
        wide::Wide,
    },
};

pub static METHOD: Method = Method {
    name: "band",
    cost,
    board: reduced_board,
    start: |group, _| each_alone(group, async |group| solve(&Equations::new(&group).await).await),
};

/// D - A as the product of a lower and an upper triangle, whose entries are all negated.
struct Factors {
    band: usize,
    /// Row by row, from `band` before the diagonal to as many after it. The diagonal is the pivot.
    entries: Vec<Wide>,
    is_transposed: bool,
}

fn cost(group: &Group, _: &Limits) -> Option<Cost> {
    // On the smallest boards, iterating gives expected moves to the last bit.
    let is_classic = group.question == Question::ExpectedMoves
        && group.rules.is_plain()
        && group.board.is_classic();
    if group.exact || !group.has_no_k() || is_classic {
        return None;
    }
    let (stencil, band) = (Stencil::of(group), band_bound(group));
    let (setting_up, memory) = equations::overhead(&stencil);
    let work = stencil.cells() * (0.8 * band * band + 25.0 * band) + setting_up + OVERHEAD;
    Some(Cost {
        work,
        memory: memory + 16.0 * stencil.cells() * (2.0 * band + 1.0),
        ..Cost::default()
    })
}

pub async fn solve(equations: &Equations) -> Result<Table, Error> {
    equations.table(&mut Factors::new(equations).await).await.ok_or_else(Error::lost)
}

impl Factors {
    async fn new(equations: &Equations) -> Self {
        let (links, mut pauses) = (equations.links().await, Pauses::default());
        let (size, band, arch) = (links.rows().len(), links.band(), Arch::new());
        let (width, mut leaks) = (2 * band + 1, Vec::<Wide>::with_capacity(size));
        let mut entries = Vec::<Wide>::with_capacity(size * width);
        for (at, (links, &total)) in links.rows().zip(&equations.totals).enumerate() {
            entries.resize((at + 1) * width, Wide::ZERO);
            let (done, row) = entries.split_at_mut(at * width);
            for &(to, weight) in links {
                row[band + to as usize - at] += &weight.into();
            }
            let mut leak = Wide::from(total - links.iter().map(|link| link.1).sum::<u32>());
            for earlier in at.saturating_sub(band)..at {
                let (before, rest) = row.split_at_mut(band + earlier - at + 1);
                let (factor, upper) =
                    (&mut before[band + earlier - at], &done[earlier * width + band..][..=band]);
                if !factor.is_zero() {
                    let factor = {
                        *factor = *factor / upper[0];
                        *factor
                    };
                    leak += &factor.term(leaks[earlier]);
                    vectorised(
                        arch,
                        #[inline(always)]
                        || {
                            rest.iter_mut()
                                .zip(&upper[1..])
                                .for_each(|(entry, &term)| *entry += &factor.term(term))
                        },
                    );
                }
                pauses.count().await;
            }
            row.iter_mut().for_each(|entry| *entry = entry.normalised());
            leaks.push(leak.normalised());
            row[band] = row[band + 1..].iter().copied().chain([leak]).sum();
            pauses.count().await;
        }
        Self { band, entries, is_transposed: equations.is_transposed() }
    }

    #[inline]
    fn entry(&self, row: usize, column: usize) -> Wide {
        let (row, column) = if self.is_transposed { (column, row) } else { (row, column) };
        self.entries[row * (2 * self.band + 1) + self.band + column - row]
    }
}

impl Solver for Factors {
    async fn solve(&mut self, mut x: Vec<Wide>, _: f64) -> Option<Vec<Wide>> {
        let (size, mut pauses) = (x.len(), Pauses::default());
        for is_forward in [true, false] {
            for step in 0..size {
                let at = if is_forward { step } else { size - 1 - step };
                let known = if is_forward {
                    at.saturating_sub(self.band)..at
                } else {
                    at + 1..size.min(at + 1 + self.band)
                };
                let terms = known
                    .filter(|&other| !x[other].is_zero())
                    .map(|other| self.entry(at, other).term(x[other]));
                let sum: Wide = terms.chain([x[at]]).sum();
                // The pivots belong to the upper triangle, which a transpose has first.
                x[at] =
                    if is_forward == self.is_transposed { sum / self.entry(at, at) } else { sum };
                pauses.count().await;
            }
        }
        Some(x)
    }
}
