//! Random edits to real code, each judged by dryfit before the write and by the real toolchain after it.
//!
//! `DRYFIT_PART`, from 1 to 10, runs that thousand of the mutants; without it, a few of the first are run.
//! `DRYFIT_SAMPLES` names the samples to keep to, `DRYFIT_KIND` words of a kind, and `DRYFIT_SEED` picks another ten thousand.

mod dialect;
mod judge;
mod kinds;
mod mutator;
mod objection;
mod sample;
mod tally;
mod trial;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use mutator::{Mutator, PARTS};
use rayon::iter::{ParallelBridge, ParallelIterator};
use sample::Sample;
use tally::Tally;
use trial::{Bench, Outcome};

use crate::client::setting;

/// So many are sent to dryfit before the toolchain judges them.
const BATCH: usize = 20;
/// The few are this fraction of a part.
const FEW: usize = 6;

#[test]
fn dryfit_agrees_with_the_toolchains() {
    let part = setting("DRYFIT_PART", 0);
    assert!(part <= PARTS, "there are {PARTS} parts");
    let named = std::env::var("DRYFIT_SAMPLES").ok();
    let is_wanted = |it: &&Sample| named.as_ref().is_none_or(|names| names.split(',').any(|name| name == it.name));
    let run =
        |sample: &Sample| (sample.name, mutate(sample, part.max(1), sample.share / if part == 0 { FEW } else { 1 }));
    let mut tallies: Vec<_> = sample::ALL.iter().filter(is_wanted).par_bridge().map(run).collect();
    tallies.sort_by_key(|(name, _)| *name);
    let mut all = Tally::default();
    println!("\n{}", tally::HEADING);
    for (name, tally) in &tallies {
        println!("| {name} |{tally}");
        all.add(tally);
    }
    println!("| All |{all}");
    assert!(all.mutants() > 0, "no sample has such a name");
    assert_eq!(all.disagreements(), 0);
    assert!(all.is_clean_in(95), "too few of the good mutants are clean");
    assert!(tallies.iter().all(|(_, tally)| tally.is_clean_in(70)), "one sample is seldom clean");
}

/// Ends early, with the first batch that has a disagreement, if `DRYFIT_STOP` is 1.
fn mutate(sample: &Sample, part: u64, count: usize) -> Tally {
    let (original, start) = ((sample.tree)(), Instant::now());
    let mut court = sample.judge.on(&original);
    let old = court.objections(&[&original]).remove(0);
    assert_eq!(!old.is_empty(), sample.has_old_errors, "{} starts with {old:?}", sample.name);
    let mut mutator = Mutator::new(sample, &original, part, setting("DRYFIT_SEED", 1));
    let (mut bench, mut tally, mut results) = (Bench::new(sample, &original), Tally::default(), HashSet::new());
    let (mut in_court, kind) = (Duration::ZERO, std::env::var("DRYFIT_KIND").unwrap_or_default());
    while tally.mutants() < count && (tally.disagreements() == 0 || setting("DRYFIT_STOP", 0) == 0) {
        let trials = std::iter::from_fn(|| mutator.draw(&kind)).filter_map(|(kind, steps)| bench.try_out(kind, steps));
        let trials = trials.filter(|trial| results.insert(blake3::hash(&serde_json::to_vec(&trial.result).unwrap())));
        let trials = Vec::from_iter(trials.take(BATCH.min(count - tally.mutants())));
        if trials.is_empty() {
            assert!(!kind.is_empty(), "{} has no more mutants", sample.name);
            break;
        }
        let judging = Instant::now();
        let objections = court.objections(&Vec::from_iter(trials.iter().map(|trial| &trial.result)));
        in_court += judging.elapsed();
        for (trial, objections) in trials.iter().zip(objections) {
            let news = objection::news(&old, objections);
            let outcome = bench.outcome(trial, &news);
            *tally.outcomes.entry(outcome).or_default() += 1;
            tally.broke_only_others += usize::from(trial.breaks_only_others(&news));
            tally.held += usize::from(trial.was_held);
            if outcome >= Outcome::Partial {
                let (name, number, kind) = (sample.name, tally.mutants(), trial.kind);
                println!("\n== {outcome:?}: {name} {part}.{number}, {kind}\n{}", trial.describe(&original, &news));
            }
        }
    }
    println!("\n{} took {} s, of which the toolchain {} s", sample.name, start.elapsed().as_secs(), in_court.as_secs());
    tally
}
