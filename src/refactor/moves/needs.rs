//! What the moving code takes from the files that it leaves, and how it gets that in its new one.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use futures::{StreamExt, TryStreamExt};

use super::plan::{Plan, refusal};
use super::scene::Member;
use crate::error::Error;
use crate::judges::parallelism;
use crate::navigate::Spot;
use crate::syntax::{Kind, Parsed, Symbol, encloses, is_word};
use crate::text::{offset_in, words_in};
use crate::toolchains::{Binding, Manner, Taken};

/// A name that is looked up at the top level of its file, with the definitions that its server gives.
pub struct Free {
    pub spot: Spot,
    pub definitions: Vec<Spot>,
}

pub fn top_level<'f>(file: &'f Parsed, name: &str) -> Option<&'f Symbol> {
    file.outline().symbols().iter().find(|it| it.parent.is_none() && it.owner.is_empty() && it.name == name)
}

pub fn head(binding: &Binding) -> &str {
    binding.local.split('.').next().unwrap_or_default()
}

impl Plan<'_> {
    /// Those outside the imports for which `is_wanted` holds.
    pub async fn free_names(
        &self,
        member: &Member,
        is_wanted: impl Fn(&str, &Range<usize>) -> bool,
    ) -> Result<Vec<Free>, Error> {
        let (file, navigator) = (&*member.parsed, self.scene.navigator);
        let (text, identifiers) = (file.text(), HashSet::<Range<usize>>::from_iter(file.identifiers()));
        let in_text = words_in(text).map(|word| offset_in(text, word)..offset_in(text, word) + word.len());
        let in_text = in_text
            .filter(|it| !identifiers.contains(it) && !text[..it.start].ends_with(|it| is_word(it) || it == '.'));
        let wanted = file.identifiers().chain(in_text).filter(|range| is_wanted(&text[range.clone()], range));
        let may_be_free = |range: &Range<usize>| match identifiers.contains(range) {
            true => !file.is_member_name(range) && !file.imports().iter().any(|import| encloses(&import.range, range)),
            false => self.scopes.may_name_in_text(file, range.start),
        };
        let resolve = async |range: Range<usize>| {
            let spot = member.spot(range);
            let sites = navigator.definitions_if_any(&spot).await?;
            let definitions = Vec::from_iter(sites.iter().filter_map(|site| navigator.spot_at(site)));
            let statement = file.top_level_statement(spot.range.clone());
            let is_inner = |other: &Spot| match other.declared() {
                Some(symbol) if symbol.parent.is_none() && symbol.owner.is_empty() => false,
                Some(symbol) if symbol.kind == Kind::Field && other.name() == spot.name() => {
                    !self.scopes.takes_names() || other.path == spot.path && encloses(&statement, &other.range)
                }
                _ => other.path == spot.path && encloses(&statement, &other.range),
            };
            let is_meant = identifiers.contains(&spot.range) || !sites.is_empty();
            let is_local = !definitions.is_empty() && definitions.iter().all(is_inner);
            Ok::<_, Error>((is_meant && !is_local).then_some(Free { spot, definitions }))
        };
        let found: Vec<_> = futures::stream::iter(wanted.filter(may_be_free))
            .map(resolve)
            .buffered(parallelism())
            .try_collect()
            .await?;
        Ok(found.into_iter().flatten().collect())
    }

    /// The uses of a top-level name in the code that stays.
    pub async fn staying_uses(&self, member: &Member, name: &str) -> Result<Vec<Spot>, Error> {
        let found = self.free_names(member, |word, range| word == name && !self.moves(&member.path, range)).await?;
        Ok(found.into_iter().map(|free| free.spot).collect())
    }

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
            for (binding, _) in imports.iter().filter(|(binding, _)| self.scopes.is_always_needed(binding)) {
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
            for binding in &bindings {
                self.copy_import(home, binding, &spots)?;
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
            None if definitions().any(|it| it.path == home.path && !self.moves(&it.path, &it.range)) => {
                Err(Error::Refused(spots[0].doubt("it is bound in a way that no import can follow")))
            }
            None if self.share_scope(home, &self.destination)
                && top_level(&self.destination.parsed, name).is_some() =>
            {
                Ok(())
            }
            None => self.ensure_free(name, None),
        }
    }

    /// For a name that the source's own module defines.
    pub async fn take_from(&mut self, owner: &Member, name: &str, spots: &[Spot]) -> Result<(), Error> {
        let destination = self.destination.clone();
        if self.share_scope(owner, &destination) {
            return Ok(());
        }
        let symbol = top_level(&owner.parsed, name);
        let others = if symbol.is_some_and(|it| it.kind.is_value()) {
            self.staying_uses(owner, name).await?
        } else {
            Vec::new()
        };
        let is_rebound =
            |spot: &&Spot| spot.file.parsed().is_some_and(|file| self.scopes.is_rebound(file, &spot.range));
        if let Some(spot) = spots.iter().chain(&others).find(is_rebound) {
            return Err(Error::Refused(
                spot.doubt(&format!("`{name}` gets a new value here, which an import would not share")),
            ));
        }
        let exported = self.scopes.exported_as(&owner.parsed, name);
        let taken = Taken::Name(exported.clone().unwrap_or_else(|| name.to_owned()));
        let is_there =
            |it: &Binding| it.local == name && it.taken == taken && it.target.as_deref() == Some(&*owner.path);
        self.work(owner).exported.extend(exported.is_none().then(|| name.to_owned()));
        let present =
            self.bindings(&destination).into_iter().filter(|it| !it.import.nested).map(|it| it.binding).find(is_there);
        let is_type =
            symbol.is_some_and(|it| matches!(it.kind, Kind::Interface | Kind::Type)) && is_erased(&owner.parsed);
        match present {
            Some(present) if is_type || !present.is_of_types => return Ok(()),
            Some(present) => self.work(&destination).unbound.push((present, None)),
            None if self.scopes.takes_names() => self.ensure_free(name, None)?,
            None => {}
        }
        self.reach(&destination, spots, owner, (exported.as_deref().unwrap_or(name), is_type))
    }

    pub fn copy_import(&mut self, home: &Member, binding: &Binding, spots: &[Spot]) -> Result<(), Error> {
        let destination = self.destination.clone();
        if binding.target == Some(self.module_of(&destination))
            && (self.scopes.takes_names() || !self.share_scope(home, &destination))
        {
            // What it imported is now in its own scope.
            for spot in spots {
                let qualified = home.parsed.text()[spot.range.start..].starts_with(&format!("{}.", binding.local));
                match &binding.taken {
                    Taken::Name(name) if name != "default" => self.replace(spot, spot.range.clone(), name.clone()),
                    Taken::Module if qualified => {
                        self.replace(spot, spot.range.start..spot.range.start + binding.local.len() + 1, String::new())
                    }
                    Taken::Name(_) if top_level(&destination.parsed, spot.name()).is_some() => {}
                    _ => return Err(Error::Refused(spot.doubt("it names the module that it would move to"))),
                }
            }
            return Ok(());
        }
        let mut new = Binding { manner: Manner::Plain, ..binding.clone() };
        if let Some(target) = &binding.target {
            new.module = self.specifier(&destination, target, Some((home, binding))).unwrap_or(new.module);
        }
        let is_same = |it: &Binding| {
            (&it.local, &it.taken, &it.target) == (&new.local, &new.taken, &new.target)
                && (it.target.is_some() || it.module == new.module)
        };
        let own = self
            .bindings(&destination)
            .into_iter()
            .filter(|it| !it.import.nested && self.binds(&destination, &it.binding));
        match own
            .map(|it| it.binding)
            .chain(self.works.get(&destination.path).iter().flat_map(|it| it.bound.clone()))
            .find(is_same)
        {
            Some(present) if new.is_of_types || !present.is_of_types => return Ok(()),
            Some(present) => self.work(&destination).unbound.push((present, None)),
            None if new.local.is_empty() => {}
            None => self.ensure_free(head(&new), Some(&new))?,
        }
        self.work(&destination).bound.push(new);
        Ok(())
    }

    /// A re-export of a script gives its own file no name.
    fn binds(&self, member: &Member, binding: &Binding) -> bool {
        binding.manner != Manner::Reexport || !is_erased(&member.parsed)
    }

    /// Refuses a name that means something else in the destination. `import a.b` and `import a.c` share their `a`.
    pub fn ensure_free(&self, name: &str, wanted: Option<&Binding>) -> Result<(), Error> {
        let destination = &self.destination;
        let is_package = |it: &Binding| it.taken == Taken::Module && it.local == it.module;
        let is_rival = |it: &Binding| {
            head(it) == name && self.binds(destination, it) && !(is_package(it) && wanted.is_some_and(is_package))
        };
        let is_leaving = |it: &Binding| {
            it.taken == Taken::Name(self.name.clone()) && it.target == Some(self.module_of(&self.source))
        };
        let imported = self
            .bindings(destination)
            .into_iter()
            .find(|it| !it.import.nested && is_rival(&it.binding) && !is_leaving(&it.binding));
        match top_level(&destination.parsed, name).map(|it| it.name_range.clone()).or(imported.map(|it| it.range)) {
            Some(range) => Err(refusal(
                &self.source,
                &format!(
                    "`{name}` means something else at {}; rename one of the two first",
                    destination.spot(range).file_and_line()
                ),
            )),
            None => Ok(()),
        }
    }

    /// Unless the code that stays needs them, or another file may take them from this one.
    pub async fn drop_if_unused(&mut self, member: &Member, bindings: &[Binding]) -> Result<(), Error> {
        for binding in bindings.iter().filter(|it| it.manner == Manner::Plain) {
            let is_replaced = |spot: &Spot| {
                let mut splices = self.works.get(&member.path).into_iter().flat_map(|work| &work.splices);
                splices.any(|splice| encloses(&splice.range, &spot.range))
            };
            let uses = self.staying_uses(member, head(binding)).await?;
            let users = self
                .scene
                .graph
                .links_to(&member.path)
                .filter(|_| self.scopes.exported_as(&member.parsed, head(binding)).is_some());
            let takes_it = |user: Member| {
                let spells = || user.parsed.text().contains(&format!(".{}", binding.local));
                self.bindings(&user)
                    .into_iter()
                    .map(|it| it.binding)
                    .filter(|it| it.target.as_deref() == Some(&*member.path))
                    .any(|it| match it.taken {
                        Taken::Name(name) => name == binding.local,
                        Taken::Module => spells(),
                        _ => user.parsed.text().contains(&binding.local),
                    })
            };
            let is_passed_on = self.scopes.passes_all_on(&member.path) && binding.target.is_some()
                || self.scopes.takes_names()
                    && users.filter_map(|(user, _)| self.scene.member(user).ok()).any(takes_it);
            if uses.iter().all(is_replaced) && !is_passed_on {
                self.work(member).unbound.push((binding.clone(), None));
            }
        }
        Ok(())
    }
}

/// Whether the language's interfaces and aliases are gone when the code runs.
pub fn is_erased(file: &Parsed) -> bool {
    file.language().conventions.optional_mark.is_some()
}
