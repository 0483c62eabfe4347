//! Fits content, which may come at any indentation, to its place in a file.

use crate::syntax::{Fragment, Parsed, Symbol};
use crate::text::{LineRole, Lines, Source, with_line_feeds};

/// An indentation in a file, and the step to the next deeper one.
#[derive(Clone)]
pub struct Place<'f> {
    file: &'f Parsed,
    pub indent: String,
    pub unit: &'f str,
}

/// With line feeds, and without the blank lines around it.
pub fn tidy(content: &str) -> String {
    let content = with_line_feeds(content.trim_start_matches('\u{FEFF}'));
    let blank = &content[..content.len() - content.trim_start().len()];
    content[blank.rfind('\n').map_or(0, |at| at + 1)..].trim_end().to_owned()
}

/// Code for the middle of the line that holds `offset`.
pub fn fitted_value(file: &Parsed, offset: usize, content: &str) -> String {
    Place::at(file, offset).value(content)
}

/// A definition at this indentation, in the file's unit.
pub fn fitted_definition(file: &Parsed, indent: &str, content: &str) -> String {
    Place::at(file, 0).with_indent(indent).definition(content)
}

impl<'f> Place<'f> {
    /// At the indentation of the line that holds `offset`.
    pub fn at(file: &'f Parsed, offset: usize) -> Self {
        let unit = file.source().indent_unit().unwrap_or(file.language().conventions.indent);
        Self { file, indent: file.source().indentation_at(offset).to_owned(), unit }
    }

    /// Where a symbol stands. Its own body shows the unit best.
    pub fn of(file: &'f Parsed, symbol: &Symbol) -> Self {
        let source = file.source();
        let indent = source.indentation_at(symbol.range.start);
        let statements =
            symbol.body.iter().filter(|_| symbol.kind.is_callable()).flat_map(|body| file.block(body).statements);
        let first = statements.map(|statement| statement.start).find(|&start| source.starts_line(start));
        match first.and_then(|first| source.indentation_at(first).strip_prefix(indent)) {
            Some(unit @ ("\t" | "  " | "   " | "    ")) => Self { file, indent: indent.to_owned(), unit },
            _ => Self::at(file, symbol.range.start),
        }
    }

    pub fn with_indent(&self, indent: impl Into<String>) -> Self {
        Self { indent: indent.into(), ..*self }
    }

    pub fn deeper(&self) -> Self {
        self.with_indent(format!("{}{}", self.indent, self.unit))
    }

    pub fn statements(&self, content: &str) -> String {
        let content = tidy(content);
        let mut lines = Lines::new(&content, &self.roles(&content));
        lines.restore_first_statement_indent();
        lines.fitted(&self.indent, self.unit)
    }

    /// Its first line may have lost its indentation.
    pub fn definition(&self, content: &str) -> String {
        let content = tidy(content);
        let (lines, own) = (Lines::new(&content, &self.roles(&content)), Source::new(&*content));
        // A file that shows no unit yet, and whose language has no one custom, takes the content's.
        let is_open = self.file.source().indent_unit().is_none() && self.file.language().conventions.preprocessor;
        let place = Place { unit: own.indent_unit().filter(|_| is_open).unwrap_or(self.unit), ..self.clone() };
        if self.is_whole_entry(&content) { lines.fitted(&self.indent, self.unit) } else { place.restored(lines) }
    }

    /// In data, indentation is meaning: a key whose block parses as it is sent has lost none.
    fn is_whole_entry(&self, content: &str) -> bool {
        let language = self.file.language();
        let opens_block = |word: &str| word.ends_with(':') || word.starts_with(['|', '>']);
        language.is_data()
            && content
                .split_once('\n')
                .is_some_and(|(first, _)| first.split_whitespace().next_back().is_some_and(opens_block))
            && Fragment::value(language, content).is_sound()
    }

    /// For the middle of a line. A string here is a value, and never a docstring.
    pub fn value(&self, content: &str) -> String {
        let content = tidy(content);
        let roles =
            if content.contains('\n') { Fragment::value(self.file.language(), &content).line_roles() } else { vec![] };
        self.restored(Lines::new(&content, &roles)).trim_start().to_owned()
    }

    fn restored(&self, mut lines: Lines) -> String {
        lines.restore_first_indent(self.unit);
        lines.fitted(&self.indent, self.unit)
    }

    pub fn roles(&self, content: &str) -> Vec<LineRole> {
        let may_differ =
            content.starts_with('#') || content.contains('\n') && content.contains(|c| "\"'`#/%<=:|>".contains(c));
        if may_differ { Fragment::new(self.file.language(), content, false).line_roles() } else { Vec::new() }
    }
}
