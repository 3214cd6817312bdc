//! Runs a server inside this process, with no port, and asks it one question.

use knight_service::{
    client::Client,
    proto::Query,
    server::{self, ServerConfig},
};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut config = ServerConfig::default();
    config.cache_size = 64 << 20;
    let client = Client::from_channel(server::embed(config)?);

    let corner = Query { n: 3, k: Some(2), row: Some(0), column: Some(0), ..Query::default() };
    let answers = client.solve(&[corner]).await?;
    println!("{}", answers[0].value());
    assert_eq!(answers[0].value(), 0.0625);
    Ok(())
}

#[test]
fn runs() -> anyhow::Result<()> {
    main()
}
