use std::sync::Arc;

use tokio::sync::mpsc::UnboundedSender;

use super::memory::{Lease, UNLEASED_BYTES};
use crate::{
    model::{Error, Exact, Group, Square, Value},
    solver::{Table, pace::pause},
};

/// A table, or why there will be none.
pub type Outcome = Result<Arc<Table>, Error>;

/// The position of a query among those of one intake.
pub type Slot = u32;

/// The way back to a caller. It needs no bound of its own: each slot is delivered once.
pub type Replies = UnboundedSender<Delivery>;

pub enum Delivery {
    Values(Vec<(Slot, Value)>),
    Exact(Slot, Value, Exact),
    Table(Arc<Table>, Lease),
    Failed(Vec<Slot>, Error),
}

/// A caller's interest in one table.
pub struct Waiter {
    pub replies: Replies,
    /// What to look up. No squares at all asks for the table itself.
    pub squares: Vec<(Slot, Square)>,
}

impl Waiter {
    pub fn has_left(&self) -> bool {
        self.replies.is_closed()
    }

    /// Hands over what was asked of `group`, whose table lives in `lease`.
    pub async fn serve(self, group: &Group, outcome: &Outcome, lease: &Lease) {
        let send = |delivery| self.replies.send(delivery).is_ok();
        let squares = self.squares.iter().copied();
        match outcome {
            Err(error) => {
                send(Delivery::Failed(squares.map(|(slot, _)| slot).collect(), error.clone()));
            }
            Ok(table) if self.squares.is_empty() => {
                let lease =
                    if table.bytes() > UNLEASED_BYTES { lease.clone() } else { Lease::default() };
                send(Delivery::Table(table.clone(), lease));
            }
            Ok(table) if group.exact => {
                for (slot, square) in squares {
                    if !send(Delivery::Exact(
                        slot,
                        table.value(Some(square)),
                        table.fraction(Some(square)),
                    )) {
                        return;
                    }
                    pause().await;
                }
            }
            Ok(table) => {
                send(Delivery::Values(
                    squares.map(|(slot, square)| (slot, table.value(Some(square)))).collect(),
                ));
            }
        }
    }
}
