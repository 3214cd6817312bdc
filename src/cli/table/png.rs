//! Draws a figure as a PNG.

use std::io::{self, Write};

use noto_sans_mono_bitmap::get_raster;

use super::figure::{CHAR_WIDTH, FONT, Figure, Label};

/// Along one side: a pixel each.
pub const MOST_CELLS: usize = 1000;

pub fn write(out: &mut impl Write, figure: &Figure) -> io::Result<()> {
    let mut pixels = vec![[u8::MAX; 3]; figure.width * figure.height];
    for (area, colour) in &figure.rectangles {
        for y in area.y..area.y + area.height {
            pixels[y * figure.width + area.x..][..area.width].fill(colour.as_array());
        }
    }
    for label in &figure.labels {
        draw_text(&mut pixels, figure.width, label);
    }

    // Encoded in memory, so that a failed write reaches the caller as the I/O error it is.
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, figure.width as u32, figure.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.add_text_chunk("Title".into(), figure.title.clone())?;
    let mut image = encoder.write_header()?;
    image.write_image_data(pixels.as_flattened())?;
    image.finish()?;
    out.write_all(&file)
}

fn draw_text(pixels: &mut [[u8; 3]], stride: usize, label: &Label) {
    for (index, character) in label.text.chars().enumerate() {
        let Some(glyph) = get_raster(character, FONT.0, FONT.1) else { continue };
        for (y, coverages) in (label.y..).zip(glyph.rows()) {
            let line = &mut pixels[y * stride + label.x + index * CHAR_WIDTH..];
            for (pixel, &coverage) in line.iter_mut().zip(coverages) {
                for (channel, ink) in pixel.iter_mut().zip(label.colour.as_array()) {
                    *channel = blend(*channel, ink, coverage);
                }
            }
        }
    }
}

fn blend(paper: u8, ink: u8, coverage: u8) -> u8 {
    let [paper, ink, coverage] = [paper, ink, coverage].map(u16::from);
    ((paper * (255 - coverage) + ink * coverage) / 255) as u8
}
