//! What every writing tool shares: the arguments `check` and `dry_run`, and the reply that starts with a status.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::findings;
use super::{Call, Effect, Param, Reply, Tool};
use crate::check::{CheckLevel, Grade, Status, Verdict};
use crate::files::{Draft, WorkspacePath};
use crate::text::count;
use crate::workspace::{Outcome, Policy};

const FILES_NAMED: usize = 3;
const FILES_IN_FULL: usize = 8;

impl Tool {
    /// Makes this a tool that writes through the checked pipeline.
    pub(super) fn checked(self) -> Self {
        let check = Param::choice("check", &["full", "strict", "warn", "syntax", "off"], "warn: write despite errors");
        self.effect(Effect::Writes).with([check, Param::boolean("dry_run", "Preview only")])
    }
}

impl Call {
    pub fn policy(&self) -> Policy {
        self.policy_or(self.client.settings.check)
    }

    pub fn policy_or(&self, default: CheckLevel) -> Policy {
        Policy { check: self.arguments.choice("check").unwrap_or(default), dry_run: self.arguments.flag("dry_run") }
    }

    pub fn report(&self, outcome: &Outcome) -> Reply {
        self.report_with(outcome, |_| {})
    }

    /// `extend` adds a tool's own fields to the JSON form.
    pub fn report_with(&self, outcome: &Outcome, extend: impl FnOnce(&mut Value)) -> Reply {
        let json = || {
            let mut json = to_json(outcome);
            extend(&mut json);
            json
        };
        self.reply(|| to_text(outcome), json).failing(matches!(outcome.status, Status::Rejected | Status::Unverified))
    }
}

fn status_word(status: Status) -> &'static str {
    match status {
        Status::Applied => "applied",
        Status::Rejected => "rejected",
        Status::Unverified => "unverified",
        Status::Preview => "preview",
        Status::Unchanged => "unchanged",
    }
}

fn to_text(outcome: &Outcome) -> String {
    let Outcome { status, verdict, draft, draft_id } = outcome;
    if *status == Status::Unchanged {
        let why = if draft.notes.is_empty() {
            "the result equals what is on disk".to_owned()
        } else {
            Vec::from_iter(notes(outcome).into_iter().cloned()).join("; ")
        };
        return format!("unchanged: {why}");
    }
    let mut gaps = gaps(verdict);
    let mut first = format!("{}: {}", status_word(*status), grade(verdict));
    if matches!(status, Status::Rejected | Status::Unverified) {
        first += ", nothing written";
    }
    first += &evidence(verdict);
    if verdict.fixed > 0 {
        first += &format!(", {} fixed", count(verdict.fixed, "error"));
    }
    match draft_id {
        Some(id) => first += &format!("; draft {id}"),
        None if verdict.grade() != Grade::Errors && gaps.len() == 1 => first += &format!(": {}", gaps.remove(0)),
        None => {}
    }
    let mut lines = vec![first];
    lines.extend(findings::grouped(&verdict.introduced, findings::in_full));
    for excuse in verdict.excused.iter().map(|(_, excuse)| *excuse).collect::<BTreeSet<_>>() {
        lines.push(format!("Not held against the edit, since {excuse}:"));
        let excused = verdict.excused.iter().filter(|(_, its)| *its == excuse).map(|(error, _)| error);
        lines.extend(findings::grouped(excused, findings::in_full));
    }
    lines.extend(findings::grouped(&verdict.warnings, findings::headline));
    if !verdict.doubts.is_empty() {
        lines.push("These may need a change that dryfit cannot make safely:".to_owned());
        lines.extend(verdict.doubts.iter().cloned());
    }
    lines.extend(gaps);
    lines.extend(
        unnamed_files(draft).filter(|_| *status != Status::Preview).map(|files| format!("also changes {files}")),
    );
    lines.extend(notes(outcome).iter().map(|note| format!("note: {note}")));
    if *status == Status::Preview {
        lines.push(draft.diff().trim_end_matches('\n').to_owned());
    }
    lines.extend(draft_id.as_deref().map(|id| next_step(*status, verdict, id)));
    lines.join("\n")
}

