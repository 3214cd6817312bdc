//! The workers: an executor that polls one slice of one task at a time, in a fair order.

use std::{collections::BTreeMap, sync::Arc};

use async_task::{Runnable, Task};
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::{Caller, caller::next_id, turns::Turns};
use crate::solver::pace;

/// Work, in about nanoseconds, above which a task lets its call's shorter ones go first.
const LONG_WORK: u64 = 2_000_000;

/// Clients take turns, and so do each client's calls. Within a call the oldest task runs to its
/// end, so that answers come in the order in which they are sent.
type ReadyTasks = Turns<Turns<BTreeMap<(bool, u64), Runnable>>>;

pub struct Pool {
    threads: ThreadPool,
    ready: Mutex<ReadyTasks>,
}

impl Pool {
    pub fn new(threads: usize) -> Result<Arc<Self>, ThreadPoolBuildError> {
        let threads = ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|index| format!("knight-worker-{index}"))
            // The panic has been reported, and callers see their channel close. Rayon would abort.
            .panic_handler(drop)
            .build()?;
        Ok(Arc::new(Self { threads, ready: Mutex::default() }))
    }

    fn run_one_slice(&self) {
        let next = self.ready.lock().take(|calls| calls.take(BTreeMap::pop_first));
        if let Some((_, task)) = next {
            pace::slice(|| {
                task.run();
            });
        }
    }
}

impl Caller {
    /// Runs `future` on the workers. Dropping the task stops it; a waiting one holds no worker.
    pub(super) fn spawn(
        &self,
        work: u64,
        future: impl Future<Output = ()> + Send + 'static,
    ) -> Task<()> {
        let (pool, client, call) = (self.engine.pool.clone(), self.client.id, self.id);
        let rank = (work > LONG_WORK, next_id());
        let schedule = move |task| {
            pool.ready.lock().queue(client).queue(call).insert(rank, task);
            let runner = pool.clone();
            pool.threads.spawn(move || runner.run_one_slice());
        };
        let (runnable, task) = async_task::spawn(future, schedule);
        runnable.schedule();
        task
    }
}
