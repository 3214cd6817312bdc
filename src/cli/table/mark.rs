//! Squares that a heat map shows apart from its scale.

use colorous::Color;

/// In the order in which they prevail when several squares share a cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Wall,
    Infinity,
    Pit,
    Target,
}

impl Mark {
    pub const ALL: [Self; 4] = [Self::Wall, Self::Pit, Self::Target, Self::Infinity];

    /// As in a drawn board.
    pub fn symbol(self) -> &'static str {
        self.style().0
    }

    pub fn caption(self) -> &'static str {
        self.style().1
    }

    pub fn colour(self) -> Color {
        let [r, g, b] = self.style().2;
        Color { r, g, b }
    }

    /// None of the colours is in viridis.
    fn style(self) -> (&'static str, &'static str, [u8; 3]) {
        match self {
            Self::Wall => ("#", "black # is a wall", [0, 0, 0]),
            Self::Pit => ("O", "red O is a pit", [200, 30, 30]),
            Self::Target => ("T", "orange T is a target", [255, 140, 0]),
            Self::Infinity => ("Infinity", "pink is Infinity", [255, 190, 220]),
        }
    }
}
