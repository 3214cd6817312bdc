//! Turns queries into as few builds as possible, and runs those fairly within the limits.
//!
//! An *intake* answers what the cache holds and groups the rest. Each group then joins the
//! *flight* of its table in the registry, and a *pass* on the worker pool builds the flights
//! that share a board. Answers come back over a channel, and closing it is how a caller cancels.

mod caller;
mod intake;
mod memory;
mod pass;
mod pending;
mod pool;
mod registry;
mod stats;
mod tables;
mod turns;
mod waiter;

use std::sync::Arc;

pub use caller::{Caller, Client};
use memory::Memory;
use parking_lot::RwLock;
#[cfg(test)]
pub use pass::PANICKING_K;
pub use pending::Pending;
use pool::Pool;
use registry::Registry;
pub use stats::Stats;
pub use tables::Chunk;

use crate::model::Limits;

pub struct Engine {
    pub limits: Limits,
    pub stats: Stats,
    registry: RwLock<Registry>,
    memory: Arc<Memory>,
    pool: Arc<Pool>,
}

/// What the engine holds at one moment.
pub struct Load {
    pub cache_bytes: u64,
    pub leased_bytes: u64,
    /// Groups that are waiting or being built.
    pub groups: usize,
}

impl Engine {
    pub fn new(
        limits: Limits,
        cache_bytes: u64,
        threads: usize,
    ) -> Result<Arc<Self>, rayon::ThreadPoolBuildError> {
        Ok(Arc::new(Self {
            limits,
            stats: Stats::default(),
            registry: RwLock::new(Registry::new(cache_bytes)),
            memory: Memory::new(limits.memory_bytes),
            pool: Pool::new(threads)?,
        }))
    }

    pub fn load(&self) -> Load {
        let registry = self.registry.read();
        Load {
            cache_bytes: registry.cache_bytes(),
            leased_bytes: self.memory.leased(),
            groups: registry.flight_count(),
        }
    }
}
