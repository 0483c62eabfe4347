//! The result of a check, as replies give it.

use std::collections::{BTreeMap, BTreeSet};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::finding::Finding;
use crate::files::WorkspacePath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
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
        self.reason_not_to_ask().is_none()
    }

    pub(super) fn reason_not_to_ask(self) -> Option<&'static str> {
        match self {
            Self::Syntax => Some("check is syntax"),
            Self::Off => Some("check is off"),
            Self::Full | Self::Strict | Self::Warn => None,
        }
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Applied,
    Rejected,
    Unverified,
    Preview,
    Unchanged,
}

/// Only `decide` fills one, so no other code can make it read as clean.
#[derive(Debug)]
pub struct Verdict {
    pub(super) status: Status,
    pub(super) grade: Grade,
    /// The files that were judged, and by whom.
    pub checked: BTreeSet<WorkspacePath>,
    pub judges: BTreeSet<String>,
    /// How many other files each proof let be skipped.
    pub skipped: BTreeMap<&'static str, usize>,
    pub introduced: Vec<Finding>,
    /// Of the errors in the files that were judged, those that are known to have been there before.
    pub old: Vec<Finding>,
    /// Errors that the edit is not to blame for, each with the reason.
    pub excused: Vec<(Finding, &'static str)>,
    pub warnings: Vec<Finding>,
    pub notes: Vec<String>,
    pub fixed: usize,
    /// What was left out and why, with the places that this concerns.
    pub gaps: BTreeMap<String, BTreeSet<String>>,
    /// The places that a rename may have missed.
    pub doubts: Vec<String>,
    /// The search for errors ended once the draft was known to have some.
    pub is_cut_short: bool,
    /// Why a check that should work did not finish.
    pub unfinished: Option<String>,
}

impl Verdict {
    /// For a draft that changes nothing.
    pub fn unchanged() -> Self {
        let (checked, judges, skipped, introduced, old, excused, warnings, notes, fixed, gaps, doubts, unfinished) =
            Default::default();
        let (status, grade) = (Status::Unchanged, Grade::Unchecked);
        Self {
            status,
            grade,
            checked,
            judges,
            skipped,
            introduced,
            old,
            excused,
            warnings,
            notes,
            fixed,
            gaps,
            doubts,
            is_cut_short: false,
            unfinished,
        }
    }

    pub fn with_notes(mut self, notes: Vec<String>) -> Self {
        self.notes.extend(notes);
        self
    }

    /// What is to become of the draft, unless it is a dry run.
    pub fn status(&self) -> Status {
        self.status
    }

    pub fn grade(&self) -> Grade {
        self.grade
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
