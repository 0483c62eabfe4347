//! Moving a definition to another file, with what it needs and with its users.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use super::needs::{is_unconditional, top_level};
use super::plan::{Piece, Plan, refusal};
use super::scene::{Member, Scene};
use crate::error::{Error, tree_of};
use crate::files::WorkspacePath;
use crate::navigate::Spot;
use crate::ops::{File, OpError, statement_removal};
use crate::refactor::drafting::Drafting;
use crate::syntax::{Parsed, Symbol, encloses};
use crate::text::{Source, Splice, TextEdit, take_spliced, words_in};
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
        if self
            .draft
            .read(self.reader(), path)?
            .parsed()
            .is_some_and(|it| it.outline().symbols().is_empty() && it.imports().is_empty())
        {
            self.draft.notes.push(format!("{path} defines nothing any more"));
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
        let is_type = symbols.iter().all(|it| scopes.is_only_for_types(&source.parsed, it));
        let name = symbols[0].name.clone();
        let mut plan = Plan { name, is_type, ..Plan::new(scene, scopes, [source.clone(), destination]) };
        plan.gather(&symbols)?;
        plan.supply_needs().await?;
        plan.mend_users().await?;
        self.heed_strings(&plan, &source.spot(symbols[0].name_range.clone()));
        self.draft.doubts.extend(plan.lost_effects().into_iter().chain(plan.doubts.drain(..)));
        self.draft.notes.extend(plan.remarks());
        let was_public = scopes.exported_as(&source.parsed, &plan.name).is_some();
        if let Some(entry) = self.publications(scene.mover, &source.path).first().filter(|_| was_public) {
            let (place, name) = (entry.file_and_line(), &plan.name);
            self.draft.notes.push(format!("{place} publishes {}; its users need a re-export of `{name}`", source.path));
        }
        plan.carry_out()
    }

    /// A string such as a mock's path names a module, and finds only what that module itself has and uses.
    fn heed_strings(&mut self, plan: &Plan<'_>, moved: &Spot) {
        if plan.share_scope(&plan.source, &plan.destination) {
            return;
        }
        let is_mended = |spot: &Spot| {
            let mut splices = plan.works.get(&spot.path).into_iter().flat_map(|work| &work.splices);
            splices.any(|splice| encloses(&splice.range, &spot.range))
        };
        let shared = plan.shared.iter().map(|it| (it, "it may replace in the old module what the moved code uses"));
        for (origin, reason) in [(moved, "it may look for it in the old module")].into_iter().chain(shared) {
            let lookups = self.navigator.mentions(origin, std::slice::from_ref(origin)).lookups;
            self.draft.doubts.extend(lookups.iter().filter(|spot| !is_mended(spot)).map(|spot| spot.doubt(reason)));
        }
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
    let fault = match outline.parent(first) {
        Some(parent) => format!("it lies inside `{}`, and only a top-level definition can move", parent.name),
        None if file.imports().iter().any(|it| it.range.contains(&first.name_range.start)) => {
            "it is an import".to_owned()
        }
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
        let range = file.with_leading_comment(symbol.range.start)..file.skip_trailing_comments(symbol.range.end);
        ensure_portable(home, &range)?;
        self.pieces.push(Piece { home: home.clone(), range, keyword: (symbol.range.start, keyword) });
        Ok(())
    }

    fn remarks(&self) -> Vec<String> {
        let is_used = |word: &&&str| {
            self.pieces.iter().any(|it| {
                let text = &it.home.parsed.text()[it.range.clone()];
                text.match_indices(**word).any(|(at, _)| !text[..at].ends_with('.'))
            })
        };
        let used = self.scopes.words_of_place().iter().filter(is_used);
        let (name, source) = (&self.name, &self.source);
        let mut notes = Vec::from_iter(
            used.map(|word| format!("`{name}` uses {word}, which now speaks of {}", self.destination.path)),
        );
        let stays = |word: &&str| {
            source.parsed.text().match_indices(word).any(|(at, _)| !self.moves(&source.path, &(at..at + 1)))
        };
        let lookup = self.scopes.lookup_of_names().filter(stays);
        notes.extend(lookup.map(|word| format!("{} uses {word}, which may no longer have `{name}`", source.path)));
        let exported = self.works.get(&source.path).into_iter().flat_map(|work| &work.exported);
        notes.extend(exported.map(|other| format!("{} now exports `{other}`, which `{name}` needs", source.path)));
        notes
    }

    fn carry_out(mut self) -> Result<Vec<(WorkspacePath, File)>, Error> {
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
