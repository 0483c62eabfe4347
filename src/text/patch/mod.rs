//! Patches, as unified diffs or in Codex's form.

mod codex;
#[cfg(test)]
mod fuzz;
mod hunk;
#[cfg(test)]
mod tests;
mod unified;

use hunk::Hunk;

use super::{Source, Splice, TextEdit, with_line_feeds};

/// What a patch does to one file.
#[derive(Debug)]
pub struct FilePatch {
    pub file: String,
    pub effect: Effect,
    hunks: Vec<Hunk>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Create,
    Update,
    /// With its hunks applied.
    Move {
        to: String,
    },
    Delete,
}

#[derive(Debug, thiserror::Error)]
pub enum PatchError {
    #[error("the content is no patch; send a unified diff with `---`, `+++` and `@@` lines, or `*** Begin Patch`")]
    Unknown,
    #[error("line {line} of the patch {fault}")]
    Malformed { line: usize, fault: String },
    #[error("hunk {number} {fault}")]
    Misfit { number: usize, fault: String },
    #[error("the file holds more than the patch deletes; read it again, or use delete_file")]
    Leftover,
}

fn malformed<T>(index: usize, fault: impl Into<String>) -> Result<T, PatchError> {
    Err(PatchError::Malformed { line: index + 1, fault: fault.into() })
}

pub fn parse_patch(text: &str) -> Result<Vec<FilePatch>, PatchError> {
    let text = with_line_feeds(text.trim_start_matches('\u{FEFF}'));
    let lines = Vec::from_iter(text.lines());
    let opening = lines.iter().position(|line| line.starts_with(codex::BEGIN) || line.starts_with("@@"));
    let files = match opening.filter(|index| lines[*index].starts_with(codex::BEGIN)) {
        Some(index) => codex::parse(&lines, index)?,
        None => unified::parse(&lines)?,
    };
    if files.is_empty() { Err(PatchError::Unknown) } else { Ok(files) }
}

impl FilePatch {
    /// The whole of a file that it creates.
    pub fn content(&self) -> String {
        self.hunks.iter().map(Hunk::new_text).collect()
    }

    /// The text that the file had before, if the patch is what made `patched` of it.
    pub fn taken_back(mut self, patched: &Source) -> Option<Source> {
        for hunk in &mut self.hunks {
            hunk.reverse();
        }
        let splices = self.splices(patched).ok()?.into_iter().map(|splice| patched.spell(splice));
        patched.apply(&TextEdit::new(splices.collect()).ok()?).ok()
    }

    /// The changes to the file, in file order and with line feeds.
    pub fn splices(&self, source: &Source) -> Result<Vec<Splice>, PatchError> {
        let (mut splices, mut from) = (Vec::<Splice>::new(), 0);
        let lines = hunk::lines_of(source);
        for (hunk, number) in self.hunks.iter().zip(1..) {
            let misfit = |fault| PatchError::Misfit { number, fault };
            let start = hunk.place(&lines, from).map_err(misfit)?;
            let own = hunk.splices(source, start);
            let overlaps = |new: &Splice| {
                splices.iter().any(|old| old.range.start < new.range.end && new.range.start < old.range.end)
            };
            if own.iter().any(overlaps) {
                return Err(misfit("changes lines that an earlier hunk changes".to_owned()));
            }
            splices.extend(own);
            from = start + hunk.old_lines().count();
        }
        let removed: usize = splices.iter().map(|splice| splice.range.len()).sum();
        if self.effect == Effect::Delete && !self.hunks.is_empty() && removed < source.text().len() {
            return Err(PatchError::Leftover);
        }
        Ok(splices)
    }
}
