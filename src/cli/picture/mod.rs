//! A picture as rectangles, curves and text, so that PNG and SVG show the same.

pub mod png;
pub mod svg;

use colorous::Color;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster_width};

const FONT: (FontWeight, RasterHeight) = (FontWeight::Regular, RasterHeight::Size20);
pub const CHAR_WIDTH: usize = get_raster_width(FONT.0, FONT.1);
pub const LINE: usize = FONT.1.val();
pub const MARGIN: usize = 24;
pub const TICK: usize = 5;
pub const BLACK: Color = Color { r: 0, g: 0, b: 0 };
const CURVE_WIDTH: f64 = 2.0;

/// In pixels from the top left. Curves are drawn over rectangles, and text over both.
#[derive(Default)]
pub struct Figure {
    title: String,
    width: usize,
    pub height: usize,
    rectangles: Vec<(Area, Color)>,
    pub curves: Vec<(Vec<[f64; 2]>, Color)>,
    labels: Vec<Label>,
}

#[derive(Clone, Copy)]
pub struct Area {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

/// One line of ASCII, by its top-left corner.
struct Label {
    x: usize,
    y: usize,
    text: String,
    colour: Color,
}

impl Figure {
    pub fn titled(title: &str, x: usize) -> Self {
        let mut figure = Self { title: title.to_owned(), ..Self::default() };
        figure.label(x, MARGIN, title, BLACK);
        figure
    }

    pub fn fill(&mut self, area: Area, colour: Color) {
        self.grow_to(area.x + area.width, area.y + area.height);
        self.rectangles.push((area, colour));
    }

    pub fn label(&mut self, x: usize, y: usize, text: &str, colour: Color) {
        self.grow_to(x + text.len() * CHAR_WIDTH, y + LINE);
        self.labels.push(Label { x, y, text: text.to_owned(), colour });
    }

    pub fn centred(&mut self, x: usize, y: usize, text: &str, colour: Color) {
        self.label(x.saturating_sub(text.len() * CHAR_WIDTH / 2), y - LINE / 2, text, colour);
    }

    fn grow_to(&mut self, right: usize, bottom: usize) {
        self.width = self.width.max(right + MARGIN);
        self.height = self.height.max(bottom + MARGIN);
    }
}
