//! What the judges have said of the texts before and after a draft, and in which state they said it.

use std::collections::HashMap;
use std::sync::Arc;

use super::judge::{Judgement, Side};
use crate::files::{Premise, WorkspacePath};

/// Judgements that all hold in one state.
#[derive(Clone, Default)]
pub struct Judgements {
    pub(super) premise: Premise,
    pub(super) by_file: HashMap<WorkspacePath, Arc<Judgement>>,
}

/// A draft keeps its ledger, so that a long check resumes.
#[derive(Clone, Default)]
pub struct Ledger {
    /// A moved file stands under its old path.
    pub(super) before: Judgements,
    pub(super) after: Judgements,
}

impl Ledger {
    pub(super) fn side(&mut self, side: Side) -> &mut Judgements {
        match side {
            Side::Before => &mut self.before,
            Side::After => &mut self.after,
        }
    }

    /// What was missing may be installed where no snapshot looks, such as among the system's headers.
    pub(super) fn forget_what_an_install_could_mend(&mut self) {
        self.before.by_file.retain(|_, judgement| is_sound(judgement));
        self.after.by_file.retain(|_, it| is_sound(it) && !it.findings.iter().any(|found| found.is_unresolved()));
    }
}

/// An old fatal error that was remembered after its cause had gone would excuse new errors.
pub(super) fn is_sound(judgement: &Judgement) -> bool {
    judgement.blocker().is_none()
}
