//! Progress bars. They draw on standard error, and only if it is a terminal.

use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

pub fn of_rows(total: u64) -> ProgressBar {
    bar(Some(total), "{wide_bar} {percent:>3}%  {rate} rows/s  {eta} left")
}

/// A pipe has no length, and so no time left.
pub fn of_bytes(total: Option<u64>) -> ProgressBar {
    match total {
        Some(_) => bar(total, "{wide_bar} {percent:>3}%  {bytes_per_sec}  {eta} left"),
        None => bar(total, "{spinner} {bytes} read  {bytes_per_sec}"),
    }
}

fn bar(total: Option<u64>, template: &str) -> ProgressBar {
    let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        let _ = write!(out, "{}", HumanCount(state.per_sec() as u64));
    };
    let style = ProgressStyle::with_template(template).expect("the templates above are valid");
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    let bar = bar.with_style(style.with_key("rate", rate)).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(250));
    }
    bar
}
