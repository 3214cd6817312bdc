//! A copy of the cached classic tables in one array, where an answer is a single trip to memory.

use crate::{
    model::{Board, Group, Question, Square, Value},
    solver::Table,
};

/// The classic queries have k up to this.
const MOVES: u64 = 100;
const SIDE: usize = Board::CLASSIC_SIDE as usize;

/// By n, where each board's eighth starts among those of one k, and then where the last one ends.
const STARTS: [usize; SIDE + 2] = {
    let (mut starts, mut n) = ([0; SIDE + 2], 1);
    while n <= SIDE {
        starts[n + 1] = starts[n] + triangle(n.div_ceil(2));
        n += 1;
    }
    starts
};
const CELLS: usize = STARTS[SIDE + 1];
const LEN: usize = (MOVES as usize + 1) * CELLS;

/// Empty until the first table comes, and then [`Value::NONE`] where one is missing.
#[derive(Default)]
pub struct Classic(Vec<Value>);

impl Classic {
    pub const BYTES: u64 = (LEN * size_of::<Value>()) as u64;

    #[inline(always)]
    pub fn get(&self, group: &Group, square: Square) -> Option<Value> {
        let start = start(group)?;
        let [row, column] =
            [square.row, square.column].map(|line| line.min(group.board.rows - 1 - line) as usize);
        let value = *self.0.get(start + triangle(row.max(column)) + row.min(column))?;
        (!value.is_none()).then_some(value)
    }

    /// Copies the table if it is a classic one.
    pub fn insert(&mut self, group: &Group, table: &Table) {
        let Some(start) = start(group) else { return };
        self.0.resize(LEN, Value::NONE);
        let eighth = (0..group.board.rows.div_ceil(2))
            .flat_map(|row| (0..=row).map(move |column| Square { row, column }));
        for (value, square) in self.0[start..].iter_mut().zip(eighth) {
            *value = table.value(Some(square));
        }
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&*self.0) as u64
    }
}

#[inline(always)]
fn start(group: &Group) -> Option<usize> {
    let Group { board: board @ Board { rows, columns }, k, .. } = *group;
    let is_standard =
        group.rules.is_standard() && group.question == Question::Survival && !group.exact;
    (is_standard && rows == columns && board.is_classic() && k <= MOVES)
        .then(|| k as usize * CELLS + STARTS[rows as usize])
}

const fn triangle(side: usize) -> usize {
    side * (side + 1) / 2
}
