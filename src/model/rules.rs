use super::MoveSet;

/// Everything that defines a walk but the size of its board. The default is the standard game.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rules {
    pub moves: MoveSet,
}

impl Rules {
    #[inline]
    pub fn is_standard(&self) -> bool {
        self.moves.is_knight()
    }

    /// The memory that they hold beyond their own size.
    #[inline]
    pub fn bytes(&self) -> usize {
        if self.is_standard() { 0 } else { size_of_val(&*self.moves) }
    }
}
