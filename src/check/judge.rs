//! Whoever says what is wrong with a file: a language server, or a toolchain's own checker.

use std::ops::RangeInclusive;
use std::sync::Arc;

use async_trait::async_trait;
use tokio::time::Instant;

use super::finding::Finding;
use super::graph::Graph;
use crate::activity::PhaseGuard;
use crate::error::Error;
use crate::files::{Draft, Overlays, WorkspacePath};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

/// What a judge is shown of one check.
pub struct Hearing<'a> {
    pub draft: &'a Draft,
    /// The draft's texts, with stand-ins for the files that it deletes.
    pub overlays: &'a Overlays,
    /// With the draft.
    pub graphs: Vec<&'a Graph>,
    pub phase: &'a PhaseGuard,
    pub deadline: Instant,
}

/// What a judge said of one text of one file.
#[derive(Clone, Debug, Default)]
pub struct Judgement {
    pub judge: String,
    /// Hints are dropped.
    pub findings: Vec<Finding>,
    /// The lines of code that is switched off, and so was not checked.
    pub switched_off: Vec<RangeInclusive<u32>>,
    /// Those that the judge's reserve is expected to skip, if it would read the file.
    pub off_in_reserve: Option<Vec<RangeInclusive<u32>>>,
    /// The end of the output of a whole project's run that failed, unless the findings say it all.
    pub failure: Option<String>,
    /// That run went on past its errors, so a server would find no more.
    pub went_on: bool,
    /// Why the file is no part of what the judge checks.
    pub declined: Option<String>,
    /// Why finding nothing would prove less than it should.
    pub caveats: Vec<String>,
    /// What the author of an edit should know, although it weakens no verdict.
    pub notes: Vec<String>,
    /// The same, about this very file. A reply gives each once, with its files.
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Judged(Arc<Judgement>),
    /// Nobody can judge the file, for this reason.
    Blind(String),
    Unfinished(Unfinished),
}

/// A judgement that should have come, and did not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unfinished {
    pub reason: String,
    /// Only time was lacking.
    pub is_late: bool,
}

#[async_trait(?Send)]
pub trait Judge {
    /// What keeps it from judging this file at all, known before it is asked.
    async fn obstacle(&self, path: &WorkspacePath) -> Option<Answer>;

    /// One answer for each file, in their order.
    async fn judge(&self, hearing: &Hearing<'_>, side: Side, files: &[WorkspacePath]) -> Result<Vec<Answer>, Error>;

    /// Adds what helps to mend the errors of a rejection.
    async fn explain(&self, _hearing: &Hearing<'_>, _errors: &mut [Finding]) {}

    /// Whether it sees this draft less well than it would if the draft were about to be written.
    fn is_provisional(&self, _draft: &Draft) -> bool {
        false
    }
}

impl Judgement {
    pub fn empty(judge: &str) -> Self {
        Self { judge: judge.to_owned(), ..Self::default() }
    }

    /// Why the findings say nothing of the rest of the file.
    pub fn blocker(&self) -> Option<String> {
        let fatal = self.findings.iter().find(|finding| finding.fatal).map(|finding| {
            format!("{} cannot see past an earlier error ({}); mend that first", self.judge, finding.message)
        });
        self.declined.clone().or(fatal)
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some() || self.errors().next().is_some()
    }

    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_error())
    }

    /// With what was found in the same text under another command. Only code that both switch off stays so.
    pub fn joined(mut self, other: Self) -> Self {
        let is_known =
            |new: &&Finding| self.findings.iter().any(|old| (&old.range, &old.message) == (&new.range, &new.message));
        let further: Vec<_> = other.findings.iter().filter(|finding| !is_known(finding)).cloned().collect();
        self.findings.extend(further);
        self.findings.sort_by_key(|finding| finding.range.start);
        let both = |own: &RangeInclusive<u32>| {
            let shared = other.switched_off.iter().map(|its| *own.start().max(its.start())..=*own.end().min(its.end()));
            shared.filter(|lines| !lines.is_empty()).collect::<Vec<_>>()
        };
        self.switched_off = self.switched_off.iter().flat_map(both).collect();
        self.caveats.extend(other.caveats.into_iter().filter(|it| !self.caveats.contains(it)).collect::<Vec<_>>());
        self.declined = self.declined.or(other.declined);
        self
    }
}

impl From<Error> for Answer {
    fn from(error: Error) -> Self {
        if error.is_no_server() || matches!(error, Error::File(_) | Error::Unjudgeable(_)) {
            return Self::Blind(error.to_string());
        }
        Self::Unfinished(Unfinished { reason: error.to_string(), is_late: error.is_late() })
    }
}
