//! What one check is about.

use tokio::time::Instant;

use super::judge::Judge;
use super::own::OwnJudge;
use super::verdict::CheckLevel;
use crate::files::{Draft, Snapshot};

/// One draft against one snapshot.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub snapshot: &'a Snapshot,
    pub draft: &'a Draft,
    pub level: CheckLevel,
    /// It is asked first, file by file.
    pub judge: &'a dyn Judge,
    pub own: &'a [OwnJudge<'a>],
    pub deadline: Instant,
}
