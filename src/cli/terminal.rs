//! Colour and a progress bar, on a terminal. A pipe gets the text as it is.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio::time::Instant;

use crate::activity::Activity;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
const PACE: Duration = Duration::from_millis(120);

/// A line or more on standard output. A reader that has gone, such as `head`, is no failure.
pub fn print(text: impl Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

/// The same on standard error.
pub fn remark(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// Like [`print`], but `painted` where colour is wanted. Stripping that instead would damage code that holds escapes.
pub fn print_painted(plain: &str, painted: impl FnOnce() -> String) {
    match AutoStream::choice(&std::io::stdout()) {
        ColorChoice::Never => print(plain),
        _ => drop(writeln!(anstream::stdout(), "{}", painted())),
    }
}

pub fn print_error(error: impl Display) {
    let _ = writeln!(anstream::stderr(), "{BAD}error{BAD:#}: {error}");
}

/// A tool's reply, with its status, its severities and its diff in colour.
pub fn print_reply(text: &str) {
    print_painted(text, || paint(text));
}

fn paint(text: &str) -> String {
    let status = text.split([':', ' ', ',']).next().unwrap_or_default();
    let style = match status {
        "applied" | "clean" => GOOD,
        "preview" | "unchanged" | "unverified" | "partial" => DOUBTFUL,
        "rejected" => BAD,
        _ => Style::new(),
    };
    let line = |line: &str| match line.chars().next().filter(|_| status == "preview") {
        Some('+') => format!("{GOOD}{line}{GOOD:#}"),
        Some('-') => format!("{BAD}{line}{BAD:#}"),
        _ => line.replacen(": error: ", &format!(": {BAD}error{BAD:#}: "), 1).replacen(
            ": warning: ",
            &format!(": {DOUBTFUL}warning{DOUBTFUL:#}: "),
            1,
        ),
    };
    let lines: Vec<_> = text.split('\n').map(line).collect();
    lines.join("\n").replacen(status, &format!("{style}{status}{style:#}"), 1)
}

/// Shows on standard error what the workspace is busy with, until `work` is done.
pub async fn with_progress<T>(activity: &Activity, work: impl Future<Output = T>) -> T {
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    let style = |template| ProgressStyle::with_template(template).expect("the templates are valid");
    let (counted, open_ended) = (style("{spinner} {msg} {bar:24} {pos}/{len}"), style("{spinner} {msg} {elapsed}"));
    let mut ticks = tokio::time::interval_at(Instant::now() + PACE, PACE);
    let mut work = std::pin::pin!(work);
    loop {
        tokio::select! {
            done = &mut work => return done,
            _ = ticks.tick() => {
                let latest = activity.progress();
                let (name, completed, total) = latest.map_or(("working".to_owned(), 0, 0), |p| (p.name, p.completed, p.total));
                bar.set_style(if total > 0 { &counted } else { &open_ended }.clone());
                bar.set_message(name);
                bar.update(|state| {
                    state.set_len(total as u64);
                    state.set_pos(completed as u64);
                });
            }
        }
    }
}
