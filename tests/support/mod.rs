//! What the tests and the benchmarks share.

#![allow(dead_code, reason = "each of them uses a part")]

pub mod chain;
pub mod echo;
pub mod process;
pub mod reference;
pub mod wire;
