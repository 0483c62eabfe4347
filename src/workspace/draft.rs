//! An edit that is not written yet: per file, the original and the candidate.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::freshness::Evidence;
use super::{Error, Workspace};
use crate::files::{
    Boundary, CommitError, FileError, FileWrite, Overlays, Protection, Purpose, WorkspacePath, ensure_guarded,
    is_ignored_by_git,
};
use crate::ops::File;

const DRAFTS_KEPT: usize = 16;

#[derive(Clone, Default)]
pub struct Draft {
    pub(super) files: BTreeMap<WorkspacePath, FileChange>,
    /// What the operations want the caller to know.
    pub notes: Vec<String>,
    /// Each step in a few words, by which `undo` names the edit.
    pub(super) steps: Vec<String>,
    /// Old and new names, which messages of old errors may hold.
    pub(super) renames: Vec<(String, String)>,
    /// Set while the draft is just the reversal of an edit.
    pub(super) undoing: Option<Purpose>,
    /// What the servers have said of this very candidate.
    pub(super) evidence: Evidence,
}

/// `None` stands for no file.
#[derive(Clone, Default)]
pub(super) struct FileChange {
    pub before: Option<File>,
    pub after: Option<File>,
    /// The file that this one was moved from.
    pub origin: Option<WorkspacePath>,
    /// The file whose text a step brought here, whole or in part. An origin alone may be a guess from the text.
    pub source: Option<WorkspacePath>,
    /// The file that stood here was deleted or moved, though another may take its name.
    pub is_vacated: bool,
    /// What the file had that an undo brings back.
    pub restored: Option<Protection>,
    /// Symbols outside their step's target that are gone.
    pub lost: Vec<String>,
    pub import_added: bool,
}

impl FileChange {
    fn is_real(&self) -> bool {
        self.before.as_ref().map(File::source) != self.after.as_ref().map(File::source)
    }
}

impl Draft {
    /// The file's entry, for changing its candidate.
    pub(super) fn open(&mut self, workspace: &Workspace, path: &WorkspacePath) -> Result<&mut FileChange, Error> {
        (self.evidence, self.undoing) = (Evidence::default(), None);
        let mut before = None;
        if !self.files.contains_key(path) {
            workspace.boundary.ensure_editable(path)?;
            before = read_if_present(workspace, path)?;
        }
        let unchanged = || FileChange { after: before.clone(), before, ..FileChange::default() };
        Ok(self.files.entry(path.clone()).or_insert_with(unchanged))
    }

    /// The file as the steps so far leave it.
    pub(super) fn read(&self, workspace: &Workspace, path: &WorkspacePath) -> Result<File, Error> {
        match self.files.get(path) {
            Some(FileChange { after: Some(file), .. }) => Ok(file.clone()),
            Some(_) => Err(Error::File { path: path.to_string(), cause: FileError::Missing }),
            None => workspace.read(path),
        }
    }

    /// Whether the steps so far leave something at this path.
    pub(super) fn has_file(&self, path: &WorkspacePath) -> bool {
        self.files.get(path).map_or_else(|| path.exists(), |change| change.after.is_some())
    }

    pub(super) fn drop_unchanged(&mut self) {
        self.files.retain(|_, change| change.is_real());
    }

    /// A file that is deleted here and created there with the same text has moved, and its old errors with it.
    pub(super) fn recognise_moves(&mut self) {
        let deleted = self.files.iter().filter(|(_, change)| change.after.is_none());
        let by_digest = |(path, change): (&WorkspacePath, &FileChange)| {
            Some((change.before.as_ref()?.source().digest(), path.clone()))
        };
        let mut deleted: HashMap<_, _> = deleted.filter_map(by_digest).collect();
        for change in self.files.values_mut().filter(|change| change.before.is_none() && change.origin.is_none()) {
            change.origin = change.after.as_ref().and_then(|file| deleted.remove(&file.source().digest()));
        }
    }

    /// The path under which the file's earlier self is known. `None` for a new file.
    pub(super) fn earlier_path<'a>(&'a self, path: &'a WorkspacePath) -> Option<&'a WorkspacePath> {
        match self.files.get(path) {
            Some(FileChange { origin: Some(origin), .. }) if self.original(origin).is_some() => Some(origin),
            Some(FileChange { before: None, .. }) => None,
            _ => Some(path),
        }
    }

    /// What an edited or moved file held before.
    pub(super) fn earlier_self(&self, path: &WorkspacePath) -> Option<&File> {
        self.original(self.earlier_path(path)?)
    }

    /// `None` for a file that the draft deletes or does not touch.
    pub(super) fn candidate(&self, path: &WorkspacePath) -> Option<&File> {
        self.files.get(path)?.after.as_ref()
    }

    fn original(&self, path: &WorkspacePath) -> Option<&File> {
        self.files.get(path)?.before.as_ref()
    }

