//! `knight ask`: one question, one answer.

use std::io::{self, Write};

use anyhow::{Context, Result, anyhow, bail};
use knight_service::proto::{Answer, Quantity, Query};
use serde_json::json;

use super::{
    connection::ConnectionArgs,
    integer,
    magnitude::{self, Magnitude},
    rules::RulesArgs,
    square::Square,
};

const USAGE: &str = "\
knight ask [OPTIONS] <N> <K> <SQUARE>
       knight ask [OPTIONS] <N> <SQUARE> --expected";

const EXAMPLES: &str = "\
Examples:
  knight ask 3 2 0 0                  0.0625
  knight ask 8 3 e4 --exact           as a fraction
  knight ask 8 a1 --expected          how many moves it lasts on average
  knight ask 1e6 1_000 5 5 --piece camel --json";

#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES)]
pub struct AskArgs {
    /// The board's side
    #[arg(value_parser = integer::argument, allow_negative_numbers = true)]
    n: i64,
    /// The number of moves, then the start: ROW COLUMN from 0 at the top left, or a name
    /// such as e4, with a1 at the bottom left
    #[arg(value_name = "K SQUARE", required = true, allow_negative_numbers = true)]
    words: Vec<String>,
    /// Ask for the expected number of moves that land on the board; takes no K
    #[arg(long)]
    expected: bool,
    /// Answer with a fraction in lowest terms
    #[arg(long)]
    exact: bool,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: RulesArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

pub async fn run(args: AskArgs) -> Result<()> {
    let query = args.query()?;
    let client = args.connection.connect().await?;
    let answer = client.solve(std::slice::from_ref(&query)).await?.pop().context("no answer")?;
    if let Some(error) = answer.error {
        bail!(error.message);
    }
    let text = if args.json { as_json(&query, &answer) } else { as_text(&query, &answer) };
    Ok(writeln!(io::stdout(), "{text}")?)
}

impl AskArgs {
    fn query(&self) -> Result<Query> {
        let words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        let is_name = |word: &str| word.starts_with(|c: char| c.is_ascii_alphabetic());
        let square_words = if words.last().is_some_and(|word| is_name(word)) { 1 } else { 2 };
        let (k, square) = match (self.expected, words.len().checked_sub(square_words)) {
            (true, Some(0)) => (None, &words[..]),
            (false, Some(1)) => (Some(words[0]), &words[1..]),
            (true, _) => bail!("--expected takes no k: give N ROW COLUMN, or N and a name like e4"),
            (false, _) => bail!("give N K ROW COLUMN, or N K and a name like e4"),
        };
        let parse_k = |k| integer::parse(k).map_err(|error| anyhow!("k is {k:?}, which {error}"));
        let square = Square::parse(square, self.n, self.rules.columns(self.n))?;
        let quantity = if self.expected { Quantity::ExpectedMoves } else { Quantity::Survival };
        Ok(Query {
            n: self.n,
            k: k.map(parse_k).transpose()?,
            row: Some(square.row),
            column: Some(square.column),
            quantity: quantity.into(),
            rules: self.rules.to_proto(),
            exact: self.exact,
            ..Query::default()
        })
    }
}

fn as_text(query: &Query, answer: &Answer) -> String {
    match &answer.exact {
        Some(exact) if exact.denominator == "1" => exact.numerator.clone(),
        Some(exact) => format!("{}/{}", exact.numerator, exact.denominator),
        None => Magnitude { value: answer.value(), log: answer.log_value() }.in_full(query.k()),
    }
}

fn as_json(query: &Query, answer: &Answer) -> String {
    let mut object = json!({ "n": query.n, "row": query.row, "column": query.column });
    let name = if query.k.is_some() { "probability" } else { "expected_moves" };
    object[name] = answer.value().into();
    object[format!("log_{name}")] = magnitude::to_json(answer.log_value());
    if let Some(k) = query.k {
        object["k"] = k.into();
    }
    if let Some(rules) = &query.rules {
        object["width"] = rules.width.unwrap_or(query.n).into();
        if !rules.moves.is_empty() {
            object["moves"] = rules.moves.iter().map(|m| json!([m.row, m.column])).collect();
        }
    }
    if let Some(exact) = &answer.exact {
        object["exact"] = json!({ "numerator": exact.numerator, "denominator": exact.denominator });
        if !exact.paths.is_empty() {
            object["exact"]["paths"] = exact.paths.as_str().into();
        }
    }
    object.to_string()
}
