//! Serves on a free port, and streams batches to it as a client on another machine would.

use futures_util::stream;
use knight_service::{
    client::{ConnectOptions, v1::Client},
    server::{Server, ServerConfig},
    v1::QueryBatch,
};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut config = ServerConfig::default();
    config.listen = vec!["127.0.0.1:0".parse()?];
    let server = Server::bind(config).await?;
    let url = format!("http://{}", server.local_addrs()[0]);
    tokio::spawn(server.run(std::future::pending()));

    // One batch per board. A list with one entry applies to the whole batch.
    let batches = (3..=8).map(|n| {
        let mut batch = QueryBatch::default();
        batch.id = format!("{n} x {n}");
        (batch.n, batch.k, batch.row, batch.column) = (vec![n], vec![1, 2, 3], vec![0], vec![0]);
        batch
    });
    let client = Client::connect(&url, &ConnectOptions::default()).await?;
    let mut replies = client.solve_batches(stream::iter(batches));
    while let Some(reply) = replies.next().await? {
        println!("{}: {:?}", reply.id, reply.values);
        assert_eq!(reply.values[0], 0.25, "two of a corner's eight moves stay on the board");
    }
    Ok(())
}

#[test]
fn runs() -> anyhow::Result<()> {
    main()
}
