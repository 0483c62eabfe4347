//! The new arguments of one call.

use super::change::Change;
use super::formals::{Formal, Passing};
use crate::ops::Item;
use crate::syntax::{ArgumentForm, Arguments, Conventions, is_word, tokens};

/// An argument as the call has it, with any call inside it rewritten already.
pub struct Given {
    pub whole: String,
    pub value: String,
}

pub struct Call<'a> {
    pub arguments: &'a Arguments,
    pub given: &'a [Given],
    /// How many of the first arguments stand for the object.
    pub receivers: usize,
    pub conventions: &'a Conventions,
}

/// The indices of a call's arguments.
struct Bound {
    /// For each old parameter.
    bound: Vec<Vec<usize>>,
    /// For the further parameters of an override. They stay last.
    extra: Vec<usize>,
}

/// What a new parameter gets.
enum Value {
    Old(usize),
    New(String),
    Several(Vec<usize>),
    Nothing,
}

impl Call<'_> {
    /// Fails with the reason why nobody can tell what the call passes, or how it could pass it.
    pub fn rewritten(&self, change: &Change) -> Result<Vec<Item>, String> {
        let Bound { bound, extra } = self.bound(change)?;
        let (labelled_extra, plain_extra): (Vec<_>, Vec<_>) = extra.into_iter().partition(|it| self.is_labelled(*it));
        let values = (0..change.new.each.len()).map(|index| self.value(change, &bound, index));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        let must_be_plain = |index: usize| match (&values[index], change.new.each[index].passing) {
            _ if !plain_extra.is_empty() => change.new.each[index].has_place(),
            (Value::Nothing, _) => false,
            (_, passing) => matches!(passing, Passing::ByPlace | Passing::Rest),
        };
        let last_plain = (0..values.len()).rfind(|index| must_be_plain(*index));
        let mut plain = Vec::from_iter((0..self.receivers).map(|index| self.kept(index)));
        let (mut labelled, mut has_gap) = (Vec::new(), false);
        for (index, (formal, value)) in change.new.each.iter().zip(values).enumerate() {
            let is_forced = Some(index) <= last_plain && formal.has_place();
            let was_labelled = matches!(value, Value::Old(old) if self.is_labelled(old));
            has_gap |= !is_forced && formal.has_place() && (was_labelled || matches!(value, Value::Nothing));
            let (origin, text) = match value {
                Value::Nothing if is_forced => {
                    (None, self.conventions.absent_argument.map_or_else(|| spelt_default(formal), |it| Ok(it.into()))?)
                }
                Value::Nothing => continue,
                Value::Several(all) => {
                    let list = if formal.passing == Passing::Rest { &mut plain } else { &mut labelled };
                    list.extend(all.into_iter().map(|index| self.kept(index)));
                    continue;
                }
                Value::Old(old) => (Some(old), self.given[old].value.clone()),
                Value::New(text) => (None, text),
            };
            match (self.conventions.labelled_argument, formal.name.as_deref()) {
                _ if formal.passing == Passing::Labels => labelled.push(Item { origin, text }),
                (Some(sign), Some(name)) if formal.has_label() && !is_forced && (has_gap || !formal.has_place()) => {
                    labelled.push(match origin.filter(|_| was_labelled) {
                        Some(old) => self.kept(old),
                        None => Item { origin, text: format!("{name}{sign}{text}") },
                    });
                }
                _ => plain.push(Item { origin, text }),
            }
        }
        plain.extend(plain_extra.into_iter().map(|index| self.kept(index)));
        labelled.extend(labelled_extra.into_iter().map(|index| self.kept(index)));
        // Labelled arguments keep the order in which they are worked out.
        let is_spread =
            |item: &Item| item.origin.is_some_and(|it| self.arguments.each[it].form == ArgumentForm::SpreadLabels);
        labelled.sort_by_key(|item| (is_spread(item), item.origin.unwrap_or(usize::MAX)));
        Ok(plain.into_iter().chain(labelled).collect())
    }

    fn kept(&self, index: usize) -> Item {
        Item { origin: Some(index), text: self.given[index].whole.clone() }
    }

    fn is_labelled(&self, index: usize) -> bool {
        matches!(self.arguments.each[index].form, ArgumentForm::Labelled(_))
    }

    fn bound(&self, change: &Change) -> Result<Bound, String> {
        const SPREAD: &str = "a spread argument hides what it passes";
        let old = &change.old.each;
        let (mut bound, mut places) = (vec![Vec::new(); old.len()], (0..old.len()).filter(|it| old[*it].has_place()));
        let mut extra = Vec::new();
        let taking = |passing| old.iter().position(|formal| formal.passing == passing);
        let mut objects = self.arguments.each.iter().take(self.receivers);
        if objects.len() < self.receivers || objects.any(|object| object.form != ArgumentForm::Plain) {
            return Err("its first argument is not plainly the object".to_owned());
        }
        for (index, argument) in self.arguments.each.iter().enumerate().skip(self.receivers) {
            let parameter = match &argument.form {
                ArgumentForm::Plain | ArgumentForm::Unbracketed => places.next().or(taking(Passing::Rest)),
                ArgumentForm::Labelled(label) => {
                    let named = old.iter().position(|formal| formal.has_label() && formal.key() == Some(label));
                    named.or(taking(Passing::Labels))
                }
                ArgumentForm::Spread => Some(taking(Passing::Rest).filter(|_| places.next().is_none()).ok_or(SPREAD)?),
                ArgumentForm::SpreadLabels => Some(taking(Passing::Labels).ok_or(SPREAD)?),
            };
            parameter.map_or(&mut extra, |parameter| &mut bound[parameter]).push(index);
        }
        let has_labels = self.arguments.each.iter().any(|argument| argument.form == ArgumentForm::SpreadLabels);
        for formal in old.iter().zip(&bound).filter(|(it, given)| it.takes_one() && given.is_empty()).map(|it| it.0) {
            if has_labels && formal.has_label() {
                return Err(SPREAD.to_owned());
            } else if !formal.is_optional() && self.conventions.absent_argument.is_none() {
                return Err(format!("no argument of its own stands for {}", formal.shown()));
            }
        }
        Ok(Bound { bound, extra })
    }

    fn value(&self, change: &Change, bound: &[Vec<usize>], index: usize) -> Result<Value, String> {
        let formal = &change.new.each[index];
        let Some(origin) = change.origins[index] else {
            return Ok(change.passed[index].clone().map_or(Value::Nothing, Value::New));
        };
        let old = &change.old.each[origin];
        Ok(match &bound[origin][..] {
            // The call relied on a default that the parameter no longer has.
            [] if old.is_optional() && !formal.is_optional() => match old.default() {
                Some(_) => Value::New(spelt_default(old)?),
                None => self.conventions.absent_argument.map_or(Value::Nothing, |it| Value::New(it.to_owned())),
            },
            [] => Value::Nothing,
            [only] if formal.takes_one() => Value::Old(*only),
            all => Value::Several(all.to_vec()),
        })
    }
}

/// Only a literal means the same in a caller as it does in the declaration.
fn spelt_default(formal: &Formal) -> Result<String, String> {
    const CONSTANTS: [&str; 9] = ["False", "NULL", "None", "True", "false", "null", "nullptr", "true", "undefined"];
    let default = formal.default().ok_or_else(|| format!("it passes nothing for {}", formal.shown()))?;
    let is_name =
        |token: &str| token.starts_with(|it: char| is_word(it) && !it.is_numeric()) && !CONSTANTS.contains(&token);
    match tokens(default).any(is_name) {
        true => Err(format!(
            "it relies on the default `{default}` of {}, which may mean something else here",
            formal.shown()
        )),
        false => Ok(default.to_owned()),
    }
}
