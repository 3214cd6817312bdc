//! Group in, table out. No runtime and no protobuf: `docs/methods.md` has the mathematics.
//!
//! A group is [`reduce`]d to the board that its walk can feel, [`plan`]ned, and then built.

mod build;
mod certain;
mod cost;
mod counter;
mod expected;
mod fold;
mod grid;
mod kernel;
mod lanczos;
pub mod pace;
mod plan;
mod reduce;
mod stepper;
mod table;
#[cfg(test)]
mod tests;
mod vector;
mod view;
mod wide;

pub use build::Build;
pub use certain::certain_survival;
use fold::Fold;
pub use kernel::instruction_set;
pub use plan::{Method, Plan, plan, plan_range};
pub use reduce::{is_small, reduce};
pub use table::Table;
pub use view::View;
