use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use tokio::sync::Mutex;

use super::Engine;

/// One connection. Clients get equal turns at the workers and at memory.
#[derive(Clone)]
pub struct Client {
    pub(super) id: u64,
    /// Held while queueing for memory, so that a client has one place in that queue.
    pub(super) memory_turn: Arc<Mutex<()>>,
}

/// One call of a client. A client's calls share its turns equally.
#[derive(Clone)]
pub struct Caller {
    pub engine: Arc<Engine>,
    pub(super) client: Client,
    pub(super) id: u64,
}

impl Client {
    pub fn new() -> Self {
        Self { id: next_id(), memory_turn: Arc::default() }
    }

    pub fn call(&self, engine: &Arc<Engine>) -> Caller {
        Caller { engine: engine.clone(), client: self.clone(), id: next_id() }
    }
}

/// Unique, and larger than every earlier one.
pub(super) fn next_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
