//! Hard links. A commit puts a new file in the old one's place, so the old one's other names keep the old text.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::time::{Duration, Instant};

use ignore::WalkBuilder;

use super::record::Record;
use crate::files::Boundary;
use crate::files::access::link_count;

/// A file does not know its names, so they have to be searched for.
const SEARCH_TIME: Duration = Duration::from_secs(1);

struct Linked<'a> {
    path: &'a Path,
    others: usize,
    found: Vec<String>,
}

/// A note for each file of a coming commit that has other names.
pub(super) fn left_behind(boundary: &Boundary, record: &Record) -> Vec<String> {
    let moved = record.files.iter().filter_map(|file| file.origin.as_deref());
    let replaced = record.files.iter().filter(|file| file.after.is_some()).map(|file| file.path.as_path());
    let mut by_length: HashMap<u64, Vec<Linked>> = HashMap::new();
    for path in BTreeSet::from_iter(replaced.chain(moved)) {
        if let (Ok(count @ 2..), Ok(metadata)) = (link_count(path), path.metadata()) {
            by_length.entry(metadata.len()).or_default().push(Linked {
                path,
                others: count as usize - 1,
                found: vec![],
            });
        }
    }
    if !by_length.is_empty() {
        search(boundary, &mut by_length);
    }
    let mut notes: Vec<_> = by_length.into_values().flatten().map(|linked| linked.note(boundary)).collect();
    notes.sort();
    notes
}

fn search(boundary: &Boundary, by_length: &mut HashMap<u64, Vec<Linked>>) {
    let give_up = Instant::now() + SEARCH_TIME;
    let mut missing: usize = by_length.values().flatten().map(|linked| linked.others).sum();
    let entries = boundary.folders().flat_map(|folder| WalkBuilder::new(folder).standard_filters(false).build());
    for entry in entries.flatten().take_while(|_| Instant::now() < give_up) {
        let length = entry.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
        for linked in length.and_then(|length| by_length.get_mut(&length)).into_iter().flatten() {
            let name = boundary.show(entry.path());
            if entry.path() != linked.path
                && !linked.found.contains(&name)
                && same_file::is_same_file(entry.path(), linked.path).unwrap_or(false)
            {
                linked.found.push(name);
                missing = missing.saturating_sub(1);
            }
        }
        if missing == 0 {
            break;
        }
    }
}

impl Linked<'_> {
    fn note(mut self, boundary: &Boundary) -> String {
        self.found.sort();
        if self.others > self.found.len() {
            self.found.push(format!("{} elsewhere", self.others - self.found.len()));
        }
        format!("{} had other hard links, which keep the old text: {}", boundary.show(self.path), self.found.join(", "))
    }
}
