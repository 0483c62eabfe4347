//! What Cargo prints with `--message-format=json`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::crates::is_setting;
use super::{conditions, features};
use crate::files::{Texts, read_source};
use crate::judges::{Remark, Report, Stage};
use crate::process::Transcript;

/// No other target is built on one of these.
const LEAVES: [&str; 4] = ["bin", "test", "example", "bench"];
/// rustc may stop before it checks types at a missing trait, import or crate, as at an error without a code.
const EARLY: [&str; 4] = ["E0404", "E0405", "E0432", "E0463"];

#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum Event {
    CompilerMessage { target: Target, message: Message },
    CompilerArtifact(Artifact),
    BuildScriptExecuted { package_id: String, cfgs: Vec<String> },
}

#[derive(Deserialize)]
struct Artifact {
    package_id: String,
    manifest_path: String,
    target: Target,
    profile: Profile,
    features: Vec<String>,
    filenames: Vec<String>,
}

#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
struct Target {
    kind: Vec<String>,
    src_path: String,
}

#[derive(Deserialize)]
struct Profile {
    test: bool,
}

#[derive(Deserialize)]
struct Message {
    level: String,
    message: String,
    code: Option<Code>,
    spans: Vec<Span>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    line_start: usize,
    column_start: usize,
    is_primary: bool,
    label: Option<String>,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

/// `platform` has a line for each condition that holds here.
pub fn report(stage: &Stage<'_>, root: &Path, mut transcript: Transcript, platform: &str) -> Report {
    let (mut remarks, mut read, mut placeless) = (Vec::new(), Vec::new(), Vec::new());
    let (mut folders, mut conditions) = (HashMap::new(), HashMap::<String, HashSet<String>>::new());
    let (mut failed, mut built) = (HashSet::new(), HashSet::new());
    for event in transcript.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()) {
        match event {
            Event::CompilerMessage { target, message } => {
                let is_error = message.level.starts_with("error");
                failed.extend(is_error.then_some(target));
                match remark(stage, root, &message) {
                    Some(remark) => remarks.push(remark),
                    None => placeless.extend(is_error.then_some(message.message)),
                }
            }
            Event::CompilerArtifact(Artifact { package_id, manifest_path, target, profile, features, filenames }) => {
                built.extend((!profile.test).then(|| target.clone()));
                let manifest = stage.locate(&manifest_path, root);
                if stage.mirror.holds(&manifest) {
                    let features = features.iter().map(|feature| format!("feature=\"{feature}\""));
                    conditions.entry(package_id.clone()).or_default().extend(features);
                    folders.insert(package_id, manifest.with_file_name(""));
                    let lists = filenames.iter().flat_map(|it| lists_of_inputs(&stage.launcher().to_host(it)));
                    let files = lists.flat_map(|list| inputs(&list)).map(|named| stage.locate(&named, root));
                    read.push((target, Vec::from_iter(files)));
                }
            }
            Event::BuildScriptExecuted { package_id, cfgs } => conditions.entry(package_id).or_default().extend(cfgs),
        }
    }
    transcript.stdout = placeless.join("\n");
    let of_package = |(id, folder): (String, PathBuf)| {
        let own = conditions.remove(&id).unwrap_or_default();
        (folder, HashSet::from_iter(platform.lines().map(str::to_owned).chain(own)))
    };
    let by_folder = Arc::new(HashMap::<PathBuf, HashSet<String>>::from_iter(folders.into_iter().map(of_package)));
    let shared = by_folder.clone();
    let forecast = move |texts: Texts<'_>, path: &Path| {
        features::still_off(texts, path, path.ancestors().find_map(|folder| shared.get(folder))?)
    };
    let switches = move |path: &Path, source: &_| {
        let holding = path.ancestors().find_map(|folder| by_folder.get(folder));
        holding.map(|holding| conditions::switched_off(path, source, &|it| holding.contains(it))).unwrap_or_default()
    };
    let is_late = |remark: &Remark| remark.is_warning || remark.code.as_deref().is_some_and(|it| !EARLY.contains(&it));
    let holds_up_nothing =
        |target: &Target| built.contains(target) || target.kind.iter().all(|it| LEAVES.contains(&&**it));
    let went_on =
        remarks.iter().any(|it| !it.is_warning) && remarks.iter().all(is_late) && failed.iter().all(holds_up_nothing);
    let is_known = transcript.status.success() || went_on;
    let passed = read.into_iter().filter(|(target, _)| !failed.contains(target));
    let read = HashSet::<PathBuf>::from_iter(passed.flat_map(|(_, files)| files));
    let reads = move |path: &Path| !is_known || read.contains(path) || is_setting(path);
    Report {
        went_on,
        reads: Some(Box::new(reads)),
        switches: Some(Box::new(switches)),
        forecast: Some(Box::new(forecast)),
        ..Report::of(&transcript, remarks).stopping()
    }
}

fn remark(stage: &Stage<'_>, root: &Path, message: &Message) -> Option<Remark> {
    let primary = message.spans.iter().find(|span| span.is_primary)?;
    // An error in a library's macro belongs where that was called.
    let mut calls = std::iter::successors(Some(primary), |span| Some(&span.expansion.as_ref()?.span));
    let span = calls.find(|span| stage.mirror.holds(&stage.locate(&span.file_name, root))).unwrap_or(primary);
    let label = primary.label.as_ref().map(|label| format!("\n{label}")).unwrap_or_default();
    (message.level.starts_with("error") || message.level == "warning").then(|| Remark {
        file: stage.locate(&span.file_name, root),
        line: span.line_start,
        column: span.column_start,
        is_warning: message.level == "warning",
        code: message.code.as_ref().map(|code| code.code.clone()),
        message: format!("{}{label}", message.message),
        is_fatal: false,
    })
}

/// rustc writes `a-1.d` beside `liba-1.rmeta`. A build script has a folder of its own, and another name.
fn lists_of_inputs(product: &Path) -> Vec<PathBuf> {
    let stem = product.file_stem().unwrap_or_default().to_string_lossy();
    if stem.starts_with("build-script-") {
        let beside = product.parent().into_iter().flat_map(std::fs::read_dir).flatten().flatten();
        return beside.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|it| it == "d")).collect();
    }
    let names = [Some(&*stem), stem.strip_prefix("lib")];
    names.into_iter().flatten().map(|name| product.with_file_name(format!("{name}.d"))).collect()
}

/// Each has a rule of its own, with no prerequisites.
fn inputs(list: &Path) -> Vec<String> {
    let Ok(source) = read_source(list) else { return Vec::new() };
    source.text().lines().filter_map(|line| line.strip_suffix(':')).map(|name| name.replace("\\ ", " ")).collect()
}
