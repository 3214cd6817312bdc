//! Layers hold path counts, not probabilities: a move is then nothing but additions, scaling by a
//! power of two is exact, and the one division comes at the end.

use futures_util::{FutureExt, future::BoxFuture};

use crate::{
    model::{Error, Group, Limits, Square, Value},
    solver::{
        method::{Run, Wanted},
        operator::{Grid, Layers},
        shortcuts::{Fold, stage_of},
        slices::pause,
        table::Table,
        wide::{Wide, power_of_two},
    },
};

/// Sums never fall below their smallest term, so that is kept near the bottom of the range.
const FLOOR: i64 = -1000;
const CEILING: i64 = 1020;
/// Room for growth below which rescaling would come too often.
const LEAST_ROOM: i64 = 96;
/// The widest span of values, in bits, that one exponent serves.
pub const PLAIN_BITS: i64 = CEILING - FLOOR - LEAST_ROOM;

/// Steps one board forward, through the smaller boards that its first moves can feel.
pub struct Stepper {
    group: Group,
    limits: Limits,
    done: u64,
    state: State,
}

enum State {
    Unstarted,
    /// A count is its entry times `2^scale`. Nothing overflows up to move `safe_until`.
    Plain {
        layers: Layers<f64>,
        scale: i64,
        safe_until: u64,
    },
    /// From move `since`, the counts have spanned more than a double does.
    Wide {
        layers: Layers<Wide>,
        since: u64,
    },
    Extinct,
}

impl Stepper {
    pub fn new(group: Group, limits: Limits) -> Self {
        Self { group, limits, done: 0, state: State::Unstarted }
    }

    /// Turns a count of paths into their chance.
    fn probability(&self) -> impl Fn(Wide) -> Value + use<> {
        let sequences = Wide::power(self.group.rules.moves.len(), self.done);
        move |count| (count / sequences).value().at_most_one()
    }

    pub async fn advance_to(&mut self, k: u64) -> Result<(), Error> {
        if matches!(self.state, State::Unstarted) {
            let layers = Layers::before_moving(&self.group, power_of_two(FLOOR)).await;
            let safe_until = moves_within(CEILING - FLOOR, &layers.grid);
            self.state = State::Plain { layers, scale: -FLOOR, safe_until };
        }
        while self.done < k {
            let (board, stage_end) = stage_of(&self.group, self.done, k);
            match &mut self.state {
                State::Plain { safe_until, .. } if *safe_until == self.done => self.rescale().await,
                State::Plain { layers, safe_until, .. } => {
                    layers.grow_to(&self.group, board).await;
                    let end = stage_end.min(*safe_until);
                    layers.advance(end - self.done).await;
                    self.done = end;
                }
                State::Wide { layers, since } => {
                    layers.grow_to(&self.group, board).await;
                    let work = layers.grid.wide_work();
                    // The plan may not have foreseen this slower path.
                    self.limits.check_work((k - *since) as f64 * work)?;
                    while self.done < stage_end {
                        layers.step(work).await;
                        self.done += 1;
                        if self.done.is_multiple_of(16) {
                            pause().await;
                        }
                    }
                }
                State::Unstarted | State::Extinct => self.done = k,
            }
        }
        Ok(())
    }

    /// Moves the smallest count back to the floor, or gives up on a shared exponent.
    async fn rescale(&mut self) {
        let State::Plain { layers, scale, safe_until } = &mut self.state else { return };
        let (mut least, mut most) = (i32::MAX, 0);
        for entries in layers.current.chunks(1 << 18) {
            // As integers, because those comparisons vectorise.
            for high_bits in entries.iter().map(|entry| (entry.to_bits() >> 32) as i32) {
                least = least.min(if high_bits == 0 { i32::MAX } else { high_bits });
                most = most.max(high_bits);
            }
            pause().await;
        }
        if most == 0 {
            self.state = State::Extinct;
            return;
        }
        let [least, most] = [least, most]
            .map(|high_bits| Wide::new(f64::from_bits((high_bits as u64) << 32), 0).exponent);
        if most - least >= PLAIN_BITS {
            let layers = layers.converted(|&entry| Wide::new(entry, *scale)).await;
            self.state = State::Wide { layers, since: self.done };
            return;
        }
        // The whole factor may be too small for a double.
        let shift = least - FLOOR;
        let factors = [shift / 2, shift - shift / 2].map(|half| power_of_two(-half));
        for entries in layers.current.chunks_mut(1 << 18) {
            for entry in entries {
                *entry = *entry * factors[0] * factors[1];
            }
            pause().await;
        }
        *scale += shift;
        *safe_until = self.done + moves_within(CEILING - (most + 1 - shift), &layers.grid);
    }
}

impl Run for Stepper {
    fn advance(&mut self, k: u64, _: Wanted) -> BoxFuture<'_, Result<(), Error>> {
        self.advance_to(k).boxed()
    }

    fn table(&mut self) -> BoxFuture<'_, Table> {
        let probability = self.probability();
        Box::pin(async move {
            match &self.state {
                State::Plain { layers, scale, .. } => {
                    let fold = Fold::of(&self.group, layers.grid.fold.board);
                    let convert = |&entry: &f64| probability(Wide::new(entry, *scale));
                    Table::new(fold, layers.read_folded(fold, convert).await)
                }
                State::Wide { layers, .. } => {
                    Table::new(layers.grid.fold, layers.read(|&count| probability(count)).await)
                }
                State::Unstarted | State::Extinct => Table::impossible(self.group.board),
            }
        })
    }

    fn values<'a>(&'a mut self, squares: &'a [Square]) -> BoxFuture<'a, Vec<Value>> {
        let probability = self.probability();
        let values = match &self.state {
            State::Plain { layers, scale, .. } => {
                // The table's cell, which the other half of a quadrant may differ from by a rounding.
                let fold = Fold::of(&self.group, layers.grid.fold.board);
                let entry = |&square| layers.current[layers.grid.index(fold.cell(square))];
                squares.iter().map(|square| probability(Wide::new(entry(square), *scale))).collect()
            }
            State::Wide { layers, .. } => {
                squares.iter().map(|&square| probability(*layers.at(square))).collect()
            }
            State::Unstarted | State::Extinct => vec![Value::ZERO; squares.len()],
        };
        std::future::ready(values).boxed()
    }
}

/// How many moves cannot multiply a count by more than `2^bits`.
fn moves_within(bits: i64, grid: &Grid) -> u64 {
    bits as u64 / u64::from(grid.moves.len().max(2).next_power_of_two().ilog2())
}
