//! Copying an import to another file, and dropping one that nothing needs.

use super::needs::{head, top_level};
use super::plan::{Plan, refusal};
use super::scene::Member;
use crate::error::Error;
use crate::navigate::Spot;
use crate::syntax::encloses;
use crate::toolchains::{Binding, Manner, Taken};

impl Plan<'_> {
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
                    _ => return Err(spot.refusal("it names the module that it would move to")),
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
        let own =
            self.bindings(&destination).into_iter().filter(|it| !it.import.nested && self.scopes.binds(&it.binding));
        match own
            .map(|it| it.binding)
            .chain(self.works.get(&destination.path).iter().flat_map(|it| it.bound.clone()))
            .find(is_same)
        {
            Some(present) if new.is_of_types || !present.is_of_types => return Ok(()),
            Some(_)
                if !spots.is_empty()
                    && spots.iter().all(|it| self.scopes.is_lazy_annotation(&home.parsed, &it.range)) =>
            {
                return Ok(());
            }
            Some(present) => self.work(&destination).unbound.push((present, None)),
            None if new.local.is_empty() => {}
            None => self.ensure_free(head(&new), Some(&new))?,
        }
        self.work(&destination).bound.push(new);
        Ok(())
    }

    /// Refuses a name that means something else in the destination. `import a.b` and `import a.c` share their `a`.
    pub fn ensure_free(&self, name: &str, wanted: Option<&Binding>) -> Result<(), Error> {
        let destination = &self.destination;
        let is_package = |it: &Binding| it.taken == Taken::Module && it.local == it.module;
        let is_rival = |it: &Binding| {
            head(it) == name && self.scopes.binds(it) && !(is_package(it) && wanted.is_some_and(is_package))
        };
        let is_leaving = |it: &Binding| {
            it.taken == Taken::Name(self.name.clone()) && it.target == Some(self.module_of(&self.source))
        };
        let imported = self
            .bindings(destination)
            .into_iter()
            .find(|it| !it.import.nested && is_rival(&it.binding) && !is_leaving(&it.binding));
        let definition = |file: &Member| Some(file.spot(top_level(&file.parsed, name)?.name_range.clone()));
        let rival = self.scope_of_destination(name).iter().find_map(definition);
        rival.or(imported.map(|it| destination.spot(it.range))).map_or(Ok(()), |it| Err(self.clash(name, &it)))
    }

    /// Refuses a move to where the name is used for a library's or the language's own, which it would hide.
    pub async fn ensure_hides_nothing(&self) -> Result<(), Error> {
        for file in self.scope_of_destination(&self.name) {
            let uses =
                self.free_names(&file, |word, range| word == self.name && !self.moves(&file.path, range)).await?;
            if let Some(used) = uses.iter().find(|it| it.is_foreign) {
                return Err(self.clash(&self.name, &used.spot));
            }
        }
        Ok(())
    }

    fn clash(&self, name: &str, rival: &Spot) -> Error {
        let place = rival.file_and_line();
        refusal(&self.source, &format!("`{name}` means something else at {place}; rename one of the two first"))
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
