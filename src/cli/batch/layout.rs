use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use arrow_schema::Field;

use super::block::{Block, excerpt};
use crate::cli::{
    integer::{self, Point},
    question::Quantity,
};

pub const QUERY_COLUMNS: [&str; 4] = ["n", "k", "row", "column"];
/// The place of k among them.
pub const K: usize = 1;
const RULE_FLAGS: [&str; 9] =
    ["width", "piece", "moves", "edges", "wrap", "walls", "pits", "targets", "quantity"];
pub const MOST_COLUMNS: usize = 4096;

/// The input's columns, and which of them make up the query.
#[derive(Clone)]
pub struct Layout {
    /// As the output names them, with their types in Parquet.
    pub fields: Vec<Field>,
    /// The positions of n, k, row and column. Only k can be missing.
    query: [Option<usize>; 4],
    pub quantity: Quantity,
    pub point: Point,
    /// The input is Parquet: it has records, not lines, and its own types for the query.
    pub is_typed: bool,
    pub notes: Vec<String>,
}

/// What one row asks.
#[derive(Clone, Copy)]
pub struct Asked {
    pub n: i64,
    pub k: Option<i64>,
    pub row: i64,
    pub column: i64,
}

/// Which of [`QUERY_COLUMNS`] a heading names.
pub fn role(name: &str) -> Option<usize> {
    let name = name.trim();
    let name = if name.eq_ignore_ascii_case("col") { "column" } else { name };
    QUERY_COLUMNS.iter().position(|known| name.eq_ignore_ascii_case(known))
}

impl Layout {
    pub fn new(fields: Vec<Field>, quantity: Quantity) -> Result<Self> {
        let count = fields.len();
        ensure!(count <= MOST_COLUMNS, "there are {count} columns; the limit is {MOST_COLUMNS}");
        let mut query = [None; 4];
        for (wanted, name) in QUERY_COLUMNS.iter().enumerate() {
            let mut found = (0..count).filter(|&i| role(fields[i].name()) == Some(wanted));
            query[wanted] = match (found.next(), found.next()) {
                (Some(only), None) => Some(only),
                (None, _) if wanted == K && !quantity.needs_k() => None,
                (Some(a), Some(b)) => {
                    bail!("{name} is given twice, as columns {} and {}", a + 1, b + 1)
                }
                (None, _) => {
                    let names: Vec<_> = fields.iter().map(|field| field.name().as_str()).collect();
                    bail!("there is no column named {name} among {}", excerpt(&names.join(", ")))
                }
            };
        }
        let mut layout = Self {
            fields,
            query,
            quantity,
            point: Point::Decimal,
            is_typed: false,
            notes: Vec::new(),
        };
        layout.note_misleading_names();
        Ok(layout)
    }

    pub fn answer_columns(&self) -> [String; 3] {
        let name = self.quantity.name();
        [name.into(), format!("log_{name}"), "error".into()]
    }

    pub fn is_query(&self, column: usize) -> bool {
        self.query.contains(&Some(column))
    }

    /// Keeps earlier answers apart from the new ones, and warns of columns that look like rules.
    fn note_misleading_names(&mut self) {
        let answer_columns = self.answer_columns();
        for field in &mut self.fields {
            let name = field.name().trim().to_owned();
            let lower = name.to_ascii_lowercase();
            if answer_columns.contains(&lower) {
                self.notes.push(format!("the input's column {name} is kept as input_{name}"));
                field.set_name(format!("input_{name}"));
            } else if RULE_FLAGS.contains(&lower.as_str()) {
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
    pub fn query_of(&self, block: &Block, row: usize) -> Option<Asked> {
        let read = |role: usize| self.integer(block, row, self.query[role]?);
        let k = if self.omits(block, row, K) { None } else { Some(read(K)?) };
        Some(Asked { n: read(0)?, k, row: read(2)?, column: read(3)? })
    }

    /// Whether a row leaves out a k that the quantity does not need.
    #[inline]
    fn omits(&self, block: &Block, row: usize, role: usize) -> bool {
        let is_empty = |column| block.cell(row, column).text.trim().is_empty();
        role == K && !self.quantity.needs_k() && self.query[K].is_none_or(is_empty)
    }

    pub fn fault_of(&self, block: &Block, row: usize) -> String {
        let roles = (0..QUERY_COLUMNS.len()).filter(|&role| !self.omits(block, row, role));
        let faults = roles.filter_map(|role| {
            let (name, text) =
                (QUERY_COLUMNS[role], block.cell(row, self.query[role]?).text.trim());
            let error = integer::parse_with(text, self.point).err()?;
            Some(match text {
                "" => format!("{name} is empty"),
                _ => format!("{name} is {}, which {error}", excerpt(text)),
            })
        });
        faults.collect::<Vec<_>>().join("; ")
    }
}
