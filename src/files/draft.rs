//! An edit that is not written yet: per file, the original and the candidate.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{
    BadFile, Boundary, CommitError, Doubt, FileError, FileWrite, MAX_FILE_BYTES, Overlays, PathError, Protection,
    Purpose, Reader, WorkspacePath, ensure_guarded, is_ignored_by_git, read_bytes,
};
use crate::ops::File;
use crate::text::{EncodingError, Source, TextEdit};

#[derive(Debug, thiserror::Error)]
pub enum DraftError {
    #[error(transparent)]
    Path(#[from] PathError),
    #[error(transparent)]
    File(#[from] BadFile),
    #[error(transparent)]
    Commit(#[from] CommitError),
    #[error(transparent)]
    Glob(#[from] globset::Error),
    #[error(
        "{0} already exists, and is never overwritten unasked; send create_file with overwrite=true, or delete it first"
    )]
    Exists(WorkspacePath),
    #[error("{0} is a symbolic link, and links are not moved; move the files beside it one by one")]
    HoldsLink(String),
    #[error(
        "{0} is past the limit of {1} files or {2} MiB for a folder that moves; clear out what is built or installed in it"
    )]
    LargeFolder(WorkspacePath, usize, u64),
    #[error("{0} cannot move into itself")]
    IntoItself(WorkspacePath),
    #[error(
        "git ignores {from} and would not ignore {to}, so the next commit could publish it; nothing was \
         written. First add {to} to a .gitignore, or stop ignoring {from}"
    )]
    Published { from: String, to: String },
}

#[derive(Clone, Default)]
pub struct Draft {
    pub files: BTreeMap<WorkspacePath, FileChange>,
    /// What the operations want the caller to know.
    pub notes: Vec<String>,
    /// Each step in a few words, by which `undo` names the edit.
    pub steps: Vec<String>,
    /// Old and new names, which messages of old errors may hold.
    pub renames: Vec<(String, String)>,
    /// The places that a refactoring could not change safely. They hold the draft until the caller has been shown them.
    pub doubts: BTreeSet<Doubt>,
    /// The files and folders that the caller named. A reply lists the others.
    pub named: BTreeSet<WorkspacePath>,
    pub unsettled: Unsettled,
    /// It is what was left of an edit that failed, and is written only with more steps.
    pub lacks_steps: bool,
    /// Set while the draft is just the reversal of an edit.
    pub undoing: Option<Purpose>,
    /// Another program has made this change: the disk holds the candidates, and no longer the originals.
    pub is_written: bool,
    /// Where it is set, only these of its files are judged, and no dependents.
    pub focus: Option<BTreeSet<WorkspacePath>>,
}

/// What steps leave for after the last one.
#[derive(Clone, Default)]
pub struct Unsettled {
    /// The files whose imports must follow them: by each one's new path, its first.
    pub moves: BTreeMap<WorkspacePath, WorkspacePath>,
    /// The files that symbols have moved to, and that must close no import cycle.
    pub arrivals: BTreeSet<WorkspacePath>,
    /// The names that no other module may use, each after its file.
    pub private: BTreeSet<(WorkspacePath, String)>,
    pub apart: Vec<Apart>,
    /// The files whose code a refactoring wrote, and that stay formatted if they were.
    pub rewritten: BTreeSet<WorkspacePath>,
    /// The parameters that no body may use any more: each after its function's file and path.
    pub dropped: Vec<(WorkspacePath, String, String)>,
}

/// A name that a move leaves in use where it cannot be seen, and the refusal that is due if it stays so.
#[derive(Clone)]
pub struct Apart {
    pub name: String,
    pub home: WorkspacePath,
    pub user: WorkspacePath,
    pub reason: String,
}

impl Unsettled {
    pub fn is_empty(&self) -> bool {
        self.moves.is_empty() && self.arrivals.is_empty() && self.rewritten.is_empty() && self.dropped.is_empty()
    }

    pub fn note_move(&mut self, from: WorkspacePath, to: WorkspacePath) {
        let first = self.moves.remove(&from).unwrap_or(from);
        self.moves.extend((first != to).then_some((to, first)));
    }
}

/// `None` stands for no file.
#[derive(Clone, Default)]
pub struct FileChange {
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
    pub fn open(&mut self, reader: &Reader, path: &WorkspacePath) -> Result<&mut FileChange, DraftError> {
        self.undoing = None;
        let mut before = None;
        if !self.files.contains_key(path) {
            reader.boundary.ensure_editable(path)?;
            before = read_if_present(reader, path)?;
        }
        let unchanged = || FileChange { after: before.clone(), before, ..FileChange::default() };
        Ok(self.files.entry(path.clone()).or_insert_with(unchanged))
    }

    /// The file as the steps so far leave it.
    pub fn read(&self, reader: &Reader, path: &WorkspacePath) -> Result<File, BadFile> {
        match self.files.get(path) {
            Some(FileChange { after: Some(file), .. }) if file.source().is_binary() => {
                Err(BadFile::new(path, EncodingError::Binary))
            }
            Some(FileChange { after: Some(file), .. }) => Ok(file.clone()),
            Some(_) => Err(BadFile::new(path, FileError::Missing)),
            None => reader.read(path),
        }
    }

