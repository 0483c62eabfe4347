//! What a toolchain says against a mutant, and which of that is new.

use serde::{Deserialize, Serialize};

use super::mutator::MARK;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Objection {
    /// Where it is, and in C++ also the unit that shows it. None for the linker's, or the build's own.
    pub files: Vec<String>,
    pub message: String,
}

/// An old error stays old wherever it moves, and under the new names that a mutant gives.
pub fn news(before: &[Objection], after: Vec<Objection>) -> Vec<Objection> {
    let (mut unmatched, mut news) = (before.to_vec(), after);
    for in_place in [true, false] {
        news.retain(|new| {
            let is_twin =
                |old: &Objection| old.message == new.message.replace(MARK, "") && (old.files == new.files) == in_place;
            unmatched.iter().position(is_twin).map(|twin| unmatched.remove(twin)).is_none()
        });
    }
    news
}
