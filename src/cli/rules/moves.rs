//! Moves as people type them.

use knight_service::v1::Move;

use crate::cli::{integer, square::words};

#[derive(Clone)]
pub struct MoveList(pub Vec<Move>);

/// Reads pairs of integers, each perhaps with a colon and a weight.
pub fn parse(text: &str) -> Result<MoveList, String> {
    let number = |word: &str| {
        let number = integer::parse(word).ok().and_then(|number| number.try_into().ok());
        number.ok_or_else(|| format!("{word:?} is not a small whole number"))
    };
    let spaced = text.replace(':', " : ");
    let words: Vec<_> = words(&spaced).collect();
    let (mut rest, mut moves) = (&words[..], Vec::new());
    while let [row, column, after @ ..] = rest {
        let mut jump = Move::new(number(row)?, number(column)?);
        (jump.weight, rest) = match after {
            [":", weight, after @ ..] => (Some(number(weight)?), after),
            _ => (None, after),
        };
        moves.push(jump);
    }
    if moves.is_empty() || !rest.is_empty() {
        return Err("give pairs of row and column changes, such as \"1,2 -2,1\"".into());
    }
    Ok(MoveList(moves))
}
