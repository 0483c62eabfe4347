//! Timing, and the one form in which figures are printed.

use std::fmt::Display;
use std::time::Instant;

/// The milliseconds that `work` takes.
pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed().as_secs_f64() * 1000.0
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The median of each side's figures. The sides take turns, so that a busy moment costs them all alike.
/// Each is given the number of the round; round 0 warms up and does not count.
pub fn side_by_side<const N: usize>(rounds: usize, mut sides: [&mut dyn FnMut(usize) -> f64; N]) -> [f64; N] {
    let rounds: Vec<[f64; N]> = (0..=rounds).map(|round| sides.each_mut().map(|side| side(round))).collect();
    std::array::from_fn(|side| median(rounds[1..].iter().map(|round| round[side]).collect()))
}

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

/// Prints a figure that has no target.
pub fn show(what: impl Display, value: f64, unit: &str) {
    println!("{}", row(what, value, unit).trim_end());
}

/// Prints a figure, and whether it meets its target.
pub fn hold(what: impl Display, value: f64, unit: &str, target: Target) {
    let (relation, bound, met) = match target {
        Target::AtMost(bound) => ("at most", bound, value <= bound),
        Target::AtLeast(bound) => ("at least", bound, value >= bound),
    };
    println!("{} {}: {relation} {bound:.2}", row(what, value, unit), if met { "met" } else { "MISSED" });
}

fn row(what: impl Display, value: f64, unit: &str) -> String {
    format!("{:<72} {value:>10.2} {unit:<6}", what.to_string())
}