    /// The same, for a file that is about to be changed.
    pub fn open_existing(&mut self, reader: &Reader, path: &WorkspacePath) -> Result<File, DraftError> {
        self.open(reader, path)?;
        Ok(self.read(reader, path)?)
    }

    pub fn put(&mut self, reader: &Reader, path: &WorkspacePath, file: File) -> Result<&mut FileChange, DraftError> {
        let bytes = file.source().text().len() as u64;
        if bytes > MAX_FILE_BYTES {
            return Err(BadFile::new(path, FileError::TooLarge(bytes)).into());
        }
        let change = self.open(reader, path)?;
        change.after = Some(file);
        Ok(change)
    }

    pub fn splice(&mut self, reader: &Reader, path: &WorkspacePath, edit: &TextEdit) -> Result<(), DraftError> {
        let edited = self.open_existing(reader, path)?.edited(edit).map_err(|cause| BadFile::new(path, cause))?;
        self.put(reader, path, edited).map(drop)
    }

    pub fn create(&mut self, reader: &Reader, path: &WorkspacePath, content: &str) -> Result<(), DraftError> {
        self.refuse_existing(path)?;
        // A file that an earlier step deleted passes on its line ends.
        let earlier = self.earlier_self(path).map(|file| file.source().with_stored_line_ends(content));
        let source = Source::decode(earlier.as_deref().unwrap_or(content).as_bytes());
        self.put(reader, path, File::new(path, source.map_err(|cause| BadFile::new(path, cause))?)).map(drop)
    }

    pub fn remove(&mut self, reader: &Reader, path: &WorkspacePath) -> Result<(File, FileChange), DraftError> {
        let change = self.open(reader, path)?;
        let file = change.after.clone().ok_or_else(|| BadFile::new(path, FileError::Missing))?;
        let emptied = FileChange { before: change.before.clone(), is_vacated: true, ..FileChange::default() };
        Ok((file, std::mem::replace(change, emptied)))
    }

    /// A file, or each file of a folder. Gives the old and the new path of each.
    pub fn relocate_all(
        &mut self,
        reader: &Reader,
        from: &WorkspacePath,
        to: &WorkspacePath,
    ) -> Result<Vec<(WorkspacePath, WorkspacePath)>, DraftError> {
        let mut moves = Vec::new();
        for file in self.files_below(&reader.boundary, from)?.into_iter().filter(|file| file != from) {
            if to.starts_with(from) {
                return Err(DraftError::IntoItself(from.clone()));
            }
            let new = reader.boundary.resolve(to.join(file.strip_prefix(from).unwrap_or(&file)))?;
            moves.push((file, new));
        }
        if moves.is_empty() {
            moves.push((from.clone(), to.clone()));
        }
        moves.iter().try_for_each(|(from, to)| self.relocate(reader, from, to))?;
        Ok(moves)
    }

    fn relocate(&mut self, reader: &Reader, from: &WorkspacePath, to: &WorkspacePath) -> Result<(), DraftError> {
        self.refuse_existing(to)?;
        let (file, left) = self.remove(reader, from)?;
        let change = self.put(reader, to, File::new(to, file.source().clone()))?;
        change.lost = left.lost;
        change.origin = left.origin.or_else(|| left.before.map(|_| from.clone()));
        (change.source, change.restored) = (change.origin.clone().or(left.source), left.restored);
        Ok(())
    }

    fn refuse_existing(&self, path: &WorkspacePath) -> Result<(), DraftError> {
        if self.has_file(path) { Err(DraftError::Exists(path.clone())) } else { Ok(()) }
    }

    /// Whether the steps so far leave something at this path.
    pub fn has_file(&self, path: &WorkspacePath) -> bool {
        self.files.get(path).map_or_else(|| path.exists(), |change| change.after.is_some())
    }

    pub fn drop_unchanged(&mut self) {
        self.files.retain(|_, change| change.is_real());
    }

