//! Validated values. Whatever is built from these types needs no further checks.

mod board;
mod error;
mod group;
mod limits;
mod moves;
mod value;

pub use board::{Board, Region, Square};
pub use error::{Error, ErrorKind};
pub use group::{Group, Question, TableOrder, move_count};
pub use limits::Limits;
pub use moves::{Axis, MoveSet};
pub use value::{Exact, Value};
