//! The form that starts with `*** Begin Patch`.

use super::hunk::{Hunk, Mark};
use super::{Effect, FilePatch, PatchError, malformed};

pub const BEGIN: &str = "*** Begin Patch";

/// `begin` is the index of its first line.
pub fn parse(lines: &[&str], begin: usize) -> Result<Vec<FilePatch>, PatchError> {
    let mut files = Vec::<FilePatch>::new();
    for (index, line) in lines.iter().enumerate().skip(begin + 1) {
        let (keyword, named) = line.strip_prefix("*** ").map(|rest| rest.split_once(':').unwrap_or((rest, ""))).unzip();
        let named = named.unwrap_or_default().trim().to_owned();
        let opened = |effect| FilePatch { file: named.clone(), effect, hunks: Vec::new() };
        match (keyword.map(str::trim), files.last_mut()) {
            (Some("End Patch"), _) => {
                files.iter_mut().for_each(settle);
                return Ok(files);
            }
            (Some("Add File"), _) => files.push(opened(Effect::Create)),
            (Some("Update File"), _) => files.push(opened(Effect::Update)),
            (Some("Delete File"), _) => files.push(opened(Effect::Delete)),
            (Some("Move to"), Some(file)) if file.effect == Effect::Update => file.effect = Effect::Move { to: named },
            (Some("End of File"), Some(file)) => file.hunks.last_mut().into_iter().for_each(|it| it.ends_file = true),
            (keyword, file) => {
                let is_gap = line.is_empty() && file.as_ref().is_none_or(|file| file.hunks.is_empty());
                if !is_gap && (keyword.is_some() || !file.is_some_and(|file| take(file, line))) {
                    return malformed(
                        index,
                        "belongs to no file's hunk; a hunk's lines start with a space, `-` or `+`",
                    );
                }
            }
        }
    }
    malformed(lines.len() - 1, "is the last, and `*** End Patch` is missing; the patch may have been cut short")
}

fn take(file: &mut FilePatch, line: &str) -> bool {
    let heading = line.strip_prefix("@@").map(str::trim);
    if file.hunks.last().is_none_or(|hunk| heading.is_some() && !hunk.lines.is_empty()) {
        file.hunks.push(Hunk::default());
    }
    let Some(hunk) = file.hunks.last_mut() else { return false };
    match (heading, &file.effect) {
        (_, Effect::Delete) => false,
        (_, Effect::Create) => (line.is_empty() || line.starts_with('+')) && hunk.take(line),
        (Some(heading), _) => {
            hunk.headings.extend((!heading.is_empty()).then(|| heading.to_owned()));
            true
        }
        (None, _) => hunk.take(line),
    }
}

/// Empty lines part its files, and new lines with neither context nor a heading go to the file's end.
fn settle(file: &mut FilePatch) {
    for hunk in &mut file.hunks {
        while hunk.lines.pop_if(|(mark, line)| *mark == Mark::Kept && line.is_empty()).is_some() {}
        hunk.ends_file |= hunk.headings.is_empty() && hunk.old_lines().next().is_none();
    }
    file.hunks.retain(|hunk| !hunk.lines.is_empty());
}
