//! What one run of a judge in the mirror came to.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::places::Remark;
use crate::files::Texts;
use crate::process::Transcript;
use crate::text::Source;

const TAIL_LINES: usize = 15;
const TAIL_BYTES: usize = 1_200;

/// The lines of a file, counted from 0, that the run had switched off.
pub type Switches = Box<dyn Fn(&Path, &Source) -> Vec<RangeInclusive<u32>> + Send + Sync>;

/// The lines that the judge's reserve is expected to switch off, if it would read the file.
pub type Forecast = Box<dyn Fn(Texts<'_>, &Path) -> Option<Vec<RangeInclusive<u32>>> + Send + Sync>;

/// Whether the run took a file into account, for a judge that tells.
pub type Reads = Box<dyn Fn(&Path) -> bool + Send + Sync>;

/// The default is a pass.
#[derive(Default)]
pub struct Report {
    pub remarks: Vec<Remark>,
    /// The end of the output of a run that failed, unless the remarks say it all.
    pub failure: Option<String>,
    /// It went on past its errors, so a server would find no more. It `reads` only the files that they cannot hide others in.
    pub went_on: bool,
    pub reads: Option<Reads>,
    pub switches: Option<Switches>,
    pub forecast: Option<Forecast>,
    /// Why finding nothing in a file would prove less than it should.
    pub caveats: Vec<(PathBuf, String)>,
}

impl Report {
    /// The exit status decides: a pass has no errors, and a failure is never lost for want of a place.
    pub fn of(transcript: &Transcript, mut remarks: Vec<Remark>) -> Self {
        let mut seen = HashSet::new();
        remarks.retain(|remark| seen.insert(remark.clone()));
        if transcript.status.success() {
            remarks.retain(|remark| remark.is_warning);
            return Self { remarks, ..Self::default() };
        }
        let is_explained = remarks.iter().any(|remark| !remark.is_warning);
        Self { remarks, failure: (!is_explained).then(|| tail(transcript)), ..Self::default() }
    }

    /// For a program that may be told to fail on warnings.
    pub fn of_linter(transcript: &Transcript, mut remarks: Vec<Remark>) -> Self {
        if !transcript.status.success() && remarks.iter().all(|remark| remark.is_warning) {
            remarks.iter_mut().for_each(|remark| remark.is_warning = false);
        }
        Self::of(transcript, remarks)
    }

    /// For a program that does not go on past what it cannot compile.
    pub fn stopping(mut self) -> Self {
        self.remarks.iter_mut().for_each(|remark| remark.is_fatal = !remark.is_warning);
        self
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some() || self.remarks.iter().any(|remark| !remark.is_warning)
    }
}

/// The last lines of each stream, and how the program ended.
pub fn tail(Transcript { status, stdout, stderr }: &Transcript) -> String {
    let end = |printed: &str| {
        let printed = printed.trim_end();
        let lines = printed[printed.ceil_char_boundary(printed.len().saturating_sub(TAIL_BYTES))..].lines();
        let lines = Vec::from_iter(lines.map(str::trim_end).filter(|line| !line.is_empty()));
        lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n")
    };
    let ends = [end(stdout), end(stderr), status.to_string()];
    Vec::from_iter(ends.into_iter().filter(|end| !end.is_empty())).join("\n")
}
