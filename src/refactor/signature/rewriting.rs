//! A change of parameters, carried to each use in turn, with what the reply must say of those.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::calls::{Call, Given};
use super::change::Change;
use super::declarations::Declaration;
use super::uses::Use;
use crate::error::Error;
use crate::files::{Doubt, Draft};
use crate::navigate::Spot;
use crate::ops::{Item, rearranged};
use crate::syntax::{Argument, ArgumentForm, Arguments, Parsed, encloses, is_quoted};
use crate::text::{Splice, TextEdit, listed, take_spliced};

const PLACES_NAMED: usize = 20;

pub struct Rewriting<'a> {
    change: &'a Change,
    origin: &'a Spot,
    written: &'a str,
    holders: &'a [Spot],
    doubts: Vec<Doubt>,
    /// Places, by what is to be said of them.
    remarks: BTreeMap<&'static str, Vec<String>>,
}

/// Where a function's defaults may stand only once: the first declaration without a body, for each type that has one.
pub fn holders_of_defaults(family: &[Spot]) -> Vec<Spot> {
    let is_declaration = |spot: &&Spot| {
        spot.file.parsed().is_some_and(|file| file.language().conventions.defaults_once)
            && spot.declared().is_some_and(|symbol| symbol.body.is_none())
    };
    let mut declarations = Vec::from_iter(family.iter().filter(is_declaration).cloned());
    let has_default = |spot: &Spot| {
        let parameters = spot.file.parsed().zip(spot.declared()).and_then(|(file, symbol)| file.parameters(symbol));
        parameters.is_some_and(|parameters| parameters.each.iter().any(|it| it.has_default))
    };
    declarations.sort_by_key(|spot| (spot.owner_name(), !has_default(spot)));
    declarations.dedup_by_key(|spot| spot.owner_name());
    declarations
}

impl<'a> Rewriting<'a> {
    pub fn new(change: &'a Change, (origin, written): (&'a Spot, &'a str), holders: &'a [Spot]) -> Self {
        Self { change, origin, written, holders, doubts: Vec::new(), remarks: BTreeMap::new() }
    }

    pub fn doubt(&mut self, spot: &Spot, reason: &str) {
        self.doubts.push(spot.doubt(reason));
    }

    fn remark(&mut self, what: &'static str, spot: &Spot) {
        self.remarks.entry(what).or_default().push(spot.file_and_line());
    }

    pub fn report(self, draft: &mut Draft) {
        draft.doubts.extend(self.doubts);
        for (what, mut places) in self.remarks {
            places.reverse();
            places.dedup();
            draft.notes.push(format!("{what}: {}", listed(places, PLACES_NAMED)));
        }
    }

    /// The edit of one file, given all its uses.
    pub fn file(&mut self, mut uses: Vec<(&Spot, Use)>) -> Result<TextEdit, Error> {
        let opening = |used: &Use| if let Use::Call { arguments, .. } = used { arguments.list.inside.start } else { 0 };
        // A call among another's arguments is rewritten first, and carried along.
        uses.sort_by_key(|(spot, used)| std::cmp::Reverse((opening(used), spot.range.start)));
        let (mut splices, mut done) = (Vec::new(), HashSet::new());
        let bodies =
            Vec::from_iter(uses.iter().filter(|it| matches!(it.1, Use::Declaration)).filter_map(|it| it.0.declared()));
        for (spot, used) in &uses {
            let Some(file) = spot.file.parsed() else { continue };
            match used {
                Use::Declaration => match self.declaration(file, spot) {
                    Ok(splice) => {
                        splices.push(splice);
                        self.heed_all_arguments(file, spot);
                    }
                    Err(reason) if spot.site() == self.origin.site() => return Err(spot.refusal(&reason)),
                    Err(reason) => self.doubt(spot, &reason),
                },
                Use::Naming => {}
                Use::Value if self.change.leaves_calls() => self.remark("it is used as a value", spot),
                _ if self.change.leaves_calls() => {}
                Use::Bare if self.change.allows_no_arguments() => {}
                Use::Bare => self.doubt(spot, "it has no list of arguments"),
                Use::Value => self.doubt(spot, "it is used as a value"),
                Use::Obscure(reason) => self.doubt(spot, reason),
                Use::Call { arguments, receivers } if done.insert(arguments.list.inside.start) => {
                    self.call(file, spot, (arguments, *receivers), &mut splices);
                    if bodies.iter().any(|it| encloses(&it.range, &spot.range))
                        && self.change.passed.iter().any(Option::is_some)
                    {
                        self.remark(
                            "these calls inside it pass the given argument, and not its own new parameter",
                            spot,
                        );
                    }
                }
                Use::Call { .. } => {}
            }
        }
        let Some((first, _)) = uses.first() else { return Ok(TextEdit::default()) };
        let source = first.file.source();
        let edit = TextEdit::new(splices.into_iter().map(|splice| source.spell(splice)).collect());
        Ok(edit.map_err(|overlap| Error::Refused(format!("{}: {overlap}", first.path)))?.trimmed(source.text()))
    }

