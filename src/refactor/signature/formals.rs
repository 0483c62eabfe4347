//! A function's parameters, each as a value that can be written into another list.

use crate::syntax::{Fragment, Language, Parameters, Parsed, Symbol, same_code, tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    ByPlace,
    ByPlaceOrLabel,
    ByLabel,
    /// It takes the plain arguments that are left.
    Rest,
    /// It takes the labelled arguments that are left.
    Labels,
    /// No parameter, but a sign among them, as Python's `*` and `/` are.
    Marker,
}

#[derive(Clone, Debug)]
pub struct Formal {
    pub name: Option<String>,
    /// What stands before and after the name, up to the default.
    pub around: [String; 2],
    /// With its `=`. Empty where there is none.
    pub initializer: String,
    pub passing: Passing,
    /// It is written without its type, which the next one gives.
    pub borrows_type: bool,
    /// Its index in the list that it was read from.
    pub item: usize,
}

#[derive(Clone, Debug)]
pub struct Formals {
    /// The first parameter, where that stands for the object.
    pub receiver: Option<Formal>,
    pub each: Vec<Formal>,
}

impl Formal {
    /// Without its default.
    pub fn declarator(&self) -> String {
        [&*self.around[0], self.name.as_deref().unwrap_or_default(), &self.around[1]].concat()
    }

    pub fn default(&self) -> Option<&str> {
        self.initializer.split_once('=').map(|(_, value)| value.trim())
    }

    pub fn is_optional(&self) -> bool {
        let is_marked = self.around[1].starts_with('?') || (self.name.is_none() && self.around[0].contains("}?"));
        is_marked || !self.initializer.is_empty() || !self.takes_one()
    }

    pub fn takes_one(&self) -> bool {
        self.has_place() || self.passing == Passing::ByLabel
    }

    pub fn has_place(&self) -> bool {
        matches!(self.passing, Passing::ByPlace | Passing::ByPlaceOrLabel)
    }

    pub fn has_label(&self) -> bool {
        matches!(self.passing, Passing::ByLabel | Passing::ByPlaceOrLabel)
    }

    /// A name that no other parameter of its list has.
    pub fn key(&self) -> Option<&str> {
        self.name.as_deref().filter(|name| *name != "_")
    }

    pub fn shown(&self) -> String {
        format!("`{}`", self.key().map_or_else(|| self.declarator(), str::to_owned))
    }

    pub fn is_declared_like(&self, other: &Self) -> bool {
        same_code(&self.declarator(), &other.declarator())
    }
}

impl Formals {
    pub fn of(file: &Parsed, symbol: &Symbol) -> Option<Self> {
        let (parameters, conventions) = (file.parameters(symbol)?, &file.language().conventions);
        let mut each = read(file, &parameters);
        let has_receiver = match conventions.static_decorator {
            Some(word) => {
                let is_method = file.outline().parent(symbol).is_some_and(|parent| parent.kind.is_type());
                is_method && !is_decorated(file, symbol, word) && each.first().is_some_and(Formal::has_place)
            }
            None => parameters.each.first().is_some_and(|first| first.is_receiver),
        };
        Some(Self { receiver: has_receiver.then(|| each.remove(0)), each })
    }

    /// The list that is to follow `self`. It keeps the receiver, though the text leave that out.
    pub fn succeeded_by(&self, language: &'static Language, text: &str) -> Option<Self> {
        let fragment = Fragment::within(language, language.conventions.parameter_context, text);
        let file = fragment.parsed();
        let parameters = file.parameters(file.outline().symbols().first()?)?;
        if !fragment.is_sound() || parameters.list.inside.len() != text.len() {
            return None;
        }
        let mut each = read(file, &parameters);
        let is_receiver =
            |old: &Formal| each.first().is_some_and(|first| parameters.each[0].is_receiver || first.name == old.name);
        let receiver = match &self.receiver {
            Some(old) if !is_receiver(old) => Some(old.clone()),
            Some(_) => Some(each.remove(0)),
            None => None,
        };
        Some(Self { receiver, each })
    }
}

pub fn is_decorated(file: &Parsed, symbol: &Symbol, word: &str) -> bool {
    file.prefixes(symbol).into_iter().any(|prefix| tokens(&file.text()[prefix.range]).any(|own| own.ends_with(word)))
}

fn read(file: &Parsed, Parameters { list, each }: &Parameters) -> Vec<Formal> {
    let (text, conventions) = (file.text(), &file.language().conventions);
    let written = |index: usize| &text[list.items[index].clone()];
    if each.len() == 1 && Some(written(0)) == conventions.no_parameters {
        return Vec::new();
    }
    let has_labels = conventions.labelled_argument.is_some();
    let passing = |index: usize| match written(index) {
        "*" | "/" => Passing::Marker,
        own if own.starts_with("**") && has_labels => Passing::Labels,
        _ if each[index].rank > 0 => Passing::Rest,
        _ if !has_labels || (index..each.len()).any(|later| written(later) == "/") => Passing::ByPlace,
        _ if each[..index].iter().any(|earlier| earlier.rank > 0) => Passing::ByLabel,
        _ => Passing::ByPlaceOrLabel,
    };
    let formal = |index: usize| {
        let (item, parameter) = (&list.items[index], &each[index]);
        let typed = parameter.typed.start..file.source().text_before(parameter.typed.end);
        let borrows_type = typed.start >= item.end && index + 1 < each.len() && each[index + 1].shares_type;
        // A pattern, such as `[a, b]`, has no one name.
        let name = parameter.name.clone().filter(|name| !text[item.start..name.start].starts_with(['{', '[', '(']));
        let around = match &name {
            Some(name) => [&text[item.start..name.start], &text[name.end.max(typed.start)..typed.end]],
            None => [&text[item.start..typed.end], ""],
        };
        Formal {
            name: name.map(|name| text[name].to_owned()),
            around: around.map(str::to_owned),
            initializer: text.get(typed.end..item.end).unwrap_or_default().to_owned(),
            passing: passing(index),
            borrows_type,
            item: index,
        }
    };
    (0..each.len()).map(formal).collect()
}
