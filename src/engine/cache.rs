//! Finished tables and refusals, within a number of bytes.

use foldhash::fast::RandomState;
use quick_cache::{Weighter, unsync};

use super::waiter::Outcome;
use crate::model::{Board, Group, Question};

/// The classic queries have k up to this.
const CLASSIC_MOVES: u64 = 100;
/// More than all their tables weigh.
const CLASSIC_BYTES: u64 = 2 << 20;

pub struct Cache {
    /// By n and k, which is several times quicker than hashing. Empty if the cache is small.
    classic: Vec<Option<Outcome>>,
    classic_bytes: u64,
    others: unsync::Cache<Group, Outcome, Bytes, RandomState>,
}

#[derive(Clone)]
struct Bytes;

impl Weighter<Group, Outcome> for Bytes {
    fn weight(&self, group: &Group, outcome: &Outcome) -> u64 {
        const ENTRY_BYTES: u64 = 256;
        let outcome = outcome.as_ref().map_or(ENTRY_BYTES, |table| table.bytes());
        ENTRY_BYTES + group.rules.bytes() as u64 + outcome
    }
}

impl Cache {
    pub fn new(bytes: u64) -> Self {
        let (places, reserved) = if bytes >= 16 * CLASSIC_BYTES {
            (Board::CLASSIC_SIDE * (CLASSIC_MOVES + 1), CLASSIC_BYTES)
        } else {
            (0, 0)
        };
        let others = unsync::Cache::with(
            bytes - reserved,
            Bytes,
            RandomState::default(),
            unsync::DefaultLifecycle::default(),
        );
        Self { classic: vec![None; places as usize], classic_bytes: 0, others }
    }

    #[inline(always)]
    pub fn classic(&self, group: &Group) -> Option<&Outcome> {
        self.classic.get(classic_place(group)?)?.as_ref()
    }

    #[inline]
    pub fn get(&self, group: &Group) -> Option<&Outcome> {
        self.classic(group).or_else(|| self.others.get(group))
    }

    pub fn insert(&mut self, group: &Group, outcome: &Outcome) {
        match classic_place(group).and_then(|place| self.classic.get_mut(place)) {
            Some(Some(_)) => {}
            Some(place) => {
                *place = Some(outcome.clone());
                self.classic_bytes += Bytes.weight(group, outcome);
            }
            None => self.others.insert(group.clone(), outcome.clone()),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.classic_bytes + self.others.weight()
    }
}

#[inline(always)]
fn classic_place(group: &Group) -> Option<usize> {
    let Group { board: Board { rows, columns }, k, .. } = *group;
    let is_standard =
        group.rules.is_standard() && group.question == Question::Survival && !group.exact;
    (is_standard && rows == columns && group.board.is_classic() && k <= CLASSIC_MOVES)
        .then(|| ((rows - 1) * (CLASSIC_MOVES + 1) + k) as usize)
}
