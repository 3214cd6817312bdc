//! What a person sees, through the pseudo-terminal of util-linux's `script`.

use crate::support::{FlakyProxy, Sandbox, TestServer};

/// The lines on a terminal of 80 x 24, without colours.
fn screen(arguments: &str) -> Vec<String> {
    let command = format!("stty cols 80 rows 24; TERM=xterm $0 {arguments}");
    let shown = Sandbox::new().shell(&format!("script -qec \"{command}\" /dev/null")).ok();
    let plain = shown.split('\x1b').enumerate().map(|(index, piece)| match index {
        0 => piece,
        _ => piece.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |parts| parts.1),
    });
    plain.collect::<String>().lines().map(str::to_owned).collect()
}

/// Standard error is left out, since it may show progress.
fn heat_map(arguments: &str) -> Vec<String> {
    screen(&format!("table {arguments} 2>/dev/null"))
}

#[test]
fn a_heat_map_leaves_room_for_the_prompt() {
    for arguments in [
        "8 10",
        "19 3",
        "25 100",
        "300 40 --from 150,150 --log --walls 1,1 --pits 2,2 --targets 3,3",
        "200 5 --width 3",
        "2 5 --width 900",
        "1e18 50 --region 1e17,0,30,60",
    ] {
        let lines = heat_map(arguments);
        assert!(lines.len() < 24 && lines.iter().all(|line| line.len() <= 80), "{lines:#?}");
    }
}

#[test]
fn a_chessboard_has_files_and_ranks() {
    for arguments in ["8 10", "8 100000"] {
        let lines = heat_map(arguments);
        assert_eq!(lines[1].replace(' ', ""), "abcdefgh");
        assert_eq!(lines[2..10].iter().map(|line| &line[..1]).collect::<String>(), "87654321");
    }
}

#[test]
fn the_ends_of_a_legend_differ_when_the_values_do() {
    for arguments in ["3 1", "60 8 --region 14,14,8,8", "8 1e15", "8 1e12 --log"] {
        let lines = heat_map(arguments);
        let legend = lines.iter().rfind(|line| line.contains("      ")).unwrap();
        let words: Vec<_> = legend.split_whitespace().collect();
        assert!(words.len() >= 2 && words[0] != words[words.len() - 1], "{lines:#?}");
    }
}

#[test]
fn a_question_that_waits_for_its_answer_shows_progress() {
    let server = TestServer::start(|_| {});
    // The answer never comes: the server is lost after the first reply, and waited for.
    for question in ["ask 8 0..9000 0 0", "table 300 5"] {
        let lost = FlakyProxy::start(server.address, vec![2000]).address;
        let lines = screen(&format!("{question} --server {lost} --retry-for 1500ms || true"));
        assert!(lines.concat().contains("solving for"), "{lines:#?}");
    }
}
