//! Finds the delimiter and the header of delimited text.

use anyhow::{Result, bail};

use super::{lines::Lines, record::Record};
use crate::cli::{
    batch::{
        block::excerpt,
        layout::{self, COLUMN, K, N, ROLES, ROW, SQUARE},
    },
    integer::{self, IntegerError},
    square,
};

/// In order of preference.
const DELIMITERS: [u8; 5] = *b",;\t| ";
/// How many lines that are not blank are searched for the header.
const SEARCHED_LINES: usize = 50;

pub struct Header {
    pub delimiter: u8,
    pub names: Vec<String>,
}

/// What a line looks like under the delimiter that makes the most sense of it.
struct Look {
    number: u64,
    text: String,
    delimiter: u8,
    cells: usize,
    /// Those that it names.
    roles: Vec<usize>,
    numbers: usize,
}

/// Leaves `lines` at the first row of data. The header may lack the `excused` roles.
pub fn find(lines: &mut Lines, excused: &[usize]) -> Result<Header> {
    let mut seen: Vec<Look> = Vec::new();
    while seen.len() < SEARCHED_LINES {
        let Some((number, text)) = lines.next()? else { break };
        if text.trim().is_empty() {
            continue;
        }
        let look = Look::at(number, text);
        let has = |role| look.roles.contains(&role) || excused.contains(&role);
        let is_complete = has(N) && has(K) && (has(ROW) && has(COLUMN) || has(SQUARE));
        if is_complete && !look.roles.is_empty() && !look.is_prose() {
            let numbers = look.roles.iter().filter(|&&role| role != SQUARE).count();
            if let Some(data) =
                seen.iter().find(|above| above.is_data() && above.numbers >= numbers)
            {
                bail!(
                    "line {} looks like a query, but the header is on line {number}",
                    data.number
                );
            }
            return read_names(look, lines);
        }
        seen.push(look);
    }
    without_full_header(seen, lines, !excused.contains(&K))
}

fn read_names(look: Look, lines: &mut Lines) -> Result<Header> {
    // Read again as a record, because a quoted heading may go on in the next line.
    lines.unread(vec![look.text]);
    let mut record = Record::new(look.delimiter);
    record.read(lines)?;
    let names = record.cells().map(|name| name.trim().to_owned()).collect();
    Ok(Header { delimiter: look.delimiter, names })
}

fn without_full_header(seen: Vec<Look>, lines: &mut Lines, needs_k: bool) -> Result<Header> {
    let Some(top) = seen.first() else { bail!("it is empty") };
    let first_data = seen.iter().position(Look::is_data).unwrap_or(seen.len());
    let (above, data) = seen.split_at(first_data);

    // A header with a name missing is passed on, for the layout to say which.
    let headings = above.iter().filter(|look| !look.is_prose());
    let headings = headings.filter(|look| !look.roles.is_empty() || look.cells >= 4);
    if let Some(look) = headings.max_by_key(|look| look.roles.len()) {
        let record = Record::of_line(&look.text, look.delimiter);
        let names = record.cells().map(|name| name.trim().to_owned()).collect();
        return Ok(Header { delimiter: look.delimiter, names });
    }
    let Some(first) = data.first() else {
        bail!("no header names n, k, row and column; line {} is {}", top.number, excerpt(&top.text))
    };
    let first_cells = Record::of_line(&first.text, first.delimiter);
    let is_named = first.cells == 3 && first_cells.cells().nth(2).is_some_and(square::is_name);
    let roles: &[usize] = if is_named { &[N, K, SQUARE] } else { &[N, K, ROW, COLUMN] };
    let mut names: Vec<_> = roles.iter().map(|&role| ROLES[role].to_owned()).collect();
    if !needs_k && first.cells < names.len() {
        names.remove(K);
    }
    if first.cells != names.len() {
        bail!(
            "line {} has {} columns and no header; without one, give exactly n, k, row and column",
            first.number,
            first.cells
        );
    }
    // Lines above may be a title, or a row too broken to look like one, which must not vanish.
    let start = seen.iter().position(Look::has_digit_first).unwrap_or(first_data).min(first_data);
    let mut replay = Vec::new();
    for look in &seen[start..] {
        replay.resize((look.number - seen[start].number) as usize, String::new());
        replay.push(look.text.clone());
    }
    replay.resize((lines.number() + 1 - seen[start].number) as usize, String::new());
    lines.unread(replay);
    Ok(Header { delimiter: first.delimiter, names })
}

impl Look {
    fn at(number: u64, text: &str) -> Self {
        let is_number = |cell: &&str| integer::parse(cell) != Err(IntegerError::NotANumber);
        let mut best = Self {
            number,
            text: text.to_owned(),
            delimiter: b',',
            cells: 0,
            roles: Vec::new(),
            numbers: 0,
        };
        for delimiter in DELIMITERS {
            let record = Record::of_line(text, delimiter);
            let names = |role| record.cells().any(|cell| layout::role(cell) == Some(role));
            let roles: Vec<_> = (0..ROLES.len()).filter(|&role| names(role)).collect();
            let numbers = record.cells().filter(is_number).count();
            if best.cells == 0 || (roles.len(), numbers) > (best.roles.len(), best.numbers) {
                best = Self { delimiter, cells: record.used(), roles, numbers, ..best };
            }
        }
        best
    }

    fn is_data(&self) -> bool {
        self.roles.is_empty() && self.numbers >= 2 && !self.is_prose()
    }

    /// Spaces separate cells only in what looks like a header or a query, not in a title.
    fn is_prose(&self) -> bool {
        let is_query_with_a_typo = (self.numbers, self.cells) == (3, 4);
        self.delimiter == b' '
            && self.roles.len().max(self.numbers) < self.cells
            && !is_query_with_a_typo
    }

    fn has_digit_first(&self) -> bool {
        self.text.trim_start().starts_with(|c: char| c.is_ascii_digit()) && !self.is_prose()
    }
}
