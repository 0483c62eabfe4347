//! What a linker would do with the symbols that are known. Pure.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::target::{Input, Kind, Target};
use crate::toolchains::cpp::symbols::{Definition, Symbols};

/// Shared libraries link each other no deeper, unless they do so in a circle.
const MAX_DEPTH: usize = 16;

pub struct Linker<'a> {
    targets: &'a [Target],
    /// For each object. `None` where it is not known.
    tables: Vec<Option<&'a Symbols>>,
    definers: HashMap<&'a str, Vec<usize>>,
}

#[derive(Default)]
pub struct Linked<'a> {
    /// Each with an object that needs it. A library from outside the build may still have it.
    pub undefined: BTreeMap<&'a str, usize>,
    pub twice: BTreeMap<&'a str, [usize; 2]>,
    /// The objects that are taken in any case, and are not known.
    pub unknown: BTreeSet<usize>,
    defined: HashMap<&'a str, (usize, Definition)>,
    /// What shared libraries define.
    imported: HashSet<&'a str>,
    needs: Vec<(&'a str, usize)>,
    /// What its shared libraries leave open. The program must supply that in the end.
    passed_on: Vec<(&'a str, usize)>,
    taken: HashSet<usize>,
}

impl<'a> Linker<'a> {
    pub fn new(targets: &'a [Target], tables: Vec<Option<&'a Symbols>>) -> Self {
        let mut definers = HashMap::<_, Vec<_>>::new();
        for (object, table) in tables.iter().enumerate() {
            let defined = table.iter().flat_map(|table| table.defined.keys());
            defined.for_each(|symbol| definers.entry(&**symbol).or_default().push(object));
        }
        Self { targets, tables, definers }
    }

    pub fn definers(&self, symbol: &str) -> &[usize] {
        self.definers.get(symbol).map_or(&[], Vec::as_slice)
    }

    pub fn strong_definers(&self, symbol: &str) -> Vec<usize> {
        let is_strong = |object: &usize| self.tables[*object].is_some_and(|table| table.defined[symbol].is_strong);
        self.definers(symbol).iter().copied().filter(is_strong).collect()
    }

    pub fn users(&self, symbol: &str) -> Vec<usize> {
        (0..self.tables.len())
            .filter(|it| self.tables[*it].is_some_and(|table| table.needed.contains(symbol)))
            .collect()
    }

    /// `searches_back` takes from an archive also what later inputs need, as only some linkers do.
    pub fn link(&self, target: usize, searches_back: bool) -> Linked<'a> {
        self.link_at(target, searches_back, &mut HashMap::new(), 0)
    }

    fn link_at(
        &self,
        target: usize,
        searches_back: bool,
        done: &mut HashMap<usize, Linked<'a>>,
        depth: usize,
    ) -> Linked<'a> {
        let (own, mut linked) = (&self.targets[target], Linked::default());
        linked.needs.extend(own.objects().next().filter(|_| own.kind == Kind::Program).map(|first| ("main", first)));
        for round in 0.. {
            let taken = linked.taken.len();
            for input in &own.inputs {
                match *input {
                    Input::Object(object) => self.take(object, &mut linked),
                    Input::Target(other) | Input::Whole(other) if self.targets[other].kind != Kind::Archive => {
                        if round == 0 && depth < MAX_DEPTH {
                            if !done.contains_key(&other) {
                                let library = self.link_at(other, searches_back, done, depth + 1);
                                done.insert(other, library);
                            }
                            linked.import(&done[&other], own.kind == Kind::Program);
                        }
                    }
                    Input::Whole(archive) => self.targets[archive].objects().for_each(|it| self.take(it, &mut linked)),
                    Input::Target(archive) => self.search(&self.targets[archive], &mut linked),
                }
            }
            if !(searches_back || own.rules.searches_back) || linked.taken.len() == taken {
                break;
            }
        }
        let open = Vec::from_iter(linked.needs.iter().filter(|(symbol, _)| !linked.has(symbol)).rev().copied());
        linked.undefined.extend(open);
        linked
    }

    fn search(&self, archive: &Target, linked: &mut Linked<'a>) {
        let members = HashMap::<usize, usize>::from_iter(archive.objects().enumerate().map(|(place, it)| (it, place)));
        let mut next = 0;
        while let Some(&(symbol, _)) = linked.needs.get(next) {
            next += 1;
            let definers = self.definers(symbol).iter().filter(|it| members.contains_key(it) && !linked.has(symbol));
            if let Some(&first) = definers.min_by_key(|object| members[object]) {
                self.take(first, linked);
            }
        }
    }

    fn take(&self, object: usize, linked: &mut Linked<'a>) {
        if !linked.taken.insert(object) {
            return;
        }
        let Some(table) = self.tables[object] else { return linked.unknown.extend([object]) };
        for (symbol, &definition) in &table.defined {
            match linked.defined.get(&**symbol) {
                Some(&(first, earlier)) if earlier.is_strong => {
                    linked.twice.extend(definition.is_strong.then_some((&**symbol, [first, object])));
                }
                _ => drop(linked.defined.insert(symbol, (object, definition))),
            }
        }
        let mut needed = Vec::from_iter(table.needed.iter().map(|symbol| (&**symbol, object)));
        needed.sort_unstable();
        linked.needs.extend(needed);
    }
}

