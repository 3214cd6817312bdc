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

#[test]
fn a_misplaced_flag_gets_a_tip_that_fits() {
    for (arguments, tip) in [
        ("ask --n 8", "by position, as in: knight ask 8 3 0 0"),
        ("table 8 --k=3", "by position, as in: knight table 8 3"),
        ("ask 8 3 0 0 --log", "--json shows the logarithm"),
        ("table 8 3 --exact", "--exact is a flag of knight ask, batch, estimate"),
        ("--json ask 8 3 0 0", "put it after the command"),
    ] {
        let run = knight(arguments);
        assert!(run.stderr.matches("tip:").count() == 1, "{run:?}");
        run.fails_with(tip);
    }
}
