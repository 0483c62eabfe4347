//! The changes of a rename, kept apart from the draft so that each place can be followed from the old text to the new.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::error::Error;
use crate::files::{BadFile, Overlays, WorkspacePath};
use crate::navigate::Spot;
use crate::ops::File;
use crate::syntax::touches;
use crate::text::{Splice, TextEdit};

#[derive(Default)]
pub(super) struct Respelling {
    /// Each with its old text, and its splices in file order.
    files: BTreeMap<WorkspacePath, (File, Vec<Splice>)>,
}

/// One file's part, carried out.
pub(super) struct Respelt {
    pub before: File,
    pub after: File,
    pub edit: TextEdit,
}

pub(super) type Outcome = BTreeMap<WorkspacePath, Respelt>;

impl Respelling {
    /// A splice that is there already is passed over.
    pub fn respell(&mut self, spot: &Spot, text: &str) {
        let splice = Splice { range: spot.range.clone(), text: text.to_owned() };
        let (_, splices) = self.files.entry(spot.path.clone()).or_insert_with(|| (spot.file.clone(), Vec::new()));
        let place = splices.partition_point(|other| other.range.start < splice.range.start);
        if splices.get(place) != Some(&splice) {
            splices.insert(place, splice);
        }
    }

    pub fn touches(&self, spot: &Spot) -> bool {
        let splices = self.files.get(&spot.path).map_or(&[][..], |(_, splices)| splices);
        splices.iter().any(|splice| touches(&splice.range, &spot.range))
    }

    /// Whether it writes more than the name, as for `new as old`.
    pub fn makes_aliases(&self, name: &str) -> bool {
        self.files.values().flat_map(|(_, splices)| splices).any(|splice| splice.text != name)
    }

    pub fn places(&self) -> impl Iterator<Item = Spot> {
        self.files.iter().flat_map(|(path, (file, splices))| {
            splices.iter().map(|splice| Spot { path: path.clone(), file: file.clone(), range: splice.range.clone() })
        })
    }

    pub fn carry_out(&self) -> Result<Outcome, Error> {
        let respelt = |(path, (before, splices)): (&WorkspacePath, &(File, Vec<Splice>))| {
            let edit =
                TextEdit::new(splices.clone()).map_err(|overlap| Error::Refused(format!("{path}: {overlap}")))?;
            let after = before.edited(&edit).map_err(|cause| BadFile::new(path, cause))?;
            Ok((path.clone(), Respelt { before: before.clone(), after, edit }))
        };
        self.files.iter().map(respelt).collect()
    }
}

/// `base` with the new texts.
pub(super) fn overlays(outcome: &Outcome, base: &Overlays) -> Overlays {
    let new = outcome.iter().map(|(path, respelt)| (path.to_path_buf(), Some(respelt.after.source().clone())));
    base.clone().into_iter().chain(new).collect()
}

/// Where a spot that no splice replaces stands in the new text.
pub(super) fn moved(outcome: &Outcome, spot: &Spot) -> Option<Spot> {
    let Some(Respelt { after, edit, .. }) = outcome.get(&spot.path) else { return Some(spot.clone()) };
    let start = edit.map(spot.range.start)?;
    Some(Spot { path: spot.path.clone(), file: after.clone(), range: start..start + spot.range.len() })
}

impl Respelt {
    /// For each splice, what it replaced and where its text stands now.
    pub fn ranges(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        self.edit.splices().iter().scan((0, 0), |(added, removed), splice| {
            let start = splice.range.start + *added - *removed;
            (*added, *removed) = (*added + splice.text.len(), *removed + splice.range.len());
            Some((splice.range.clone(), start..start + splice.text.len()))
        })
    }
}
