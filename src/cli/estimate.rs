//! `knight estimate`: what a question would cost, without answering it.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use bytesize::ByteSize;
use knight_service::v1::Region;
use serde_json::json;

use super::{
    integer, magnitude,
    subject::{Moves, Subject, SubjectArgs},
};

const EXAMPLES: &str = "\
Without a square, the whole table is meant.

Exit status: 0 it would be answered, 1 it would be refused, 2 could not run.

Examples:
  knight estimate 1e6 1e9 0 0                 one square
  knight estimate 500 0..1000                 a whole table for each k
  knight estimate 300 --expected --edges legal --targets a1";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct EstimateArgs {
    /// Include every number of moves from K to this
    #[arg(long, value_name = "K", value_parser = integer::argument, allow_negative_numbers = true)]
    last_k: Option<i64>,
    #[command(flatten)]
    subject: SubjectArgs,
}

pub async fn run(EstimateArgs { last_k, subject: args }: EstimateArgs) -> Result<ExitCode> {
    let game = args.game.read()?;
    let Subject { n, k, square } = Subject::parse(&args.words, &game)?;
    let mut request = game.table_request(n, k.as_ref().map(Moves::first))?;
    request.last_k = last_k.or(k.as_ref().and_then(Moves::several).map(|range| range.last()));
    (request.exact, request.with_log) = (args.exact, false);
    request.region = square.map(|square| Region::new(square.row, square.column, 1, 1));
    let cost = args.connection.connect().await?.estimate(request).await?;

    let (mut out, refusal) = (io::stdout(), cost.refusal.map(|error| error.message));
    if args.json {
        let [work, memory] = [cost.work, cost.memory_bytes].map(magnitude::to_json);
        let object = json!({ "method": cost.method, "work": work, "memory_bytes": memory, "refusal": refusal });
        writeln!(out, "{object}")?;
    } else {
        writeln!(out, "method   {}", cost.method)?;
        writeln!(out, "work     {:.2e} units, each about a nanosecond of one core", cost.work)?;
        writeln!(out, "memory   {}", ByteSize(cost.memory_bytes as u64))?;
        refusal.iter().try_for_each(|message| writeln!(out, "refused  {message}"))?;
    }
    Ok(if refusal.is_some() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
