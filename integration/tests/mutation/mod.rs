//! Random edits to real code, each judged by dryfit before the write and by the real compiler after it.
//!
//! `DRYFIT_MUTANTS` sets how many for each language, and `DRYFIT_SEED` which.

mod judge;
pub mod mutants;

use std::collections::BTreeMap;

use judge::Judge;
use mutants::{Mutant, Mutator};
use serde_json::json;

use crate::client::samples::{self, Tree};
use crate::client::setting;

#[test]
fn go_agrees_with_the_compiler() {
    agree("go", &samples::go(), Judge::Go, &mutants::GO);
}

#[test]
fn python_agrees_with_the_pyright_command() {
    agree("python", &samples::python(), Judge::Pyright, &mutants::PYTHON);
}

#[test]
fn headers_agree_with_ninja() {
    agree("headers", &samples::headers(), Judge::Ninja, &mutants::CPP);
}

#[test]
fn modules_agree_with_ninja() {
    agree("modules", &samples::modules(), Judge::Ninja, &mutants::CPP);
}

fn agree(name: &str, original: &Tree, judge: Judge, dialect: &'static mutants::Dialect) {
    let mutator = Mutator::new(original, dialect, setting("DRYFIT_SEED", 1));
    let mutants: Vec<Mutant> = mutator.take(setting("DRYFIT_MUTANTS", 20) as usize).collect();
    let mut judge = judge.on(original);
    let project = samples::lay_out(original);
    let mut dryfit = project.start(&[]);
    let mut outcomes: BTreeMap<String, usize> = BTreeMap::new();
    let mut disagreements = 0;
    let judged = mutants.chunks(judge::BATCH).flat_map(|batch| {
        batch.iter().zip(judge.errors(&batch.iter().map(|mutant| &mutant.result).collect::<Vec<_>>()))
    });
    for (number, (mutant, errors)) in judged.enumerate() {
        let reply = dryfit.edit(mutant.steps.clone());
        let is_written = reply.status() == "applied";
        assert!(samples::read(&project.root) == *if is_written { &mutant.result } else { original }, "{}", reply.text);
        let verdict = ["applied: clean", "rejected"].into_iter().find(|words| reply.text.starts_with(words));
        let compiler = if errors.is_empty() { "good" } else { "broken" };
        let outcome =
            format!("{compiler} {}", verdict.unwrap_or(if is_written { "applied in part" } else { "failed" }));
        // The sample has no error to fix, so such a count shows that a server's view has drifted from the disk.
        let has_drifted = reply.text.lines().next().is_some_and(|first| first.contains(" fixed"));
        if is_written != errors.is_empty() || verdict.is_none() || has_drifted {
            let change = mutant.diff(original);
            println!("\n{name} {number}, {}: {outcome}\n{change}dryfit: {}\njudge: {errors}", mutant.kind, reply.text);
        }
        let has_failed = !is_written && verdict.is_none();
        disagreements += usize::from(is_written != errors.is_empty() || has_failed || has_drifted);
        *outcomes.entry(outcome).or_default() += 1;
        // The next mutant meets a change from outside, or what dryfit remembers of its own.
        if is_written && number % 4 == 0 {
            dryfit.call("undo", json!({})).is("applied");
        }
        samples::reset(&project, original);
    }
    println!("{name}: {} mutants, {disagreements} disagreements, {outcomes:?}", mutants.len());
    assert_eq!(disagreements, 0);
}
