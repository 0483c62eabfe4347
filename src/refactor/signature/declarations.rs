//! The new parameters of each declaration, definition and override. What the change leaves alone stays as each has it.

use super::change::Change;
use super::formals::{Formal, Formals, Passing};
use crate::ops::{Item, fitted_value, rearranged};
use crate::syntax::{Parsed, Symbol, same_code};
use crate::text::Splice;

pub struct Declaration<'a> {
    pub file: &'a Parsed,
    pub symbol: &'a Symbol,
    /// False where another declaration of the same function gives them.
    pub takes_defaults: bool,
    /// The caller's text, for the one that the caller named.
    pub written: Option<&'a str>,
}

impl Declaration<'_> {
    /// Fails with the reason why it cannot follow.
    pub fn rewritten(&self, change: &Change) -> Result<Splice, String> {
        let (file, conventions) = (self.file, &self.file.language().conventions);
        let read = Formals::of(file, self.symbol).zip(file.parameters(self.symbol));
        let Some((own, parameters)) = read.filter(|(_, it)| !file.is_in_doubt(self.symbol, &it.list.inside)) else {
            return Err("a macro, an #if or a syntax error cuts across its parameters".to_owned());
        };
        let mut formals = self.followed(change, &own)?;
        if let Some(receiver) = &own.receiver {
            let changed = change
                .old
                .receiver
                .as_ref()
                .zip(change.new.receiver.as_ref())
                .filter(|(old, new)| !old.is_declared_like(new));
            formals.insert(0, (Some(receiver.item), changed.map_or(receiver, |(_, new)| new).clone()));
        }
        let item = |(index, (origin, formal)): (usize, &(Option<usize>, Formal))| {
            let shares =
                formals.get(index + 1).is_some_and(|(_, next)| formal.borrows_type && next.around == formal.around);
            Item { origin: *origin, text: formal.name.clone().filter(|_| shares).unwrap_or_else(|| self.spelt(formal)) }
        };
        let mut items = Vec::from_iter(formals.iter().enumerate().map(item));
        if items.is_empty() && (conventions.needs_no_parameters || own.each.is_empty() && !parameters.each.is_empty()) {
            items.extend(conventions.no_parameters.map(|word| Item { origin: None, text: word.to_owned() }));
        }
        let mut splice = rearranged(file, &parameters.list, &items);
        // The caller's own lines and comments count, where they say the same.
        let is_laid_out = |text: &&str| text.contains('\n') || text.contains("/*");
        let has_all = change.new.each.first().is_some_and(|first| first.item == usize::from(own.receiver.is_some()));
        if let Some(written) = self.written.filter(is_laid_out).filter(|_| self.takes_defaults && has_all) {
            splice.text = fitted_value(file, parameters.list.inside.start, &format!("({written})"));
            splice.text = splice.text[1..splice.text.len() - 1].to_owned();
        }
        if !parameters.list.bracketed {
            splice.text = format!("({})", splice.text);
        }
        Ok(splice)
    }

    /// Each with its index in the old list.
    fn followed(&self, change: &Change, own: &Formals) -> Result<Vec<(Option<usize>, Formal)>, String> {
        let mut counterparts = counterparts(&change.old.each, &own.each)?;
        let is_nameless =
            !own.each.is_empty() && own.each.iter().all(|it| it.name.is_none()) && self.symbol.body.is_none();
        let (mut formals, mut needed) = (Vec::new(), 0);
        let overrides_vary = self.file.language().conventions.overrides_vary;
        for ((new, origin), passed) in change.new.each.iter().zip(&change.origins).zip(&change.passed) {
            let is_further = |at: &usize| !counterparts.contains(&Some(*at)) && origin.is_none() && new.key().is_some();
            // It had the new parameter before the function did.
            if let Some(at) = (0..own.each.len()).filter(is_further).find(|at| own.each[*at].key() == new.key()) {
                if new.has_place() && !change.leaves_calls() {
                    return Err(format!("it has {} already, which its calls may pass", new.shown()));
                }
                counterparts.push(Some(at));
                formals.push((Some(own.each[at].item), own.each[at].clone()));
                needed = formals.len();
                continue;
            }
            let mut formal = new.clone();
            let counterpart =
                origin.and_then(|origin| Some((&change.old.each[origin], &own.each[counterparts[origin]?])));
            match counterpart {
                _ if self.written.is_some() => {}
                Some((old, own)) => {
                    formal.name.clone_from(&own.name);
                    if own.passing == Passing::ByLabel && old.passing == new.passing {
                        formal.passing = Passing::ByLabel;
                    }
                    let has_own_type =
                        overrides_vary && !old.around.iter().zip(&own.around).all(|(a, b)| same_code(a, b));
                    if old.is_declared_like(new) || has_own_type {
                        (formal.around, formal.borrows_type) = (own.around.clone(), own.borrows_type);
                    }
                    let has_own_default =
                        own.default().is_some_and(|it| it != "...") && !same_code(&own.initializer, &old.initializer);
                    if has_own_default && old.is_optional() && !new.is_optional() {
                        return Err(format!("calls may rely on its own default for {}", own.shown()));
                    } else if has_own_default || same_code(&old.initializer, &new.initializer) {
                        formal.initializer.clone_from(&own.initializer);
                    }
                }
                None if origin.is_some() && new.passing == Passing::Marker => continue,
                None => formal.name = formal.name.filter(|_| !is_nameless),
            }
            // A function that left out the last parameters may go on doing so.
            if counterpart.is_some()
                || origin.is_none() && (needed == formals.len() || passed.is_some() && new.has_place())
            {
                needed = formals.len() + 1;
            }
            formals.push((counterpart.map(|(_, own)| own.item), formal));
        }
        let is_new = |formal: &Formal| {
            change
                .old
                .each
                .iter()
                .all(|old| !old.is_declared_like(formal) && (old.name != formal.name || old.name.is_none()))
        };
        let left_out = formals.split_off(needed).into_iter();
        formals.extend(left_out.filter(|(_, formal)| !formal.has_place() && is_new(formal)));
        for extra in
            own.each.iter().enumerate().filter(|(index, _)| !counterparts.contains(&Some(*index))).map(|it| it.1)
        {
            let is_later =
                |(_, other): &(_, Formal)| other.passing == Passing::Labels || extra.has_place() && !other.has_place();
            formals
                .insert(formals.iter().position(is_later).unwrap_or(formals.len()), (Some(extra.item), extra.clone()));
        }
        Ok(with_labels_last(formals))
    }

    fn spelt(&self, formal: &Formal) -> String {
        let conventions = &self.file.language().conventions;
        let ([before, after], name) = (&formal.around, formal.name.as_deref().unwrap_or_default());
        match conventions.optional_mark {
            Some(mark) if self.symbol.body.is_none() && !formal.initializer.is_empty() => {
                format!("{before}{name}{mark}{after}")
            }
            _ if !conventions.has_types && !name.is_empty() => format!("{before}{name}{}", formal.initializer),
            _ if self.takes_defaults => format!("{}{}", formal.declarator().trim(), formal.initializer),
            _ => formal.declarator().trim().to_owned(),
        }
    }
}

