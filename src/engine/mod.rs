//! Turns queries into as few builds as possible, and runs those fairly within the limits.
//!
//! A [`Call`] has the verbs: answer these queries, stream these tables, estimate those. It answers what the cache
//! holds, and groups the rest. Each group waits in the registry for a build, which runs on the
//! worker pool and serves every k of its family. Dropping a result is how a caller cancels.

mod answers;
mod build;
mod cache;
mod call;
mod chunks;
mod classic;
mod lookup;
mod memory;
mod paused;
mod pool;
mod registry;
mod schedule;
mod state;
mod stats;
mod tables;
mod turns;
mod waiter;

pub use answers::Answers;
#[cfg(test)]
pub use build::PANICKING_K;
pub use call::{Call, Connection};
pub use chunks::Chunk;
pub use state::Engine;
pub use tables::Estimate;
