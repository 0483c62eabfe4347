//! Operations on the whole body of a function.

use super::editor::{Editor, refuse, splice};
use super::layout::fit::tidy;
use super::layout::interior::Interior;
use super::layout::lines;
use super::{OpError, Step};
use crate::syntax::{Fragment, LeadingStrings, Parsed, Symbol, tokens};

/// The function with a body that a step names. Prototypes and overload signatures do not count.
pub fn function<'f>(file: &'f Parsed, step: &Step) -> Result<&'f Symbol, OpError> {
    const WANTED: &str = "a function with a body; use replace_symbol or replace_text";
    let outline = file.outline();
    let implemented = outline.resolve_among(step.target(), WANTED, |symbol| file.is_implemented(symbol));
    let has_body = |symbol: &Symbol| symbol.kind.is_callable() && symbol.body.is_some();
    Ok(implemented.or_else(|_| outline.resolve_among(step.target(), WANTED, has_body))?)
}

fn interior(editor: &mut Editor, step: &Step) -> Result<Interior, OpError> {
    let file = editor.code()?;
    Interior::open(editor, function(&file, step)?)
}

pub fn replace_function_body(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let (file, content) = (editor.code()?, tidy(step.content()));
    let symbol = function(&file, step)?;
    if is_whole_function(&file, symbol, &content) {
        return refuse("the content is the whole function; send only its statements, or use replace_function");
    }
    if let Some(body) = symbol.body.as_ref().filter(|body| !file.takes_statements(body) && !content.contains('\n')) {
        return editor.apply_inside(symbol, [splice(body.range.clone(), content.trim().trim_start_matches("return "))]);
    }
    let interior = Interior::open(editor, symbol)?;
    let text = interior.place().statements(&content);
    let replacement = match interior.content() {
        // What was read from the file is not fitted to it again.
        Some(old) if tidy(&interior.file.text()[old.clone()]) == content => return Ok(()),
        Some(old) => splice(old, text),
        None => lines::below(&interior.file, interior.range.start, 0, &text),
    };
    editor.apply_inside(&interior.symbol, [replacement])
}

/// Whether content meant for a body is the function itself, which would come to stand inside its old signature.
fn is_whole_function(file: &Parsed, symbol: &Symbol, content: &str) -> bool {
    content.contains(&symbol.name) && Fragment::new(file.language(), content, false).is_only_function(&symbol.name)
}

pub fn prepend_to_body(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    insert(editor, step, Interior::top)
}

pub fn append_to_body(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    insert(editor, step, Interior::bottom)
}

fn insert(editor: &mut Editor, step: &Step, end: fn(&Interior) -> usize) -> Result<(), OpError> {
    let interior = interior(editor, step)?;
    let (file, text, end) = (&*interior.file, interior.place().statements(step.content()), end(&interior));
    let above = interior.block.statements.iter().rfind(|statement| statement.start < end);
    if above.is_some_and(|above| tokens(&file.text()[above.clone()]).next() == Some("return")) {
        editor.note(format!("the new code lies below the final `return` of `{}`", interior.symbol.name));
    }
    editor.apply_inside(&interior.symbol, [lines::below(file, end, 0, &text)])
}

pub fn replace_docstring(editor: &mut Editor, step: &Step) -> Result<(), OpError> {
    let has_docstrings = |language: &crate::syntax::Conventions| language.leading_strings == LeadingStrings::Docstring;
    let file = editor.file_if(has_docstrings, "use replace_leading_comment")?;
    let symbol =
        file.outline().resolve_among(step.target(), "a function or a class", |symbol| symbol.body.is_some())?;
    let interior = Interior::open(editor, symbol)?;
    let mut content = tidy(step.content());
    let fragment = Fragment::new(file.language(), &content, false);
    if !fragment.is_string() && !content.trim_start().starts_with("\"\"\"") {
        let prose = content.trim_start().replace('\\', "\\\\").replace("\"\"\"", "\\\"\\\"\\\"");
        let last = if prose.contains('\n') {
            "\n"
        } else if prose.ends_with('"') {
            " "
        } else {
            ""
        };
        content = format!("\"\"\"{prose}{last}\"\"\"");
    }
    let text = interior.place().definition(&content);
    let replacement = match interior.block.leading_strings.clone() {
        Some(old) => splice(old, text.trim_start()),
        None => lines::below(&interior.file, interior.range.start, 0, &text),
    };
    editor.apply_inside(&interior.symbol, [replacement])
}
