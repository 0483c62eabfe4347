//! The symbols that an edit changes, and what can come of them.

use std::collections::BTreeMap;

use super::tables::Tables;
use crate::check::Side;
use crate::toolchains::cpp::symbols::{Symbol, Symbols};

/// What the changed objects now do otherwise, each symbol with the objects that do it.
#[derive(Default)]
pub struct Suspects {
    pub lost: BTreeMap<Symbol, Vec<usize>>,
    pub added: BTreeMap<Symbol, Vec<usize>>,
    pub wanted: BTreeMap<Symbol, Vec<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trouble {
    /// This object needs it.
    Undefined(usize),
    /// Only some linkers would look back to the archive that has it.
    OutOfOrder(usize),
    Twice([usize; 2]),
    /// This object bears on it, and its symbols cannot be had.
    Unreadable(usize),
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub symbol: Symbol,
    pub trouble: Trouble,
    /// The target whose link fails. `None` where no link comes to it.
    pub target: Option<usize>,
}

impl Suspects {
    pub fn of(tables: &Tables) -> Self {
        let (mut suspects, empty) = (Self::default(), Symbols::default());
        for &object in &tables.changed {
            let Some(after) = tables.get(object, Side::After) else { continue };
            let before = tables.get(object, Side::Before).unwrap_or(&empty);
            let note =
                |list: &mut BTreeMap<_, Vec<_>>, symbol: &Symbol| list.entry(symbol.clone()).or_default().push(object);
            let went = before
                .defined
                .iter()
                .filter(|(symbol, old)| after.defined.get(*symbol).is_none_or(|new| new.is_hidden && !old.is_hidden));
            went.for_each(|(symbol, _)| note(&mut suspects.lost, symbol));
            let came = after.strong().filter(|symbol| before.defined.get(*symbol).is_none_or(|old| !old.is_strong));
            came.for_each(|symbol| note(&mut suspects.added, symbol));
            after.needed.difference(&before.needed).for_each(|symbol| note(&mut suspects.wanted, symbol));
        }
        suspects
    }

    pub fn is_empty(&self) -> bool {
        self.lost.is_empty() && self.added.is_empty() && self.wanted.is_empty()
    }
}

impl Trouble {
    pub fn objects(&self) -> &[usize] {
        match self {
            Self::Undefined(object) | Self::OutOfOrder(object) | Self::Unreadable(object) => {
                std::slice::from_ref(object)
            }
            Self::Twice(objects) => objects,
        }
    }
}
