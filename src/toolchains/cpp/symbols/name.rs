//! From a linker's symbol to the words that the source spells. Demanglers know nothing of modules.

use std::fmt;

#[rustfmt::skip]
const ARITHMETIC: &[&str] = &[
    "floor", "ceil", "round", "lround", "llround", "trunc", "rint", "lrint", "llrint", "nearbyint", "fma", "fmax", "fmin",
    "fmod", "sqrt", "cbrt", "hypot", "pow", "exp", "exp2", "log", "log2", "log10", "sin", "cos", "tan", "asin", "acos",
    "atan", "atan2", "sinh", "cosh", "tanh",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name<'a> {
    symbol: &'a str,
    /// Its scopes, and last its own name. A constructor and a vtable go by their class's name.
    pub path: Vec<&'a str>,
    /// Code can use it without spelling its name: a constructor, a destructor, an operator, a vtable.
    pub is_unspelt: bool,
}

impl<'a> Name<'a> {
    pub fn of(symbol: &'a str) -> Self {
        let mut name = Self { symbol, path: Vec::new(), is_unspelt: false };
        match (symbol.strip_prefix("_Z"), symbol.strip_prefix('?')) {
            (Some(itanium), _) => name.read_itanium(itanium),
            (_, Some(microsoft)) => name.read_microsoft(microsoft),
            _ => name.path.extend(symbol.split('@').find(|part| !part.is_empty())),
        }
        name
    }

    pub fn own(&self) -> &'a str {
        self.path.last().copied().unwrap_or_default()
    }

    pub fn owner(&self) -> Option<&'a str> {
        self.path.iter().rev().nth(1).copied()
    }

    /// Whether the compiler or the standard library provides it. A module's initialiser comes with its interface.
    pub fn is_the_toolchains(&self) -> bool {
        let is_reserved = |word: &str| {
            word.strip_prefix('_').is_some_and(|rest| rest.starts_with(|it: char| it == '_' || it.is_ascii_uppercase()))
        };
        const ALLOCATION: [&str; 9] =
            ["_Znw", "_Zna", "_Zdl", "_Zda", "??2@", "??3@", "??_U@", "??_V@", "??_7type_info@"];
        // These lie in a library that a program must ask for.
        let is_atomic = |word: &str| word.starts_with("__atomic_");
        // Projects specialise these, and may define their members in a source.
        let is_library = |first: &str| first == "std" && !self.path.iter().any(|it| ["hash", "formatter"].contains(it));
        self.path.first().is_none_or(|first| is_library(first) || (is_reserved(first) && !is_atomic(first)))
            || ALLOCATION.iter().any(|start| self.symbol.starts_with(start))
    }

    /// Whether it is a function of the maths library that a compiler may work out itself, or do by an instruction.
    pub fn is_arithmetic(&self) -> bool {
        [Some(self.symbol), self.symbol.strip_suffix(['f', 'l'])]
            .into_iter()
            .flatten()
            .any(|it| ARITHMETIC.contains(&it))
    }

    fn read_itanium(&mut self, mut rest: &'a str) {
        if rest.starts_with("GI") {
            return;
        } else if rest.starts_with(['T', 'G']) {
            self.is_unspelt = !rest.starts_with("TW") && !rest.starts_with("TH");
            let is_thunk = matches!(rest.get(..2), Some("Th" | "Tv" | "Tc"));
            rest = rest.get(rest.find('N').filter(|_| is_thunk).unwrap_or(2)..).unwrap_or_default();
        }
        rest = rest.trim_start_matches('Z');
        let is_nested = rest.starts_with('N');
        if is_nested {
            rest = rest[1..].trim_start_matches(['V', 'K', 'R', 'O', 'H']);
        }
        loop {
            rest = match rest.as_bytes() {
                [b'W', b'P', ..] => counted(&rest[2..]).1,
                [b'W' | b'B', ..] => counted(&rest[1..]).1,
                [b'L', ..] => &rest[1..],
                [b'I', ..] => past_arguments(rest),
                [b'S', b'a'..=b'z', ..] => {
                    self.path.push("std");
                    &rest[2..]
                }
                [b'0'..=b'9', ..] => {
                    let (word, after) = counted(rest);
                    self.path.push(word);
                    if is_nested { after } else { return }
                }
                [b'C' | b'D', ..] => return self.is_unspelt = true,
                [b'a'..=b'z', ..] => {
                    self.path.push("operator");
                    return self.is_unspelt = true;
                }
                _ => return,
            };
        }
    }

    fn read_microsoft(&mut self, mut rest: &'a str) {
        let mut is_operator = false;
        if let Some(template) = rest.strip_prefix("?$") {
            rest = template;
        } else if let Some(special) = rest.strip_prefix('?') {
            (self.is_unspelt, is_operator) = (true, !special.starts_with(['0', '1', '_']));
            rest = special.get(1 + usize::from(special.starts_with('_'))..).unwrap_or_default();
        }
        let parts = rest.split('@').take_while(|part| !part.is_empty()).map(|part| part.trim_start_matches(['?', '$']));
        self.path.extend(is_operator.then_some("operator").into_iter().chain(parts));
        self.path.reverse();
    }
}

