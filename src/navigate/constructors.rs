//! The uses of a constructor, which calls spell by the name of its class or not at all.

use std::collections::{BTreeSet, HashSet};

use futures::StreamExt;
use serde_json::json;

use super::calls::is_call;
use super::cpp_entity::Entity;
use super::found::{Found, Site};
use super::navigator::Navigator;
use super::place::Spot;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::judges::parallelism;
use crate::syntax::{Parsed, is_word};
use crate::text::words_in;

/// The methods that a call of their class runs, besides one named like the class, by their languages' families.
const NAMES: [(&str, &str); 4] =
    [("python", "__init__"), ("python", "__new__"), ("javascript", "constructor"), ("ruby", "initialize")];

const EMPLACERS: [&str; 7] =
    ["construct_at", "emplace", "emplace_after", "emplace_back", "emplace_front", "emplace_hint", "try_emplace"];

pub(super) fn is_constructor_name(file: &Parsed, name: &str) -> bool {
    NAMES.contains(&(file.language().family, name))
}

impl Spot {
    /// Whether it is a name in C++'s `using Base::Base;`.
    pub fn inherits_constructors(&self) -> bool {
        let before = self.text_before().rsplit([';', '{']).next().unwrap_or_default();
        let statement = format!("{before}{}{}", self.name(), self.text_after().split(';').next().unwrap_or_default());
        words_in(before).any(|word| word == "using")
            && statement.ends_with(&format!("::{}", self.name()))
            && !statement.contains('=')
    }

    /// Whether it declares a method that its language runs to make an object.
    pub fn is_constructor(&self) -> bool {
        self.file.parsed().is_some_and(|parsed| is_constructor_name(parsed, self.name()))
    }
}

