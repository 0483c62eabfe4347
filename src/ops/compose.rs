//! The operations from which a refactoring puts its own change together.

use std::ops::Range;

use super::editor::Editor;
use super::layout::fit::Place;
use super::layout::{lines, list};
use super::{File, OpError, Step, import_names, import_order, imports, insertion};
use crate::syntax::{Import, List, Parsed};
use crate::text::Splice;

impl File {
    fn after(&self, change: impl FnOnce(&mut Editor) -> Result<(), OpError>) -> Result<Self, OpError> {
        let mut editor = Editor::new("a move", self.clone());
        change(&mut editor)?;
        Ok(editor.finish().file)
    }

    /// The texts may have any line ends.
    pub fn spliced(&self, splices: impl IntoIterator<Item = Splice>) -> Result<Self, OpError> {
        self.after(|editor| editor.apply_freely(splices))
    }

    pub fn with_import(&self, statement: &str) -> Result<Self, OpError> {
        self.after(|editor| imports::add_by(editor, statement, import_order::by_origin))
    }

    pub fn with_imported_name(&self, module: &str, name: &str) -> Result<Self, OpError> {
        self.after(|editor| import_names::add_import_name(editor, &step(Some(module), name)))
    }

    /// At the end of the file, or of the namespace that a target names.
    pub fn with_definition(&self, namespace: Option<&str>, text: &str) -> Result<Self, OpError> {
        self.after(|editor| insertion::add_top_level(editor, &step(namespace, text)))
    }

    /// Just below the imports.
    pub fn with_first_statement(&self, text: &str) -> Result<Self, OpError> {
        if let Some(end) = imports::header_end(self.tree()?) {
            return self.spliced([lines::below(self.tree()?, end, 1, text)]);
        }
        let step = Step { position: Some("top".to_owned()), ..step(None, text) };
        self.after(|editor| insertion::add_top_level(editor, &step))
    }

    /// Above the statement that starts at `offset`, and above its comment.
    pub fn with_definition_before(&self, offset: usize, text: &str) -> Result<Self, OpError> {
        let file = self.tree()?;
        let text = Place::at(file, offset).definition(text);
        self.spliced([lines::above(
            file,
            file.with_leading_comment(offset),
            &text,
            file.language().conventions.top_level_gap,
        )])
    }
}

fn step(target: Option<&str>, content: &str) -> Step {
    Step { target: target.map(str::to_owned), content: Some(content.to_owned()), ..Step::default() }
}

/// It takes its lines and one gap along.
pub fn statement_removal(file: &Parsed, range: Range<usize>) -> Splice {
    lines::remove_statement(file, range)
}

pub fn import_removal(file: &Parsed, import: &Import) -> Vec<Splice> {
    imports::removal(file, import)
}

pub fn item_removal(file: &Parsed, items: &List, index: usize) -> Vec<Splice> {
    list::remove(file, items, index, items.items[index].start)
}

pub fn item_insertion(file: &Parsed, items: &List, text: &str) -> Vec<Splice> {
    list::insert(file, items, items.items.len(), text)
}

/// On a line of its own below a statement, and as deep as that.
pub fn statement_below(file: &Parsed, statement: &Range<usize>, text: &str) -> Splice {
    lines::below(file, statement.end, 0, &format!("{}{text}", file.source().indentation_at(statement.start)))
}
