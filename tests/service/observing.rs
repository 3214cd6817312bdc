use crate::harness::*;

#[tokio::test]
async fn metrics_count_queries_errors_tables_and_hits() {
    let server = server_with(|config| config.limits.work_limit = 1_000_000).await;
    server.solve(vec![query(8, 5, 0, 0)]).await;
    server.solve(vec![query(8, 5, 0, 1), query(8, 5, 9, 0), query(i64::MAX, i64::MAX, 0, 0)]).await;
    for (series, value) in [
        ("knight_queries_total", 4.0),
        ("knight_errors_total{code=\"invalid_argument\",field=\"row\"}", 1.0),
        ("knight_errors_total{code=\"over_limit\",field=\"work\"}", 1.0),
        ("knight_groups_solved_total", 1.0),
        ("knight_cache_hits_total", 1.0),
        ("knight_build_seconds_count{method=\"step\"}", 1.0),
    ] {
        assert_eq!(metric(server.metrics, series).await, value, "{series}");
    }
    assert!(http_get(server.metrics, "/healthz").await.starts_with("HTTP/1.1 200"));
}

#[tokio::test]
async fn the_operations_page_lists_every_metric_and_flag() {
    let page = std::fs::read_to_string("docs/operations.md").unwrap();
    let server = server().await;
    server.solve(vec![query(8, 5, 0, 0), query(0, 0, 0, 0)]).await;
    let metrics = http_get(server.metrics, "/metrics").await;
    let help = std::process::Command::new(crate::support::process::KNIGHT)
        .args(["serve", "--help"])
        .output()
        .unwrap();
    let text = metrics + &String::from_utf8(help.stdout).unwrap();
    let names =
        text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-_".contains(letter));
    for name in names
        .filter(|name| (name.starts_with("knight_") || name.starts_with("--")) && *name != "--help")
    {
        let name = ["_bucket", "_sum", "_count"]
            .iter()
            .fold(name, |name, suffix| name.trim_end_matches(suffix));
        assert!(page.contains(name), "{name} is not documented");
    }
}
