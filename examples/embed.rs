//! Runs a server inside this process, with no port, and asks it one question.

use knight_service::{
    client::v1::Client,
    server::{self, ServerConfig},
    v1::Query,
};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut config = ServerConfig::default();
    config.cache_size = 64 << 20;
    let client = Client::from_channel(server::embed(config)?);

    let answers = client.solve(&[Query::new(3, 2, 0, 0)]).await?;
    println!("{}", answers[0].value());
    assert_eq!(answers[0].value(), 0.0625);
    Ok(())
}

#[test]
fn runs() -> anyhow::Result<()> {
    main()
}
