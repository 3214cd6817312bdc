//! A grid as text, plain or coloured.

use std::{
    env,
    io::{self, Write},
};

use colorous::Color;

use super::{
    grid::Grid,
    mark::Mark,
    scale::{Scale, ink_on},
};

const RESET: &str = "\x1b[0m";
const LEGEND_CELLS: u8 = 24;

/// Every value, in aligned columns under their numbers.
pub fn print(out: &mut impl Write, grid: &Grid, title: &str) -> io::Result<()> {
    writeln!(out, "{title}")?;
    write_values(out, grid, cell_width(grid), None)
}

/// A heat map: with the values if they fit the terminal's width, else with colours alone.
pub fn draw(out: &mut impl Write, grid: &Grid, title: &str, is_log: bool) -> io::Result<()> {
    let terminal = terminal_size::terminal_size().map_or(80, |(width, _)| usize::from(width.0));
    let room = terminal.saturating_sub(grid.rows.label_width() + 1);
    let palette = Palette::detect();
    writeln!(out, "{title}")?;

    let fitting = |width: &usize| grid.columns.len * (width + 2) <= room;
    if let Some(width) = fitting(&1).then(|| cell_width(grid)).filter(fitting) {
        let scale = Scale::of(grid, is_log);
        write_values(out, grid, width, Some((&scale, palette)))?;
        return write_legend(out, grid, &scale, palette);
    }

    let grid = grid.shrunk_to(room / 2, room / 2);
    let (scale, margin) = (Scale::of(&grid, is_log), grid.rows.label_width());
    let (first, last) = (grid.columns.label(0), grid.columns.label(grid.columns.len - 1));
    let gap = (2 * grid.columns.len).saturating_sub(first.to_string().len() + 1);
    writeln!(out, "{:margin$} {first} {last:>gap$}", "")?;
    for (row, cells) in grid.lines() {
        write!(out, "{row:>margin$} ")?;
        for cell in cells {
            let symbol = cell.mark.map(Mark::symbol).filter(|symbol| symbol.len() == 1);
            palette.paint(out, scale.colour(cell), &format!("{:2}", symbol.unwrap_or("")))?;
        }
        writeln!(out, "{RESET}")?;
    }
    write_legend(out, &grid, &scale, palette)
}

fn cell_width(grid: &Grid) -> usize {
    grid.text_width().max(grid.columns.label_width())
}

fn write_values(
    out: &mut impl Write,
    grid: &Grid,
    width: usize,
    colours: Option<(&Scale, Palette)>,
) -> io::Result<()> {
    let margin = grid.rows.label_width();
    write!(out, "{:margin$}", "")?;
    grid.columns.labels().try_for_each(|column| write!(out, "  {column:>width$}"))?;
    writeln!(out)?;
    for (row, cells) in grid.lines() {
        write!(out, "{row:>margin$}{}", if colours.is_some() { " " } else { "" })?;
        for cell in cells {
            let text = grid.text(cell);
            match colours {
                Some((scale, palette)) => {
                    palette.paint(out, scale.colour(cell), &format!(" {text:>width$} "))?;
                }
                None => write!(out, "  {text:>width$}")?,
            }
        }
        writeln!(out, "{}", if colours.is_some() { RESET } else { "" })?;
    }
    Ok(())
}

fn write_legend(
    out: &mut impl Write,
    grid: &Grid,
    scale: &Scale,
    palette: Palette,
) -> io::Result<()> {
    write!(out, "\n{} ", grid.number(scale.value_at(0.0)))?;
    for step in 0..=LEGEND_CELLS {
        palette.paint(out, scale.colour_at(f64::from(step) / f64::from(LEGEND_CELLS)), " ")?;
    }
    writeln!(out, "{RESET} {}  {}", grid.number(scale.value_at(1.0)), scale.caption(grid))
}

/// The colours that a terminal understands.
#[derive(Clone, Copy)]
enum Palette {
    TrueColour,
    Xterm256,
}

impl Palette {
    fn detect() -> Self {
        match env::var("COLORTERM").as_deref() {
            Ok("truecolor" | "24bit") => Self::TrueColour,
            _ => Self::Xterm256,
        }
    }

    fn paint(self, out: &mut impl Write, background: Color, text: &str) -> io::Result<()> {
        write!(out, "\x1b[48;{};38;{}m{text}", self.code(background), self.code(ink_on(background)))
    }

    fn code(self, Color { r, g, b }: Color) -> String {
        // The levels of xterm's colour cube are 0, 95, 135, 175, 215 and 255.
        let level = |channel: u8| if channel < 48 { 0 } else { (channel.max(75) - 35) / 40 };
        match self {
            Self::TrueColour => format!("2;{r};{g};{b}"),
            Self::Xterm256 => format!("5;{}", 16 + 36 * level(r) + 6 * level(g) + level(b)),
        }
    }
}
