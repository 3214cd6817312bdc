use std::{
    hash::{BuildHasher, Hash, Hasher, RandomState},
    ops::Deref,
    sync::{Arc, LazyLock},
};

use super::{Axis, Board, Error, Mark, Marks, MoveSet, Square};

/// What becomes of a move that would leave the board or land on a wall.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Edges {
    #[default]
    Fall,
    Legal,
    Stay,
}

/// Everything that defines a walk but the size of its board.
///
/// It is hashed once, and compared by that digest. The default is the standard game, which costs
/// nothing to clone, hash or compare.
#[derive(Clone, Debug, Default)]
pub struct Rules(Option<Arc<(Parts, Digest)>>);

/// 128 bits under keys that no client can know.
type Digest = [u64; 2];

#[derive(Clone, Debug, Default, Hash)]
pub struct Parts {
    pub moves: MoveSet,
    pub edges: Edges,
    /// By axis.
    pub wraps: [bool; 2],
    /// Where they lie on the real board.
    marks: Option<Arc<Marks>>,
    /// By axis, on a board that has been cut down.
    removed: [Removed; 2],
}

/// Lines that were cut out of a board, so that the later ones have moved up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Removed {
    pub first: u64,
    pub count: u64,
}

static STANDARD: Parts = Parts {
    moves: MoveSet::KNIGHT,
    edges: Edges::Fall,
    wraps: [false; 2],
    marks: None,
    removed: [Removed { first: 0, count: 0 }; 2],
};

impl Rules {
    pub fn new(moves: MoveSet, edges: Edges, wraps: [bool; 2], marks: Marks) -> Self {
        let marks = (!marks.all().is_empty()).then(|| Arc::new(marks));
        let parts = Parts { moves, edges, wraps, marks, removed: Default::default() };
        if parts.moves.is_knight() && parts.is_plain() {
            return Self::default();
        }
        let digest = digest(&parts);
        Self(Some(Arc::new((parts, digest))))
    }

    /// The same on a board from which lines were `removed`. Marks on those are gone.
    pub fn without(&self, removed: [Removed; 2]) -> Self {
        match self.0.as_deref() {
            Some((parts, old))
                if parts.has_marks() && removed.iter().any(|lines| lines.count > 0) =>
            {
                Self(Some(Arc::new((Parts { removed, ..parts.clone() }, digest(&(old, removed))))))
            }
            _ => self.clone(),
        }
    }

    #[inline]
    pub fn is_standard(&self) -> bool {
        self.0.is_none()
    }

    /// The memory that they hold beyond their own size.
    #[inline]
    pub fn bytes(&self) -> usize {
        let marks = || self.marks.as_ref().map_or(0, |marks| 40 * marks.all().len());
        if self.is_standard() {
            0
        } else {
            size_of::<Parts>() + size_of_val(&*self.moves) + marks()
        }
    }

    #[inline]
    fn digest(&self) -> Option<Digest> {
        self.0.as_deref().map(|&(_, digest)| digest)
    }
}

impl Parts {
    /// Whether all moves are as likely, all squares alike, and only an edge ends the walk.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.edges == Edges::Fall
            && self.wraps == [false; 2]
            && !self.has_marks()
            && self.moves.is_unweighted()
    }

    /// Whether a move along `axis` can end the walk by leaving the board.
    pub fn falls_along(&self, axis: Axis) -> bool {
        self.edges == Edges::Fall && !self.wraps[axis as usize]
    }

    #[inline]
    pub fn has_marks(&self) -> bool {
        self.marks.is_some()
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.marks.as_ref().is_some_and(|marks| marks.has(mark))
    }

    /// Checks that the marks lie on the real board.
    #[inline]
    pub fn check_board(&self, board: Board) -> Result<(), Error> {
        self.marks.as_ref().map_or(Ok(()), |marks| marks.check_board(board))
    }

    /// See [`Marks::depth`].
    pub fn depth_of_marks(&self, axis: Axis, side: u64) -> u64 {
        self.marks.as_ref().map_or(0, |marks| marks.depth(axis, side))
    }

    /// The marks that are left on `board`.
    pub fn marks_on(&self, board: Board) -> impl Iterator<Item = (Square, Mark)> {
        let line = |line: u64, Removed { first, count }, side| {
            let moved =
                if line < first { line } else { first + (line - first).checked_sub(count)? };
            (moved < side).then_some(moved)
        };
        self.marks.iter().flat_map(|marks| marks.all()).filter_map(move |&(at, mark)| {
            let row = line(at.row, self.removed[0], board.rows)?;
            Some((Square { row, column: line(at.column, self.removed[1], board.columns)? }, mark))
        })
    }

    /// The moves that can land on `board` from somewhere. There may be none.
    pub fn fitting_moves(&self, board: Board) -> MoveSet {
        let side = |axis: Axis, side| if self.wraps[axis as usize] { u64::MAX } else { side };
        self.moves.fitting(Board {
            rows: side(Axis::Rows, board.rows),
            columns: side(Axis::Columns, board.columns),
        })
    }
}

fn digest(parts: &impl Hash) -> Digest {
    static KEYS: LazyLock<[RandomState; 2]> = LazyLock::new(Default::default);
    KEYS.each_ref().map(|key| key.hash_one(parts))
}

impl Deref for Rules {
    type Target = Parts;

    #[inline]
    fn deref(&self) -> &Parts {
        self.0.as_deref().map_or(&STANDARD, |(parts, _)| parts)
    }
}

impl PartialEq for Rules {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

impl Eq for Rules {}

impl Hash for Rules {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest().hash(state);
    }
}
