//! The dynamic programme on exact integers.

use std::f64::consts::LOG10_2;

use dashu_int::UBig;
use futures_util::{FutureExt, future::BoxFuture};

use super::stages;
use crate::{
    model::{Error, Group, Limits, Question},
    solver::{
        method::{Cost, Method, OVERHEAD, Run, Wanted},
        operator::{Layers, Stencil},
        shortcuts::{Fold, stage_of},
        slices::pause,
        table::{Fractions, Table, fraction_work},
    },
};

pub static METHOD: Method = Method {
    name: "count",
    cost,
    board: stages::board,
    start: |group, _| Box::new(Counter { group: Group { k: 0, ..group }, layers: None }),
};

/// Counts the paths on one board, move by move.
struct Counter {
    /// Its k is the number of moves made.
    group: Group,
    /// `None` before the first move, and without edges.
    layers: Option<Layers<UBig>>,
}

fn cost(group: &Group, _: &Limits) -> Option<Cost> {
    if !group.exact || !(group.is_walk() || group.question == Question::Unbounded) {
        return None;
    }
    let bits = bits_after(group, group.k as f64);
    let digits = (bits * LOG10_2).floor() + 1.0;
    if group.question == Question::Unbounded {
        return Some(Cost { work: fraction_work(digits), memory: bits, digits, ..Cost::default() });
    }
    let stencil = Stencil::of(group);
    let table = OVERHEAD + stencil.cells() * (60.0 + bits / 100.0) + 3.0 * bits;
    Some(Cost {
        work: stages::work(group, |stencil, k| move_work(stencil, bits_after(group, k))) + table,
        memory: stencil.memory(3.0 * 24.0) + 3.0 * stencil.cells() * (32.0 + bits / 7.0),
        digits,
        next_k: move_work(&stencil, bits) + table,
        ..Cost::default()
    })
}

fn bits_after(group: &Group, moves: f64) -> f64 {
    moves * (group.rules.moves.len() as f64).log2()
}

fn move_work(stencil: &Stencil, bits: f64) -> f64 {
    stencil.cells() * (stencil.moves.len() as f64 + 1.0) * (11.0 + bits / 150.0) + 20.0
}

impl Counter {
    async fn advance_to(&mut self, k: u64) {
        let Self { group, layers } = self;
        if group.question == Question::Unbounded {
            group.k = k;
            return;
        }
        let layers = match layers {
            Some(layers) => layers,
            None => layers.insert(Layers::before_moving(group, UBig::ONE).await),
        };
        while group.k < k {
            let (board, stage_end) = stage_of(group, group.k, k);
            layers.grow_to(group, board).await;
            while group.k < stage_end {
                layers.step(move_work(&layers.grid, bits_after(group, group.k as f64))).await;
                group.k += 1;
                pause().await;
            }
        }
    }
}

impl Run for Counter {
    fn advance(&mut self, k: u64, _: Wanted) -> BoxFuture<'_, Result<(), Error>> {
        self.advance_to(k).map(Ok).boxed()
    }

    fn table(&mut self) -> BoxFuture<'_, Table> {
        Box::pin(async {
            let denominator = UBig::from(self.group.rules.moves.len()).pow(self.group.k as usize);
            let (fold, numerators) = match &self.layers {
                Some(layers) => (layers.grid.fold, layers.read(UBig::clone).await),
                None => (Fold::none(self.group.board), vec![denominator.clone()]),
            };
            Table::exact(fold, Fractions { numerators, denominator, are_paths: true }).await
        })
    }
}