impl Navigator<'_> {
    /// `None` unless the spot declares a constructor or a destructor.
    pub(super) async fn constructor_uses(&self, spot: &Spot) -> Result<Option<Found>, Error> {
        let Some(symbol) = spot.declared() else { return Ok(None) };
        let owner = spot.owner();
        let class = symbol.owner.last().map(String::as_str).or(owner.as_ref().map(Spot::name)).unwrap_or_default();
        let is_named_by_class = symbol.kind.is_callable() && symbol.name.trim_start_matches('~') == class;
        if is_named_by_class && self.cpp.judges(&spot.path) && self.server(&spot.path).await.is_ok() {
            let name = spot.at(symbol.name_range.end - class.len()..symbol.name_range.end);
            return self.cpp_constructor_uses(&name).await.map(Some);
        }
        let is_languages_own = spot.file.parsed().is_some_and(|parsed| is_constructor_name(parsed, &symbol.name));
        match owner.clone().filter(|_| is_named_by_class || is_languages_own) {
            Some(owner) => self.class_calls(spot, owner).await.map(Some),
            None => Ok(None),
        }
    }

    /// With those of the subclasses that inherit the constructor.
    async fn class_calls(&self, constructor: &Spot, class: Spot) -> Result<Found, Error> {
        let is_inherited = constructor.name() != class.name();
        let mut found = self.all_uses(constructor).await?;
        let is_own = |spot: &Spot| spot.site() == constructor.site() || spot.declared().is_none();
        found.sites.retain(|site| {
            self.spot_at(site).is_some_and(|it| is_own(&it) && (is_inherited || it.declared().is_some()))
        });
        // Every untyped `x.__init__` would be among them.
        found.unresolved.clear();
        let (mut classes, mut seen) = (vec![class], HashSet::new());
        while let Some(class) = classes.pop() {
            let uses = self.all_uses(&class).await?;
            found.unresolved.extend(uses.unresolved);
            for used in uses.sites.iter().filter_map(|site| self.spot_at(site)) {
                match used.heir() {
                    Some(heir)
                        if is_inherited && !has_member(&heir, constructor.name()) && seen.insert(heir.site()) =>
                    {
                        classes.push(heir);
                    }
                    None if is_call(&used) || used.text_after().starts_with(".new") => found.sites.push(used.site()),
                    _ => {}
                }
            }
        }
        Ok(found)
    }

    /// clangd's index holds the calls that spell nothing, once it has met their files. It lacks a module's exports, so
    /// it is also asked about each argument list after the class's name.
    async fn cpp_constructor_uses(&self, constructor: &Spot) -> Result<Found, Error> {
        let (class_uses, mut caveats) = (self.cpp_uses(constructor).await?, Vec::new());
        let wanted = self.entities(constructor, &mut caveats).await?;
        self.introduce(class_uses.spots.iter().map(|used| used.path.clone()).collect()).await?;
        let mut params = constructor.params();
        params["context"] = json!({"includeDeclaration": true});
        let mut found = Found::from_server(self.ask(&constructor.path, "textDocument/references", params).await?);
        for heir in class_uses.spots.iter().filter(|it| it.inherits_constructors()).filter_map(Spot::class_around) {
            // clangd does not tell which of the inherited ones a call runs.
            let makes = |used: &Spot| used.declared().is_none() && used.opening_of_arguments(true).is_some();
            found.unresolved.extend(self.cpp_uses(&heir).await?.spots.into_iter().filter(makes).map(|it| it.site()));
        }
        let listed = Vec::from_iter(found.sites.iter().filter_map(|site| self.spot_at(site)));
        // clangd places a call at the class's name, at the variable, at the bracket or at the template that makes it.
        let is_listed = |used: &Spot, end: usize| {
            let start = used.text_before().trim_end_matches(|it| is_word(it) || matches!(it, ':' | '<')).len();
            listed.iter().any(|it| it.path == used.path && (start..=end).contains(&it.range.start))
        };
        for used in &class_uses.spots {
            let opening = used.opening_of_arguments(true);
            if is_listed(used, opening.unwrap_or(used.range.end)) {
                continue;
            }
            // A template may make the type that it is given, as `make_unique` does.
            if used.text_before().ends_with('<') && used.text_after().starts_with(">(") {
                found.unresolved.push(used.site());
            }
            let is_special = used.declared().is_some() || used.text_before().ends_with('~');
            if let Some(probe) = is_special.then(|| used.clone()).or(opening.map(|at| used.at(at..at + 1))) {
                let meanings = self.entities(&probe, &mut caveats).await?;
                if meanings.iter().any(|meaning| wanted.iter().any(|own| own.usr == meaning.usr)) {
                    found.sites.push(used.site());
                } else if is_call(used) && !meanings.iter().any(Entity::is_method) {
                    found.unresolved.push(used.site());
                }
            }
            // With an argument that depends on a template's parameter, no constructor is chosen yet.
            for list in used.file.parsed().iter().flat_map(|file| file.generic_initialisers_after(&used.range)) {
                let (bracket, list) = (used.at(list.end - 1..list.end), used.at(list));
                let is_open = !is_listed(&list, list.range.end);
                if is_open && !self.entities(&bracket, &mut caveats).await?.iter().any(Entity::is_method) {
                    found.unresolved.push(list.site());
                }
            }
        }
        let emplaced = self.emplacements_of(constructor).await?;
        // The first arguments of the others may be a key or a place.
        let passes_all = |site: &Site| {
            self.spot_at(site).is_some_and(|it| it.name().ends_with("_back") || it.name().ends_with("_front"))
        };
        found.sites.retain(|site| !emplaced.contains(site) || passes_all(site));
        let is_listed =
            |it: &Site| found.sites.iter().any(|own| own.path == it.path && own.start.line == it.start.line);
        found.unresolved.extend(Vec::from_iter(emplaced.into_iter().filter(|it| !is_listed(it))));
        let of_class = class_uses.into_found();
        Ok(Found { sites: found.sites, unresolved: [found.unresolved, of_class.unresolved].concat(), ..of_class })
    }

    /// Any file that sees a C++ class may run a constructor without a word, and so keep its arguments as they are.
    pub async fn introduce_makers(&self, function: &Spot) -> Result<(), Error> {
        if !self.cpp.judges(&function.path) || function.owner_name().as_deref() != Some(function.name()) {
            return Ok(());
        }
        let viewers = self.viewers_of(function, &[]).await?;
        let files = self.snapshot.listing().files.keys().filter(|it| self.cpp.judges(it) && viewers.include(it));
        self.introduce(files.filter_map(|path| self.boundary().resolve(path).ok()).collect()).await
    }

    async fn introduce(&self, files: BTreeSet<WorkspacePath>) -> Result<(), Error> {
        let phase = self.search.activity.begin("resolving names", files.len());
        let meet = async |path: &WorkspacePath| self.ask(path, "textDocument/documentSymbol", json!({})).await;
        let mut answers = futures::stream::iter(&files).map(meet).buffered(parallelism());
        while let Some(answer) = answers.next().await {
            phase.advance(1);
            answer.err().filter(Error::is_late).map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// The calls by which a container of the class makes an element from the arguments that it is given.
    async fn emplacements_of(&self, class: &Spot) -> Result<Vec<Site>, Error> {
        let (viewers, mut sites) = (self.viewers_of(class, &[]).await?, Vec::new());
        for word in EMPLACERS {
            for path in self.files_with_word(&class.path, word, |path| self.cpp.judges(path) && viewers.include(path)) {
                for call in self.spots_named(&path, word).into_iter().filter(is_call) {
                    // Only the hover shows the container with its arguments.
                    let holds = match self.ask(&path, "textDocument/hover", call.params()).await {
                        Err(error) if error.is_late() => return Err(error),
                        Err(_) => true,
                        Ok(hover) => words_in(hover.value["contents"]["value"].as_str().unwrap_or(class.name()))
                            .any(|it| it == class.name()),
                    };
                    sites.extend(holds.then(|| call.site()));
                }
            }
        }
        Ok(sites)
    }
}

fn has_member(class: &Spot, name: &str) -> bool {
    let members = class.file.parsed().map(|parsed| parsed.outline().members(class.declared()));
    members.is_some_and(|members| members.iter().any(|member| member.name == name))
}
