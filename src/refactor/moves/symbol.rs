//! Moving a definition to another file, with what it needs and with its users.

use std::collections::BTreeMap;

use super::needs::{is_erased, top_level};
use super::plan::{Piece, Plan, refusal};
use super::scene::{Member, Scene};
use crate::error::{Error, tree_of};
use crate::files::WorkspacePath;
use crate::ops::{File, OpError, statement_removal};
use crate::refactor::drafting::Drafting;
use crate::syntax::{Kind, Parsed, Symbol, encloses};
use crate::text::{Source, Splice, TextEdit, take_spliced};
use crate::toolchains::{Moves, Scopes};

impl Drafting<'_> {
    pub async fn move_symbol(&mut self, path: &WorkspacePath, target: &str, to: &WorkspacePath) -> Result<(), Error> {
        let source =
            Member { path: path.clone(), parsed: tree_of(path, &self.draft.open_existing(self.reader(), path)?)? };
        let Some(mover) = self.movers.iter().find(|mover| mover.owns(path)) else {
            let language = source.parsed.language().name;
            return Err(refusal(
                &source,
                &format!("no server or toolchain moves a symbol of {language}; use delete_symbol and add_top_level"),
            ));
        };
        if to == path || !mover.owns(to) {
            return Err(refusal(&source, &format!("`to` must be another file of its language, which {to} is not")));
        }
        self.navigator.server(path).await?;
        self.draft.ensure_no_publishing(self.navigator.boundary(), path, to)?;
        let scene = Scene::new(self.navigator, &**mover, path).await?;
        let is_new = !self.draft.has_file(to);
        let files = match mover.scopes() {
            Some(scopes) => self.move_among_scopes(&scene, scopes, &source, target, to).await?,
            None => self.move_among_units(&scene, &source, target, to).await?,
        };
        for (changed, mut file) in files {
            if is_new && changed == *to {
                file = File::new(to, Source::new(source.parsed.source().with_line_ends(file.source().text())));
            }
            let change = self.draft.put(self.reader(), &changed, file)?;
            change.source = change.source.take().or_else(|| change.before.is_none().then(|| path.clone()));
            self.draft.unsettled.rewritten.insert(changed);
        }
        self.draft.unsettled.arrivals.insert(to.clone());
        Ok(())
    }

    /// The file, or a new one that has the source's licence and this `opening`.
    pub(super) fn destination(
        &mut self,
        source: &Member,
        to: &WorkspacePath,
        opening: impl FnOnce() -> Result<String, String>,
    ) -> Result<Member, Error> {
        let file = if self.draft.has_file(to) {
            self.draft.open_existing(self.reader(), to)?
        } else {
            let opening = opening().map_err(|reason| refusal(source, &reason))?;
            let gap = if opening.is_empty() { "\n" } else { "\n\n" };
            let licence = source.parsed.licence().map(|licence| licence.replace('\r', "") + gap).unwrap_or_default();
            File::new(to, Source::new(licence + &opening))
        };
        Ok(Member { path: to.clone(), parsed: tree_of(to, &file)? })
    }

    async fn move_among_scopes(
        &mut self,
        scene: &Scene<'_>,
        scopes: &dyn Scopes,
        source: &Member,
        target: &str,
        to: &WorkspacePath,
    ) -> Result<Vec<(WorkspacePath, File)>, Error> {
        let symbols = definitions(source, target)?;
        let destination = self.destination(source, to, || scopes.opening(&scene.importer(source), to))?;
        let is_type =
            symbols.iter().all(|it| matches!(it.kind, Kind::Interface | Kind::Type)) && is_erased(&source.parsed);
        let name = symbols[0].name.clone();
        let mut plan = Plan { name, is_type, ..Plan::new(scene, scopes, [source.clone(), destination]) };
        plan.gather(&symbols)?;
        plan.supply_needs().await?;
        plan.mend_users().await?;
        let origin = source.spot(symbols[0].name_range.clone());
        let lookups = self.navigator.mentions(&origin, std::slice::from_ref(&origin)).lookups;
        let is_left = |spot: &&crate::navigate::Spot| {
            !plan.share_scope(source, &plan.destination)
                && !plan
                    .works
                    .get(&spot.path)
                    .is_some_and(|it| it.splices.iter().any(|it| encloses(&it.range, &spot.range)))
        };
        self.draft
            .doubts
            .extend(lookups.iter().filter(is_left).map(|spot| spot.doubt("it may look for it in the old module")));
        self.draft.doubts.extend(plan.doubts.drain(..));
        self.draft.notes.extend(plan.places_in_words());
        plan.carry_out()
    }
}