    /// The files that the draft leaves in place, with their candidates.
    pub(super) fn candidates(&self) -> impl Iterator<Item = (&WorkspacePath, &File)> {
        self.files.iter().filter_map(|(path, change)| Some((path, change.after.as_ref()?)))
    }

    pub(super) fn overlays(&self) -> Overlays {
        let candidate = |change: &FileChange| change.after.as_ref().map(|file| file.source().clone());
        self.files.iter().map(|(path, change)| (path.to_path_buf(), candidate(change))).collect()
    }

    pub(super) fn writes(&self) -> Vec<FileWrite> {
        let bytes = |file: &Option<File>| file.as_ref().map(|file| file.source().encode());
        let write = |(path, change): (&WorkspacePath, &FileChange)| FileWrite {
            path: path.clone(),
            before: bytes(&change.before),
            after: bytes(&change.after),
            origin: change.origin.clone(),
            source: change.source.clone(),
            restored: change.restored.clone(),
            is_vacated: change.is_vacated,
        };
        self.files.iter().map(write).collect()
    }

    /// The files that a refactoring has made hold text of the one that it started in.
    pub(super) fn trace_new_files_to(&mut self, source: &WorkspacePath) {
        for change in self.files.values_mut().filter(|change| change.before.is_none()) {
            change.source.get_or_insert_with(|| source.clone());
        }
    }

    /// Refuses a move after which more people could get at the file.
    pub(super) fn ensure_no_exposure(&self, boundary: &Boundary) -> Result<(), Error> {
        let overlays = std::cell::LazyCell::new(|| self.overlays());
        for (from, to) in self.files.iter().filter_map(|(to, change)| Some((change.source.as_ref()?, to))) {
            ensure_guarded(boundary, from, to)?;
            if is_ignored_by_git(boundary, from, &Overlays::new()) && !is_ignored_by_git(boundary, to, &overlays) {
                return Err(Error::Refused(format!(
                    "git ignores {from} and would not ignore {to}, so the next commit could publish it; nothing was \
                     written. First add {to} to a .gitignore, or stop ignoring {from}"
                )));
            }
        }
        Ok(())
    }

    pub(super) fn ensure_current(&self, workspace: &Workspace) -> Result<(), Error> {
        for (path, change) in &self.files {
            if read_if_present(workspace, path)?.as_ref().map(File::source) != change.before.as_ref().map(File::source)
            {
                return Err(CommitError::Conflict(path.to_string()).into());
            }
        }
        Ok(())
    }

    pub(super) fn summary(&self) -> String {
        match self.steps.as_slice() {
            [first, rest @ ..] if rest.len() > 2 => format!("{first}, and {} more steps", rest.len()),
            steps => steps.join(", "),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &WorkspacePath> {
        self.files.keys()
    }

    /// The change as a unified diff.
    pub fn diff(&self) -> String {
        let mut diff = String::new();
        for (path, change) in &self.files {
            let name = |file: &Option<File>| file.as_ref().map_or("/dev/null".to_owned(), |_| path.to_string());
            let [old, new] =
                [&change.before, &change.after].map(|file| file.as_ref().map_or("", |file| file.source().text()));
            let lines = line_diff(old, new);
            diff += &format!("--- {}\n+++ {}\n", name(&change.before), name(&change.after));
            diff += &lines.unified_diff().context_radius(2).to_string().replace("\r\n", "\n");
        }
        diff
    }
}

/// Past its time limit the diff is coarser, but still right.
pub(super) fn line_diff<'a>(old: &'a str, new: &'a str) -> similar::TextDiff<'a, 'a, str> {
    similar::TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(old, new)
}

fn read_if_present(workspace: &Workspace, path: &WorkspacePath) -> Result<Option<File>, Error> {
    match workspace.read(path) {
        Err(Error::File { cause: FileError::Missing, .. }) => Ok(None),
        read => read.map(Some),
    }
}

/// The newest drafts that were not written, by id.
#[derive(Default)]
pub(super) struct Shelf {
    drafts: VecDeque<(String, Draft)>,
    issued: u64,
}

impl Shelf {
    pub fn put(&mut self, draft: Draft) -> String {
        self.issued += 1;
        let id = format!("d{}", self.issued);
        self.drafts.truncate(DRAFTS_KEPT - 1);
        self.drafts.push_front((id.clone(), draft));
        id
    }

    pub fn get(&self, id: &str) -> Result<Draft, Error> {
        let found = self.drafts.iter().find(|(kept, _)| kept == id).map(|(_, draft)| draft.clone());
        found.ok_or_else(|| {
            Error::Refused(format!(
                "there is no draft {id}: only the last {DRAFTS_KEPT} of this run of dryfit are kept; send the edits again"
            ))
        })
    }

    /// Lets a draft that is sent again under its old id go on from where its check stopped.
    pub fn update_evidence(&mut self, id: &str, evidence: &Evidence) {
        if let Some((_, draft)) = self.drafts.iter_mut().find(|(kept, _)| kept == id) {
            draft.evidence = evidence.clone();
        }
    }
}
