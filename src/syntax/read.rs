//! A symbol's source, at three depths.

use super::symbol::encloses;
use super::{Blocks, BodyForm, Parsed, Symbol};
use crate::text::{Splice, TextEdit, with_line_feeds};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Depth {
    Full,
    /// Header, fields and signatures, with `...` for bodies.
    Interface,
    Signature,
}

impl Parsed {
    /// Lines end in line feeds, and the first keeps its indentation.
    pub fn read(&self, symbol: &Symbol, depth: Depth) -> String {
        let text = match depth {
            Depth::Full => format!("{}{}", self.margin(symbol), &self.text()[symbol.range.clone()]),
            Depth::Interface => self.interface(symbol),
            Depth::Signature => self.written_signature(symbol).to_owned(),
        };
        with_line_feeds(&text).into_owned()
    }

    /// The decorators and the signature on one short line.
    pub fn summary(&self, symbol: &Symbol) -> String {
        const LONGEST: usize = 160;
        let decorators = self.prefixes(symbol).into_iter().take_while(|prefix| prefix.is_decorator);
        let parts = decorators.map(|prefix| &self.text()[prefix.range]).chain([self.written_signature(symbol)]);
        let mut line = parts.flat_map(str::split_whitespace).take(LONGEST).collect::<Vec<_>>().join(" ");
        if line.len() > LONGEST {
            line.replace_range(line.floor_char_boundary(LONGEST).., "...");
        }
        line
    }

    fn margin(&self, symbol: &Symbol) -> &str {
        let source = self.source();
        if source.starts_line(symbol.range.start) { source.indentation_at(symbol.range.start) } else { "" }
    }

    fn written_signature(&self, symbol: &Symbol) -> &str {
        let signature = self.signature(symbol);
        let keyword = self.prefixes(symbol).into_iter().find(|prefix| !prefix.is_decorator);
        let text = &self.text()[keyword.map_or(signature.start, |keyword| keyword.range.start)..signature.end];
        if symbol.kind.is_value() { text.lines().next().unwrap_or(text) } else { text }
    }

    /// Also shows the methods that are written outside a type, as Go's and Rust's are.
    fn interface(&self, symbol: &Symbol) -> String {
        let outline = self.outline();
        let members = if symbol.kind.is_type() { outline.symbols() } else { &[] };
        let is_declared =
            |name: &str| members.iter().any(|own| own.name == name && encloses(&symbol.range, &own.range));
        let belongs = |other: &&Symbol| {
            let is_method = other.owner.last() == Some(&symbol.name) && !is_declared(&other.name);
            other.parent == symbol.parent
                && *other != symbol
                && (is_method || other.scope.as_ref() == Some(&symbol.name))
        };
        let parts = std::iter::once(symbol).chain(members.iter().filter(belongs));
        parts.map(|part| self.without_bodies(part)).collect::<Vec<_>>().join("\n")
    }

    fn without_bodies(&self, symbol: &Symbol) -> String {
        let (start, mut done) = (symbol.range.start, 0);
        let mut splices = Vec::new();
        for function in self.outline().symbols().iter().filter(|inner| inner.kind.is_callable()) {
            let body =
                function.body.as_ref().filter(|body| body.range.start >= done && encloses(&symbol.range, &body.range));
            let Some(body) = body else { continue };
            let text = match (body.form, self.language().conventions.blocks) {
                (BodyForm::Expression, _) => "...",
                (BodyForm::Indented, _) => " ...",
                (BodyForm::Delimited, Blocks::Keyword(_)) => "; ... ",
                (BodyForm::Delimited, _) => " ... ",
            };
            splices.push(Splice { range: body.range.start - start..body.range.end - start, text: text.to_owned() });
            done = body.range.end;
        }
        let hidden = TextEdit::new(splices).unwrap_or_default().apply(&self.text()[symbol.range.clone()]);
        format!("{}{hidden}", self.margin(symbol))
    }
}
