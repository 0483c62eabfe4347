//! What a moving C or C++ definition needs to see, and which files need to see it.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Move;
use crate::error::Error;
use crate::files::Apart;
use crate::navigate::{Audience, Found, Site, Spot};
use crate::syntax::{ImportKind, Kind, encloses};
use crate::text::Splice;
use crate::toolchains::cpp::moving::{self, Role};

impl Move<'_> {
    /// Has the destination include or import what declares the names of the moving code.
    pub(super) async fn supply_needs(&mut self, needs_source: bool) -> Result<(), Error> {
        let (source, navigator, range) = (self.source, self.scene.navigator, &(self.symbol.range.start..self.end()));
        // What a macro spells is looked up where it is used.
        if source.parsed.text()[range.clone()].starts_with('#') {
            return Ok(());
        }
        let (mut homes, mut needs_source) = (BTreeSet::<PathBuf>::new(), needs_source);
        let (mut providers, mut asked) = (BTreeSet::new(), HashSet::new());
        for spot in source.parsed.identifiers().filter(|it| encloses(range, it)).map(|it| source.spot(it)) {
            // Asked at a member's declaration, clangd answers with its definition.
            if spot.declared().is_some_and(|it| it.body.is_none() && it.owner.is_empty()) {
                continue;
            }
            let sites =
                Found::from_server(navigator.ask(&spot.path, "textDocument/declaration", spot.params()).await?).sites;
            let is_outside = |site: &&Site| {
                navigator.spot_at(site).is_none_or(|it| it.path != source.path || !encloses(range, &it.range))
            };
            let is_own = |site: &Site| navigator.spot_at(site).is_some_and(|it| needs_no_supply(&it));
            for site in sites.iter().filter(is_outside).filter(|site| !is_own(site)) {
                if site.path != *source.path && navigator.is_own_code(&site.path) {
                    homes.insert(site.path.clone());
                } else if site.path != *source.path {
                    // A member comes with its value, and a scope with the name in it.
                    let is_member = spot.text_before().ends_with(['.', '>']) && spot.is_qualified();
                    if is_member || spot.text_after().starts_with("::") || !asked.insert(site.clone()) {
                        continue;
                    }
                    match self.provider_of(&spot).await? {
                        Some(header) => providers.insert(header),
                        None => homes.insert(site.path.clone()),
                    };
                } else if spot.name() == self.symbol.name && self.symbol.owner.is_empty() {
                    // Its own earlier declaration is none that it needs.
                } else if self.sees_definition(&spot).await? {
                    // The source only declares what the destination has in full.
                } else if self.roles[0].is_shared() {
                    needs_source = true;
                } else {
                    self.apart.push(self.unseen(&spot, site));
                }
            }
        }
        let destination = self.destination.clone();
        self.needs_source = needs_source;
        if needs_source {
            self.supply(&destination, source, &self.roles[0].clone(), false)?;
        }
        // A header's includes come with it. Those of a module's global fragment do not.
        if !needs_source || self.roles[0] != Role::Header {
            let mut lines =
                Vec::from_iter(providers.iter().filter(|it| !self.includes(it)).map(|it| format!("#include {it}")));
            lines.extend(self.imports_giving(&homes));
            self.imports.entry(destination.path).or_default().extend(lines);
        }
        Ok(())
    }

    /// The public header of a library's name, with its angles. Where a library is imported, no header is wanted.
    async fn provider_of(&self, used: &Spot) -> Result<Option<String>, Error> {
        if self.source.parsed.imports().iter().any(|it| it.kind != ImportKind::Include && it.module.starts_with("std"))
        {
            return Ok(None);
        }
        let hover = self.scene.navigator.hover(used).await?;
        let header = hover.split_once("provided by ").and_then(|(_, rest)| rest.lines().next());
        Ok(header
            .map(|it| it.trim().trim_matches('`').to_owned())
            .filter(|it| it.starts_with('<') && it.ends_with('>')))
    }

    async fn sees_definition(&self, used: &Spot) -> Result<bool, Error> {
        let (navigator, own) = (self.scene.navigator, self.destination.path.to_path_buf().into());
        let seen = self.included_by(&own);
        let is_seen = |site: &Site| site.path != *self.source.path && seen.contains(&*site.path);
        Ok(navigator.definitions_if_any(used).await?.iter().any(is_seen))
    }

    /// It names the whole definition, where the code spells only a member of it.
    fn unseen(&self, used: &Spot, site: &Site) -> Apart {
        let (navigator, outline) = (self.scene.navigator, self.source.parsed.outline());
        let innermost = navigator.spot_at(site).and_then(|it| outline.enclosing(it.range.start));
        let holders = std::iter::successors(innermost, |it| outline.parent(it));
        let name = holders.take_while(|it| it.kind != Kind::Module).last().map_or(used.name(), |it| &it.name);
        let place = navigator.place(site);
        let reason =
            self.reason(&format!("it uses `{name}`, which only {place} declares; move that too, or to a header"));
        Apart { name: name.to_owned(), home: self.source.path.clone(), user: self.destination.path.clone(), reason }
    }

    pub(super) async fn supply_users(&mut self, range: &Range<usize>) -> Result<(), Error> {
        let (source, destination, symbol) = (self.source, self.destination.clone(), self.symbol);
        let uses = self.scene.navigator.cpp_uses(&source.spot(symbol.name_range.clone())).await?;
        if uses.unasked > 0 {
            return Err(Error::Late(
                "the time limit left files unsearched, and nothing was moved; send the call again".to_owned(),
            ));
        }
        let spots = uses
            .spots
            .into_iter()
            .chain(uses.unresolved)
            .filter(|it| it.path != source.path || !encloses(range, &it.range));
        let spots = Vec::from_iter(spots.filter(|it| it.path != destination.path));
        let is_declared =
            |spot: &Spot| spot.declared().is_some_and(|it| it.name == symbol.name && !symbol.kind.is_type());
        if !self.roles[1].is_shared()
            && !self.around.is_internal
            && !self.around.is_template
            && !self.roles[0].is_shared()
            && !symbol.kind.is_type()
        {
            // The linker finds it, for each file that has a declaration.
            let is_used = spots.iter().any(|it| it.path == source.path) && symbol.owner.is_empty();
            if is_used && !spots.iter().any(is_declared) {
                if !symbol.kind.is_callable() {
                    return Err(self.refusal(&format!("{} uses it, and no header declares it", source.path)));
                }
                self.removed = None;
                self.splices.push(Splice {
                    range: range.clone(),
                    text: moving::declaration_of(&source.parsed, symbol, Vec::new()),
                });
            }
            return Ok(());
        }
        let mut users = BTreeSet::from_iter(spots.iter().filter(|it| !is_declared(it)).map(|it| it.path.clone()));
        // The source cannot pass on what comes from an interface that needs it.
        let node: Arc<Path> = destination.path.to_path_buf().into();
        let is_needed = self.needs_source || self.scene.graph.seen_from([&node]).iter().any(|it| ***it == *source.path);
        let keeps_export = self.stays_exported() && !is_needed;
        // A class that the source still declares can be pointed to there, and no include could lead back.
        let is_announced = is_needed && moving::declares_ahead(&source.parsed, symbol);
        if users.remove(&source.path) && !is_announced || keeps_export {
            self.supply(source, &destination, &self.roles[1].clone(), self.around.is_exported)?;
            users.retain(|_| !self.roles[0].is_shared());
        }
        for path in users {
            let node: Arc<Path> = path.to_path_buf().into();
            let sees_source = self.scene.graph.seen_from([&node]).iter().any(|it| ***it == *source.path);
            if sees_source || !self.roles[0].is_shared() {
                self.supply(&self.scene.member(&path)?, &destination, &self.roles[1].clone(), false)?;
            }
        }
        Ok(())
    }
}

/// For a word that it cannot resolve, clangd gives a namesake nearby, which may be another function's local.
fn needs_no_supply(declaration: &Spot) -> bool {
    declaration.declared().is_some_and(|it| it.kind == Kind::Module)
        || declaration.line().starts_with("using ") && !declaration.line().contains('=')
        || matches!(declaration.audience(), Audience::Local { .. })
}
