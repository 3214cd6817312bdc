use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use arrow_schema::Field;
use knight_service::proto::QueryBatch;

use super::block::{Block, excerpt};
use crate::cli::integer::{self, Point};

pub const QUERY_COLUMNS: [&str; 4] = ["n", "k", "row", "column"];
pub const ANSWER_COLUMNS: [&str; 3] = ["probability", "log_probability", "error"];
pub const MOST_COLUMNS: usize = 4096;

/// The input's columns, and which of them make up the query.
#[derive(Clone)]
pub struct Layout {
    /// As the output names them, with their types in Parquet.
    pub fields: Vec<Field>,
    /// The positions of n, k, row and column.
    pub query: [usize; 4],
    pub point: Point,
    /// The input is Parquet: it has records, not lines, and its own types for the query.
    pub is_typed: bool,
    pub notes: Vec<String>,
}

/// Which of [`QUERY_COLUMNS`] a heading names.
pub fn role(name: &str) -> Option<usize> {
    let name = name.trim();
    let name = if name.eq_ignore_ascii_case("col") { "column" } else { name };
    QUERY_COLUMNS.iter().position(|known| name.eq_ignore_ascii_case(known))
}

impl Layout {
    pub fn new(fields: Vec<Field>) -> Result<Self> {
        let count = fields.len();
        ensure!(count <= MOST_COLUMNS, "there are {count} columns; the limit is {MOST_COLUMNS}");
        let mut query = [0; 4];
        for (wanted, name) in QUERY_COLUMNS.iter().enumerate() {
            let mut found = (0..count).filter(|&i| role(fields[i].name()) == Some(wanted));
            query[wanted] = match (found.next(), found.next()) {
                (Some(only), None) => only,
                (Some(a), Some(b)) => {
                    bail!("{name} is given twice, as columns {} and {}", a + 1, b + 1)
                }
                (None, _) => {
                    let names: Vec<_> = fields.iter().map(|field| field.name().as_str()).collect();
                    bail!("there is no column named {name} among {}", excerpt(&names.join(", ")))
                }
            };
        }
        let mut layout =
            Self { fields, query, point: Point::Decimal, is_typed: false, notes: Vec::new() };
        layout.note_misleading_names();
        Ok(layout)
    }

    /// Keeps earlier answers apart from the new ones, and warns of columns that look like rules.
    fn note_misleading_names(&mut self) {
        for field in &mut self.fields {
            let name = field.name().trim().to_owned();
            let lower = name.to_ascii_lowercase();
            if ANSWER_COLUMNS.contains(&lower.as_str()) {
                self.notes.push(format!("the input's column {name} is kept as input_{name}"));
                field.set_name(format!("input_{name}"));
            } else if ["width", "piece", "moves"].contains(&lower.as_str()) {
                self.notes.push(format!("column {name} is only copied; --{lower} sets the rules"));
            }
        }
    }

    /// Names for formats that cannot hold an empty or repeated one.
    pub fn distinct_names(&self) -> Vec<String> {
        let mut taken = HashSet::new();
        let distinct = |(index, field): (usize, &Field)| {
            let mut name = field.name().clone();
            while name.is_empty() || !taken.insert(name.clone()) {
                let stem = if name.is_empty() { "unnamed" } else { &name };
                name = format!("{stem}_{}", index + 1);
            }
            name
        };
        self.fields.iter().enumerate().map(distinct).collect()
    }

    #[inline]
    pub fn integer(&self, block: &Block, row: usize, column: usize) -> Option<i64> {
        integer::parse_with(block.cell(row, column).text, self.point).ok()
    }

    #[inline]
    pub fn query_of(&self, block: &Block, row: usize) -> Option<[i64; 4]> {
        let read = |role: usize| self.integer(block, row, self.query[role]);
        Some([read(0)?, read(1)?, read(2)?, read(3)?])
    }

    /// Collects the query of each sound row, and records the fault of each other one.
    pub fn queries(&self, block: &mut Block, template: &QueryBatch) -> QueryBatch {
        let mut lists = [(); 4].map(|()| Vec::with_capacity(block.len()));
        for row in 0..block.len() {
            if block.faults.contains_key(&row) {
                continue;
            }
            match self.query_of(block, row) {
                Some(query) => lists.iter_mut().zip(query).for_each(|(list, x)| list.push(x)),
                None => drop(block.faults.insert(row, self.fault_of(block, row))),
            }
        }
        let [n, k, row, column] = lists;
        QueryBatch { n, k, row, column, ..template.clone() }
    }

    fn fault_of(&self, block: &Block, row: usize) -> String {
        let faults = QUERY_COLUMNS.iter().zip(self.query).filter_map(|(name, column)| {
            let text = block.cell(row, column).text.trim();
            let error = integer::parse_with(text, self.point).err()?;
            Some(match text {
                "" => format!("{name} is empty"),
                _ => format!("{name} is {}, which {error}", excerpt(text)),
            })
        });
        faults.collect::<Vec<_>>().join("; ")
    }
}
