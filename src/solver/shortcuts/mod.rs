//! Ways to do less than the whole board. Each says when it is valid, and is off otherwise.

mod certain;
mod cut;
mod fold;
mod view;

pub use certain::{certain_region, certain_survival, reduce_region};
pub use cut::{board_at, crossing_moves, is_small, mean_exit_bound, reduce, stage_of};
pub use fold::Fold;
pub use view::View;
