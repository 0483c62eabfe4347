//! The module graph as a reader wants it: by module, with who imports what. Pure.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use super::{Imported, Unit, UnitKind};

#[derive(Default)]
pub struct Graph {
    modules: BTreeMap<String, Module>,
}

/// A module, a partition or a header unit: anything that is declared or imported.
#[derive(Default)]
pub struct Module {
    pub name: String,
    /// The unit that gives it a BMI, or several where programs have namesakes. None for a library's or an unknown one.
    pub interfaces: Vec<Arc<Unit>>,
    /// Its implementation units and partitions.
    pub parts: Vec<Arc<Unit>>,
    /// The units with an `import` of it.
    pub importers: Vec<Arc<Unit>>,
}

/// A module that another one imports.
pub struct Dependency<'a> {
    pub module: &'a Module,
    pub direct: bool,
    pub exported: bool,
}

impl Graph {
    pub fn new(units: impl IntoIterator<Item = Arc<Unit>>) -> Self {
        let mut graph = Self::default();
        for unit in units {
            if let Some(name) = unit.provides() {
                graph.entry(name).interfaces.push(unit.clone());
            }
            if let Some(primary) = unit.primary().filter(|_| unit.kind != UnitKind::Interface) {
                graph.entry(primary).parts.push(unit.clone());
            }
            for name in unit.written_imports() {
                graph.entry(&name).importers.push(unit.clone());
            }
        }
        graph
    }

    fn entry(&mut self, name: &str) -> &mut Module {
        self.modules.entry(name.to_owned()).or_insert_with(|| Module { name: name.to_owned(), ..Module::default() })
    }

    /// Leaves out some units, the modules that only they provide, and those that only they name.
    pub fn without(mut self, is_left_out: impl Fn(&Unit) -> bool) -> Self {
        self.modules.retain(|_, module| {
            let was_provided = !module.interfaces.is_empty();
            for units in [&mut module.interfaces, &mut module.parts, &mut module.importers] {
                units.retain(|unit| !is_left_out(unit));
            }
            let is_named = !module.parts.is_empty() || !module.importers.is_empty();
            if was_provided { !module.interfaces.is_empty() } else { is_named }
        });
        self
    }

    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        self.modules.values()
    }

    pub fn module(&self, name: &str) -> Option<&Module> {
        self.modules.get(name)
    }

    /// What the module's interface imports, the direct ones first. A module in a cycle is among its own.
    pub fn imports<'a>(&'a self, module: &'a Module, transitive: bool) -> Vec<Dependency<'a>> {
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        let mut pending = VecDeque::from([(module, true)]);
        while let Some((importer, direct)) = pending.pop_front() {
            for import in importer.interfaces.iter().flat_map(|unit| &unit.imports) {
                if let Some(module) = self.module(&import.what.to_string()).filter(|it| seen.insert(&it.name)) {
                    found.push(Dependency { module, direct, exported: direct && import.exported });
                    pending.extend(transitive.then_some((module, false)));
                }
            }
        }
        found
    }

    /// The units that import the module, each with whether it does so directly. The direct ones come first.
    pub fn importers<'a>(&'a self, module: &'a Module, transitive: bool) -> Vec<(&'a Unit, bool)> {
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        let mut pending = VecDeque::from([(module, true)]);
        while let Some((imported, direct)) = pending.pop_front() {
            let implementations = imported.implementations().filter(|_| !direct);
            for unit in imported.importers.iter().chain(implementations).filter(|unit| seen.insert(&unit.file)) {
                found.push((&**unit, direct));
                let provided = unit.provides().and_then(|name| self.module(name)).filter(|_| transitive);
                pending.extend(provided.map(|module| (module, false)));
            }
        }
        found
    }
}

impl Module {
    pub fn kind(&self) -> &'static str {
        match self.interfaces.first() {
            Some(unit) => unit.kind.as_str(),
            None if self.name.starts_with(['<', '"']) => "header unit",
            None if self.name == "std" || self.name == "std.compat" => "standard library",
            None => "no source here",
        }
    }

    fn implementations(&self) -> impl Iterator<Item = &Arc<Unit>> {
        self.parts.iter().filter(|unit| unit.kind == UnitKind::Implementation)
    }
}

impl Unit {
    /// The names after `import`, so without an implementation unit's own module.
    pub fn written_imports(&self) -> BTreeSet<String> {
        let is_implied = |what: &Imported| {
            self.kind == UnitKind::Implementation
                && matches!(what, Imported::Module(name) if Some(&**name) == self.primary())
        };
        self.imports.iter().filter(|import| !is_implied(&import.what)).map(|import| import.what.to_string()).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::text::Source;
    use crate::toolchains::cpp::disk::Text;

    fn graph() -> Graph {
        let files = [
            ("units", "export module geo:units;\nimport std;"),
            ("geo", "export module geo;\nexport import :units;"),
            ("impl", "module geo;"),
            ("report", "export module report;\nimport geo;"),
            ("app", "import report;"),
        ];
        Graph::new(files.map(|(file, text)| Arc::new(Unit::new(Path::new(file), &Text::of(&Source::new(text)), &[]))))
    }

    #[test]
    fn imports_are_followed_only_on_request() {
        let graph = graph();
        let imports = |transitive| -> Vec<_> {
            graph.imports(graph.module("report").unwrap(), transitive).iter().map(|it| it.module.name.clone()).collect()
        };
        assert_eq!(imports(false), ["geo"]);
        assert_eq!(imports(true), ["geo", "geo:units", "std"]);
    }

    #[test]
    fn an_implementation_unit_is_a_part_of_its_module_and_an_importer_of_what_that_imports() {
        let graph = graph();
        let importers = |name, transitive| -> Vec<_> {
            let found = graph.importers(graph.module(name).unwrap(), transitive);
            found.iter().map(|(unit, _)| unit.file.display().to_string()).collect()
        };
        assert_eq!(importers("geo", false), ["report"]);
        assert_eq!(importers("geo:units", true), ["geo", "report", "impl", "app"]);
        assert_eq!(graph.module("geo").unwrap().parts.len(), 2);
    }
}