/// An overload may take only by label what the others take by place, and its `*` has no counterpart there.
fn with_labels_last(mut formals: Vec<(Option<usize>, Formal)>) -> Vec<(Option<usize>, Formal)> {
    let is_star = |formal: &Formal| formal.passing == Passing::Marker && formal.declarator() == "*";
    formals.sort_by_key(|(_, formal)| match formal.passing {
        Passing::Labels => 3,
        Passing::ByLabel => 2,
        _ => u8::from(is_star(formal)),
    });
    let (mut has_star, has_labels) = (false, formals.iter().any(|(_, formal)| formal.passing == Passing::ByLabel));
    formals.retain(|(_, formal)| !is_star(formal) || has_labels && !std::mem::replace(&mut has_star, true));
    formals
}

/// For each of the `old` parameters, its index among another declaration's. They go by place, and labels by name.
pub fn counterparts(old: &[Formal], own: &[Formal]) -> Result<Vec<Option<usize>>, String> {
    let mut places = (0..own.len()).filter(|index| own[*index].has_place());
    let labelled = |formal: &Formal| own.iter().position(|it| it.passing == Passing::ByLabel && it.name == formal.name);
    let counterpart = |formal: &Formal| match formal.passing {
        Passing::ByPlace => places.next(),
        Passing::ByPlaceOrLabel => labelled(formal).or_else(|| places.next()),
        Passing::ByLabel => labelled(formal),
        Passing::Marker => own.iter().position(|it| it.is_declared_like(formal)),
        Passing::Rest | Passing::Labels => own.iter().position(|it| it.passing == formal.passing),
    };
    let found = Vec::from_iter(old.iter().map(counterpart));
    let lacks_one = old.iter().zip(&found).any(|(formal, found)| formal.takes_one() && found.is_none());
    if lacks_one && own.iter().any(|it| matches!(it.passing, Passing::Rest | Passing::Labels)) {
        return Err("it takes the arguments as a whole".to_owned());
    }
    let is_elsewhere = |(formal, found): (&Formal, &Option<usize>)| {
        let namesake = own.iter().position(|it| it.key().is_some() && it.key() == formal.key());
        formal.has_label() && namesake.is_some() && namesake != *found
    };
    match old.iter().zip(&found).any(is_elsewhere) {
        true => Err("it has the parameters in another order".to_owned()),
        false => Ok(found),
    }
}
