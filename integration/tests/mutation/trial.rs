//! One mutant's way through dryfit, and how its verdict stands to the toolchain's.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};

use super::mutator::Steps;
use super::objection::Objection;
use super::sample::Sample;
use crate::client::samples::{self, Tree};
use crate::client::{Dryfit, Project, Reply};

pub struct Bench<'a> {
    sample: &'a Sample,
    original: &'a Tree,
    dryfit: Dryfit,
    project: Project,
    written: usize,
}

pub struct Trial {
    pub kind: &'static str,
    steps: Steps,
    /// Whether it was held once, for places in doubt.
    pub was_held: bool,
    reply: Value,
    pub result: Tree,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Rejected,
    Clean,
    Partial,
    BrokenAndWritten,
    GoodAndRefused,
    /// It was rejected, but a proof had spared a file that has a new error.
    SkippedABrokenFile,
    /// The sample has no error, so a server's view has drifted from the disk.
    FixedNoError,
    NoVerdict,
}

impl<'a> Bench<'a> {
    pub fn new(sample: &'a Sample, original: &'a Tree) -> Self {
        let project = samples::lay_out(original);
        let dryfit = project.start(&["--time-limit", "170", "--trust"][..2 + usize::from(sample.is_trusted)]);
        Self { sample, original, dryfit, project, written: 0 }
    }

    /// `None` where the steps make no edit, as when they remove a parameter that is not there.
    pub fn try_out(&mut self, kind: &'static str, steps: Steps) -> Option<Trial> {
        let mut reply = data_of(&self.dryfit.call("edit", json!({"edits": steps, "output": "json"})));
        let was_held = reply["status"] == "unverified" && reply["doubts"][0].is_string();
        if was_held {
            reply = data_of(&self.dryfit.call("edit", json!({"draft": reply["draft"], "output": "json"})));
        }
        if reply["status"] != "applied" {
            assert!(samples::read(&self.project.root) == *self.original, "it wrote, and said: {reply}");
            // Only a write shows what the steps lead to. Steps that fail only under a check have no verdict.
            let again =
                if reply["verdict"].is_null() { json!({"edits": steps}) } else { json!({"draft": reply["draft"]}) };
            self.send(again, "off");
        }
        let result = samples::read(&self.project.root);
        let is_edit = result != *self.original || reply["failure"].to_string().contains("internal error");
        self.restore(&result);
        is_edit.then_some(Trial { kind, steps, was_held, reply, result })
    }

    pub fn outcome(&mut self, trial: &Trial, news: &[Objection]) -> Outcome {
        match (trial.reply["status"].as_str(), news.is_empty()) {
            (Some("applied"), false) => Outcome::BrokenAndWritten,
            (Some("rejected"), true) if trial.lacks_a_name_on_import() => Outcome::Rejected,
            (Some("rejected"), true) => Outcome::GoodAndRefused,
            _ if !self.sample.has_old_errors && trial.reply["fixed"].as_u64() > Some(0) => Outcome::FixedNoError,
            (Some("rejected"), false) if self.has_skipped(trial, news) => Outcome::SkippedABrokenFile,
            (Some("rejected"), false) => Outcome::Rejected,
            (Some("applied"), true) if trial.reply["verdict"] == "clean" => Outcome::Clean,
            (Some("applied"), true) => Outcome::Partial,
            _ => Outcome::NoVerdict,
        }
    }

    /// A rejection may stop early, and `warn` does not.
    fn has_skipped(&mut self, trial: &Trial, news: &[Objection]) -> bool {
        // A build file's judge takes the whole project, whatever reach has spared the server.
        let is_reset = |(file, ..): &(&str, &str, &str)| trial.result.get(*file) != self.original.get(*file);
        if self.sample.settings.iter().any(is_reset) || !overlooks(&trial.reply, news) {
            return false;
        }
        let whole = self.send(json!({"edits": trial.steps}), "warn");
        let whole =
            if whole["status"] == "applied" { whole } else { self.send(json!({"draft": whole["draft"]}), "warn") };
        self.restore(&trial.result);
        overlooks(&whole, news)
    }

