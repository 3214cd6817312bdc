use foldhash::HashMap;
use parking_lot::RwLockReadGuard;
use tokio::sync::mpsc;

use super::{
    Caller, Pending,
    pass::{self, Wish},
    registry::Registry,
    waiter::Slot,
};
use crate::{
    model::{Board, Error, Group, Question, Square, Value},
    solver,
};

/// Takes in the queries that arrived together. It holds the cache's read lock, so keep it brief.
pub struct Intake<'a> {
    caller: &'a Caller,
    registry: RwLockReadGuard<'a, Registry>,
    answers: Pending,
    wishes: HashMap<Group, Wish>,
    hits: u64,
}

impl Caller {
    /// Starts taking in `count` queries.
    pub fn intake(&self, count: usize) -> Intake<'_> {
        let registry = self.engine.registry.read();
        Intake {
            caller: self,
            registry,
            answers: Pending::new(count),
            wishes: HashMap::default(),
            hits: 0,
        }
    }
}

impl Intake<'_> {
    /// Fills the next slot with the answer for `square`, now or later.
    #[inline]
    pub fn ask(&mut self, group: &Group, square: Square) {
        match solver::certain_survival(group, square) {
            Some(value) if !group.exact => self.answers.push(value),
            Some(Value::ONE) => {
                self.ask_reduced(&Group { question: Question::Unbounded, ..group.clone() }, square)
            }
            Some(_) => self.answers.push_exact_zero(),
            None if solver::is_small(group.board) => self.look_up(group, group.board, square),
            None => self.ask_reduced(group, square),
        }
    }

    /// Fills the next slot with an error.
    pub fn refuse(&mut self, error: Error) {
        self.answers.push_error(error);
    }

    fn ask_reduced(&mut self, group: &Group, square: Square) {
        let (reduced, view) = solver::reduce(group);
        match view.locate(square) {
            Some(square) => self.look_up(&reduced, group.board, square),
            None => self.answers.push(Value::ZERO),
        }
    }

    #[inline]
    fn look_up(&mut self, group: &Group, real_board: Board, square: Square) {
        // Printing a long fraction is work for the workers, even from a cached table.
        match self.registry.cached(group) {
            Some(Ok(table)) if !group.exact => {
                self.hits += 1;
                self.answers.push(table.value(Some(square)));
            }
            _ => self.wish(group, real_board, square),
        }
    }

    fn wish(&mut self, group: &Group, real_board: Board, square: Square) {
        let entry: (Slot, Square) = (self.answers.push_missing(), square);
        if let Some(wish) = self.wishes.get_mut(group) {
            wish.squares.push(entry);
        } else {
            self.wishes.insert(group.clone(), Wish { real_board, squares: vec![entry] });
        }
    }

    /// Whether some answer must wait for the workers.
    pub fn is_cold(&self) -> bool {
        !self.wishes.is_empty()
    }

    /// Hands what is missing to the workers.
    pub fn submit(self) -> Pending {
        let Self { caller, registry, mut answers, wishes, hits } = self;
        drop(registry);
        caller.engine.stats.cache_hits.inc_by(hits);
        if !wishes.is_empty() {
            caller.engine.stats.cache_misses.inc_by(answers.missing() as u64);
            let (replies, deliveries) = mpsc::unbounded_channel();
            answers.expect(deliveries);
            caller
                .spawn(0, pass::request(caller.clone(), wishes.into_iter().collect(), replies))
                .detach();
        }
        answers
    }
}
