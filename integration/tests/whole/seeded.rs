//! Random changes of signatures and moves of symbols in real packages, each held against the package's toolchain.
//!
//! `DRYFIT_CHANGES` sets how many of each kind for each language, and `DRYFIT_SEED` which.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};

use super::draws::{new_place, new_signature, symbols_of};
use super::packages::{self, Package};
use crate::client::samples::{self, Tree};
use crate::client::{Dryfit, Project, setting};

/// The package before any change.
struct Original<'a> {
    package: &'a Package,
    project: &'a Project,
    verdict: BTreeSet<String>,
    files: Tree,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Completed,
    HeldAndPasses,
    HeldAndFails,
    Rejected,
    Refused,
    /// The language or a library fixes the function's parameters, so another is drawn.
    Fixed,
    Fault,
}

#[test]
fn python_changes_pass_or_are_refused() {
    run("python", &packages::python());
}

#[test]
fn go_changes_pass_or_are_refused() {
    run("go", &packages::go());
}

#[test]
fn typescript_changes_pass_or_are_refused() {
    run("typescript", &packages::typescript());
}

#[test]
fn javascript_changes_pass_or_are_refused() {
    run("javascript", &packages::javascript());
}

#[test]
fn c_changes_pass_or_are_refused() {
    run("c", &packages::c());
}

#[test]
fn cpp_changes_pass_or_are_refused() {
    run("cpp", &packages::cpp());
}

#[test]
fn rust_changes_pass_or_are_refused() {
    run("rust", &packages::rust());
}

fn run(language: &str, package: &Package) {
    let project = samples::lay_out(&package.tree);
    let (verdict, files) = (package.judged(&project), samples::read(&project.root));
    let mut dryfit = project.start(&[&["--time-limit", "600"], package.flags].concat());
    let (mut dice, count) = (Rng::with_seed(setting("DRYFIT_SEED", 1)), setting("DRYFIT_CHANGES", 2) as usize);
    let mut symbols = symbols_of(&mut dryfit, package);
    let original = Original { package, project: &project, verdict, files };
    for op in ["change_signature", "move_symbol"] {
        dice.shuffle(&mut symbols);
        let (mut tally, mut left) = (BTreeMap::<Outcome, usize>::new(), count);
        for symbol in &symbols {
            let step = match op {
                _ if left == 0 => break,
                "move_symbol" => new_place(package, symbol, &mut dice),
                _ => new_signature(&mut dryfit, package, symbol, &mut dice),
            };
            let Some(outcome) = step.map(|step| original.outcome_of(&mut dryfit, &step)) else { continue };
            *tally.entry(outcome).or_default() += 1;
            left -= usize::from(outcome != Outcome::Fixed);
        }
        println!("\n{language}, {op}: {tally:?}");
        assert_eq!(left, 0, "the package has too few symbols");
        assert!(!tally.contains_key(&Outcome::Fault));
        assert!(op == "move_symbol" || tally.contains_key(&Outcome::Completed));
    }
}

impl Original<'_> {
    /// A draft that dryfit keeps back is written all the same, to see what the toolchain says of it.
    fn outcome_of(&self, dryfit: &mut Dryfit, step: &Value) -> Outcome {
        let reply = dryfit.edit([step.clone()]);
        if matches!(reply.status(), "rejected" | "unverified") {
            dryfit.call("edit", json!({"draft": reply.draft(), "check": "off"})).is("applied");
        }
        let is_written = samples::read(&self.project.root) != self.files;
        let verdict = is_written.then(|| self.package.judged(self.project));
        let news = Vec::from_iter(verdict.iter().flat_map(|verdict| verdict.difference(&self.verdict)));
        let says = |words| reply.text.contains(words);
        let outcome = match (reply.status(), is_written, news.is_empty()) {
            ("applied", true, true) => Outcome::Completed,
            ("unverified", true, true) if says("in doubt") => Outcome::HeldAndPasses,
            ("unverified", true, false) if says("in doubt") => Outcome::HeldAndFails,
            ("rejected", true, false) => Outcome::Rejected,
            (_, false, _) if says("the language calls") || says("implements a library's") => Outcome::Fixed,
            (_, false, _) if !says("internal error") => Outcome::Refused,
            _ => Outcome::Fault,
        };
        if outcome != Outcome::Completed {
            println!("\n{outcome:?}: {step}\n{}\nthe toolchain: {:#?}", reply.text, &news[..news.len().min(5)]);
        }
        if is_written {
            dryfit.call("undo", json!({"check": "off"})).is("applied");
            assert!(samples::read(&self.project.root) == self.files, "one undo did not take back {step}");
        }
        outcome
    }
}