    /// A file that is deleted here and created there with the same text has moved, and its old errors with it.
    pub fn recognise_moves(&mut self) {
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
    pub fn earlier_path<'a>(&'a self, path: &'a WorkspacePath) -> Option<&'a WorkspacePath> {
        match self.files.get(path) {
            Some(FileChange { origin: Some(origin), .. }) if self.original(origin).is_some() => Some(origin),
            Some(FileChange { before: None, .. }) => None,
            _ => Some(path),
        }
    }

    /// What an edited or moved file held before.
    pub fn earlier_self(&self, path: &WorkspacePath) -> Option<&File> {
        self.original(self.earlier_path(path)?)
    }

    /// `None` for a file that the draft deletes or does not touch.
    pub fn candidate(&self, path: &WorkspacePath) -> Option<&File> {
        self.files.get(path)?.after.as_ref()
    }

    pub fn original(&self, path: &WorkspacePath) -> Option<&File> {
        self.files.get(path)?.before.as_ref()
    }

    /// The files that the draft leaves in place, with their candidates.
    pub fn candidates(&self) -> impl Iterator<Item = (&WorkspacePath, &File)> {
        self.files.iter().filter_map(|(path, change)| Some((path, change.after.as_ref()?)))
    }

    pub fn overlays(&self) -> Overlays {
        let candidate = |change: &FileChange| change.after.as_ref().map(|file| file.source().clone());
        self.files.iter().map(|(path, change)| (path.to_path_buf(), candidate(change))).collect()
    }

    /// What must be laid over the disk to show the state before the draft.
    pub fn way_back(&self) -> Overlays {
        if self.is_written { self.originals() } else { Overlays::new() }
    }

    /// Whether a server can be shown that state only roughly, since files have come or gone on the disk.
    pub fn has_rough_baseline(&self) -> bool {
        self.is_written && self.files.values().any(|change| change.before.is_none() || change.after.is_none())
    }

    pub fn is_in_focus(&self, path: &WorkspacePath) -> bool {
        self.focus.as_ref().is_none_or(|focus| focus.contains(path))
    }

    /// What the draft's files held before it.
    pub fn originals(&self) -> Overlays {
        let original = |change: &FileChange| change.before.as_ref().map(|file| file.source().clone());
        self.files.iter().map(|(path, change)| (path.to_path_buf(), original(change))).collect()
    }

    pub fn writes(&self) -> Vec<FileWrite> {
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
    pub fn trace_new_files_to(&mut self, source: &WorkspacePath) {
        let first = self.source_of(source);
        for change in self.files.values_mut().filter(|change| change.before.is_none()) {
            change.source = change.source.take().or_else(|| first.clone());
        }
    }

    /// The file on disk whose text this one holds. `None` for one that a step wrote afresh.
    pub fn source_of(&self, path: &WorkspacePath) -> Option<WorkspacePath> {
        self.earlier_path(path).cloned().or_else(|| self.files.get(path)?.source.clone())
    }

    /// Refuses a move after which more people could get at the file.
    pub fn ensure_no_exposure(&self, boundary: &Boundary) -> Result<(), DraftError> {
        let overlays = std::cell::LazyCell::new(|| self.overlays());
        for (from, to) in self.files.iter().filter_map(|(to, change)| Some((change.source.as_ref()?, to))) {
            ensure_guarded(boundary, from, to)?;
            ensure_unpublished(boundary, (from, to), &overlays)?;
        }
        Ok(())
    }

    /// Refuses to take text out of what git ignores.
    pub fn ensure_no_publishing(
        &self,
        boundary: &Boundary,
        from: &WorkspacePath,
        to: &WorkspacePath,
    ) -> Result<(), DraftError> {
        ensure_unpublished(boundary, (from, to), &self.overlays())
    }

    /// What is kept of a draft whose reply has gone out: no trees, and none of the doubts that the reply showed.
    pub fn unparsed(&self) -> Self {
        let mut draft = self.clone();
        draft.doubts.retain(|_| self.lacks_steps);
        for file in draft.files.values_mut().flat_map(|change| change.before.iter_mut().chain(&mut change.after)) {
            *file = File::Plain(file.source().clone());
        }
        draft
    }

    /// An unparsed draft with its trees again, provided that the disk still holds its originals.
    pub fn reopened(mut self, reader: &Reader) -> Result<Self, DraftError> {
        for (path, change) in &mut self.files {
            let on_disk = read_if_present(reader, path)?;
            if on_disk.as_ref().map(File::source) != change.before.as_ref().map(File::source) {
                return Err(CommitError::Conflict(path.to_string()).into());
            }
            change.before = on_disk;
            change.after = change.after.take().map(|file| File::new(path, file.source().clone()));
        }
        Ok(self)
    }

    pub fn text_bytes(&self) -> usize {
        let files = self.files.values().flat_map(|change| change.before.iter().chain(&change.after));
        files.map(|file| file.source().text().len()).sum()
    }

    pub fn summary(&self) -> String {
        match self.steps.as_slice() {
            [first, rest @ ..] if rest.len() > 2 => format!("{first}, and {} more steps", rest.len()),
            steps => steps.join(", "),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &WorkspacePath> {
        self.files.keys()
    }
}

fn ensure_unpublished(
    boundary: &Boundary,
    (from, to): (&WorkspacePath, &WorkspacePath),
    overlays: &Overlays,
) -> Result<(), DraftError> {
    match is_ignored_by_git(boundary, from, &Overlays::new()) && !is_ignored_by_git(boundary, to, overlays) {
        true => Err(DraftError::Published { from: from.to_string(), to: to.to_string() }),
        false => Ok(()),
    }
}

/// A binary file can be moved, though not read.
fn read_if_present(reader: &Reader, path: &WorkspacePath) -> Result<Option<File>, BadFile> {
    match reader.read(path) {
        Err(BadFile { cause: FileError::Missing, .. }) => Ok(None),
        Err(BadFile { cause: FileError::Encoding(_), .. }) => {
            Ok(Some(File::Plain(Source::of_any(&read_bytes(path).map_err(|cause| BadFile::new(path, cause))?))))
        }
        read => read.map(Some),
    }
}
