//! From solutions in floating point to the table.

use super::Equations;
use crate::{
    model::Question,
    solver::{
        operator::{At, Landing, NEVER},
        slices::Pauses,
        table::Table,
        wide::Wide,
    },
};

/// The relative error that an answer may have, with room for what is made of it.
const ACCURACY: f64 = 1e-10;
/// The same for means whose differences make up a variance.
const FULL_ACCURACY: f64 = 1e-15;
/// Past this, the rounding of a mean is more than a move, and differences that small are noise.
const HUGE_MEAN_BITS: i64 = 46;

/// Solves one set of equations for any b.
pub trait Solver {
    /// `None` if it cannot keep every unknown to the relative `accuracy`.
    async fn solve(&mut self, b: Vec<Wide>, accuracy: f64) -> Option<Vec<Wide>>;
}

impl Equations {
    pub async fn table(&self, solver: &mut impl Solver) -> Option<Table> {
        let is_variance = self.question == Question::MovesVariance;
        let b = self.constants.iter().map(|&constant| constant.into()).collect();
        let mut x = solver.solve(b, if is_variance { FULL_ACCURACY } else { ACCURACY }).await?;
        if is_variance {
            x = solver.solve(self.scatter(&x).await, ACCURACY).await?;
        }
        let (fold, mut values) = (self.terrain.fold, self.settled.clone());
        for (&cell, x) in self.unknowns.iter().zip(&x) {
            let is_chance = self.question == Question::EventualArrival;
            values[fold.number(cell)] = if is_chance { x.value().at_most_one() } else { x.value() };
        }
        for class in &self.classes {
            let visits = |&cell: &At| {
                Wide::from(self.terrain.odds(cell).total)
                    * self.place(cell).map_or(1.into(), |place| x[place])
            };
            let all: Wide = class.chunks(256).map(|cells| cells.iter().map(visits).sum()).sum();
            class.iter().for_each(|cell| values[fold.number(*cell)] = (all / visits(cell)).value());
        }
        Some(Table::new(fold, values))
    }

    /// D times the variance, over one move, of the moves that it counts and the mean after it.
    async fn scatter(&self, means: &[Wide]) -> Vec<Wide> {
        let counted = |landing, later| if landing == Landing::Lost { 0 } else { later + 1 };
        let fixed_length = self
            .terrain
            .settled_moves(counted, |one, other| if one == other { one } else { NEVER })
            .await;
        let noise = Wide::new(2e-14 * (self.unknowns.len() as f64 / 625.0).max(1.0).sqrt(), 0);
        let (mut scatter, mut pauses) = (Vec::with_capacity(means.len()), Pauses::default());
        for (&cell, &mean) in self.unknowns.iter().zip(means) {
            let square = |(landing, weight): (Landing, u32)| {
                let later = if let Landing::Free(to) = landing { self.place(to) } else { None };
                let moves = [
                    Wide::from(u32::from(landing != Landing::Lost)),
                    later.map_or(Wide::ZERO, |to| means[to]),
                ];
                let distance = mean.distance(moves.into_iter().sum());
                let is_noise =
                    mean.exponent >= HUGE_MEAN_BITS && distance.log() < (noise * mean).log();
                if is_noise || distance.is_zero() {
                    Wide::ZERO
                } else {
                    distance * distance * weight.into()
                }
            };
            let varies = fixed_length[self.terrain.fold.number(cell)] == NEVER;
            scatter.push(if varies {
                self.terrain.landings(cell).map(square).sum()
            } else {
                Wide::ZERO
            });
            pauses.count().await;
        }
        scatter
    }
}