/// A word that comes after its length, and the rest.
fn counted(text: &str) -> (&str, &str) {
    let (digits, rest) = text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len()));
    digits.parse().ok().and_then(|length| rest.split_at_checked(length)).unwrap_or_default()
}

/// Skips a template's arguments, or else all: an expression among them is not understood.
fn past_arguments(mut rest: &str) -> &str {
    let mut depth = 0;
    let past = |text: &'_ str, end: char| text.find(end).map_or(text.len(), |at| at + 1);
    loop {
        let length = match rest.as_bytes() {
            [] | [b'X', ..] | [b'D', b't' | b'T', ..] => return "",
            [b'0'..=b'9', ..] => rest.len() - counted(rest).1.len(),
            [b'S' | b'D', b'a'..=b'z', ..] => 2,
            [b'S' | b'T' | b'A', ..] => past(rest, '_'),
            [b'L', b'a'..=b'z', ..] => past(rest, 'E'),
            [b'L', ..] => return "",
            [mark, ..] => {
                depth += i32::from(b"INJF".contains(mark)) - i32::from(*mark == b'E');
                1
            }
        };
        rest = rest.get(length..).unwrap_or_default();
        if depth == 0 {
            return rest;
        }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mangled = Some(self.symbol).filter(|symbol| symbol.starts_with("_Z"));
        let whole = mangled.and_then(|symbol| cpp_demangle::Symbol::new(symbol).ok()?.demangle().ok());
        let kind = match mangled.and_then(|symbol| symbol.get(2..4)) {
            Some("TV") => "the vtable of ",
            _ if self.is_unspelt && self.own() != "operator" => "a constructor or destructor of ",
            _ => "",
        };
        formatter.write_str(&whole.unwrap_or_else(|| format!("{kind}{}", self.path.join("::"))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_gives_the_words_of_its_source() {
        for (symbol, path, is_unspelt) in [
            ("gross", "gross", false),
            ("_Z5grossi", "gross", false),
            ("_ZNK3geo3Box4sizeB5cxx11Ev", "geo Box size", false),
            ("_ZN3geoW3geoWP5units4areaENS_S0_6MetresE", "geo area", false),
            ("_ZW4till4openv", "open", false),
            ("_ZN3BoxISt6vectorIiSaIiEELi3EE3getEv", "Box get", false),
            ("_ZN3geo3BoxC2Ei", "geo Box", true),
            ("_ZTV3Box", "Box", true),
            ("_ZThn8_N3Box4drawEv", "Box draw", true),
            ("_ZN3BoxplERKS_", "Box operator", true),
            ("_ZNSt6vectorIiSaIiEE5clearEv", "std vector clear", false),
            ("_ZGIW3geo", "", false),
            ("?size@Box@geo@@QEBAHXZ", "geo Box size", false),
            ("??0Box@@QEAA@XZ", "Box", true),
        ] {
            let name = Name::of(symbol);
            assert_eq!((&*name.path.join(" "), name.is_unspelt), (path, is_unspelt), "{symbol}");
        }
        assert!(["_Znwm", "_ZNSo3putEc", "__cxa_throw"].iter().all(|symbol| Name::of(symbol).is_the_toolchains()));
        assert!(!Name::of("_ZNKSt4hashI3BoxEclERKS0_").is_the_toolchains());
        assert_eq!(Name::of("_Z5grossi").to_string(), "gross(int)");
        assert_eq!(Name::of("_ZN3geoW3geo4areaEi").to_string(), "geo::area");
    }

    #[test]
    fn a_fuzzed_symbol_has_only_names_that_it_spells() {
        let samples = [
            "_ZNK3geoW5units6MetresIiLi3EE5countB5cxx11Ev",
            "_ZTVN3geo3BoxE",
            "_ZN1AC2ERKS_",
            "?area@Box@geo@@QEBAHXZ",
            "año",
        ];
        crate::fuzz::run(&samples, |symbol| {
            let name = Name::of(symbol);
            assert!(name.path.iter().all(|word| symbol.contains(word) || ["std", "operator"].contains(word)));
        });
    }
}
