//! Answers as text, JSON or CSV.

use std::io::{self, Write};

use knight_service::v1::{Move, Query, Rules, Square};
use serde_json::{Value, json};

use super::points::Point;
use crate::cli::{
    magnitude::{self, Decimal},
    question::Quantity,
};

pub fn value(point: &Point) -> String {
    let in_full = || point.value.in_full(point.k.unwrap_or(0));
    point.exact.as_deref().map_or_else(in_full, magnitude::fraction)
}

pub fn write_csv(out: &mut impl Write, points: &[Point], quantity: Quantity) -> io::Result<()> {
    let exact = if points.iter().any(|point| point.exact.is_some()) { ",exact" } else { "" };
    writeln!(out, "k,{0},log_{0}{exact}", quantity.name())?;
    let (mut value, mut log) = (Decimal::new(), Decimal::new());
    for point in points {
        point.k.iter().try_for_each(|k| write!(out, "{k}"))?;
        write!(out, ",{},{}", value.format(point.value.value), log.format(point.value.log))?;
        point.exact.iter().try_for_each(|exact| write!(out, ",{}", magnitude::fraction(exact)))?;
        writeln!(out)?;
    }
    Ok(())
}

pub fn json(query: &Query, quantity: Quantity, point: &Point) -> String {
    let mut object = json!({ "n": query.n, "row": query.row, "column": query.column });
    let name = quantity.name();
    object[name] = magnitude::to_json(point.value.value);
    object[format!("log_{name}")] = magnitude::to_json(point.value.log);
    if let Some(k) = point.k {
        object["k"] = k.into();
    }
    if let Some(rules) = &query.rules {
        object["width"] = rules.width.unwrap_or(query.n).into();
        add_rules(&mut object, rules);
    }
    if let Some(exact) = &point.exact {
        object["exact"] = json!({ "numerator": exact.numerator, "denominator": exact.denominator });
        if !exact.paths.is_empty() {
            object["exact"]["paths"] = exact.paths.as_str().into();
        }
    }
    object.to_string()
}

/// Only those that depart from the standard game.
fn add_rules(object: &mut Value, rules: &Rules) {
    let jump =
        |jump: &Move| [jump.row, jump.column].into_iter().chain(jump.weight).collect::<Value>();
    let squares =
        |list: &[Square]| list.iter().map(|square| json!([square.row, square.column])).collect();
    let edges = rules.edges().as_str_name().trim_start_matches("EDGES_").to_lowercase();
    let entries = [
        ("moves", rules.moves.iter().map(jump).collect()),
        ("edges", json!(edges)),
        ("wrap_rows", json!(rules.wrap_rows)),
        ("wrap_columns", json!(rules.wrap_columns)),
        ("walls", squares(&rules.walls)),
        ("pits", squares(&rules.pits)),
        ("targets", squares(&rules.targets)),
    ];
    for (name, value) in entries {
        if ![json!([]), json!(false), json!("unspecified")].contains(&value) {
            object[name] = value;
        }
    }
}
