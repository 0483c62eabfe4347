//! The definitions that move: which they are, and how they leave one file and arrive in another.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use super::needs::{is_unconditional, top_level};
use super::plan::{Piece, Plan, refusal};
use super::scene::Member;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::ops::{File, OpError, statement_removal};
use crate::syntax::{LeadingStrings, Parsed, Symbol, encloses};
use crate::text::{Splice, TextEdit, take_spliced, words_in};
use crate::toolchains::Moves;

/// The top-level definitions of one name, such as a function's overloads.
pub(super) fn definitions<'m>(source: &'m Member, target: &str) -> Result<Vec<&'m Symbol>, Error> {
    let (file, outline) = (&*source.parsed, source.parsed.outline());
    let candidates = outline.candidates(target);
    let first =
        match candidates.first().filter(|first| candidates.iter().all(|it| outline.path(it) == outline.path(first))) {
            Some(first) => *first,
            None => outline.resolve(target).map_err(|cause| Error::Target { path: source.path.to_string(), cause })?,
        };
    let all = Vec::from_iter(
        outline.members(None).into_iter().filter(|it| (&it.name, &it.owner) == (&first.name, &first.owner)),
    );
    let fault = match outline.parent(first) {
        Some(parent) => format!("it lies inside `{}`, and only a top-level definition can move", parent.name),
        None if file.import_at(first.name_range.start).is_some() => "it is an import".to_owned(),
        None if !all.iter().all(|it| is_unconditional(file, it)) => "it is defined under a condition".to_owned(),
        None if all.iter().any(|it| !file.declared_with(it).is_empty()) => {
            "its statement defines other names too".to_owned()
        }
        None if all.iter().any(|it| file.is_in_doubt(it, &it.range)) => "a syntax error cuts across it".to_owned(),
        None if all.iter().filter(|it| it.kind.is_value()).count() > 1 => {
            "it is given a value more than once".to_owned()
        }
        None if file.identifier_at(first.name_range.start).is_none() => {
            "it has no name that an import could take".to_owned()
        }
        None => return Ok(all),
    };
    Err(refusal(source, &format!("`{}` cannot move, since {fault}", outline.path(first))))
}

impl Plan<'_> {
    /// A type takes the methods along that stand outside it: all if it leaves its package, else those of its file.
    pub fn gather(&mut self, symbols: &[&Symbol]) -> Result<(), Error> {
        let (source, name) = (self.source.clone(), self.name.clone());
        let leaves = !self.share_scope(&source, &self.destination);
        if let Some(owner) = symbols[0].owner.last().filter(|_| leaves) {
            return Err(refusal(
                &source,
                &format!("`{name}` belongs to `{owner}`, and cannot leave that one's module"),
            ));
        }
        symbols.iter().try_for_each(|symbol| self.take(&source, symbol))?;
        if leaves {
            self.ensure_free(&name, None)?;
        }
        let (module, has_methods) = (self.module_of(&source), symbols[0].kind.is_type() && !self.scopes.takes_names());
        let is_home =
            |path: &Path| has_methods && (*path == *source.path || leaves && *self.scopes.module_of(path) == *module);
        for member in self.scene.spelling(&source.path, &name, is_home) {
            for method in member.parsed.outline().members(None).into_iter().filter(|it| it.owner == [name.as_str()]) {
                self.take(&member, method)?;
            }
        }
        self.pieces.sort_by_key(|piece| (piece.home.path != source.path, piece.home.path.clone()));
        Ok(())
    }

    fn take(&mut self, home: &Member, symbol: &Symbol) -> Result<(), Error> {
        let (file, keyword) =
            (&home.parsed, self.scopes.keyword(&home.parsed, symbol).map_err(|reason| refusal(home, &reason))?);
        let range = file.with_leading_comment(symbol.range.start)..file.skip_trailing_comments(end_of(file, symbol));
        ensure_portable(home, &range)?;
        self.pieces.push(Piece { home: home.clone(), range, keyword: (symbol.range.start, keyword) });
        Ok(())
    }

    pub fn carry_out(mut self) -> Result<Vec<(WorkspacePath, File)>, Error> {
        let (destination, mut texts) = (self.destination.clone(), Vec::new());
        let unmoved = Moves { paths: Default::default(), after: self.scene.texts() };
        let mut removals = BTreeMap::<WorkspacePath, Vec<Range<usize>>>::new();
        for Piece { home, range, keyword: (start, keyword) } in std::mem::take(&mut self.pieces) {
            let mut inner = self.scene.mover.follow(&self.scene.importer(&home), &destination.path, &unmoved);
            inner.extend((!keyword.is_empty()).then_some(Splice { range: start..start, text: keyword }));
            inner.extend(self.work(&home).splices.extract_if(.., |splice| encloses(&range, &splice.range)));
            let margin = home.parsed.source().indentation_at(range.start);
            let is_adjacent = removals.get(&home.path).and_then(|it| it.last()).is_some_and(|last| {
                home.parsed.source().text_after(last.end) == range.start
                    && home.parsed.source().blank_lines(last.end, range.start) == 0
            });
            let gap = if is_adjacent { 0 } else { home.parsed.language().conventions.top_level_gap };
            texts.push(format!(
                "{}{margin}{}",
                "\n".repeat(gap),
                take_spliced(home.parsed.text(), range.clone(), &mut inner)
            ));
            removals.entry(home.path.clone()).or_default().push(range);
        }
        self.work(&destination);
        let mut files = Vec::new();
        for (path, work) in &self.works {
            let failed = |cause: OpError| Error::Operation { path: path.to_string(), cause };
            let mut file = without(&work.member, work.splices.clone(), removals.remove(path).unwrap_or_default())
                .map_err(failed)?;
            if *path == destination.path {
                file = arrived(&file, &self.name, &texts.join("\n")).map_err(failed)?;
            }
            files.push((path.clone(), self.finished(work, file)?));
        }
        Ok(files)
    }
}

