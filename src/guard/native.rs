//! An edit by one of the agent's own tools: what it will make of a file, and what the file was before it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::files::read_source;
use crate::text::{FilePatch, PatchEffect, Source, TextEdit, parse_patch, with_line_feeds};
use crate::workspace::{Action, Step};

/// Of one file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NativeEdit {
    /// Absolute.
    pub file: PathBuf,
    pub change: Change,
    pub earlier: Earlier,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Change {
    Replace(Vec<Replacement>),
    Write(String),
    Delete,
    /// A whole patch, and the folder that its paths start in. Only the first of its files holds it.
    Patch(Arc<str>, PathBuf),
    Untold,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub all: bool,
}

/// What the client says that the file held.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Earlier {
    Text(String),
    NoFile,
    Untold,
}

impl NativeEdit {
    /// One for each file that the patch names.
    pub fn of_patch(text: &str, folder: &Path) -> Vec<Self> {
        let files = patches(text, folder).into_iter().flat_map(|patch| {
            let to = if let PatchEffect::Move { to } = patch.effect { Some(to) } else { None };
            std::iter::once(patch.file).chain(to)
        });
        let mut change = Change::Patch(text.into(), folder.to_owned());
        let edit = |file: String| Self {
            file: file.into(),
            change: std::mem::replace(&mut change, Change::Untold),
            earlier: Earlier::Untold,
        };
        files.map(edit).collect()
    }

    /// `None` where the tool would fail, or do what cannot be foreseen.
    pub(super) fn step(&self) -> Option<Step> {
        let file = self.file.to_str()?.to_owned();
        let (name, action) = match &self.change {
            Change::Replace(replacements) => {
                let before = read_source(&self.file).map(|it| with_line_feeds(it.text()).into()).unwrap_or_default();
                let content =
                    replacements.iter().try_fold(before, |text, it| replaced(text, [&it.old, &it.new], it.all))?;
                ("replace_text", Action::Create { file, content, overwrites: true })
            }
            Change::Write(content) => {
                ("create_file", Action::Create { file, content: content.clone(), overwrites: true })
            }
            Change::Delete => ("delete_file", Action::Delete { file }),
            Change::Patch(text, folder) => ("apply_patch", Action::Patch(patches(text, folder))),
            Change::Untold => return None,
        };
        Some(Step { name: name.to_owned(), action })
    }
}

/// What one tool's edits say that a file held before them, now that it holds `now`. `Some(None)` stands for no file.
pub(super) fn earlier_content(edits: &[NativeEdit], file: &Path, now: Option<&Source>) -> Option<Option<Vec<u8>>> {
    let like_now = |text: &str| Some(now.map_or_else(|| text.as_bytes().to_vec(), |now| saved_like(now, text)));
    let edit = edits.iter().find(|edit| edit.file == file)?;
    match (&edit.earlier, &edit.change, &edits[0].change) {
        (Earlier::Text(text), ..) => Some(like_now(text)),
        (Earlier::NoFile, ..) => Some(None),
        (_, Change::Replace(replacements), _) => {
            let take_back = |text, it: &Replacement| replaced(text, [&it.new, &it.old], false);
            let text = replacements.iter().try_rfold(with_line_feeds(now?.text()).into(), take_back)?;
            Some(if text.is_empty() { None } else { like_now(&text) })
        }
        (_, _, Change::Patch(text, folder)) => patches(text, folder).into_iter().find_map(|patch| {
            let is_own = *patch.file == *file;
            match patch.effect.clone() {
                PatchEffect::Create if is_own => Some(None),
                PatchEffect::Move { to } if *to == *file => Some(None),
                PatchEffect::Move { to } if is_own => {
                    Some(Some(patch.taken_back(&read_source(to.as_ref()).ok()?)?.encode()))
                }
                PatchEffect::Update if is_own => Some(Some(patch.taken_back(now?)?.encode())),
                _ => None,
            }
        }),
        _ => None,
    }
}

/// A text that has lost its file's line ends and encoding on the way, with those of that file.
pub(super) fn saved_like(file: &Source, text: &str) -> Vec<u8> {
    let text = file.with_line_ends(text.trim_start_matches('\u{FEFF}'));
    file.apply(&TextEdit::between(file.text(), &text)).map_or_else(|_| text.into_bytes(), |source| source.encode())
}

/// Clients match on line feeds, and take an empty `old` for the whole of an empty file.
fn replaced(text: String, pair: [&String; 2], all: bool) -> Option<String> {
    let [old, new] = pair.map(|part| with_line_feeds(part));
    match text.matches(&*old).count() {
        1 => Some(text.replace(&*old, &new)),
        2.. if all && !old.is_empty() => Some(text.replace(&*old, &new)),
        _ => None,
    }
}

/// With absolute paths. None for a patch that the tool would refuse too.
fn patches(text: &str, folder: &Path) -> Vec<FilePatch> {
    let mut patches = parse_patch(text).unwrap_or_default();
    let anchor = |file: &mut String| *file = folder.join(&file).display().to_string();
    for patch in &mut patches {
        anchor(&mut patch.file);
        if let PatchEffect::Move { to } = &mut patch.effect {
            anchor(to);
        }
    }
    patches
}
