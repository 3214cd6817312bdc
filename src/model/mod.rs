//! Validated values. Whatever is built from these types needs no further checks.

mod board;
mod error;
mod group;
mod limits;
mod moves;
mod rules;
mod value;

pub use board::{Board, Region, Square};
pub use error::{Error, ErrorKind};
pub use group::{Group, Queries, Question, TableRange, move_count};
pub use limits::Limits;
pub use moves::{Axis, MoveSet};
pub use rules::Rules;
pub use value::{Exact, Value};
