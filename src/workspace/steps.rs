//! Filling a draft from the steps of an `edit` call.

use std::collections::HashMap;

use super::sightings::within;
use super::transaction::Transaction;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::ops::{self, Operation};
use crate::syntax::{Depth, Parsed, Symbol};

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

impl Step {
    pub fn files(&self) -> impl Iterator<Item = &String> {
        let destination = if let Action::Move { destination } = &self.action { Some(destination) } else { None };
        std::iter::once(&self.file).chain(destination)
    }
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
                self.budget.ensure_left()?;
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
        let (tried, outcome) =
            ops::apply_together(&self.draft.open_existing(self.workspace.reader(), &path).ok()?, in_one_file);
        let Some(outcome) = outcome else { return Some((tried.max(1), false)) };
        self.draft.put(self.workspace.reader(), &path, outcome.file).ok()?;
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
        let (path, reader) = (self.named(&step.file)?, self.workspace.reader());
        self.describe(step, &path);
        match &step.action {
            Action::Edit(operation, arguments) => self.edit(&path, operation, arguments),
            Action::Create { content } => Ok(self.draft.create(reader, &path, content)?),
            Action::Delete => {
                self.refuse_link(&step.file, &path)?;
                Ok(self.draft.remove(reader, &path).map(drop)?)
            }
            Action::Move { destination } => {
                self.refuse_link(&step.file, &path)?;
                let destination = self.named(destination)?;
                self.draft.open_existing(reader, &path)?;
                if self.policy.check.asks_servers() {
                    self.refactor(async |mut drafting| drafting.update_imports(&path, &destination).await).await?;
                }
                Ok(self.draft.relocate(reader, &path, &destination)?)
            }
        }
    }

    fn edit(&mut self, path: &WorkspacePath, operation: &Operation, arguments: &ops::Step) -> Result<(), Error> {
        let file = self.draft.open_existing(self.workspace.reader(), path)?;
        let outcome =
            operation.apply(&file, arguments).map_err(|cause| Error::Operation { path: path.to_string(), cause })?;
        self.draft.notes.extend(outcome.notes);
        self.draft.notes.extend(file.line_end_caveat().filter(|caveat| !self.draft.notes.contains(caveat)));
        let change = self.draft.put(self.workspace.reader(), path, outcome.file)?;
        change.lost.extend(outcome.lost);
        change.import_added |= operation.name == "add_import";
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

    /// Refuses steps that would overwrite what changed since the client read it. The refusal shows all of that, so the
    /// same steps pass the next time.
    fn ensure_seen(&self, steps: &[Step]) -> Result<(), Error> {
        let sightings = self.sightings;
        let (mut names, mut texts, mut files) = (Vec::new(), Vec::new(), HashMap::new());
        for step in steps {
            let read = |path: WorkspacePath| Some((self.workspace.search.parse(&path).ok()?, path));
            let file = || self.workspace.boundary.resolve(&step.file).ok().filter(|path| sightings.knows(path));
            let Some((parsed, path)) = files.entry(&step.file).or_insert_with(|| file().and_then(read)) else {
                continue;
            };
            let (part, symbols) = overwritten(parsed, &step.action);
            for symbol in symbols.into_iter().filter(|symbol| sightings.is_outdated(path, parsed, symbol, part)) {
                sightings.note(path, parsed, symbol, Depth::Full);
                names.push(format!("{} in {path}", parsed.outline().target(symbol)));
                texts.push(parsed.read(symbol, Depth::Full));
            }
        }
        if names.is_empty() { Ok(()) } else { Err(Error::ChangedSinceRead { names, texts }) }
    }
}

/// Outermost first.
fn overwritten<'a>(parsed: &'a Parsed, action: &Action) -> (Depth, Vec<&'a Symbol>) {
    let (part, mut symbols) = match action {
        Action::Delete => (Depth::Full, parsed.outline().targets().collect()),
        Action::Edit(operation, step) => {
            let named = || parsed.outline().candidates(step.target.as_deref().unwrap_or_default());
            match operation.overwrites() {
                Some(Depth::Full) => (Depth::Full, named().into_iter().flat_map(|it| within(parsed, it)).collect()),
                Some(part) => (part, named()),
                None => (Depth::Full, Vec::new()),
            }
        }
        Action::Create { .. } | Action::Move { .. } => (Depth::Full, Vec::new()),
    };
    symbols.sort_by_key(|symbol| (symbol.range.start, std::cmp::Reverse(symbol.range.end)));
    (part, symbols)
}
