//! One module for each way to compute a table: when it applies, what it costs and how it runs.

pub mod certain;
pub mod count;
pub mod die_out;
pub mod eliminate;
pub mod impossible;
pub mod iterate;
pub mod lanczos;
mod stages;
pub mod step;
