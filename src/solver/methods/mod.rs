//! One module for each way to compute a table: when it applies, what it costs and how it runs.

mod anchored;
pub mod balance;
pub mod band;
pub mod certain;
pub mod count;
pub mod die_out;
pub mod eliminate;
mod equations;
pub mod graded;
pub mod impossible;
pub mod iterate;
pub mod lanczos;
pub mod square;
mod stages;
pub mod step;
