//! The `knight` command.

mod cli;

use clap::Parser;

#[derive(Parser)]
#[command(name = "knight", version)]
enum Command {
    /// Run the gRPC server
    Serve(cli::serve::ServeArgs),
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let Command::Serve(args) = Command::parse();
    cli::serve::run(args).await
}
