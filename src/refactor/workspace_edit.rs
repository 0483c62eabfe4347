//! Taking a server's `WorkspaceEdit` into a draft. One part that cannot be applied fails the whole.

use lsp_types::{DocumentChangeOperation, DocumentChanges, OneOf, ResourceOp, Url, WorkspaceEdit};
use serde_json::Value;

use super::drafting::Drafting;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::lsp;
use crate::text::{Position, Source, Splice, TextEdit};

impl Drafting<'_> {
    pub(super) fn apply_workspace_edit(&mut self, edit: Value) -> Result<(), Error> {
        let edit: Option<WorkspaceEdit> = serde_json::from_value(edit).map_err(unusable)?;
        let WorkspaceEdit { changes, document_changes, .. } = edit.unwrap_or_default();
        let operations = match document_changes {
            Some(DocumentChanges::Operations(operations)) => operations,
            Some(DocumentChanges::Edits(edits)) => edits.into_iter().map(DocumentChangeOperation::Edit).collect(),
            None => {
                let mut changes = changes.into_iter().flatten();
                return changes.try_for_each(|(uri, edits)| self.apply_text_edits(&self.admit(&uri)?, edits));
            }
        };
        operations.into_iter().try_for_each(|operation| self.apply_operation(operation))
    }

    fn apply_operation(&mut self, operation: DocumentChangeOperation) -> Result<(), Error> {
        match operation {
            DocumentChangeOperation::Edit(edit) => {
                let edits = edit.edits.into_iter().map(|edit| match edit {
                    OneOf::Left(plain) => plain,
                    OneOf::Right(annotated) => annotated.text_edit,
                });
                self.apply_text_edits(&self.admit(&edit.text_document.uri)?, edits.collect())
            }
            DocumentChangeOperation::Op(ResourceOp::Create(file)) => {
                let (path, may_exist) = (self.admit(&file.uri)?, file.options.and_then(|it| it.ignore_if_exists));
                if may_exist == Some(true) && self.draft.has_file(&path) {
                    Ok(())
                } else {
                    Ok(self.draft.create(self.reader(), &path, "")?)
                }
            }
            DocumentChangeOperation::Op(ResourceOp::Delete(file)) => {
                Ok(self.draft.remove(self.reader(), &self.admit(&file.uri)?).map(drop)?)
            }
            DocumentChangeOperation::Op(ResourceOp::Rename(file)) => {
                self.relocate_all(&self.admit(&file.old_uri)?, &self.admit(&file.new_uri)?)
            }
        }
    }

    /// Renaming a Go package moves its whole folder.
    fn relocate_all(&mut self, from: &WorkspacePath, to: &WorkspacePath) -> Result<(), Error> {
        if !from.is_dir() {
            return Ok(self.draft.relocate(self.reader(), from, to)?);
        }
        for entry in from.read_dir().map_err(unusable)? {
            let name = entry.map_err(unusable)?.file_name();
            if from.join(&name).is_symlink() {
                return Err(unusable(format!("{from} holds the link {}, and links are not moved", name.display())));
            }
            let [from, to] = [from, to].map(|folder| self.navigator.boundary().resolve(folder.join(&name)));
            self.relocate_all(&from?, &to?)?;
        }
        Ok(())
    }

    pub(super) fn apply_text_edits(
        &mut self,
        path: &WorkspacePath,
        edits: Vec<lsp_types::TextEdit>,
    ) -> Result<(), Error> {
        let file = self.draft.read(self.reader(), path)?;
        let edit = text_edit(file.source(), edits).map_err(|reason| unusable(format!("{path}: {reason}")))?;
        Ok(self.draft.splice(self.reader(), path, &edit)?)
    }

    fn admit(&self, uri: &Url) -> Result<WorkspacePath, Error> {
        let path = lsp::path_of(uri.as_str()).ok_or_else(|| unusable(format!("{uri} is not a file")))?;
        self.navigator.boundary().resolve(path).map_err(unusable)
    }
}

fn unusable(reason: impl std::fmt::Display) -> Error {
    Error::Refused(format!("a part of the server's edit cannot be applied, so nothing was written: {reason}"))
}

fn text_edit(source: &Source, mut edits: Vec<lsp_types::TextEdit>) -> Result<TextEdit, String> {
    // A server that sees a file through several configurations repeats itself.
    edits.dedup_by(|left, right| left == right && left.range.start != left.range.end);
    let offset = |lsp_types::Position { line, character }| match line as usize {
        line if line > source.line_count() => Err(format!("it names line {}, past the end of the file", line + 1)),
        _ => Ok(source.offset(Position { line, character })),
    };
    let splice = |edit: lsp_types::TextEdit| {
        let range = offset(edit.range.start)?..offset(edit.range.end)?;
        Ok(Splice { range, text: source.with_line_ends(&edit.new_text) })
    };
    TextEdit::new(edits.into_iter().map(splice).collect::<Result<_, String>>()?).map_err(|overlap| overlap.to_string())
}
