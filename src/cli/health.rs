//! `knight health`: a probe for supervisors and containers.

use std::{
    io::{self, Write},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Result, anyhow};
use knight_service::client::v1::Client;

use super::connection::TlsArgs;

const EXAMPLES: &str = "\
Exit status: 0 serving, 1 not serving, 2 no reply.

Examples:
  knight health
  knight health --server https://knight.internal:50051 --tls-ca ca.pem";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct HealthArgs {
    /// The server to probe
    #[arg(long, env = "KNIGHT_SERVER", value_name = "URL", default_value = "localhost:50051")]
    server: String,
    /// How long to wait for the reply
    #[arg(long, value_name = "DURATION", default_value = "5s")]
    #[arg(value_parser = humantime::parse_duration)]
    timeout: Duration,
    #[command(flatten)]
    tls: TlsArgs,
}

pub async fn run(args: HealthArgs) -> Result<ExitCode> {
    let options = args.tls.into_options();
    let probe = async { Client::connect(&args.server, &options).await?.is_serving().await };
    let serving = tokio::time::timeout(args.timeout, probe)
        .await
        .map_err(|_| anyhow!("no reply from {} within {:?}", args.server, args.timeout))??;
    // The status is the result, so a closed pipe must not change it.
    let _ = writeln!(io::stdout(), "{}", if serving { "SERVING" } else { "NOT_SERVING" });
    Ok(if serving { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
