use foldhash::HashMap;
use tokio::sync::mpsc;

use super::{
    Caller, Pending,
    pass::{self, Wish},
    registry::Registry,
    waiter::Slot,
};
use crate::{
    model::{Board, Error, Group, Question, Square, Value},
    solver::{self, Table},
};

/// Cached answers are read this many at a time, so that their trips to memory overlap.
const HITS_TOGETHER: usize = 256;

/// Takes in the queries that arrived together.
pub struct Intake<'a> {
    caller: &'a Caller,
    registry: &'a Registry,
    answers: Pending,
    unread_hits: Vec<(Slot, &'a Table, Square)>,
    wishes: HashMap<Group, Wish>,
}

/// Queries sorted into answers and wishes, which the workers have not heard of yet.
pub struct Sorted<'a> {
    caller: &'a Caller,
    answers: Pending,
    wishes: HashMap<Group, Wish>,
}

impl Caller {
    /// Lets `ask` put `count` queries. It runs under the cache's read lock, so keep it brief.
    pub fn take_in(&self, count: usize, ask: impl FnOnce(&mut Intake)) -> Sorted<'_> {
        let registry = self.engine.registry.read();
        let mut intake = Intake {
            caller: self,
            registry: &registry,
            answers: Pending::new(count),
            unread_hits: Vec::with_capacity(count.min(HITS_TOGETHER)),
            wishes: HashMap::default(),
        };
        ask(&mut intake);
        intake.read_hits();
        Sorted { caller: self, answers: intake.answers, wishes: intake.wishes }
    }
}

impl Intake<'_> {
    /// Fills the next slot with the answer for `square`, now or later.
    #[inline(always)]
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

    #[inline(always)]
    fn look_up(&mut self, group: &Group, real_board: Board, square: Square) {
        // Printing a long fraction is work for the workers, even from a cached table.
        match self.registry.cached(group) {
            Some(Ok(table)) if !group.exact => {
                self.unread_hits.push((self.answers.reserve(), table, square));
                if self.unread_hits.len() == HITS_TOGETHER {
                    self.read_hits();
                }
            }
            _ => self.wish(group, real_board, square),
        }
    }

    fn read_hits(&mut self) {
        self.caller.engine.stats.cache_hits.inc_by(self.unread_hits.len() as u64);
        // Two short loops, because each trip to memory needs the one before it.
        let places: Vec<_> = self
            .unread_hits
            .drain(..)
            .map(|(slot, table, square)| (slot, table.value_ref(Some(square))))
            .collect();
        for (slot, value) in places {
            self.answers.fill(slot, *value);
        }
    }

    fn wish(&mut self, group: &Group, real_board: Board, square: Square) {
        let entry = (self.answers.reserve(), square);
        if let Some(wish) = self.wishes.get_mut(group) {
            wish.squares.push(entry);
        } else {
            // Room for a few, since shuffled queries rarely come alone.
            let mut squares = Vec::with_capacity(4);
            squares.push(entry);
            self.wishes.insert(group.clone(), Wish { real_board, squares });
        }
    }
}

impl Sorted<'_> {
    /// Whether some answer must wait for the workers.
    pub fn is_cold(&self) -> bool {
        !self.wishes.is_empty()
    }

    /// Hands what is missing to the workers.
    pub fn submit(self) -> Pending {
        let Self { caller, mut answers, wishes } = self;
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
