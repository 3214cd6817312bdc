use serde_json::{Value, json};

use crate::support::knight;

#[test]
fn prints_the_probability_alone() {
    assert_eq!(knight("ask 3 2 0 0").ok(), "0.0625\n");
    assert_eq!(knight("ask 1 0 0 0").ok(), "1\n");
    assert_eq!(knight("ask 3 1 1 1").ok(), "0\n");
}

#[test]
fn a1_is_the_bottom_left_square() {
    // Only the bottom-left square of 2 x 3 can move one up and two right.
    assert_eq!(knight("ask 2 1 a1 --width 3 --moves -1,2").ok(), "1\n");
    assert_eq!(knight("ask 2 1 A2 --width 3 --moves -1,2").ok(), "0\n");
    assert_eq!(knight("ask 8 3 e4").ok(), knight("ask 8 3 4 4").ok());
    knight("ask 8 3 i1").fails_with("i1 is not on a board of 8 x 8");
}

#[test]
fn exact_answers_are_fractions() {
    assert_eq!(knight("ask 3 2 0 0 --exact").ok(), "1/16\n");
    assert_eq!(knight("ask 8 a1 --expected --exact").ok(), "49437/51901\n");
    assert_eq!(knight("ask 3 1 0 0 --exact --piece king").ok(), "3/8\n");
}

#[test]
fn a_tiny_value_is_printed_from_its_logarithm() {
    let text = knight("ask 8 100000 0 0").ok();
    let (mantissa, exponent) = text.trim().split_once('e').unwrap();
    assert_eq!(exponent, "-12418");
    assert!((mantissa.parse::<f64>().unwrap() - 5.05).abs() < 0.005, "{text}");
}

#[test]
fn json_carries_large_numbers_exactly() {
    let text = knight("ask 9.223372036854775807e18 1e0 1_000_000 0 --json --exact").ok();
    let expected = json!({
        "n": i64::MAX, "k": 1, "row": 1_000_000, "column": 0,
        "probability": 0.5, "log_probability": 0.5_f64.ln(),
        "exact": { "numerator": "1", "denominator": "2", "paths": "4" },
    });
    assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), expected);
}

#[test]
fn a_bad_question_names_its_fault() {
    knight("ask 8 2.5 0 0").fails_with("k is \"2.5\", which is not a whole number");
    knight("ask 8 -1 0 0").fails_with("-1");
    knight("ask 8 3 0").fails_with("give N K ROW COLUMN");
    knight("ask 8 3 0 0 --expected").fails_with("takes no k");
    knight("ask 1e18 1e18 0 0 --piece camel").fails_with("-limit");
}
