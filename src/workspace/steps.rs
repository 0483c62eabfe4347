//! Filling a draft from the steps of an `edit` call.

use std::collections::BTreeSet;

use super::staleness::ensure_seen;
use super::step::{Action, Batch, Step};
use super::transaction::Transaction;
use crate::error::{Error, FailedStep};
use crate::files::{Glob, WorkspacePath};
use crate::ops::{self, File, NoTree, OpError, Operation};
use crate::text::{FilePatch, PatchEffect, TextEdit, count};

impl Transaction<'_> {
    /// Each step sees the result of those before it. One that fails leaves no trace, and the rest go on.
    pub async fn take_steps(&mut self, batch: &Batch) -> Result<(), Error> {
        let steps = &batch.steps;
        ensure_seen(steps, self.sightings, &self.workspace.search)?;
        let (mut next, mut failed) = (0, Vec::new());
        while next < steps.len() {
            let (tried, are_taken) = self.take_together(&steps[next..]).unwrap_or((1, false));
            for (index, step) in steps.iter().enumerate().skip(next).take(if are_taken { 0 } else { tried }) {
                self.budget.ensure_left()?;
                let is_single = matches!(step.action, Action::Edit { .. }) && !batch.globbed.contains_key(&index);
                let before = (!is_single).then(|| self.draft.clone());
                if let Err(cause) = self.take_step(step, batch.globbed.get(&index)).await {
                    before.into_iter().for_each(|before| self.draft = before);
                    failed.push(FailedStep { number: index + 1, name: step.name.clone(), cause });
                }
            }
            next += tried;
        }
        self.draft.lacks_steps &= failed.len() == steps.len();
        if failed.is_empty() {
            return Ok(());
        }
        let draft = (failed.len() < steps.len()).then(|| self.shelve_unfinished()).flatten();
        match failed.pop_if(|_| steps.len() == 1) {
            Some(only) => Err(only.cause),
            None => Err(Error::Steps { failed, count: steps.len(), draft }),
        }
    }

    /// How many of the first steps were tried with one parse, and whether that took them.
    fn take_together(&mut self, steps: &[Step]) -> Option<(usize, bool)> {
        let first = *steps[0].action.paths().first()?;
        let in_one_file = steps.iter().map_while(|step| match &step.action {
            Action::Edit { file, operation, arguments } if file == first => Some((*operation, arguments)),
            _ => None,
        });
        in_one_file.clone().nth(1)?;
        // Opening what is no file, such as a glob, would leave it in the draft.
        let path = self.named(first).ok().filter(|path| self.draft.has_file(path))?;
        let file = self.draft.open_existing(self.workspace.reader(), &path).ok()?;
        let (tried, outcome) = ops::apply_together(&file, in_one_file.clone());
        let Some(outcome) = outcome else { return Some((tried.max(1), false)) };
        self.draft.put(self.workspace.reader(), &path, outcome.file).ok()?;
        self.draft.notes.extend(outcome.notes);
        self.draft.steps.extend(in_one_file.take(tried).map(|(operation, it)| described(operation, it, &path)));
        Some((tried, true))
    }

    fn named(&mut self, given: &str) -> Result<WorkspacePath, Error> {
        self.admitted(self.workspace.boundary.named_file(given)?)
    }

    fn admitted(&mut self, path: WorkspacePath) -> Result<WorkspacePath, Error> {
        self.workspace.boundary.ensure_editable(&path)?;
        self.writer.iter().try_for_each(|writer| writer.mend_around(&path))?;
        self.draft.named.insert(path.clone());
        Ok(path)
    }

    async fn take_step(&mut self, step: &Step, globbed: Option<&Vec<WorkspacePath>>) -> Result<(), Error> {
        let subject = match &step.action {
            Action::Edit { file, operation, arguments } => {
                let summary = match Glob::new(&self.workspace.boundary, file)
                    .or_else(|error| self.unless_drafted(file, error))?
                {
                    Some(glob) if !self.is_drafted(file) => {
                        self.edit_all((file, &glob), globbed.map_or(&[], Vec::as_slice), operation, arguments)?
                    }
                    _ => self.edit_one(file, operation, arguments)?,
                };
                self.draft.steps.push(summary);
                return Ok(());
            }
            Action::Create { file, content, overwrites } => self.create(file, content, *overwrites)?.to_string(),
            Action::Delete { file } => self.delete(file)?.to_string(),
            Action::Move { file, to } => format!("{} to {to}", self.relocate(file, to)?),
            Action::Patch(files) => {
                files.iter().try_for_each(|patch| self.patch(patch))?;
                format!("of {}", count(files.len(), "file"))
            }
            Action::Rename { file, target, new_name } => {
                let path = self.named(file)?;
                return self.refactor_uses(async |mut it| it.rename_target(&path, target, new_name).await).await;
            }
            Action::ChangeSignature { file, target, parameters, arguments } => {
                let path = self.named(file)?;
                self.refactor_uses(async |mut it| it.change_signature(&path, target, parameters, arguments).await)
                    .await?;
                format!("{target} in {path}")
            }
            Action::MoveSymbol { file, target, to } => {
                let (path, to) = (self.named(file)?, self.named(to)?);
                self.refactor_uses(async |mut it| it.move_symbol(&path, target, &to).await).await?;
                format!("{target} from {path} to {to}")
            }
            Action::Wrong(reason) => return Err(Error::WrongStep(reason.clone())),
        };
        self.draft.steps.push(format!("{} {subject}", step.name));
        Ok(())
    }

    /// A file that an earlier step made is no glob, whatever its name.
    fn is_drafted(&self, given: &str) -> bool {
        self.workspace.boundary.resolve(given).is_ok_and(|path| self.draft.files.contains_key(&path))
    }

    fn unless_drafted<E>(&self, given: &str, error: E) -> Result<Option<Glob>, E> {
        if self.is_drafted(given) { Ok(None) } else { Err(error) }
    }

    /// Gives the step's summary, as does the next.
    fn edit_one(&mut self, given: &str, operation: &Operation, arguments: &ops::Step) -> Result<String, Error> {
        let path = self.named(given)?;
        let matches = self.edit(&path, operation, arguments)?;
        self.draft.notes.extend(matches.map(|it| format!("{} takes {} in {path}", operation.name, count_matches(it))));
        Ok(described(operation, arguments, &path))
    }

    fn edit_all(
        &mut self,
        (given, glob): (&str, &Glob),
        on_disk: &[WorkspacePath],
        operation: &Operation,
        arguments: &ops::Step,
    ) -> Result<String, Error> {
        if !operation.takes_all(arguments) || arguments.line.is_some() {
            return Err(Error::Refused(format!(
                "{given}: no such file; only rewrite, and replace_text with all=true and no line, take a glob"
            )));
        }
        let mut paths = BTreeSet::from_iter(on_disk.iter().filter(|it| !self.draft.files.contains_key(it)).cloned());
        let is_wanted = |(path, file): &(&WorkspacePath, &File)| {
            glob.matches(path) && !file.source().is_binary() && operation.may_match(arguments, file.source().text())
        };
        paths.extend(self.draft.candidates().filter(is_wanted).map(|(path, _)| path.clone()));
        let (mut matches, mut files, mut unparsed) = (0, 0, None);
        for path in paths {
            self.budget.ensure_left()?;
            self.writer.iter().try_for_each(|writer| writer.mend_around(&path))?;
            match self.edit(&path, operation, arguments) {
                Ok(found) => (matches, files) = (matches + found.unwrap_or(0), files + 1),
                Err(error @ Error::Operation { cause: OpError::Pattern(_), .. }) => unparsed = Some(error),
                Err(Error::Operation {
                    cause: OpError::NoMatch | OpError::Meaningless { .. } | OpError::NoTree(NoTree::NoGrammar),
                    ..
                }) => {}
                Err(error) => return Err(error),
            }
        }
        if files == 0 {
            return Err(unparsed.unwrap_or_else(|| {
                Error::Refused(format!(
                    "`match` matches nothing in {given}. Check it against the code, and then the glob: `*` stays in \
                     one folder, `**/` enters all, and files that git ignores are passed over"
                ))
            }));
        }
        self.draft.notes.push(format!(
            "{} takes {} in {}",
            operation.name,
            count_matches(matches),
            count(files, "file")
        ));
        Ok(format!("{} {given}", operation.name))
    }

    fn edit(&mut self, path: &WorkspacePath, operation: &Operation, step: &ops::Step) -> Result<Option<usize>, Error> {
        let file = self.draft.open_existing(self.workspace.reader(), path)?;
        let outcome =
            operation.apply(&file, step).map_err(|cause| Error::Operation { path: path.to_string(), cause })?;
        let change = self.draft.put(self.workspace.reader(), path, outcome.file)?;
        change.lost.extend(outcome.lost);
        change.import_added |= operation.name == "add_import";
        self.draft.unsettled.rewritten.extend((operation.name == "rewrite").then(|| path.clone()));
        let is_one_of_many = |_: &String| operation.takes_all(step);
        let placed = |note: String| if is_one_of_many(&note) { format!("{path}: {note}") } else { note };
        self.draft.notes.extend(outcome.notes.into_iter().map(placed));
        self.draft.notes.extend(file.line_end_caveat().filter(|caveat| !self.draft.notes.contains(caveat)));
        Ok(outcome.matches)
    }

    fn create(&mut self, given: &str, content: &str, overwrites: bool) -> Result<WorkspacePath, Error> {
        let (path, reader) = (self.named(given)?, self.workspace.reader());
        if overwrites && self.draft.has_file(&path) {
            let old = self.draft.open_existing(reader, &path)?;
            let new = old.source().with_line_ends(content.trim_start_matches('\u{FEFF}'));
            self.draft.splice(reader, &path, &TextEdit::between(old.source().text(), &new))?;
        } else {
            self.draft.create(reader, &path, content)?;
        }
        Ok(path)
    }

    fn delete(&mut self, given: &str) -> Result<WorkspacePath, Error> {
        let path = self.named(given)?;
        self.refuse_link(given, &path)?;
        self.draft.open_existing(self.workspace.reader(), &path)?;
        self.draft.remove(self.workspace.reader(), &path)?;
        Ok(path)
    }

    /// A file, or a folder with all in it.
    fn relocate(&mut self, given: &str, to: &str) -> Result<WorkspacePath, Error> {
        let (boundary, reader) = (&self.workspace.boundary, self.workspace.reader());
        let from = boundary.named(given)?;
        let is_folder = from.is_dir() || self.draft.candidates().any(|(it, _)| it.starts_with(&from) && *it != from);
        let (from, to) = match is_folder {
            true => (self.admitted(from)?, self.admitted(boundary.named(to)?)?),
            false => (self.named(given)?, self.named(to)?),
        };
        self.refuse_link(given.trim_end_matches('/'), &from)?;
        for (from, to) in self.draft.relocate_all(reader, &from, &to)? {
            self.draft.unsettled.note_move(from, to);
        }
        Ok(from)
    }

    fn patch(&mut self, patch: &FilePatch) -> Result<(), Error> {
        if patch.effect == PatchEffect::Create {
            return self.create(&patch.file, &patch.content(), false).map(drop);
        }
        let (path, reader) = (self.named(&patch.file)?, self.workspace.reader());
        let source = self.draft.open_existing(reader, &path)?.source().clone();
        let refused = |reason: String| Error::Refused(format!("{path}: {reason}"));
        let splices = patch.splices(&source).map_err(|error| refused(error.to_string()))?;
        let edit = TextEdit::new(splices.into_iter().map(|splice| source.spell(splice)).collect());
        match &patch.effect {
            PatchEffect::Delete => return self.delete(&patch.file).map(drop),
            _ => self.draft.splice(reader, &path, &edit.map_err(|overlap| refused(overlap.to_string()))?)?,
        }
        if let PatchEffect::Move { to } = &patch.effect {
            self.relocate(&patch.file, to)?;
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

fn described(operation: &Operation, arguments: &ops::Step, path: &WorkspacePath) -> String {
    match &arguments.target {
        Some(target) => format!("{} {target} in {path}", operation.name),
        None => format!("{} {path}", operation.name),
    }
}

fn count_matches(number: usize) -> String {
    if number == 1 { "1 match".to_owned() } else { format!("{number} matches") }
}