/// The changed files that the caller did not name. Where they are many, each folder stands once.
fn unnamed_files(draft: &Draft) -> Option<String> {
    let is_named = |path: &WorkspacePath| draft.named.iter().any(|named| path.starts_with(named));
    let unnamed = draft.paths().filter(|path| !draft.named.contains(path) && !is_named(path));
    let paths = Vec::from_iter(unnamed.map(ToString::to_string));
    if paths.len() <= FILES_IN_FULL {
        return (!paths.is_empty()).then(|| paths.join(", "));
    }
    let mut folders = BTreeMap::<&str, Vec<&str>>::new();
    for path in &paths {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
        folders.entry(folder).or_default().push(name);
    }
    let group = |(folder, names): (&str, Vec<&str>)| match names[..] {
        [_, _, ..] if !folder.is_empty() => format!("{folder}{{{}}}", names.join(", ")),
        _ => format!("{folder}{}", names.join(", ")),
    };
    Some(Vec::from_iter(folders.into_iter().map(group)).join(", "))
}

/// Each once.
fn notes(outcome: &Outcome) -> Vec<&String> {
    let mut seen = BTreeSet::new();
    outcome.draft.notes.iter().chain(&outcome.verdict.notes).filter(|note| seen.insert(*note)).collect()
}

pub fn grade(verdict: &Verdict) -> String {
    match (verdict.grade(), verdict.introduced.len()) {
        (Grade::Errors, 0) => format!("{} to mend", count(verdict.excused.len(), "error")),
        (Grade::Errors, introduced) => count(introduced, "new error"),
        (Grade::Unverified, _) if verdict.unfinished.is_none() => {
            format!("{} in doubt", count(verdict.doubts.len(), "place"))
        }
        (Grade::Unverified, _) => "the check did not finish".to_owned(),
        (grade, _) => grade.as_str().to_owned(),
    }
}

pub fn evidence(verdict: &Verdict) -> String {
    let judges = Vec::from_iter(verdict.judges.iter().map(String::as_str)).join(", ");
    match verdict.checked.len() {
        0 if !judges.is_empty() => format!(" ({judges})"),
        0 if verdict.grade() == Grade::Errors => " (syntax only)".to_owned(),
        0 if verdict.grade() == Grade::Clean => " (no file depends on it)".to_owned(),
        0 => String::new(),
        _ if verdict.grade() == Grade::SyntaxOnly => String::new(),
        files => format!(" ({judges}, {})", count(files, "file")),
    }
}

/// What was not checked, and why.
pub fn gaps(verdict: &Verdict) -> Vec<String> {
    let describe = |(reason, paths): (&String, &BTreeSet<String>)| {
        let named: Vec<_> = paths.iter().take(FILES_NAMED).map(ToString::to_string).collect();
        match paths.len() {
            ..=FILES_NAMED => format!("{reason} ({})", named.join(", ")),
            all => format!("{reason} ({all} files: {}, …)", named.join(", ")),
        }
    };
    verdict.unfinished.clone().into_iter().chain(verdict.gaps.iter().map(describe)).collect()
}

fn next_step(status: Status, verdict: &Verdict, id: &str) -> String {
    let advice = match (status, verdict.grade()) {
        (_, Grade::Errors) if !verdict.introduced.is_empty() => {
            "and the missing edits, or with check=\"warn\" to write it as it is"
        }
        (_, Grade::Unverified) if verdict.unfinished.is_none() => {
            "and the edits that these need, or alone if they need none"
        }
        (_, Grade::Unverified) => "to go on with the check, or with check=\"warn\" to write it as it is",
        (Status::Unverified, _) => {
            "and check=\"full\" to write it, since \"strict\" refuses what was only checked in part"
        }
        _ => "to apply it",
    };
    format!("Send edit with draft=\"{id}\" {advice}.")
}

fn to_json(outcome: &Outcome) -> Value {
    let Outcome { status, verdict, draft, draft_id } = outcome;
    let mut json = json!({
        "status": status_word(*status),
        "verdict": verdict.grade().as_str(),
        "draft": draft_id,
        "files": draft.paths().map(ToString::to_string).collect::<Value>(),
        "checked": verdict.checked.iter().map(ToString::to_string).collect::<Value>(),
        "servers": verdict.judges,
        "introduced": verdict.introduced.iter().map(findings::to_json).collect::<Value>(),
        "excused": verdict.excused.iter().map(|(error, _)| findings::to_json(error)).collect::<Value>(),
        "warnings": verdict.warnings.iter().map(findings::to_json).collect::<Value>(),
        "fixed": verdict.fixed,
        "gaps": gaps(verdict),
        "doubts": verdict.doubts,
        "skipped": verdict.skipped,
        "notes": notes(outcome),
    });
    if *status == Status::Preview {
        json["diff"] = draft.diff().into();
    }
    json
}
