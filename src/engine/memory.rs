use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::pool::next_id;

/// Needs up to this go without a lease, so that small queries never wait behind large ones.
/// A call has few tasks under way at once, which keeps their total bounded.
pub const UNLEASED_BYTES: u64 = 2 << 20;

/// The memory that builds, and tables held for slow readers, share.
///
/// A request may pass the oldest waiting one, but only into room that the older will not need.
/// So a large one holds up nobody who fits beside it, and is never starved by them. Several builds
/// of one connection leave a quarter of the whole to others.
pub struct Memory {
    total: u64,
    ledger: Mutex<Ledger>,
    changed: Notify,
}

/// One connection's standing with the memory.
pub struct Account {
    id: u64,
    /// Held while queueing, so that a connection has one place in the queue for each purpose.
    turns: [tokio::sync::Mutex<()>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Build,
    Table,
}

/// By ticket, oldest first.
#[derive(Default)]
struct Ledger {
    waiting: BTreeMap<u64, u64>,
    leased: BTreeMap<u64, Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    bytes: u64,
    /// The account whose build this is.
    builder: Option<u64>,
}

/// Memory that is given back once every clone is dropped.
#[derive(Clone, Default)]
pub struct Lease(Option<Arc<Ticket>>);

/// An entry in the ledger, waiting or leased.
struct Ticket {
    memory: Arc<Memory>,
    number: u64,
}

impl Default for Account {
    fn default() -> Self {
        Self { id: next_id(), turns: Default::default() }
    }
}

impl Memory {
    pub fn new(total: u64) -> Arc<Self> {
        Arc::new(Self { total, ledger: Mutex::default(), changed: Notify::new() })
    }

    /// Waits until `bytes` are free.
    pub async fn lease(self: &Arc<Self>, account: &Account, purpose: Purpose, bytes: u64) -> Lease {
        if bytes <= UNLEASED_BYTES {
            return Lease::default();
        }
        let _turn = account.turns[purpose as usize].lock().await;
        let builder = (purpose == Purpose::Build).then_some(account.id);
        let entry = Entry { bytes: bytes.min(self.total), builder };
        // A connection that is over its share waits outside the queue, where it holds up nobody.
        self.until(|| self.is_within_share(entry)).await;
        let ticket = Ticket { memory: self.clone(), number: next_id() };
        self.until(|| self.grant(ticket.number, entry)).await;
        Lease(Some(Arc::new(ticket)))
    }

    /// A lease for a table, if there is room now.
    pub fn try_lease(self: &Arc<Self>, bytes: u64) -> Option<Lease> {
        let ticket = Ticket { memory: self.clone(), number: next_id() };
        let entry = Entry { bytes: bytes.min(self.total), builder: None };
        self.grant(ticket.number, entry).then(|| Lease(Some(Arc::new(ticket))))
    }

    pub fn leased(&self) -> u64 {
        self.ledger.lock().leased.values().map(|entry| entry.bytes).sum()
    }

    pub fn free(&self) -> u64 {
        self.total.saturating_sub(self.leased())
    }

    async fn until(&self, holds: impl Fn() -> bool) {
        loop {
            let changed = self.changed.notified();
            if holds() {
                return;
            }
            changed.await;
        }
    }

    fn is_within_share(&self, Entry { bytes, builder }: Entry) -> bool {
        let ledger = self.ledger.lock();
        let own =
            ledger.leased.values().filter(|other| builder.is_some() && other.builder == builder);
        let building: u64 = own.map(|other| other.bytes).sum();
        building == 0 || building + bytes <= self.total - self.total / 4
    }

    fn grant(&self, ticket: u64, entry: Entry) -> bool {
        let Ledger { waiting, leased } = &mut *self.ledger.lock();
        let leased_from = |first| leased.range(first..).map(|(_, entry)| entry.bytes).sum::<u64>();
        let older = waiting.first_key_value().filter(|&(&oldest, _)| oldest < ticket);
        let reserved = older.map_or(0, |(&oldest, &needs)| needs + leased_from(oldest));
        if leased_from(0).max(reserved) > self.total - entry.bytes {
            waiting.insert(ticket, entry.bytes);
            return false;
        }
        leased.insert(ticket, entry);
        if waiting.remove(&ticket).is_some() {
            self.changed.notify_waiters();
        }
        true
    }
}

impl Lease {
    /// Gives back all of a finished build's memory but the `bytes` of its table.
    pub fn for_table(self, bytes: u64) -> Self {
        if let Some(Ticket { memory, number }) = self.0.as_deref() {
            memory.ledger.lock().leased.entry(*number).and_modify(|entry| {
                *entry = Entry { bytes: bytes.min(entry.bytes), builder: None };
            });
            memory.changed.notify_waiters();
        }
        self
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
    use futures_util::{FutureExt, future::BoxFuture};

    use super::*;

    fn build(
        memory: &Arc<Memory>,
        account: Arc<Account>,
        mebibytes: u64,
    ) -> BoxFuture<'static, Lease> {
        let memory = memory.clone();
        async move { memory.lease(&account, Purpose::Build, mebibytes << 20).await }.boxed()
    }

    #[test]
    fn small_requests_pass_a_waiting_one_without_starving_it() {
        let memory = Memory::new(100 << 20);
        let lease = |mebibytes| build(&memory, Arc::default(), mebibytes);
        let first = lease(50).now_or_never().unwrap();
        let mut large = lease(70);
        assert!((&mut large).now_or_never().is_none());

        let _passing = lease(25).now_or_never().unwrap();
        assert!(lease(10).now_or_never().is_none(), "it fits now, but not beside the large one");

        drop(first);
        let _large = large.now_or_never().unwrap();
        assert_eq!(memory.leased(), 95 << 20);
    }

    #[test]
    fn one_build_may_take_everything_but_several_leave_a_quarter() {
        let (memory, greedy) = (Memory::new(100 << 20), Arc::<Account>::default());
        drop(build(&memory, greedy.clone(), 100).now_or_never().unwrap());

        let first = build(&memory, greedy.clone(), 70).now_or_never().unwrap();
        let mut second = build(&memory, greedy, 10);
        assert!((&mut second).now_or_never().is_none());
        drop(build(&memory, Arc::default(), 30).now_or_never().unwrap());

        let _table = first.for_table(20 << 20);
        let _second = second.now_or_never().unwrap();
        assert_eq!(memory.leased(), 30 << 20);
    }
}
