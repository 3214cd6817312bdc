//! Survival where no edge is in reach.

use crate::{
    model::{Question, Value},
    solver::{
        method::{Cost, Method, each_alone, reduced_board},
        shortcuts::Fold,
        table::Table,
    },
};

pub static METHOD: Method = Method {
    name: "certain",
    cost: |group, _| (group.question == Question::Unbounded && !group.exact).then(Cost::default),
    board: reduced_board,
    start: |group, _| {
        each_alone(group, async |group| Ok(Table::new(Fold::none(group.board), vec![Value::ONE])))
    },
};
