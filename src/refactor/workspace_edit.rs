//! Taking a server's `WorkspaceEdit` into a draft. One part that cannot be applied fails the whole.

use lsp_types::{
    DocumentChangeOperation, DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, ResourceOp,
    TextDocumentEdit, Url, WorkspaceEdit,
};
use serde::Deserialize;
use serde_json::Value;

use super::drafting::Drafting;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::lsp;
use crate::navigate::Spot;
use crate::text::{Position, Source, Splice, TextEdit};

impl Drafting<'_> {
    pub(super) fn apply_workspace_edit(&mut self, edit: Value) -> Result<(), Error> {
        operations(&edit)?.into_iter().try_for_each(|operation| self.apply_operation(operation))
    }

    /// Each place that the edit changes, with its new text. `None` for one that does more, such as move a file.
    pub(super) fn splices_of(&self, edit: &Value) -> Result<Option<Vec<(Spot, String)>>, Error> {
        let mut splices = Vec::new();
        for operation in operations(edit)? {
            let DocumentChangeOperation::Edit(change) = operation else { return Ok(None) };
            let path = self.admit(&change.text_document.uri)?;
            let file = self.navigator.read(&path)?;
            let edit = text_edit(&path, file.source(), change)?;
            let whole = Spot { path, file, range: 0..0 };
            splices.extend(edit.splices().iter().map(|splice| (whole.at(splice.range.clone()), splice.text.clone())));
        }
        Ok(Some(splices))
    }

    fn apply_operation(&mut self, operation: DocumentChangeOperation) -> Result<(), Error> {
        match operation {
            DocumentChangeOperation::Edit(change) => {
                let path = self.admit(&change.text_document.uri)?;
                let edit = text_edit(&path, self.draft.read(self.reader(), &path)?.source(), change)?;
                Ok(self.draft.splice(self.reader(), &path, &edit)?)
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
                let (from, to) = (self.admit(&file.old_uri)?, self.admit(&file.new_uri)?);
                Ok(self.draft.relocate_all(self.reader(), &from, &to).map(drop)?)
            }
        }
    }

    fn admit(&self, uri: &Url) -> Result<WorkspacePath, Error> {
        let path = lsp::path_of(uri.as_str()).ok_or_else(|| unusable(format!("{uri} is not a file")))?;
        self.navigator.boundary().resolve(path).map_err(unusable)
    }
}

fn unusable(reason: impl std::fmt::Display) -> Error {
    Error::Refused(format!("a part of the server's edit cannot be applied, so nothing was written: {reason}"))
}

/// From either of the shapes in which LSP gives them.
fn operations(edit: &Value) -> Result<Vec<DocumentChangeOperation>, Error> {
    let WorkspaceEdit { changes, document_changes, .. } =
        Option::deserialize(edit).map_err(unusable)?.unwrap_or_default();
    let change = |(uri, edits): (Url, Vec<lsp_types::TextEdit>)| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version: None },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    };
    let edits = match document_changes {
        Some(DocumentChanges::Operations(operations)) => return Ok(operations),
        Some(DocumentChanges::Edits(edits)) => edits,
        None => changes.into_iter().flatten().map(change).collect(),
    };
    Ok(edits.into_iter().map(DocumentChangeOperation::Edit).collect())
}

fn text_edit(path: &WorkspacePath, source: &Source, change: TextDocumentEdit) -> Result<TextEdit, Error> {
    let mut edits = Vec::from_iter(change.edits.into_iter().map(|edit| match edit {
        OneOf::Left(plain) => plain,
        OneOf::Right(annotated) => annotated.text_edit,
    }));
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
    let splices = edits.into_iter().map(splice).collect::<Result<_, String>>();
    let edit = splices.and_then(|splices| TextEdit::new(splices).map_err(|overlap| overlap.to_string()));
    edit.map_err(|reason| unusable(format!("{path}: {reason}")))
}
