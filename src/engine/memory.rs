use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Client;

/// Needs up to this go without a lease, so that small queries never wait behind large ones.
/// A call has few tasks under way at once, which keeps their total bounded.
pub const UNLEASED_BYTES: u64 = 2 << 20;

/// Bytes for each permit, because a semaphore hands out only 2^32 at a time.
const UNIT: u64 = 64 << 10;

/// The memory that builds, and tables held for slow readers, share.
pub struct Memory {
    permits: Arc<Semaphore>,
    total: u32,
}

/// Memory that is given back once every clone is dropped.
#[derive(Clone, Default)]
pub struct Lease {
    _permits: Option<Arc<OwnedSemaphorePermit>>,
}

impl Memory {
    pub fn new(bytes: u64) -> Self {
        let total = units(bytes);
        Self { permits: Arc::new(Semaphore::new(total as usize)), total }
    }

    /// Waits until `bytes` are free.
    pub async fn lease(&self, client: &Client, bytes: u64) -> Lease {
        if bytes <= UNLEASED_BYTES {
            return Lease::default();
        }
        let _turn = client.memory_turn.lock().await;
        let permits = self.permits.clone().acquire_many_owned(units(bytes).min(self.total)).await;
        Lease { _permits: permits.ok().map(Arc::new) }
    }

    pub fn leased(&self) -> u64 {
        (u64::from(self.total) - self.permits.available_permits() as u64) * UNIT
    }
}

fn units(bytes: u64) -> u32 {
    u32::try_from(bytes.div_ceil(UNIT)).unwrap_or(u32::MAX)
}
