//! Refuses what protobuf's JSON reader would silently change: it rounds a number with a point or an
//! exponent to a double, and of a repeated key it keeps the last.

use std::{collections::HashSet, fmt};

use serde::{Deserializer, de};
use serde_json::value::RawValue;

/// A request, its rules, a list, a square and its row. The reader refuses anything deeper.
const DEEPEST: usize = 5;

/// Faults of syntax are left for the reader to name. No request has a field for fractions.
pub fn check(name: &str, json: &str, depth: usize) -> Result<(), String> {
    match json.trim_start().as_bytes().first() {
        _ if depth == DEEPEST => Ok(()),
        Some(b'{') => {
            let entries = serde_json::Deserializer::from_str(json).deserialize_map(Entries);
            let mut seen = HashSet::new();
            entries.unwrap_or_default().iter().try_for_each(|(key, value)| {
                // A field goes by two names, such as wrap_rows and wrapRows.
                if !seen.insert(key.replace('_', "").to_lowercase()) {
                    return Err(format!("{key} is given twice"));
                }
                check(key, value.get(), depth + 1)
            })
        }
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
            items.iter().try_for_each(|item| check(name, item.get(), depth + 1))
        }
        Some(b'-' | b'0'..=b'9') if depth > 0 && !is_exact_integer(json) => Err(format!(
            "{name} is {json}; it must be a whole number below 2^63, in plain digits if it is large"
        )),
        _ => Ok(()),
    }
}

fn is_exact_integer(number: &str) -> bool {
    let digits = |text: &str| text.replace(['-', '.'], "").trim_matches('0').to_owned();
    let mantissa = number.split(['e', 'E']).next().unwrap_or(number);
    number.parse::<i64>().is_ok()
        || number.parse::<f64>().is_ok_and(|double| {
            let is_whole = double.fract() == 0.0 && double.abs() < i64::MAX as f64;
            is_whole && digits(mantissa) == digits(&format!("{double:.0}"))
        })
}

/// Reads an object's entries as written, repeats included.
struct Entries;

impl<'de> de::Visitor<'de> for Entries {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
