//! The client against a server that speaks only the released contract.

use futures_util::stream;
use knight_service::{
    client::{ClientError, ConnectOptions, v1::Client},
    v1::{DistributionRequest, Edges, Move, Query, QueryBatch, Rules, Square, TableRequest},
};

use crate::support::echo;

#[track_caller]
fn assert_refused<T>(outcome: Result<T, ClientError>) {
    let message = outcome.err().unwrap().to_string();
    assert!(message.contains("would ignore") && message.contains("upgrade"), "{message}");
}

#[tokio::test]
async fn what_it_would_ignore_is_not_sent() {
    let client = Client::connect(&echo::start().await.to_string(), &ConnectOptions::default())
        .await
        .unwrap();
    let changes: [fn(&mut Rules); 7] = [
        |rules| rules.set_edges(Edges::Stay),
        |rules| rules.moves[0].weight = Some(2),
        |rules| rules.wrap_rows = true,
        |rules| rules.wrap_columns = true,
        |rules| rules.walls.push(Square::new(1, 1)),
        |rules| rules.pits.push(Square::new(1, 1)),
        |rules| rules.targets.push(Square::new(1, 1)),
    ];
    for change in changes {
        let (mut query, mut rules) = (Query::new(8, 3, 0, 0), Rules::default());
        rules.moves = vec![Move::new(0, 1)];
        query.rules = Some(rules.clone());
        assert_eq!(client.solve(std::slice::from_ref(&query)).await.unwrap()[0].value(), 8.0);

        change(&mut rules);
        let (mut batch, mut table) = (QueryBatch::default(), TableRequest::new(8, 3));
        [query.rules, batch.rules, table.rules] = [(); 3].map(|()| Some(rules.clone()));
        assert_refused(client.solve(&[query]).await);
        assert_refused(client.solve_batches(stream::iter([batch])).next().await);
        assert_refused(client.tables(table).next().await);
    }
    let mut range = DistributionRequest::new(8, 3, 0, 0);
    range.last_k = Some(4);
    assert_refused(client.distribution(range).next().await);
}
