//! What a check found, and what each level of `check` makes of it.

use std::collections::{BTreeMap, BTreeSet};

use clap::ValueEnum;

use super::{Finding, Status};
use crate::files::WorkspacePath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum CheckLevel {
    /// Refuse an edit that brings new errors
    Full,
    /// Also refuse what could only be checked in part
    Strict,
    /// Write, and report the new errors
    Warn,
    /// Ask no language server
    Syntax,
    /// Check nothing
    Off,
}

impl CheckLevel {
    pub fn asks_servers(self) -> bool {
        !matches!(self, Self::Syntax | Self::Off)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    Errors,
    Unverified,
    Clean,
    Partial,
    SyntaxOnly,
    Unchecked,
}

/// Only the engine's check fills one, so no other code can make it read as clean.
#[derive(Debug, Default)]
pub struct Verdict {
    /// The files that a server judged, each with that server's name.
    pub(super) checked: BTreeMap<WorkspacePath, String>,
    pub(super) introduced: Vec<Finding>,
    /// Errors that the edit is not to blame for, each with the reason.
    pub(super) excused: Vec<(Finding, &'static str)>,
    pub(super) warnings: Vec<Finding>,
    pub(super) fixed: usize,
    /// What was left out and why, with the files that this concerns.
    pub(super) gaps: BTreeMap<String, BTreeSet<WorkspacePath>>,
    /// Why a check that should work did not finish.
    pub(super) unfinished: Option<String>,
    pub(super) any_parsed: bool,
    /// Every file is data, of which the syntax is all that there is to check.
    pub(super) only_data: bool,
    /// Servers judged none of the edited files, whatever they said of their dependents.
    pub(super) only_dependents: bool,
    /// The edit provably reaches no other file.
    pub(super) stays_local: bool,
}

impl Verdict {
    pub fn grade(&self) -> Grade {
        if !self.introduced.is_empty() {
            Grade::Errors
        } else if self.unfinished.is_some() {
            Grade::Unverified
        } else if !self.excused.is_empty() {
            Grade::Errors
        } else if self.checked.is_empty() || self.only_dependents {
            if self.any_parsed { Grade::SyntaxOnly } else { Grade::Unchecked }
        } else if self.gaps.is_empty() {
            Grade::Clean
        } else {
            Grade::Partial
        }
    }

    pub(super) fn status_under(&self, level: CheckLevel) -> Status {
        let is_whole = self.gaps.is_empty() || self.only_data;
        match level {
            CheckLevel::Warn | CheckLevel::Off => Status::Applied,
            _ if !self.introduced.is_empty() => Status::Rejected,
            _ if self.unfinished.is_some() => Status::Unverified,
            CheckLevel::Strict if !is_whole => Status::Unverified,
            _ => Status::Applied,
        }
    }

    pub(super) fn gap(&mut self, path: &WorkspacePath, reason: impl Into<String>) {
        self.gaps.entry(reason.into()).or_default().insert(path.clone());
    }

    pub fn checked(&self) -> &BTreeMap<WorkspacePath, String> {
        &self.checked
    }

    pub fn introduced(&self) -> &[Finding] {
        &self.introduced
    }

    pub fn excused(&self) -> &[(Finding, &'static str)] {
        &self.excused
    }

    pub fn warnings(&self) -> &[Finding] {
        &self.warnings
    }

    pub fn fixed(&self) -> usize {
        self.fixed
    }

    pub fn gaps(&self) -> &BTreeMap<String, BTreeSet<WorkspacePath>> {
        &self.gaps
    }

    pub fn unfinished(&self) -> Option<&str> {
        self.unfinished.as_deref()
    }
}

impl Grade {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Errors => "errors",
            Self::Unverified => "unverified",
            Self::Clean => "clean",
            Self::Partial => "partial",
            Self::SyntaxOnly => "syntax only",
            Self::Unchecked => "unchecked",
        }
    }
}
