//! What the moving code takes from the files that it leaves, and how it gets that in its new one.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::free::Free;
use super::plan::Plan;
use super::scene::Member;
use crate::error::Error;
use crate::navigate::Spot;
use crate::syntax::{Parsed, Symbol, encloses};
use crate::toolchains::{Binding, Manner, Taken};

/// A variable that `require` fills is an import, and no definition.
pub fn top_level<'f>(file: &'f Parsed, name: &str) -> Option<&'f Symbol> {
    let is_import = |symbol: &Symbol| file.import_at(symbol.name_range.start).is_some();
    file.outline()
        .symbols()
        .iter()
        .find(|it| it.parent.is_none() && it.owner.is_empty() && it.name == name && !is_import(it))
}

pub fn is_unconditional(file: &Parsed, symbol: &Symbol) -> bool {
    file.top_level_statement(symbol.range.clone()).start >= symbol.range.start || file.group_keyword(symbol).is_some()
}

pub fn head(binding: &Binding) -> &str {
    binding.local.split('.').next().unwrap_or_default()
}

impl Plan<'_> {
    pub async fn supply_needs(&mut self) -> Result<(), Error> {
        let mut homes = Vec::from_iter(self.pieces.iter().map(|piece| piece.home.clone()));
        homes.dedup_by(|one, other| one.path == other.path);
        for home in &homes {
            let bound = self.bindings(home);
            let (inner, outer): (Vec<_>, Vec<_>) = bound.into_iter().partition(|it| it.import.nested);
            let inner = HashSet::<String>::from_iter(
                inner.iter().filter(|it| self.moves(&home.path, &it.range)).map(|it| head(&it.binding).to_owned()),
            );
            let imports = Vec::from_iter(outer.into_iter().map(|it| (it.binding, it.range)));
            let is_wanted = |word: &str, range: &Range<usize>| {
                self.moves(&home.path, range) && word != self.name && !inner.contains(word)
            };
            let mut by_name = BTreeMap::<String, Vec<Free>>::new();
            for free in self.free_names(home, is_wanted).await? {
                by_name.entry(free.spot.name().to_owned()).or_default().push(free);
            }
            for (name, uses) in by_name {
                self.supply(home, &name, &uses, &imports).await?;
            }
            let own = self.pieces.iter().filter(|piece| piece.home.path == home.path);
            let code = String::from_iter(own.map(|piece| &home.parsed.text()[piece.range.clone()]));
            for (binding, _) in imports.iter().filter(|(binding, _)| self.scopes.is_needed_unnamed(binding, &code)) {
                self.copy_import(home, binding, &[])?;
            }
        }
        Ok(())
    }

    async fn supply(
        &mut self,
        home: &Member,
        name: &str,
        uses: &[Free],
        imports: &[(Binding, Range<usize>)],
    ) -> Result<(), Error> {
        let spots = Vec::from_iter(uses.iter().map(|free| free.spot.clone()));
        let definitions = || uses.iter().flat_map(|free| &free.definitions);
        // A Go package need not be called as its path suggests, but its uses lead to its import.
        let is_it = |(binding, range): &&(Binding, Range<usize>)| {
            let binds = binding.manner != Manner::Reexport
                || self.scopes.exported_as(&home.parsed, name).is_some() && top_level(&home.parsed, name).is_none();
            binds && head(binding) == name
                || binding.taken == Taken::Module
                    && definitions().any(|it| it.path == home.path && encloses(range, &it.range))
        };
        let mut bindings = Vec::from_iter(imports.iter().filter(is_it).map(|(binding, _)| binding.clone()));
        bindings.iter_mut().filter(|it| head(it) != name).for_each(|it| name.clone_into(&mut it.local));
        let is_spelt =
            |binding: &Binding| spots.iter().any(|it| home.parsed.text()[it.range.start..].starts_with(&binding.local));
        if bindings.iter().any(is_spelt) {
            bindings.retain(is_spelt);
        }
        let is_defined = top_level(&home.parsed, name).is_some();
        if !bindings.is_empty() && !is_defined && bindings.iter().all(|it| it.manner != Manner::Fixed) {
            if !self.has_already(name, &bindings[0], &uses[0]).await? {
                bindings.iter().try_for_each(|binding| self.copy_import(home, binding, &spots))?;
            }
            return self.drop_if_unused(home, &bindings).await;
        }
        let is_sibling = |it: &&Spot| {
            self.scopes.module_of(&it.path) == &*self.module_of(home)
                && it.declared().is_some_and(|it| it.parent.is_none())
        };
        let sibling = definitions()
            .find(is_sibling)
            .and_then(|it| Some(Member { path: it.path.clone(), parsed: it.file.parsed()?.clone() }));
        match sibling.or_else(|| (is_defined || !bindings.is_empty()).then(|| home.clone())) {
            Some(owner) => self.take_from(&owner, name, &spots).await,
            None if definitions()
                .any(|it| it.path == home.path && it.name() == name && !self.moves(&it.path, &it.range)) =>
            {
                Err(spots[0].refusal("it is bound in a way that no import can follow"))
            }
            None if self.share_scope(home, &self.destination)
                && top_level(&self.destination.parsed, name).is_some() =>
            {
                Ok(())
            }
            None => self.ensure_free(name, None),
        }
    }

    /// Whether the destination imports the same definition under that name, by way of another module.
    async fn has_already(&self, name: &str, binding: &Binding, used: &Free) -> Result<bool, Error> {
        let is_other = |it: &Binding| {
            it.local == name && it.target != binding.target && it.manner == Manner::Plain && !it.is_of_types
        };
        let rival = self.bindings(&self.destination).into_iter().find(|it| !it.import.nested && is_other(&it.binding));
        let Some(rival) = rival.filter(|it| matches!(it.binding.taken, Taken::Name(_))) else { return Ok(false) };
        let spot = self.destination.spot(rival.range.end - name.len()..rival.range.end);
        let sites = self.scene.navigator.definitions_if_any(&spot).await?;
        Ok(used.definitions.iter().any(|definition| sites.contains(&definition.site())))
    }

    /// For a name that the source's own module defines.
    pub async fn take_from(&mut self, owner: &Member, name: &str, spots: &[Spot]) -> Result<(), Error> {
        let destination = self.destination.clone();
        if self.share_scope(owner, &destination) {
            return Ok(());
        }
        let symbol = top_level(&owner.parsed, name);
        let others = if symbol.is_some_and(|it| it.kind.is_value()) {
            self.ensure_unassigned(owner, name)?;
            self.staying_uses(owner, name).await?
        } else {
            Vec::new()
        };
        let is_rebound =
            |spot: &&Spot| spot.file.parsed().is_some_and(|file| self.scopes.is_rebound(file, &spot.range));
        if let Some(spot) = spots.iter().chain(&others).find(is_rebound) {
            return Err(rebound(spot, name));
        }
        let exported = self.scopes.exported_as(&owner.parsed, name);
        let taken = Taken::Name(exported.clone().unwrap_or_else(|| name.to_owned()));
        let is_there =
            |it: &Binding| it.local == name && it.taken == taken && it.target.as_deref() == Some(&*owner.path);
        self.work(owner).exported.extend(exported.is_none().then(|| name.to_owned()));
        let present =
            self.bindings(&destination).into_iter().filter(|it| !it.import.nested).map(|it| it.binding).find(is_there);
        let is_type = self.is_for_types(owner, name, spots).await?;
        self.shared.extend(symbol.map(|it| owner.spot(it.name_range.clone())));
        match present {
            Some(present) if is_type || !present.is_of_types => return Ok(()),
            Some(present) => self.work(&destination).unbound.push((present, None)),
            None if self.scopes.takes_names() => self.ensure_free(name, None)?,
            None => {}
        }
        self.reach(&destination, spots, owner, (exported.as_deref().unwrap_or(name), is_type))
    }

    /// Whether a name is taken only for a type checker. One that need not be is, if that spares an import cycle.
    async fn is_for_types(&self, owner: &Member, name: &str, spots: &[Spot]) -> Result<bool, Error> {
        let (file, outline) = (&*owner.parsed, owner.parsed.outline());
        let all = Vec::from_iter(outline.members(None).into_iter().filter(|it| it.name == name && it.owner.is_empty()));
        if !all.is_empty() && all.iter().all(|it| self.scopes.is_only_for_types(file, it)) {
            return Ok(true);
        }
        if let [only] = all[..]
            && !is_unconditional(file, only)
        {
            let reason = format!("`{name}` is defined under a condition, and an import of it could fail");
            return Err(owner.spot(only.name_range.clone()).refusal(&reason));
        }
        let is_lazy = |it: &Spot| it.file.parsed().is_some_and(|file| self.scopes.is_lazy_annotation(file, &it.range));
        let is_loaded =
            self.scene.mover.loads(&self.scene.importer(owner)).contains(&self.module_of(&self.destination));
        Ok(spots.iter().all(is_lazy) && (is_loaded || !self.staying_uses(owner, &self.name).await?.is_empty()))
    }
}

pub(super) fn rebound(spot: &Spot, name: &str) -> Error {
    spot.refusal(&format!("`{name}` gets a new value here, which an import would not share"))
}
