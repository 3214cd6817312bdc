//! `knight ask`: one question, one answer.

use std::io::{self, Write};

use anyhow::{Context, Result, bail};
use knight_service::v1::{Answer, Move, Query, Rules, Square};
use serde_json::{Value, json};

use super::{
    connection::ConnectionArgs,
    magnitude::{self, Magnitude},
    question::{Quantity, QuantityArgs, Subject},
    rules::{Game, RulesArgs},
};

const USAGE: &str = "\
knight ask [OPTIONS] <N> <K> <SQUARE>
       knight ask [OPTIONS] <N> <SQUARE> --expected
       knight ask [OPTIONS] --board <FILE> [K] [SQUARE]";

const EXAMPLES: &str = "\
Examples:
  knight ask 3 2 0 0                  0.0625
  knight ask 8 3 e4 --exact           as a fraction
  knight ask 8 a1 --expected          how many moves it lasts on average
  knight ask 8 a1 --edges legal --quantity return-moves
  knight ask 1e6 1_000 5 5 --piece camel --json";

#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES)]
pub struct AskArgs {
    /// The board's side, the number of moves, then the start: ROW COLUMN from 0 at the top left,
    /// or a name such as e4, with a1 at the bottom left
    #[arg(
        value_name = "N K SQUARE",
        required_unless_present = "board",
        allow_negative_numbers = true
    )]
    words: Vec<String>,
    #[command(flatten)]
    quantity: QuantityArgs,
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
    let quantity = args.quantity.get();
    let mut query = query(&args.words, quantity, &args.rules.read()?)?;
    query.exact = args.exact;
    let client = args.connection.connect().await?;
    let answer = client.solve(std::slice::from_ref(&query)).await?.pop().context("no answer")?;
    if let Some(error) = answer.error {
        bail!(error.message);
    }
    let text =
        if args.json { as_json(&query, quantity, &answer) } else { as_text(&query, &answer) };
    Ok(writeln!(io::stdout(), "{text}")?)
}

fn query(words: &[String], quantity: Quantity, game: &Game) -> Result<Query> {
    let Subject { n, k, square } = Subject::parse(words, quantity, game)?;
    let square = square.or(game.start()).with_context(|| Subject::advice(quantity, game))?;
    let mut query = Query::new(n, k, square.row, square.column);
    (query.quantity, query.rules) = (quantity.code(), game.rules(n)?);
    Ok(query)
}

fn as_text(query: &Query, answer: &Answer) -> String {
    match &answer.exact {
        Some(exact) if exact.denominator == "0" => "Infinity".into(),
        Some(exact) if exact.denominator == "1" => exact.numerator.clone(),
        Some(exact) => format!("{}/{}", exact.numerator, exact.denominator),
        None => Magnitude { value: answer.value(), log: answer.log_value() }.in_full(query.k()),
    }
}

fn as_json(query: &Query, quantity: Quantity, answer: &Answer) -> String {
    let mut object = json!({ "n": query.n, "row": query.row, "column": query.column });
    let name = quantity.name();
    object[name] = magnitude::to_json(answer.value());
    object[format!("log_{name}")] = magnitude::to_json(answer.log_value());
    if let Some(k) = query.k {
        object["k"] = k.into();
    }
    if let Some(rules) = &query.rules {
        object["width"] = rules.width.unwrap_or(query.n).into();
        add_rules(&mut object, rules);
    }
    if let Some(exact) = &answer.exact {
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
