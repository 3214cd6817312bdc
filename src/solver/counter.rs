//! The dynamic programme on exact integers.

use dashu_int::UBig;

use super::{Table, cost, grid::Layers, pace::pause, reduce::stage_of, table::Fractions};
use crate::model::{Group, Question};

/// Counts the paths on one board, move by move.
pub struct Counter {
    group: Group,
    done: u64,
    layers: Layers<UBig>,
}

impl Counter {
    pub async fn new(group: Group) -> Self {
        let layers = Layers::before_moving(&group, UBig::ONE).await;
        Self { group, done: 0, layers }
    }

    /// The table after `k` moves, which is no fewer than last time.
    pub async fn table(&mut self, k: u64) -> Table {
        let denominator = UBig::from(self.group.moves.len()).pow(k as usize);
        let numerators = if self.group.question == Question::Unbounded {
            vec![denominator.clone()]
        } else {
            self.advance_to(k).await;
            self.layers.read(UBig::clone).await
        };
        Table::exact(self.layers.grid.fold, Fractions { numerators, denominator, are_paths: true })
            .await
    }

    async fn advance_to(&mut self, k: u64) {
        let bits_per_move = (self.group.moves.len() as f64).log2();
        while self.done < k {
            let (board, stage_end) = stage_of(&self.group, self.done, k);
            self.layers.grow_to(&self.group, board).await;
            while self.done < stage_end {
                let grid = &self.layers.grid;
                let work =
                    cost::exact_step(grid.fold, &grid.moves, self.done as f64 * bits_per_move);
                self.layers.step(work).await;
                self.done += 1;
                pause().await;
            }
        }
    }
}
