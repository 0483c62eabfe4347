//! Every use of a C or C++ entity, without clangd's index.
//!
//! That index is incomplete until it has been built, and never covers `export int f();`. So each identifier
//! with the right spelling is shown to clangd, and kept if it names the same entity, unless that is evident.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use futures::StreamExt;

use super::audience::Audience;
use super::cpp_entity::{Entity, overlap};
use super::found::Found;
use super::navigator::Navigator;
use super::place::Spot;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::judges::parallelism;
use crate::syntax::is_word;
use crate::text::words_in;

pub struct CppUses {
    pub spots: Vec<Spot>,
    /// Namesakes that clangd could not resolve: in a macro, a dependent template or code that is switched off.
    pub unresolved: Vec<Spot>,
    /// The files that the time limit left out.
    pub unasked: usize,
    server: String,
    caveats: Vec<String>,
}

/// An identifier with what it may mean.
type Resolved = (Spot, Vec<Entity>);

impl CppUses {
    pub(super) fn into_found(mut self) -> Found {
        if self.unasked > 0 {
            self.caveats.push(format!("the time limit left out {} files that hold the name", self.unasked));
        }
        let [sites, unresolved] = [self.spots, self.unresolved].map(|spots| spots.iter().map(Spot::site).collect());
        Found { sites, unresolved, server: Some(self.server), caveats: self.caveats }
    }
}

impl Navigator<'_> {
    pub async fn cpp_uses(&self, spot: &Spot) -> Result<CppUses, Error> {
        let server = self.server(&spot.path).await?.profile().name.clone();
        let mut uses = CppUses { spots: Vec::new(), unresolved: Vec::new(), unasked: 0, server, caveats: Vec::new() };
        let mut wanted = self.entities(spot, &mut uses.caveats).await?;
        if wanted.is_empty() {
            return Ok(uses);
        }
        let origin = self.at_definition(spot).await?;
        let (audience, mut files) = (origin.audience(), self.files_naming(spot));
        let is_local = matches!(audience, Audience::Local { .. });
        files.retain(|path| !is_local || *path == origin.path);
        let suppliers = self.suppliers(&files, spot.name(), audience == Audience::Member).await?;
        let (users, others): (Vec<_>, Vec<_>) = files.iter().partition(|path| suppliers.contains_key(&***path));
        let mut namesakes = self.resolve_files(others, [spot, &origin], &mut uses).await?;
        if uses.unasked == 0 {
            self.add_overrides(&namesakes, &mut wanted).await?;
        }
        let unanimous = unanimous(&namesakes, &wanted);
        let (evident, doubtful): (Vec<_>, Vec<_>) = users.into_iter().partition(|path| {
            let files = &suppliers[&***path];
            !files.is_empty() && files.iter().all(|file| unanimous.contains(&**file))
        });
        uses.spots.extend(evident.into_iter().flat_map(|path| self.spots_named(path, spot.name())));
        namesakes.extend(self.resolve_files(doubtful, [spot, &origin], &mut uses).await?);
        let is_virtual =
            namesakes.iter().any(|(it, meanings)| overlap(meanings, &wanted) && it.line().starts_with("virtual"));
        for (namesake, meanings) in namesakes {
            if meanings.is_empty() {
                // A namespace often bears its module's name.
                uses.unresolved.extend(Some(namesake).filter(|it| !it.is_in_module_line() && !is_macro_parameter(it)));
            } else if overlap(&meanings, &wanted) {
                uses.spots.push(namesake);
            } else if is_virtual
                && namesake.declared().is_some()
                && namesake.owner().is_some_and(|it| has_open_base(&it))
            {
                uses.unresolved.push(namesake);
            }
        }
        if !uses.unresolved.is_empty() {
            // A member needs no qualifier inside its class.
            let audience = if is_local { audience } else { Audience::TopLevel };
            let viewers = self.viewers_of(&origin, &files).await?;
            uses.unresolved.retain(|namesake| audience.admits(&origin, namesake, &viewers));
        }
        if uses.spots.is_empty() {
            // An operator's name is no identifier, so only clangd's own search can find it.
            let mut params = spot.params();
            params["context"] = serde_json::json!({"includeDeclaration": true});
            let found = Found::from_server(self.ask(&spot.path, "textDocument/references", params).await?);
            uses.spots = found.sites.iter().filter_map(|site| self.spot_at(site)).collect();
            uses.caveats.push("only the files that clangd has met were searched".to_owned());
        }
        Ok(uses)
    }

    /// The build's own files come first, and no other stops the search.
    async fn resolve_files(
        &self,
        mut files: Vec<&WorkspacePath>,
        [spot, origin]: [&Spot; 2],
        uses: &mut CppUses,
    ) -> Result<Vec<Resolved>, Error> {
        let is_built = |path: &WorkspacePath| *path == spot.path || *path == origin.path || self.cpp.lists(path);
        files.sort_by_key(|path| !is_built(path));
        let phase = self.search.activity.begin("resolving names", files.len());
        let is_of_build = self.cpp.lists(&origin.path);
        let resolve = async |path: &WorkspacePath| match is_of_build
            && !is_built(path)
            && self.cpp.is_far_outside(path, &self.overlays)
        {
            true => Ok((self.unresolved_in(path, spot.name()), Vec::new())),
            false => self.resolve_file(path, spot.name()).await,
        };
        let mut by_file = futures::stream::iter(files.iter().copied()).map(resolve).buffered(parallelism());
        let mut namesakes = Vec::new();
        for path in &files {
            let Some(result) = by_file.next().await else { break };
            phase.advance(1);
            match result {
                Ok((resolved, caveats)) => {
                    namesakes.extend(resolved);
                    uses.caveats.extend(caveats);
                }
                Err(Error::Refused(_)) if !is_built(path) => namesakes.extend(self.unresolved_in(path, spot.name())),
                Err(error) if error.is_late() => uses.unasked += 1,
                Err(error) => return Err(error),
            }
        }
        Ok(namesakes)
    }

    fn unresolved_in(&self, path: &WorkspacePath, name: &str) -> Vec<Resolved> {
        self.spots_named(path, name).into_iter().map(|spot| (spot, Vec::new())).collect()
    }

    async fn resolve_file(&self, path: &WorkspacePath, name: &str) -> Result<(Vec<Resolved>, Vec<String>), Error> {
        let (mut resolved, mut caveats) = (Vec::new(), Vec::new());
        for spot in self.spots_named(path, name) {
            let meanings = self.entities(&spot, &mut caveats).await?;
            resolved.push((spot, meanings));
        }
        Ok((resolved, caveats))
    }

    /// The first of these definitions that is one of what the spot names.
    pub(super) async fn cpp_definition_among(&self, spot: &Spot, namesakes: Vec<Spot>) -> Result<Option<Spot>, Error> {
        let wanted = self.entities(spot, &mut Vec::new()).await?;
        for namesake in namesakes {
            if overlap(&self.entities(&namesake, &mut Vec::new()).await?, &wanted) {
                return Ok(Some(namesake));
            }
        }
        Ok(None)
    }

    /// A virtual method and all that override it go by one name. By now clangd has met each of their files.
    async fn add_overrides(&self, namesakes: &[Resolved], wanted: &mut Vec<Entity>) -> Result<(), Error> {
        let declarations = namesakes.iter().filter(|(spot, _)| spot.declared().is_some());
        let methods: BTreeMap<_, _> = declarations
            .filter_map(|(spot, meanings)| Some((meanings.first().filter(|entity| entity.is_method())?, spot)))
            .collect();
        if methods.len() < 2 || !wanted.iter().any(Entity::is_method) {
            return Ok(());
        }
        let mut families = Vec::new();
        for (method, spot) in methods {
            let overrides =
                Found::from_server(self.ask(&spot.path, "textDocument/implementation", spot.params()).await?);
            let lines: Vec<_> = overrides.sites.into_iter().map(|site| (site.path, site.start)).collect();
            let members =
                namesakes.iter().filter(|(other, _)| lines.contains(&(other.path.to_path_buf(), other.site().start)));
            families.push(members.flat_map(|(_, meanings)| meanings).chain([method]).cloned().collect::<Vec<_>>());
        }
        while let Some(related) = families.iter().position(|family| overlap(family, wanted)) {
            wanted.append(&mut families.swap_remove(related));
        }
        Ok(())
    }
}

