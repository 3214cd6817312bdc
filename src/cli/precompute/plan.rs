use std::ops::RangeInclusive;

use knight_service::v1::Region;

use super::part::Part;

/// The most rows in a file, and so the most work that an interruption costs per thread.
/// File names follow from it, so changing it changes the format version.
const PART_ROWS: i64 = 1 << 23;

/// Cuts a job into files. The cuts depend on nothing else, so every run makes the same ones.
pub struct Plan {
    pub n: RangeInclusive<i64>,
    pub k: RangeInclusive<i64>,
    pub width: Option<i64>,
}

impl Plan {
    /// In closed form and floating point, since the ranges may be absurdly long.
    pub fn rows(&self) -> f64 {
        let count = |range: &RangeInclusive<i64>| (range.end() - range.start()) as f64 + 1.0;
        let (first, last, boards) = (*self.n.start() as f64, *self.n.end() as f64, count(&self.n));
        let squares = match self.width {
            Some(width) => boards * (first + last) / 2.0 * width as f64,
            None => boards * (6.0 * first * last + (boards - 1.0) * (2.0 * boards - 1.0)) / 6.0,
        };
        squares * count(&self.k)
    }

    /// Several whole tables to a part where they fit, else bands of rows, else pieces of a row.
    pub fn parts(&self) -> impl Iterator<Item = Part> + Send {
        self.n.clone().flat_map(move |n| {
            let columns = self.width.unwrap_or(n);
            let width = columns.min(PART_ROWS);
            let height = n.min(PART_ROWS / width);
            let is_whole = (height, width) == (n, columns);
            let tables = if is_whole { PART_ROWS / (height * width) } else { 1 };
            cut(self.k.clone(), tables).flat_map(move |k| {
                let regions = cut(0..=n - 1, height).flat_map(move |rows| {
                    cut(0..=columns - 1, width).map(move |columns| region(&rows, &columns))
                });
                regions.map(move |region| Part { n, k: k.clone(), region, is_whole })
            })
        })
    }
}

fn cut(range: RangeInclusive<i64>, length: i64) -> impl Iterator<Item = RangeInclusive<i64>> {
    let end = *range.end();
    range
        .step_by(length as usize)
        .map(move |start| start..=start.saturating_add(length - 1).min(end))
}

fn region(rows: &RangeInclusive<i64>, columns: &RangeInclusive<i64>) -> Region {
    let (row, column) = (*rows.start(), *columns.start());
    Region::new(row, column, rows.end() - row + 1, columns.end() - column + 1)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn parts_are_small_distinct_and_add_up_to_the_job() {
        for plan in [
            Plan { n: 1..=25, k: 0..=100, width: None },
            Plan { n: 2890..=2900, k: 3..=9, width: None },
            Plan { n: 2..=3, k: 0..=1, width: Some(20_000_000) },
            Plan { n: 8..=8, k: i64::MAX - 300_000..=i64::MAX, width: None },
        ] {
            let parts: Vec<_> = plan.parts().collect();
            assert!(parts.iter().all(|part| part.rows() <= PART_ROWS as u64));
            assert_eq!(parts.iter().map(Part::rows).sum::<u64>(), plan.rows() as u64);
            assert_eq!(
                parts.iter().map(Part::file_name).collect::<HashSet<_>>().len(),
                parts.len()
            );
        }
    }
}