    fn send(&mut self, mut arguments: Value, check: &str) -> Value {
        (arguments["check"], arguments["output"]) = (check.into(), "json".into());
        data_of(&self.dryfit.call("edit", arguments))
    }

    /// The next mutant meets a change from outside, or what dryfit remembers of its own.
    fn restore(&mut self, result: &Tree) {
        self.written += usize::from(result != self.original);
        if result != self.original && self.written.is_multiple_of(8) {
            self.dryfit.call("undo", json!({})).is("applied");
            assert!(samples::read(&self.project.root) == *self.original, "undo left something");
        }
        samples::reset(&self.project, self.original);
        if result.get("CMakeLists.txt") != self.original.get("CMakeLists.txt") {
            samples::configure(&self.project);
        }
    }
}

fn data_of(reply: &Reply) -> Value {
    serde_json::from_str(&reply.text).unwrap_or_else(|_| json!({"failure": reply.text}))
}

/// Whether the toolchain has an error in a file of which the reply neither says that it was judged, nor that it was not.
fn overlooks(reply: &Value, news: &[Objection]) -> bool {
    let listed = |field: &str| reply[field].as_array().into_iter().flatten();
    let named = listed("checked").chain(listed("files")).chain(listed("introduced").map(|error| &error["file"]));
    let named = BTreeSet::from_iter(named.filter_map(Value::as_str));
    let is_proved = reply["skipped"].as_object().is_some_and(|proofs| proofs.values().any(|count| count != 0));
    is_proved && news.iter().any(|it| !it.files.is_empty() && !it.files.iter().any(|file| named.contains(&**file)))
}

impl Trial {
    /// Whether no error stands in a file that it edits.
    pub fn breaks_only_others(&self, news: &[Objection]) -> bool {
        let edited = self.reply["files"].as_array().into_iter().flatten();
        !news.is_empty()
            && !edited.into_iter().any(|edited| news.iter().flat_map(|it| &it.files).any(|it| it == edited))
    }

    /// mypy takes a name in an annotation ahead of its definition, and Python does not.
    fn lacks_a_name_on_import(&self) -> bool {
        let edited = self.reply["files"].as_array().into_iter().flatten().filter_map(Value::as_str);
        edited.filter_map(|file| file.strip_suffix(".py")).any(|module| {
            let (copy, import) = (samples::lay_out(&self.result), format!("import {}", module.replace('/', ".")));
            let ran = Command::new("python3").args(["-c", &import]).current_dir(&copy.root).output().unwrap();
            String::from_utf8_lossy(&ran.stderr).contains("\nNameError: ")
        })
    }

    pub fn describe(&self, original: &Tree, news: &[Objection]) -> String {
        let paths: BTreeSet<_> = original.keys().chain(self.result.keys()).collect();
        let diff = |path: &String| match (original.get(path), self.result.get(path)) {
            (Some(old), Some(new)) => {
                similar::TextDiff::from_lines(old, new).unified_diff().context_radius(1).header(path, path).to_string()
            }
            (_, Some(new)) => format!("created {path}: {:.200}\n", format!("{new:?}")),
            (_, None) => format!("deleted {path}\n"),
        };
        let change: String = paths.into_iter().map(diff).collect();
        let errors = self.reply["introduced"].as_array().into_iter().flatten().take(3).map(|error| &error["text"]);
        let said =
            ["status", "verdict", "failure", "servers", "gaps"].iter().map(|field| &self.reply[field]).chain(errors);
        let said = Vec::from_iter(said.filter(|it| !it.is_null()).map(Value::to_string)).join(" ");
        format!("{change:.1500}\ndryfit: {said}\ntoolchain: {:.1000}", format!("{:?}", &news[..news.len().min(3)]))
    }
}