/// The files in which the name means what is wanted, and nothing else.
fn unanimous<'a>(namesakes: &'a [Resolved], wanted: &[Entity]) -> HashSet<&'a Path> {
    let is_wanted = |meanings: &[Entity]| !meanings.is_empty() && meanings.chunks(1).all(|it| overlap(it, wanted));
    let dissenting = namesakes.iter().filter(|(_, meanings)| !is_wanted(meanings));
    let dissenting = HashSet::<&Path>::from_iter(dissenting.map(|(spot, _)| &*spot.path));
    namesakes.iter().map(|(spot, _)| &*spot.path).filter(|path| !dissenting.contains(path)).collect()
}

fn is_macro_parameter(spot: &Spot) -> bool {
    let source = spot.file.source();
    let own = source.line_of(spot.range.start);
    let first = (0..own).rev().take_while(|line| source.line(*line).ends_with('\\')).last().unwrap_or(own);
    let head = source.line(first).trim_start().strip_prefix('#').and_then(|it| it.trim_start().strip_prefix("define"));
    let list = head.and_then(|it| it.trim_start().trim_start_matches(is_word).strip_prefix('(')?.split(')').next());
    list.is_some_and(|list| words_in(list).any(|parameter| parameter == spot.name()))
}

/// Whether a class's bases depend on its template's parameters. What it overrides shows only where it is used.
fn has_open_base(class: &Spot) -> bool {
    let Some((symbol, body)) = class.declared().and_then(|symbol| Some((symbol, symbol.body.as_ref()?))) else {
        return false;
    };
    let text = class.file.source().text();
    let (head, bases) = (&text[symbol.range.start..class.range.start], &text[class.range.end..body.range.start]);
    head.starts_with("template") && words_in(bases).any(|base| words_in(head).any(|word| word == base))
}
