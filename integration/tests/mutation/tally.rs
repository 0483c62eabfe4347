//! What a run has found, as a row of a table.

use std::collections::BTreeMap;
use std::fmt;

use super::trial::Outcome;

#[derive(Default)]
pub struct Tally {
    pub outcomes: BTreeMap<Outcome, usize>,
    pub broke_only_others: usize,
    pub held: usize,
}

pub const HEADING: &str =
    "| Sample | Mutants | Rejected | Of those, only for other files | Clean | Partial | Held once | Disagreements |";

impl Tally {
    pub fn add(&mut self, other: &Self) {
        other.outcomes.iter().for_each(|(outcome, count)| *self.outcomes.entry(*outcome).or_default() += count);
        self.broke_only_others += other.broke_only_others;
        self.held += other.held;
    }

    pub fn mutants(&self) -> usize {
        self.outcomes.values().sum()
    }

    pub fn disagreements(&self) -> usize {
        self.outcomes.range(Outcome::BrokenAndWritten..).map(|(_, count)| count).sum()
    }

    /// Whether that many in a hundred of the good mutants are clean.
    pub fn is_clean_in(&self, percent: usize) -> bool {
        100 * self.count(Outcome::Clean) >= percent * (self.count(Outcome::Clean) + self.count(Outcome::Partial))
    }

    fn count(&self, outcome: Outcome) -> usize {
        self.outcomes.get(&outcome).copied().unwrap_or_default()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [rejected, clean, partial] = [Outcome::Rejected, Outcome::Clean, Outcome::Partial].map(|it| self.count(it));
        let cells = [self.mutants(), rejected, self.broke_only_others, clean, partial, self.held, self.disagreements()];
        cells.iter().try_for_each(|cell| write!(out, " {cell} |"))
    }
}
