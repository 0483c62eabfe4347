//! What each use of a function does with it.

use std::collections::HashSet;

use super::formals::{Formals, is_decorated};
use crate::error::Error;
use crate::navigate::{Audience, FunctionUses, Navigator, Site, Spot};
use crate::syntax::{Argument, ArgumentForm, Arguments, Parsed, is_word};

pub enum Use {
    /// A declaration, a definition, an override or an implementation.
    Declaration,
    Call {
        arguments: Arguments,
        /// How many of the first stand for the object.
        receivers: usize,
    },
    /// An import, an export or a mention in a comment.
    Naming,
    Value,
    /// It makes an object, and passes nothing: `Box box;`.
    Bare,
    /// A call that cannot be changed, for this reason.
    Obscure(&'static str),
}

pub struct Function<'a> {
    pub origin: &'a Spot,
    is_constructor: bool,
    fillers: &'a HashSet<Site>,
    /// It is called on an object.
    is_bound: bool,
    /// The names of the types that have it.
    owners: Vec<String>,
    /// How few arguments any of its declarations takes.
    fewest: usize,
}

impl<'a> Function<'a> {
    /// With those of its `uses` that declare it.
    pub fn new(origin: &'a Spot, searched: &'a FunctionUses, uses: &[Spot]) -> (Self, Vec<Spot>) {
        let (is_constructor, fillers) = (searched.is_constructor, &searched.fillers);
        let formals = |spot: &Spot| Formals::of(spot.file.parsed()?, spot.declared()?);
        // A method of a Go interface lists no receiver.
        let lists_none = origin.file.parsed().is_some_and(|file| file.language().conventions.receivers.is_empty());
        let is_bound = formals(origin).is_some_and(|it| it.receiver.is_some())
            || origin.declared().is_some_and(|it| !it.owner.is_empty())
            || origin.owner().is_some() && lists_none;
        let function = Self { origin, is_constructor, fillers, is_bound, owners: Vec::new(), fewest: 0 };
        let family = Vec::from_iter(uses.iter().filter(|spot| function.is_declared_at(spot)).cloned());
        let needed = |it: Formals| it.each.iter().filter(|formal| !formal.is_optional()).count();
        let fewest = family.iter().filter_map(formals).map(needed).min().unwrap_or(0);
        (Self { owners: family.iter().filter_map(Spot::owner_name).collect(), fewest, ..function }, family)
    }

    fn is_declared_at(&self, spot: &Spot) -> bool {
        spot.declared().is_some_and(|it| it.has_parameters() && it.name == self.origin.name())
    }

    /// Whether a namesake that no server resolves could be it, by its form.
    pub fn may_be(&self, namesake: &Spot) -> bool {
        let Some(file) = namesake.file.parsed() else { return true };
        let is_scope = namesake.text_after().strip_prefix("::").is_some_and(|rest| rest.starts_with(is_word));
        if is_scope && !self.is_constructor {
            return false;
        }
        if let Some(own) = namesake.declared().and_then(|symbol| Formals::of(file, symbol)) {
            return own.each.len() >= self.fewest || own.each.iter().any(|formal| !formal.takes_one());
        }
        let opening = namesake.opening_of_arguments(self.is_constructor);
        let is_field = file.language().conventions.methods_beside_fields && !namesake.text_before().ends_with("::");
        let is_data = opening.is_none() && is_field || file.is_used_as_collection(&namesake.range);
        if is_data && self.origin.audience() == Audience::Member {
            return false;
        }
        let arguments = opening.and_then(|at| file.arguments_at(at));
        let is_short = |all: Arguments| {
            let is_one = |it: &Argument| !matches!(it.form, ArgumentForm::Spread | ArgumentForm::SpreadLabels);
            all.each.len() < self.fewest && all.each.iter().all(is_one)
        };
        file.language().conventions.absent_argument.is_some() || !arguments.is_some_and(is_short)
    }

    pub async fn use_at(&self, navigator: &Navigator<'_>, spot: &Spot) -> Result<Use, Error> {
        let Some(file) = spot.file.parsed() else { return Ok(Use::Obscure("its file is too large to parse")) };
        if self.is_declared_at(spot) {
            return Ok(Use::Declaration);
        }
        if self.fillers.contains(&spot.site()) || self.is_constructor && spot.inherits_constructors() {
            return Ok(Use::Naming);
        }
        let is_text = file.comment_at(spot.range.start).is_some();
        let forwarder = file.language().conventions.call_with_receiver.filter(|it| spot.text_after().starts_with(it));
        let opening = match forwarder {
            Some(forwarder) => Some(spot.range.end + forwarder.len() - 1),
            None if self.is_constructor && spot.name().starts_with(['(', '{']) => Some(spot.range.start),
            None => spot.opening_of_arguments(self.is_constructor),
        };
        let Some(opening) = opening.filter(|_| !is_text) else {
            let is_bare = spot.text_after().trim_start().trim_start_matches(is_word).starts_with(';');
            return Ok(match file.only_names(&spot.range) {
                false if self.is_constructor && is_bare => Use::Bare,
                false if self.is_constructor => Use::Obscure("it has no list of arguments"),
                false => Use::Value,
                true => Use::Naming,
            });
        };
        Ok(match file.arguments_at(opening).filter(|it| self.is_constructor || !it.may_declare) {
            Some(arguments) => {
                let has_object = forwarder.is_some() || self.is_given_object(navigator, file, spot).await?;
                Use::Call { arguments, receivers: has_object.into() }
            }
            None => Use::Obscure("a macro or an #if hides its arguments"),
        })
    }

    /// As in Python's and Go's `Fee.due(fee, 1)`, and Rust's `Fee::due(fee, 1)`.
    async fn is_given_object(&self, navigator: &Navigator<'_>, file: &Parsed, spot: &Spot) -> Result<bool, Error> {
        let conventions = &file.language().conventions;
        let is_of_class = self.origin.file.parsed().zip(self.origin.declared()).zip(conventions.class_decorator);
        let is_of_class = is_of_class.is_some_and(|((file, symbol), word)| is_decorated(file, symbol, word));
        let is_spelt = spot.name() == self.origin.name();
        let Some(sign) = conventions.object_first_after.filter(|_| self.is_bound && is_spelt && !is_of_class) else {
            return Ok(false);
        };
        // `__new__` is given its class however it is reached.
        let before = match spot.text_before().trim_end().strip_suffix(sign) {
            _ if !spot.is_qualified() || spot.name() == "__new__" => return Ok(true),
            // Only a dot can follow both a type and a value.
            Some(before) if sign == "." => before,
            before => return Ok(before.is_some()),
        };
        let before = before
            .strip_suffix(')')
            .filter(|it| it.trim_end_matches(|it| is_word(it) || it == '.').ends_with("(*"))
            .unwrap_or(before);
        let qualifier = spot.at(before.trim_end_matches(is_word).len()..before.len());
        let may_be_type = qualifier.name().trim_start_matches('_').starts_with(char::is_uppercase)
            || self.owners.iter().any(|owner| owner == qualifier.name());
        let definitions = if may_be_type { navigator.definitions_if_any(&qualifier).await? } else { Vec::new() };
        let mut declared = definitions.iter().filter_map(|site| navigator.spot_at(site));
        Ok(declared.any(|it| it.declared().is_some_and(|symbol| symbol.kind.is_type())))
    }
}