/// With the docstring below a variable.
fn end_of(file: &Parsed, symbol: &Symbol) -> usize {
    let has_docstrings = file.language().conventions.leading_strings == LeadingStrings::Docstring;
    let next = file.source().text_after(file.skip_trailing_comments(symbol.range.end));
    let is_below = has_docstrings && symbol.kind.is_value() && file.source().blank_lines(symbol.range.end, next) == 0;
    let string =
        file.string_around(next + 1).filter(|it| is_below && it.start == next && file.source().ends_line(it.end));
    string.map_or(symbol.range.end, |it| it.end)
}

/// Bytes of a legacy encoding would mean other letters in another file.
pub(super) fn ensure_portable(home: &Member, range: &Range<usize>) -> Result<(), Error> {
    let copy = TextEdit::replace(0..0, &home.parsed.text()[range.clone()]);
    home.parsed.source().apply(&copy).map(drop).map_err(|error| refusal(home, &error.to_string()))
}

/// The file with its splices made and these definitions gone. Each goes alone, since each takes a gap along.
pub(super) fn without(member: &Member, splices: Vec<Splice>, mut removed: Vec<Range<usize>>) -> Result<File, OpError> {
    let source = member.parsed.source();
    let splices = splices.into_iter().filter(|it| member.parsed.text()[it.range.clone()] != it.text);
    let edit =
        TextEdit::new(splices.map(|it| source.spell(it)).collect()).map_err(|it| OpError::Refused(it.to_string()))?;
    let mut file = member.file().edited(&edit)?;
    removed.sort_by_key(|range| std::cmp::Reverse(range.start));
    for range in removed {
        let start =
            edit.map(range.start).ok_or_else(|| OpError::Refused("two parts of the move overlap".to_owned()))?;
        file = file.spliced([statement_removal(file.tree()?, start..start + range.len())])?;
    }
    Ok(file)
}

/// Above the first definition that uses it, or else at the end.
fn arrived(file: &File, name: &str, text: &str) -> Result<File, OpError> {
    let parsed: &Parsed = file.tree()?;
    let is_use = |range: &Range<usize>| {
        parsed.text()[range.clone()] == *name && !parsed.only_names(range) && !parsed.is_member_name(range)
    };
    let needs = |other: &str| top_level(parsed, other).filter(|it| !it.kind.is_callable()).map(|it| it.range.end);
    let last_needed = words_in(text).filter_map(needs).max().unwrap_or(0);
    // A function's overloads stay together.
    let with_overloads = |range: Range<usize>| {
        let statement = parsed.top_level_statement(range);
        let own = parsed.outline().members(None).into_iter().find(|it| statement.contains(&it.name_range.start));
        own.and_then(|own| top_level(parsed, &own.name))
            .map_or(statement.start, |first| first.range.start.min(statement.start))
    };
    let users = parsed.identifiers().filter(is_use).map(with_overloads);
    let exports = parsed.outline().members(None).into_iter().filter(|it| it.name == "exports").map(|it| it.range.start);
    match users.chain(exports).filter(|start| *start >= last_needed).min() {
        Some(start) => file.with_definition_before(start, text),
        None => file.with_definition(None, text),
    }
}
