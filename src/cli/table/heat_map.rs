//! Lays out a grid as a picture.

use super::{
    grid::{Axis, Grid},
    scale::{Scale, ink_on},
};
use crate::cli::picture::{Area, BLACK, CHAR_WIDTH, Figure, LINE, MARGIN, TICK};

/// Along one side of a PNG: a pixel each.
pub const MOST_PNG_CELLS: usize = 1000;
/// Each cell of an SVG is an element, and viewers struggle with many more.
pub const MOST_SVG_CELLS: usize = 160;
/// The side that the board is scaled towards, in pixels.
const BOARD: usize = 640;
const LARGEST_CELL: usize = 112;
/// Any finer, and the zeros on every other square of a distribution would wash out the colours.
const MOST_CHEQUERED_CELLS: usize = 160;
const BAR_WIDTH: usize = 22;
const SHORTEST_BAR: usize = 160;
const BAR_LABELS: usize = 5;

/// `most_cells` bounds each side; a larger grid is averaged down.
pub fn figure(grid: &Grid, title: &str, is_logarithmic: bool, most_cells: usize) -> Figure {
    let has_zeros = grid.cells().any(|cell| cell.mark.is_none() && cell.value.is_zero());
    let most_cells = if has_zeros { most_cells.min(MOST_CHEQUERED_CELLS) } else { most_cells };
    let grid = grid.shrunk_to(most_cells, most_cells);
    let scale = Scale::of(&grid, is_logarithmic);
    let (rows, columns) = (grid.rows.len, grid.columns.len);
    let side = (BOARD / rows.max(columns)).clamp(1, LARGEST_CELL);
    // Cells are square, unless that would make a long board too thin to see.
    let extent = |cells: usize| cells * side.max((2 * LINE).div_ceil(cells));
    let board = Area {
        x: MARGIN + (grid.rows.label_width() + 6) * CHAR_WIDTH + TICK,
        y: MARGIN + 2 * LINE,
        width: extent(columns),
        height: extent(rows),
    };

    let mut figure = Figure::titled(title, board.x);
    add_cells(&mut figure, &grid, &scale, board);
    add_axes(&mut figure, &grid, board);
    add_colour_bar(&mut figure, &grid, &scale, board);
    let caption = scale.caption(&grid);
    if !caption.is_empty() {
        figure.label(board.x, figure.height - MARGIN / 2, &caption, BLACK);
    }
    figure
}

fn add_cells(figure: &mut Figure, grid: &Grid, scale: &Scale, board: Area) {
    let (width, height) = (board.width / grid.columns.len, board.height / grid.rows.len);
    let shows_values = height >= LINE && grid.text_width() * CHAR_WIDTH + 4 <= width;
    for (index, cell) in grid.cells().enumerate() {
        let x = board.x + index % grid.columns.len * width;
        let y = board.y + index / grid.columns.len * height;
        let colour = scale.colour(cell);
        figure.fill(Area { x, y, width, height }, colour);
        let text = if shows_values {
            Some(grid.text(cell))
        } else {
            cell.mark.map(|mark| mark.symbol().to_owned())
        };
        if let Some(text) = text.filter(|text| height >= LINE && text.len() * CHAR_WIDTH <= width) {
            figure.centred(x + width / 2, y + height / 2, &text, ink_on(colour));
        }
    }
}

fn add_axes(figure: &mut Figure, grid: &Grid, board: Area) {
    let bottom = board.y + board.height;
    let spacing = (grid.columns.label_width() + 2) * CHAR_WIDTH;
    for (offset, text) in ticks(grid.columns, board.width, spacing) {
        let x = board.x + offset;
        figure.fill(Area { x, y: bottom, width: 1, height: TICK }, BLACK);
        figure.centred(x, bottom + TICK + LINE * 2 / 3, &text, BLACK);
    }
    figure.centred(
        board.x + board.width / 2,
        bottom + TICK + 2 * LINE,
        grid.columns.title("column"),
        BLACK,
    );

    for (offset, text) in ticks(grid.rows, board.height, LINE * 3 / 2) {
        let (x, y) = (board.x - TICK, board.y + offset);
        figure.fill(Area { x, y, width: TICK, height: 1 }, BLACK);
        figure.label(x - text.len() * CHAR_WIDTH - TICK, y - LINE / 2, &text, BLACK);
    }
    figure.label(MARGIN, board.y + board.height / 2 - LINE / 2, grid.rows.title("row"), BLACK);
}

fn add_colour_bar(figure: &mut Figure, grid: &Grid, scale: &Scale, board: Area) {
    let x = board.x + board.width + MARGIN;
    let span = board.height.max(SHORTEST_BAR) - 1;
    let position = |offset: usize| 1.0 - offset as f64 / span as f64;
    for offset in 0..=span {
        let area = Area { x, y: board.y + offset, width: BAR_WIDTH, height: 1 };
        figure.fill(area, scale.colour_at(position(offset)));
    }
    for step in 0..if scale.is_flat() { 1 } else { BAR_LABELS } {
        let offset = span * step / (BAR_LABELS - 1);
        let (x, y) = (x + BAR_WIDTH, board.y + offset);
        figure.fill(Area { x, y, width: TICK, height: 1 }, BLACK);
        let text = scale.text_at(position(offset), grid);
        figure.label(x + 2 * TICK, y - LINE / 2, &text, BLACK);
    }
}

/// Labels every 1, 2, 5, 10, ... cells, at least `spacing` pixels apart, with their offsets.
fn ticks(axis: Axis, pixels: usize, spacing: usize) -> impl Iterator<Item = (usize, String)> {
    let cell = pixels / axis.len;
    let mut steps = (0..6).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
    let step = steps.find(|step| step * cell >= spacing).unwrap_or(axis.len);
    (0..axis.len).step_by(step).map(move |i| (i * cell + cell / 2, axis.name(i)))
}
