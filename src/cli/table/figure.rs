//! Lays out a heat map as rectangles and text, so that PNG and SVG show the same picture.

use colorous::Color;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster_width};

use super::{
    grid::{Axis, Grid},
    scale::{BLACK, Scale, ink_on},
};

pub const FONT: (FontWeight, RasterHeight) = (FontWeight::Regular, RasterHeight::Size20);
pub const CHAR_WIDTH: usize = get_raster_width(FONT.0, FONT.1);
pub const LINE: usize = FONT.1.val();

/// The side that the board is scaled towards, in pixels.
const BOARD: usize = 640;
const LARGEST_CELL: usize = 112;
/// Any finer, and the zeros on every other square of a distribution would wash out the colours.
const MOST_CHEQUERED_CELLS: usize = 160;
const MARGIN: usize = 24;
const TICK: usize = 5;
const BAR_WIDTH: usize = 22;
const SHORTEST_BAR: usize = 160;
const BAR_LABELS: usize = 5;

/// In pixels from the top left. Text is drawn over the rectangles.
#[derive(Default)]
pub struct Figure {
    pub title: String,
    pub width: usize,
    pub height: usize,
    pub rectangles: Vec<(Area, Color)>,
    pub labels: Vec<Label>,
}

#[derive(Clone, Copy)]
pub struct Area {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

/// One line of ASCII, by its top-left corner.
pub struct Label {
    pub x: usize,
    pub y: usize,
    pub text: String,
    pub colour: Color,
}

impl Figure {
    /// `most_cells` bounds each side; a larger grid is averaged down.
    pub fn new(grid: &Grid, title: &str, is_logarithmic: bool, most_cells: usize) -> Self {
        let has_zeros = grid.cells().any(|cell| cell.mark.is_none() && cell.value.is_zero());
        let most_cells = if has_zeros { most_cells.min(MOST_CHEQUERED_CELLS) } else { most_cells };
        let grid = grid.shrunk_to(most_cells, most_cells);
        let scale = Scale::of(&grid, is_logarithmic);
        let (rows, columns) = (grid.rows.len, grid.columns.len);
        let side = (BOARD / rows.max(columns)).clamp(1, LARGEST_CELL);
        // Cells are square, unless that would make a long board too thin to see.
        let extent = |cells: usize| cells * side.max((2 * LINE).div_ceil(cells));
        let board = Area {
            x: MARGIN + (grid.rows.label_width() + 5) * CHAR_WIDTH + TICK,
            y: MARGIN + 2 * LINE,
            width: extent(columns),
            height: extent(rows),
        };

        let mut figure = Self { title: title.to_owned(), ..Self::default() };
        figure.label(board.x, MARGIN, title, BLACK);
        figure.add_cells(&grid, &scale, board);
        figure.add_axes(&grid, board);
        figure.add_colour_bar(&grid, &scale, board);
        let caption = scale.caption(&grid);
        if !caption.is_empty() {
            figure.label(board.x, figure.height - MARGIN / 2, &caption, BLACK);
        }
        figure
    }

    fn add_cells(&mut self, grid: &Grid, scale: &Scale, board: Area) {
        let (width, height) = (board.width / grid.columns.len, board.height / grid.rows.len);
        let shows_values = height >= LINE && grid.text_width() * CHAR_WIDTH + 4 <= width;
        for (index, cell) in grid.cells().enumerate() {
            let x = board.x + index % grid.columns.len * width;
            let y = board.y + index / grid.columns.len * height;
            let colour = scale.colour(cell);
            self.fill(Area { x, y, width, height }, colour);
            let text = if shows_values {
                Some(grid.text(cell))
            } else {
                cell.mark.map(|mark| mark.symbol().to_owned())
            };
            if let Some(text) =
                text.filter(|text| height >= LINE && text.len() * CHAR_WIDTH <= width)
            {
                self.centred(x + width / 2, y + height / 2, &text, ink_on(colour));
            }
        }
    }

    fn add_axes(&mut self, grid: &Grid, board: Area) {
        let bottom = board.y + board.height;
        let spacing = (grid.columns.label_width() + 2) * CHAR_WIDTH;
        for (offset, text) in ticks(grid.columns, board.width, spacing) {
            let x = board.x + offset;
            self.fill(Area { x, y: bottom, width: 1, height: TICK }, BLACK);
            self.centred(x, bottom + TICK + LINE * 2 / 3, &text, BLACK);
        }
        self.centred(board.x + board.width / 2, bottom + TICK + 2 * LINE, "column", BLACK);

        for (offset, text) in ticks(grid.rows, board.height, LINE * 3 / 2) {
            let (x, y) = (board.x - TICK, board.y + offset);
            self.fill(Area { x, y, width: TICK, height: 1 }, BLACK);
            self.label(x - text.len() * CHAR_WIDTH - TICK, y - LINE / 2, &text, BLACK);
        }
        self.label(MARGIN, board.y + board.height / 2 - LINE / 2, "row", BLACK);
    }

    fn add_colour_bar(&mut self, grid: &Grid, scale: &Scale, board: Area) {
        let x = board.x + board.width + MARGIN;
        let span = board.height.max(SHORTEST_BAR) - 1;
        let position = |offset: usize| 1.0 - offset as f64 / span as f64;
        for offset in 0..=span {
            let area = Area { x, y: board.y + offset, width: BAR_WIDTH, height: 1 };
            self.fill(area, scale.colour_at(position(offset)));
        }
        for step in 0..if scale.is_flat() { 1 } else { BAR_LABELS } {
            let offset = span * step / (BAR_LABELS - 1);
            let (x, y) = (x + BAR_WIDTH, board.y + offset);
            self.fill(Area { x, y, width: TICK, height: 1 }, BLACK);
            let text = grid.number(scale.value_at(position(offset)));
            self.label(x + 2 * TICK, y - LINE / 2, &text, BLACK);
        }
    }

    fn fill(&mut self, area: Area, colour: Color) {
        self.grow_to(area.x + area.width, area.y + area.height);
        self.rectangles.push((area, colour));
    }

    fn label(&mut self, x: usize, y: usize, text: &str, colour: Color) {
        self.grow_to(x + text.len() * CHAR_WIDTH, y + LINE);
        self.labels.push(Label { x, y, text: text.to_owned(), colour });
    }

    fn centred(&mut self, x: usize, y: usize, text: &str, colour: Color) {
        self.label(x.saturating_sub(text.len() * CHAR_WIDTH / 2), y - LINE / 2, text, colour);
    }

    fn grow_to(&mut self, right: usize, bottom: usize) {
        self.width = self.width.max(right + MARGIN);
        self.height = self.height.max(bottom + MARGIN);
    }
}

/// Labels every 1, 2, 5, 10, ... cells, at least `spacing` pixels apart, with their offsets.
fn ticks(axis: Axis, pixels: usize, spacing: usize) -> impl Iterator<Item = (usize, String)> {
    let cell = pixels / axis.len;
    let mut steps = (0..6).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
    let step = steps.find(|step| step * cell >= spacing).unwrap_or(axis.len);
    (0..axis.len).step_by(step).map(move |i| (i * cell + cell / 2, axis.label(i).to_string()))
}
