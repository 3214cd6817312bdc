use crate::support::knight;

#[test]
fn every_help_page_has_an_example() {
    for command in ["", "ask", "table", "batch", "precompute", "estimate", "health", "completions"]
    {
        assert!(knight(&format!("{command} --help")).ok().contains("Example"), "{command}");
    }
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(knight(&format!("completions {shell}")).ok().contains("precompute"), "{shell}");
    }
}

#[test]
fn a_command_that_cannot_run_says_why_in_one_line() {
    knight("ask 3 2 0 0 --exatc").fails_with("'--exact'");
    knight("table 8").fails_with("<K>");
    knight("table 8 1 --piece pawn").fails_with("camel");
    knight("table 8 1 --moves 1,2,3").fails_with("pairs");
    knight("batch missing.csv").fails_with("cannot read missing.csv");
    knight("precompute --n 5..1 --k 0 --output out").fails_with("backwards");
}