/// The top-level definitions of one name, such as a function's overloads.
fn definitions<'m>(source: &'m Member, target: &str) -> Result<Vec<&'m Symbol>, Error> {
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
    let is_whole = |it: &&Symbol| {
        file.top_level_statement(it.range.clone()).start >= it.range.start || file.group_keyword(it).is_some()
    };
    let fault = match outline.parent(first) {
        Some(parent) => format!("it lies inside `{}`, and only a top-level definition can move", parent.name),
        None if !all.iter().all(is_whole) => "it is defined under a condition".to_owned(),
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
    /// A type that leaves its package takes the methods along that stand outside it.
    fn gather(&mut self, symbols: &[&Symbol]) -> Result<(), Error> {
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
            let module = self.module_of(&source);
            for member in self.scene.spelling(&source.path, &name, |path| *self.scopes.module_of(path) == *module) {
                let members = member.parsed.outline().members(None).into_iter();
                members
                    .filter(|it| it.owner == [name.as_str()] && !self.scopes.takes_names())
                    .collect::<Vec<_>>()
                    .into_iter()
                    .try_for_each(|it| self.take(&member, it))?;
            }
        }
        self.pieces.sort_by_key(|piece| (piece.home.path != source.path, piece.home.path.clone()));
        Ok(())
    }

    fn take(&mut self, home: &Member, symbol: &Symbol) -> Result<(), Error> {
        let (file, keyword) =
            (&home.parsed, self.scopes.keyword(&home.parsed, symbol).map_err(|reason| refusal(home, &reason))?);
        let range = file.with_leading_comment(symbol.range.start)..file.skip_trailing_comments(symbol.range.end);
        ensure_portable(home, &range)?;
        self.pieces.push(Piece { home: home.clone(), range, keyword: (symbol.range.start, keyword) });
        Ok(())
    }

    fn places_in_words(&self) -> Vec<String> {
        let is_used = |word: &&&str| {
            self.pieces.iter().any(|it| {
                let text = &it.home.parsed.text()[it.range.clone()];
                text.match_indices(**word).any(|(at, _)| !text[..at].ends_with('.'))
            })
        };
        let used = self.scopes.words_of_place().iter().filter(is_used);
        used.map(|word| format!("`{}` uses {word}, which now speaks of {}", self.name, self.destination.path)).collect()
    }

    fn carry_out(mut self) -> Result<Vec<(WorkspacePath, File)>, Error> {
        let (destination, mut texts) = (self.destination.clone(), Vec::new());
        let unmoved = Moves { paths: Default::default(), after: self.scene.texts() };
        let mut removals = BTreeMap::<WorkspacePath, Vec<std::ops::Range<usize>>>::new();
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

/// Bytes of a legacy encoding would mean other letters in another file.
pub(super) fn ensure_portable(home: &Member, range: &std::ops::Range<usize>) -> Result<(), Error> {
    let copy = TextEdit::replace(0..0, &home.parsed.text()[range.clone()]);
    home.parsed.source().apply(&copy).map(drop).map_err(|error| refusal(home, &error.to_string()))
}

/// The file with its splices made and these definitions gone. Each goes alone, since each takes a gap along.
pub(super) fn without(
    member: &Member,
    splices: Vec<Splice>,
    mut removed: Vec<std::ops::Range<usize>>,
) -> Result<File, OpError> {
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
    let is_use = |range: &std::ops::Range<usize>| {
        parsed.text()[range.clone()] == *name && !parsed.only_names(range) && !parsed.is_member_name(range)
    };
    let needs = |other: &str| top_level(parsed, other).filter(|it| !it.kind.is_callable()).map(|it| it.range.end);
    let last_needed = crate::text::words_in(text).filter_map(needs).max().unwrap_or(0);
    let users = parsed.identifiers().filter(is_use).map(|range| parsed.top_level_statement(range).start);
    let exports = parsed.outline().members(None).into_iter().filter(|it| it.name == "exports").map(|it| it.range.start);
    match users.chain(exports).filter(|start| *start >= last_needed).min() {
        Some(start) => file.with_definition_before(start, text),
        None => file.with_definition(None, text),
    }
}
