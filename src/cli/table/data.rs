//! A grid as data for other programs, with every bit of each value.

use std::io::{self, Write};

use super::grid::Grid;
use crate::cli::magnitude::Decimal;

/// One line per square.
pub fn write_csv(out: &mut impl Write, grid: &Grid, name: &str) -> io::Result<()> {
    writeln!(out, "row,column,{name},log_{name}")?;
    let (mut value, mut log) = (Decimal::new(), Decimal::new());
    for (row, cells) in grid.lines() {
        for (column, cell) in grid.columns.labels().zip(cells.map(|cell| cell.value)) {
            writeln!(out, "{row},{column},{},{}", value.format(cell.value), log.format(cell.log))?;
        }
    }
    Ok(())
}

/// A two-dimensional array of doubles in version 1.0 of NumPy's format.
pub fn write_npy(out: &mut impl Write, grid: &Grid, as_logarithms: bool) -> io::Result<()> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    /// Puts the data at byte 128, since the format asks for a multiple of 64.
    const HEADER_BYTES: u16 = 118;

    let (rows, columns) = (grid.rows.len, grid.columns.len);
    let header =
        format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({rows}, {columns})}}");
    out.write_all(MAGIC)?;
    out.write_all(&HEADER_BYTES.to_le_bytes())?;
    writeln!(out, "{header:<0$}", usize::from(HEADER_BYTES) - 1)?;
    grid.values.iter().try_for_each(|cell| {
        out.write_all(&if as_logarithms { cell.log } else { cell.value }.to_le_bytes())
    })
}