impl<'a> Linked<'a> {
    fn has(&self, symbol: &str) -> bool {
        self.defined.contains_key(symbol) || self.imported.contains(symbol)
    }

    fn import(&mut self, library: &Self, is_program: bool) {
        self.imported.extend(library.defined.iter().filter(|(_, (_, it))| !it.is_hidden).map(|(symbol, _)| symbol));
        let passed_on = library.passed_on.iter().copied().filter(|(symbol, _)| !library.has(symbol));
        let open = library.undefined.iter().map(|(symbol, user)| (*symbol, *user)).chain(passed_on);
        if is_program { &mut self.needs } else { &mut self.passed_on }.extend(open);
        self.unknown.extend(&library.unknown);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `+a` defines, `~a` defines weakly, `.a` defines and hides, and a bare name is needed.
    fn table(words: &str) -> Symbols {
        let mut symbols = Symbols::default();
        for word in words.split(' ') {
            let definition = Definition { is_strong: !word.starts_with('~'), is_hidden: word.starts_with('.') };
            match word.strip_prefix(['+', '~', '.']) {
                Some(name) => drop(symbols.defined.insert(name.into(), definition)),
                None => drop(symbols.needed.insert(word.into())),
            }
        }
        symbols
    }

    /// The first object is the program's own, and each further list is a library.
    fn faults(main: &str, libraries: &[(Kind, &[&str])], searches_back: bool) -> String {
        let (mut tables, mut targets) =
            (vec![table(main)], vec![Target { inputs: vec![Input::Object(0)], ..Target::default() }]);
        for (kind, members) in libraries {
            let inputs = (tables.len()..).take(members.len()).map(Input::Object).collect();
            tables.extend(members.iter().map(|member| table(member)));
            let place = targets.len();
            targets[0].inputs.push(Input::Target(place));
            targets.push(Target { kind: *kind, inputs, ..Target::default() });
        }
        let linked = Linker::new(&targets, tables.iter().map(Some).collect()).link(0, searches_back);
        Vec::from_iter(
            linked
                .undefined
                .keys()
                .map(|it| format!("no {it}"))
                .chain(linked.twice.keys().map(|it| format!("two {it}"))),
        )
        .join(", ")
    }

    #[test]
    fn only_the_members_that_are_needed_count() {
        let archive: &[&str] = &["+a b", "+b ~w", "+c gone +w", "+d +a"];
        assert_eq!(faults("+main a ~w", &[(Kind::Archive, archive)], false), "");
        assert_eq!(faults("+main c", &[(Kind::Archive, archive)], false), "no gone");
        assert_eq!(faults("+main a d", &[(Kind::Archive, archive)], false), "two a");
        assert_eq!(faults("a", &[(Kind::Archive, archive)], false), "no main");
    }

    #[test]
    fn an_earlier_archive_is_searched_again_only_by_some_linkers() {
        let archives: &[(Kind, &[&str])] = &[(Kind::Archive, &["+b"]), (Kind::Archive, &["+a b"])];
        assert_eq!([false, true].map(|searches_back| faults("+main a", archives, searches_back)), ["no b", ""]);
    }

    #[test]
    fn a_shared_library_hides_some_symbols_and_passes_on_what_it_needs() {
        assert_eq!(faults("+main a h +b", &[(Kind::Shared, &["+a .h +b", "+c gone b"])], false), "no gone, no h");
    }
}
