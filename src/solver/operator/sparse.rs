use super::stencil::Stencil;

/// The move as a list, for each cell, of the cells that it sums over.
#[derive(Debug)]
pub struct SparseRows {
    /// Where each row starts in `links`, and where the last one ends.
    starts: Vec<usize>,
    links: Vec<u32>,
}

impl SparseRows {
    /// For `cells`, in their order. `place` finds a cell among them, and no move leaves them.
    pub fn new(
        stencil: &Stencil,
        cells: impl Iterator<Item = (usize, usize)>,
        place: impl Fn((usize, usize)) -> usize,
    ) -> Self {
        let (mut starts, mut links) = (vec![0], Vec::new());
        for cell in cells {
            links.extend(stencil.neighbours(cell).map(|neighbour| place(neighbour) as u32));
            starts.push(links.len());
        }
        Self { starts, links }
    }

    /// For every cell of the stencil's fold.
    pub fn whole(stencil: &Stencil) -> Self {
        Self::new(stencil, stencil.fold.cells(), |cell| stencil.fold.number(cell))
    }

    /// How far a link lies from its own row, at most.
    pub fn band(&self) -> usize {
        let distances = self
            .rows()
            .zip(0..)
            .flat_map(|(links, row)| links.iter().map(move |link| link.abs_diff(row)));
        distances.max().unwrap_or(0) as usize
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.starts.array_windows().map(|&[start, end]| &self.links[start..end])
    }
}
