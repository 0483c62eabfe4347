//! Recognising a file that was moved and edited, where nobody said so.

use std::collections::HashSet;

use super::{Draft, WorkspacePath};
use crate::ops::File;

/// Each pair costs a comparison.
const MAX_PAIRS: usize = 10_000;

impl Draft {
    /// A new file stems from the deleted one of its kind with which it shares most lines, if those are half of each.
    pub fn recognise_edited_moves(&mut self) {
        let taken = HashSet::<_>::from_iter(self.files.values().filter_map(|change| change.origin.as_ref()));
        let deleted = self.files.iter().filter(|(path, change)| change.after.is_none() && !taken.contains(path));
        let mut deleted = Vec::from_iter(deleted.map(|(path, change)| (path, lines(&change.before))));
        let created = self.files.iter().filter(|(_, change)| change.before.is_none() && change.origin.is_none());
        let mut moves = Vec::<(WorkspacePath, WorkspacePath)>::new();
        for (path, change) in created.take(MAX_PAIRS.checked_div(deleted.len()).unwrap_or(0)) {
            let new = lines(&change.after);
            let shared = |(place, (from, old)): (usize, &(&WorkspacePath, HashSet<&str>))| {
                let shared = old.intersection(&new).count();
                (from.extension() == path.extension() && 2 * shared >= old.len().max(new.len()).max(1))
                    .then_some((shared, place))
            };
            if let Some((_, place)) = deleted.iter().enumerate().filter_map(shared).max() {
                moves.push((deleted.swap_remove(place).0.clone(), path.clone()));
            }
        }
        for (from, to) in moves {
            self.files.entry(to).and_modify(|change| change.origin = Some(from));
        }
    }
}

fn lines(file: &Option<File>) -> HashSet<&str> {
    file.iter().flat_map(|file| file.source().text().lines()).map(str::trim).filter(|line| !line.is_empty()).collect()
}
