//! Filling a draft from the steps of an `edit` call.

use serde_json::json;

use super::draft::FileChange;
use super::{Error, Transaction};
use crate::files::{FileError, MAX_FILE_BYTES, WorkspacePath};
use crate::lsp;
use crate::ops::{self, File, Operation};
use crate::text::{Source, TextEdit};

pub const MAX_STEPS: usize = 1_000;

pub struct Step {
    pub file: String,
    pub action: Action,
}

pub enum Action {
    Edit(&'static Operation, ops::Step),
    Create { content: String },
    Delete,
    Move { destination: String },
}

impl Action {
    fn name(&self) -> &'static str {
        match self {
            Self::Edit(operation, _) => operation.name,
            Self::Create { .. } => "create_file",
            Self::Delete => "delete_file",
            Self::Move { .. } => "move_file",
        }
    }
}

impl Transaction<'_> {
    /// Each step sees the result of those before it.
    pub async fn take_steps(&mut self, steps: &[Step]) -> Result<(), Error> {
        self.ensure_seen(steps)?;
        let mut next = 0;
        while next < steps.len() {
            let (tried, are_taken) = self.take_together(&steps[next..]).unwrap_or((1, false));
            for (index, step) in steps.iter().enumerate().skip(next).take(if are_taken { 0 } else { tried }) {
                self.budget.ensure_wanted()?;
                self.take_step(step).await.map_err(|cause| match steps.len() {
                    1 => cause,
                    count => Error::Step { number: index + 1, count, name: step.action.name(), cause: Box::new(cause) },
                })?;
            }
            next += tried;
        }
        Ok(())
    }

    /// How many of the first steps were tried with one parse, and whether that took them.
    fn take_together(&mut self, steps: &[Step]) -> Option<(usize, bool)> {
        let in_one_file = steps.iter().map_while(|step| match &step.action {
            Action::Edit(operation, arguments) if step.file == steps[0].file => Some((*operation, arguments)),
            _ => None,
        });
        in_one_file.clone().nth(1)?;
        let path = self.named(&steps[0].file).ok()?;
        let (tried, outcome) = ops::apply_together(&self.open_existing(&path).ok()?, in_one_file);
        let Some(outcome) = outcome else { return Some((tried.max(1), false)) };
        self.put(&path, outcome.file).ok()?;
        self.draft.notes.extend(outcome.notes);
        steps[..tried].iter().for_each(|step| self.describe(step, &path));
        Some((tried, true))
    }

    fn named(&self, given: &str) -> Result<WorkspacePath, Error> {
        let path = self.workspace.boundary.named_file(given)?;
        self.workspace.boundary.ensure_editable(&path)?;
        self.writer.iter().try_for_each(|writer| writer.mend_around(&path))?;
        Ok(path)
    }

    fn describe(&mut self, step: &Step, path: &WorkspacePath) {
        let subject = match &step.action {
            Action::Edit(_, ops::Step { target: Some(target), .. }) => format!("{target} in {path}"),
            Action::Move { destination } => format!("{path} to {destination}"),
            _ => path.to_string(),
        };
        self.draft.steps.push(format!("{} {subject}", step.action.name()));
    }

    async fn take_step(&mut self, step: &Step) -> Result<(), Error> {
        let path = self.named(&step.file)?;
        self.describe(step, &path);
        match &step.action {
            Action::Edit(operation, arguments) => self.edit(&path, operation, arguments),
            Action::Create { content } => self.create(&path, content),
            Action::Delete => self.refuse_link(&step.file, &path).and_then(|()| self.remove(&path).map(drop)),
            Action::Move { destination } => {
                self.refuse_link(&step.file, &path)?;
                let destination = self.named(destination)?;
                self.update_imports(&path, &destination).await?;
                self.relocate(&path, &destination)
            }
        }
    }

    fn edit(&mut self, path: &WorkspacePath, operation: &Operation, arguments: &ops::Step) -> Result<(), Error> {
        let file = self.open_existing(path)?;
        let outcome =
            operation.apply(&file, arguments).map_err(|cause| Error::Operation { path: path.to_string(), cause })?;
        self.draft.notes.extend(outcome.notes);
        let change = self.put(path, outcome.file)?;
        change.lost.extend(outcome.lost);
        change.import_added |= operation.name == "add_import";
        Ok(())
    }

    pub(super) fn splice(&mut self, path: &WorkspacePath, edit: &TextEdit) -> Result<(), Error> {
        let edited = self.open_existing(path)?.edited(edit);
        self.put(path, edited.map_err(|cause| Error::File { path: path.to_string(), cause: cause.into() })?).map(drop)
    }

    pub(super) fn create(&mut self, path: &WorkspacePath, content: &str) -> Result<(), Error> {
        self.refuse_existing(path)?;
        // A file that an earlier step deleted passes on its line ends.
        let earlier = self.draft.earlier_self(path).map(|file| file.source().with_line_ends(content));
        let source = Source::decode(earlier.as_deref().unwrap_or(content).as_bytes());
        let source = source.map_err(|cause| Error::File { path: path.to_string(), cause: cause.into() })?;
        self.put(path, File::new(path, source)).map(drop)
    }

    pub(super) fn remove(&mut self, path: &WorkspacePath) -> Result<(File, FileChange), Error> {
        let file = self.open_existing(path)?;
        let change = self.draft.open(self.workspace, path)?;
        let emptied = FileChange { before: change.before.clone(), is_vacated: true, ..FileChange::default() };
        Ok((file, std::mem::replace(change, emptied)))
    }

    pub(super) fn relocate(&mut self, from: &WorkspacePath, to: &WorkspacePath) -> Result<(), Error> {
        self.refuse_existing(to)?;
        let (file, left) = self.remove(from)?;
        let change = self.put(to, File::new(to, file.source().clone()))?;
        change.lost = left.lost;
        change.origin = left.origin.or_else(|| left.before.map(|_| from.clone()));
        (change.source, change.restored) = (change.origin.clone().or(left.source), left.restored);
        Ok(())
    }

    /// Where the file's server offers that, lets it rewrite the imports that name the file.
    async fn update_imports(&mut self, from: &WorkspacePath, to: &WorkspacePath) -> Result<(), Error> {
        if !self.policy.check.asks_servers() {
            return Ok(());
        }
        self.open_existing(from)?;
        let servers = self.servers().await;
        // A server that cannot be reached is the check's to report.
        if !servers.offers(from, "/workspace/fileOperations/willRename").await.unwrap_or(false) {
            return Ok(());
        }
        let files = json!({"files": [{"oldUri": lsp::uri(from), "newUri": lsp::uri(to)}]});
        let answer = servers.showing(self.draft.overlays()).ask(from, "workspace/willRenameFiles", files).await?;
        self.apply_workspace_edit(answer.value)
    }

    fn open_existing(&mut self, path: &WorkspacePath) -> Result<File, Error> {
        self.draft.open(self.workspace, path)?;
        self.draft.read(self.workspace, path)
    }

    fn put(&mut self, path: &WorkspacePath, file: File) -> Result<&mut FileChange, Error> {
        let bytes = file.source().text().len() as u64;
        if bytes > MAX_FILE_BYTES {
            return Err(Error::File { path: path.to_string(), cause: FileError::TooLarge(bytes) });
        }
        let change = self.draft.open(self.workspace, path)?;
        change.after = Some(file);
        Ok(change)
    }

    fn refuse_existing(&mut self, path: &WorkspacePath) -> Result<(), Error> {
        if self.draft.has_file(path) {
            return Err(Error::Refused(format!(
                "{path} already exists and is never overwritten; edit it, or put a delete_file step before this one"
            )));
        }
        Ok(())
    }

    /// Following the link here would remove a file that the caller never named.
    fn refuse_link(&self, given: &str, real: &WorkspacePath) -> Result<(), Error> {
        if self.workspace.boundary.root().join(given).is_symlink() {
            return Err(Error::Refused(format!(
                "{given} is a symbolic link to {real}, and links are neither deleted nor moved; name {real} to act on the file"
            )));
        }
        Ok(())
    }
}
