use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Client, caller::next_id};

/// Needs up to this go without a lease, so that small queries never wait behind large ones.
/// A call has few tasks under way at once, which keeps their total bounded.
pub const UNLEASED_BYTES: u64 = 2 << 20;

/// The memory that builds, and tables held for slow readers, share.
///
/// A request may pass the oldest waiting one, but only into room that the older will not need.
/// So a large one holds up nobody who fits beside it, and is never starved by them.
pub struct Memory {
    total: u64,
    ledger: Mutex<Ledger>,
    changed: Notify,
}

/// Bytes by ticket, oldest first.
#[derive(Default)]
struct Ledger {
    waiting: BTreeMap<u64, u64>,
    leased: BTreeMap<u64, u64>,
}

/// Memory that is given back once every clone is dropped.
#[derive(Clone, Default)]
pub struct Lease {
    _ticket: Option<Arc<Ticket>>,
}

/// An entry in the ledger, waiting or leased.
struct Ticket {
    memory: Arc<Memory>,
    number: u64,
}

impl Memory {
    pub fn new(total: u64) -> Arc<Self> {
        Arc::new(Self { total, ledger: Mutex::default(), changed: Notify::new() })
    }

    /// Waits until `bytes` are free.
    pub async fn lease(self: &Arc<Self>, client: &Client, bytes: u64) -> Lease {
        if bytes <= UNLEASED_BYTES {
            return Lease::default();
        }
        let _turn = client.memory_turn.lock().await;
        let ticket = Ticket { memory: self.clone(), number: next_id() };
        loop {
            let changed = self.changed.notified();
            if self.grant(ticket.number, bytes.min(self.total)) {
                return Lease { _ticket: Some(Arc::new(ticket)) };
            }
            changed.await;
        }
    }

    fn grant(&self, ticket: u64, bytes: u64) -> bool {
        let Ledger { waiting, leased } = &mut *self.ledger.lock();
        let leased_from = |first| leased.range(first..).map(|(_, bytes)| bytes).sum::<u64>();
        let older = waiting.first_key_value().filter(|&(&oldest, _)| oldest < ticket);
        let reserved = older.map_or(0, |(&oldest, &needs)| needs + leased_from(oldest));
        if leased_from(0).max(reserved) > self.total - bytes {
            waiting.insert(ticket, bytes);
            return false;
        }
        leased.insert(ticket, bytes);
        if waiting.remove(&ticket).is_some() {
            self.changed.notify_waiters();
        }
        true
    }

    pub fn leased(&self) -> u64 {
        self.ledger.lock().leased.values().sum()
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let Ledger { waiting, leased } = &mut *self.memory.ledger.lock();
        waiting.remove(&self.number);
        leased.remove(&self.number);
        self.memory.changed.notify_waiters();
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn small_requests_pass_a_waiting_one_without_starving_it() {
        let memory = Memory::new(100 << 20);
        let lease = |mebibytes: u64| {
            let memory = memory.clone();
            async move { memory.lease(&Client::new(), mebibytes << 20).await }.boxed()
        };
        let first = lease(50).now_or_never().unwrap();
        let mut large = lease(70);
        assert!((&mut large).now_or_never().is_none());

        let _passing = lease(25).now_or_never().unwrap();
        assert!(lease(10).now_or_never().is_none(), "it fits now, but not beside the large one");

        drop(first);
        let _large = large.now_or_never().unwrap();
        assert_eq!(memory.leased(), 95 << 20);
    }
}
