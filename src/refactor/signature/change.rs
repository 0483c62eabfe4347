//! How a new list of parameters stands to the old one.

use super::formals::{Formal, Formals, Passing};
use crate::text::{count, listed};

pub struct Change {
    pub old: Formals,
    pub new: Formals,
    /// For each new parameter, the index of the old one that it is.
    pub origins: Vec<Option<usize>>,
    /// For each new parameter that is no old one, what callers pass, if anything.
    pub passed: Vec<Option<String>>,
    /// A new last parameter would take what calls pass for an override's further one.
    displaces: bool,
}

impl Change {
    /// Parameters are matched by name. Those without one go by their text, or else by their order.
    pub fn new(old: Formals, new: Formals, arguments: &[String]) -> Result<Self, String> {
        let mut origins = vec![None; new.each.len()];
        let likenesses: [fn(&Formal, &Formal) -> bool; 3] = [
            |old, new| old.key().is_some() && old.key() == new.key(),
            |old, new| old.key().is_none() && old.is_declared_like(new),
            |old, new| old.key().or(new.key()).is_none() && old.passing == new.passing && old.takes_one(),
        ];
        for (is_same, (index, formal)) in
            likenesses.iter().flat_map(|it| new.each.iter().enumerate().map(move |each| (it, each)))
        {
            let is_free = |at: &usize| !origins.contains(&Some(*at)) && is_same(&old.each[*at], formal);
            origins[index] = origins[index].or_else(|| (0..old.each.len()).find(is_free));
        }
        let is_added = |index: &usize| origins[*index].is_none() && new.each[*index].passing != Passing::Marker;
        let added = Vec::from_iter((0..new.each.len()).filter(is_added));
        if arguments.len() > added.len() {
            let names = listed(added.iter().map(|index| new.each[*index].shown()), usize::MAX);
            return Err(format!(
                "`arguments` has {} for {}{}{names}; give one for each parameter whose name is new, and no other",
                count(arguments.len(), "item"),
                count(added.len(), "new parameter"),
                if added.is_empty() { "" } else { ": " },
            ));
        }
        let mut passed = vec![None; new.each.len()];
        for (index, argument) in added.into_iter().zip(arguments) {
            passed[index] = Some(argument.trim().to_owned()).filter(|argument| !argument.is_empty());
        }
        Ok(Self { old, new, origins, passed, displaces: false })
    }

    /// C++ writes a default only in the declaration, and the caller may have named the definition.
    pub fn adopt_defaults(&mut self, declaration: &Formals) {
        for (index, (own, declared)) in self.old.each.iter_mut().zip(&declaration.each).enumerate() {
            if own.initializer.is_empty() {
                own.initializer.clone_from(&declared.initializer);
                let heirs = self.new.each.iter_mut().zip(&self.origins).filter(|(_, origin)| **origin == Some(index));
                for (heir, _) in heirs.filter(|(heir, _)| heir.initializer.is_empty()) {
                    heir.initializer.clone_from(&declared.initializer);
                }
            }
        }
    }

    pub fn heed_further_parameters(&mut self, other: &Formals) {
        let [old, new, own] =
            [&self.old, &self.new, other].map(|it| Vec::from_iter(it.each.iter().filter(|it| it.has_place())));
        let has_rest = |list: &Formals| list.each.iter().any(|it| it.passing == Passing::Rest);
        let is_taken = |place: usize| match own.get(place) {
            Some(further) => further.key() != new[place].key(),
            None => has_rest(other) && !has_rest(&self.old),
        };
        self.displaces |= (old.len()..new.len()).any(is_taken);
    }

    /// Fails for a new parameter that callers must pass, and for which there is no argument.
    pub fn ensure_supplied(&self) -> Result<(), String> {
        let lacks = |index: &usize| self.origins[*index].is_none() && self.passed[*index].is_none();
        let mut lacking = (0..self.new.each.len()).filter(lacks).map(|index| &self.new.each[index]);
        let Some(name) = lacking.find(|formal| !formal.is_optional()).map(Formal::shown) else { return Ok(()) };
        let renamed = self.dropped().next().map(|old| format!("; to rename {}, use the tool rename", old.shown()));
        Err(format!(
            "{name} is new and has no default; send what callers pass in `arguments`{}",
            renamed.unwrap_or_default()
        ))
    }

    /// Whether a call without arguments, which was right, still is.
    pub fn allows_no_arguments(&self) -> bool {
        self.new.each.iter().all(Formal::is_optional) && self.passed.iter().all(Option::is_none)
    }

    fn dropped(&self) -> impl Iterator<Item = &Formal> {
        let is_dropped =
            |(index, old): &(usize, &Formal)| !self.origins.contains(&Some(*index)) && old.passing != Passing::Marker;
        self.old.each.iter().enumerate().filter(is_dropped).map(|(_, old)| old)
    }

    /// Whether a call that is left as it is could pass the check, and mean something else.
    pub fn may_misread_calls(&self) -> bool {
        let counts = |list: &Formals| {
            let most = if list.each.iter().all(Formal::takes_one) { list.each.len() } else { usize::MAX };
            (list.each.iter().filter(|it| !it.is_optional()).count(), most)
        };
        let (old, new) = (counts(&self.old), counts(&self.new));
        old.0 <= new.1 && new.0 <= old.1 && !self.leaves_calls()
    }

    /// Whether every call that was right still is, and means the same.
    pub fn leaves_calls(&self) -> bool {
        let place = |list: &Formals, index: usize| list.each[..index].iter().filter(|it| it.has_place()).count();
        let stays = |index: usize| match (&self.new.each[index], self.origins[index]) {
            (new, _) if new.passing == Passing::Marker => true,
            (new, None) => new.is_optional() && self.passed[index].is_none(),
            (new, Some(origin)) => {
                let old = &self.old.each[origin];
                let keeps_place = matches!(old.passing, Passing::ByLabel | Passing::Labels)
                    || place(&self.old, origin) == place(&self.new, index);
                old.passing == new.passing && keeps_place && (new.is_optional() || !old.is_optional())
            }
        };
        !self.displaces && self.dropped().next().is_none() && (0..self.new.each.len()).all(stays)
    }
}
