use foldhash::HashMap;
use tokio::sync::mpsc;

use super::{
    Caller, Pending, Stats,
    pass::{self, Wish},
    registry::Registry,
    waiter::Slot,
};
use crate::{
    model::{Board, Error, Group, Question, Square, Value},
    solver::{self, Table, View},
};

/// Cached answers are read this many at a time, so that their trips to memory overlap.
const HITS_TOGETHER: usize = 256;

/// Queries that arrived together, sorted into answers and into wishes for the workers.
pub struct Sorted<'a> {
    caller: &'a Caller,
    answers: Pending,
    wishes: HashMap<Group, Wish>,
}

/// Takes in one run of queries, under the cache's read lock.
pub struct Intake<'a> {
    registry: &'a Registry,
    stats: &'a Stats,
    answers: &'a mut Pending,
    wishes: &'a mut HashMap<Group, Wish>,
    unread_hits: Vec<(Slot, &'a Table, Square)>,
    /// The last large group and its reduction, since neighbours often share them.
    last_reduced: Option<(Group, (Group, View))>,
}

impl Caller {
    /// Makes room for `count` queries.
    pub fn expect(&self, count: usize) -> Sorted<'_> {
        Sorted { caller: self, answers: Pending::new(count), wishes: HashMap::default() }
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
        let last = self.last_reduced.take().filter(|(last, _)| last == group);
        let last = last.unwrap_or_else(|| (group.clone(), solver::reduce(group)));
        let (reduced, view) = &last.1;
        match view.locate(square) {
            Some(square) => self.look_up(reduced, group.board, square),
            None => self.answers.push(Value::ZERO),
        }
        self.last_reduced = Some(last);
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
        self.stats.cache_hits.inc_by(self.unread_hits.len() as u64);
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
    /// Lets `ask` put some more queries. Builds cannot land meanwhile, so keep it brief.
    pub fn take_in(&mut self, ask: impl FnOnce(&mut Intake)) {
        let engine = &self.caller.engine;
        let registry = engine.registry.read();
        let mut intake = Intake {
            registry: &registry,
            stats: &engine.stats,
            answers: &mut self.answers,
            wishes: &mut self.wishes,
            unread_hits: Vec::new(),
            last_reduced: None,
        };
        ask(&mut intake);
        intake.read_hits();
    }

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