    fn declaration(&self, file: &Parsed, spot: &Spot) -> Result<Splice, String> {
        let symbol = spot.declared().ok_or("it is no function")?;
        let holder = self.holders.iter().find(|holder| holder.owner_name() == spot.owner_name());
        let takes_defaults = holder.is_none_or(|holder| holder.site() == spot.site());
        let written = (spot.site() == self.origin.site()).then_some(self.written);
        Declaration { file, symbol, takes_defaults, written }.rewritten(self.change)
    }

    fn heed_all_arguments(&mut self, file: &Parsed, function: &Spot) {
        let word = file.language().conventions.all_arguments.filter(|_| !self.change.leaves_calls());
        for used in word.iter().flat_map(|word| Spot::all_named(&function.path, &function.file, word)) {
            let is_inside = function.declared().is_some_and(|it| encloses(&it.range, &used.range));
            if is_inside && !file.is_member_name(&used.range) {
                self.doubt(&used, "it reads the arguments by their places");
            }
        }
    }

    fn call(
        &mut self,
        file: &Parsed,
        spot: &Spot,
        (arguments, receivers): (&Arguments, usize),
        splices: &mut Vec<Splice>,
    ) {
        let mut left = splices.clone();
        let given = |(argument, item): (&Argument, &Range<usize>)| {
            let value = take_spliced(file.text(), argument.value.clone(), &mut left);
            let value = if argument.form == ArgumentForm::Unbracketed { format!("({value})") } else { value };
            Given { whole: format!("{}{value}", &file.text()[item.start..argument.value.start]), value }
        };
        let given = Vec::from_iter(arguments.each.iter().zip(&arguments.list.items).map(given));
        let call = Call { arguments, given: &given, receivers, conventions: &file.language().conventions };
        match call.rewritten(self.change) {
            Ok(items) => {
                self.heed_effects(spot, arguments, &items);
                left.push(rearranged(file, &arguments.list, &items));
                *splices = left;
            }
            Err(reason) => self.doubt(spot, &reason),
        }
    }

    fn heed_effects(&mut self, spot: &Spot, arguments: &Arguments, items: &[Item]) {
        let order = Vec::from_iter(items.iter().filter_map(|item| item.origin));
        let is_constant = |index: usize| {
            let text = &spot.file.source().text()[arguments.each[index].value.clone()];
            text.parse::<f64>().is_ok() || is_quoted(text)
        };
        for index in (0..arguments.each.len()).filter(|index| arguments.each[*index].may_have_effects) {
            let Some(place) = order.iter().position(|own| *own == index) else {
                self.remark("a dropped argument may have had side effects", spot);
                continue;
            };
            if order.iter().enumerate().any(|(at, other)| (at < place) != (*other < index) && !is_constant(*other)) {
                self.remark("a reordered argument may have side effects", spot);
            }
        }
    }
}
