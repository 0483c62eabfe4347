//! What one object file or library defines and needs.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::name::Name;

/// As a linker for ELF would spell it.
pub type Symbol = Box<str>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbols {
    pub defined: HashMap<Symbol, Definition>,
    /// Without those that may stay undefined.
    pub needed: HashSet<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "u8", into = "u8")]
pub struct Definition {
    /// A second one is an error. That of an inline function or a template is not strong.
    pub is_strong: bool,
    /// A shared library keeps it to itself.
    pub is_hidden: bool,
}

impl From<u8> for Definition {
    fn from(bits: u8) -> Self {
        Self { is_strong: bits & 1 != 0, is_hidden: bits & 2 != 0 }
    }
}

impl From<Definition> for u8 {
    fn from(definition: Definition) -> Self {
        Self::from(definition.is_strong) | Self::from(definition.is_hidden) << 1
    }
}

impl Symbols {
    pub fn strong(&self) -> impl Iterator<Item = &Symbol> {
        self.defined.iter().filter(|(_, definition)| definition.is_strong).map(|(symbol, _)| symbol)
    }

    /// Most are the standard library's, which no edit takes away.
    pub fn without_the_toolchains(mut self) -> Self {
        self.defined.retain(|symbol, _| !Name::of(symbol).is_the_toolchains());
        self.needed.retain(|symbol| !Name::of(symbol).is_the_toolchains());
        self
    }
}

/// Without what only some targets put before a name: an underscore, and the mark of an import from a DLL.
pub fn symbol_of(spelt: &str, has_underscore: bool) -> Symbol {
    let spelt = spelt.strip_prefix("__imp_").unwrap_or(spelt);
    spelt.strip_prefix('_').filter(|_| has_underscore).unwrap_or(spelt).into()
}
