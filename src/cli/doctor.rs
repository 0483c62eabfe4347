//! `dryfit doctor`: the engine's examination, as a report.

use std::process::ExitCode;

use anstyle::Style;

use super::terminal::{BAD, DOUBTFUL, GOOD, print, print_painted, with_progress};
use crate::error::Error;
use crate::judges::Listed;
use crate::text::count;
use crate::workspace::{Client, Examination, Workspace};

const HEADING: Style = Style::new().bold();

pub async fn run(client: &Client) -> Result<ExitCode, Error> {
    let workspace = client.workspace()?;
    let examinations = with_progress(&client.registry.activity, workspace.examine(client.settings.time_limit)).await;
    heading(&format!("dryfit {} in {}", env!("CARGO_PKG_VERSION"), workspace.boundary.root().display()));
    line(Style::new(), "profiles", &client.settings.home.profiles().display().to_string());
    let broken = workspace.pool.supervisor.profiles().broken();
    broken.iter().for_each(|profile| line(BAD, "to mend", &profile.to_string()));

    let (served, others): (Vec<_>, Vec<_>) = examinations.iter().partition(|each| each.project.is_some());
    served.iter().for_each(|examination| describe(&workspace, examination));
    if !others.is_empty() {
        heading("\nChecked for syntax only");
        others.iter().for_each(|each| line(Style::new(), &languages(each), &count(each.files, "file")));
    }

    let judges = workspace.own_judges().await;
    if !judges.is_empty() {
        heading("\nThe project's own judges");
    }
    let missing = judges.iter().filter(|judge| !describe_judge(&workspace, judge)).count();

    let faults = missing + broken.len() + served.iter().map(|examination| examination.faults.len()).sum::<usize>();
    let (style, conclusion) = match faults {
        0 if examinations.is_empty() && judges.is_empty() => {
            (HEADING, "No source file was found here. Run this in a project's folder.".to_owned())
        }
        0 => (GOOD, "Nothing to mend.".to_owned()),
        _ => (BAD, format!("{} to mend. Until then, replies say what was not checked.", count(faults, "thing"))),
    };
    print("");
    print_painted(&conclusion, || format!("{style}{conclusion}{style:#}"));
    Ok(if faults == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn describe(workspace: &Workspace, examination: &Examination) {
    let Some(project) = &examination.project else { return };
    let is_whole = project.root == workspace.boundary.root();
    let folder = if is_whole { String::new() } else { format!(" in {}", workspace.boundary.show(&project.root)) };
    let files = count(examination.files, "file");
    heading(&format!("\n{}: {files}{folder}, for {}", languages(examination), project.profile.name));
    examination.facts.iter().for_each(|(label, fact)| line(Style::new(), label, fact));
    examination.faults.iter().for_each(|fault| line(BAD, "to mend", fault));
}

/// Tells whether all is well with it. One that may not run is no fault.
fn describe_judge(workspace: &Workspace, Listed { name, subject, command, needs_trust }: &Listed) -> bool {
    let refusal = workspace.panel.trust.grants(workspace.boundary.root()).err().filter(|_| *needs_trust);
    let subject = workspace.boundary.show(subject);
    match (&refusal, command) {
        (Some(refusal), _) => line(DOUBTFUL, name, &format!("for {subject}: may not run; {refusal}")),
        (None, Ok(command)) => line(Style::new(), name, &format!("for {subject}: may run {command}")),
        (None, Err(fault)) => line(BAD, "to mend", fault),
    }
    refusal.is_some() || command.is_ok()
}

fn languages(examination: &Examination) -> String {
    Vec::from_iter(examination.languages.iter().copied()).join(", ")
}

fn heading(text: &str) {
    print_painted(text, || format!("{HEADING}{text}{HEADING:#}"));
}

fn line(style: Style, label: &str, text: &str) {
    print_painted(&format!("  {label:<12} {text}"), || format!("  {style}{label:<12}{style:#} {text}"));
}
