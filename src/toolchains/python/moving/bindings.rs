//! The names that a Python file's imports give it.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::naming::joined;
use crate::syntax::{Import, Parsed, tokens};
use crate::toolchains::moving::{Binding, Bound, Importer, Manner, Taken, distance};

pub fn of<'a>(importer: &Importer<'a>) -> Vec<Bound<'a>> {
    let (file, mut all) = (importer.file, Vec::new());
    for import in file.imports() {
        let is_of_types = guard_of(file, &import.range).is_some();
        let manner = if import.conditional && !is_of_types { Manner::Fixed } else { Manner::Plain };
        let (module, target) = (import.module.clone(), importer.target_of(&import.module));
        let whole = Binding { local: module.clone(), taken: Taken::Module, module, target, manner, is_of_types };
        if import.names.is_empty() {
            let local = alias(file, &import.entry).map_or(whole.local.clone(), str::to_owned);
            all.push(Bound { binding: Binding { local, ..whole.clone() }, import, range: import.entry.clone() });
        }
        for (name, range) in import.names.iter().zip(&import.name_ranges) {
            let (alias, whole) = (alias(file, range), whole.clone());
            let local = alias.unwrap_or(name).to_owned();
            // `import a as a` is how a typed package passes a name on.
            let manner = if alias == Some(name) && manner == Manner::Plain { Manner::Reexport } else { manner };
            let binding = match submodule(importer, &whole, name) {
                _ if name == "*" => Binding { local: String::new(), taken: Taken::Everything, ..whole },
                Some(target) => {
                    Binding { local, module: joined(&whole.module, name), target: Some(target), manner, ..whole }
                }
                None => Binding { local, taken: Taken::Name(name.clone()), manner, ..whole },
            };
            all.push(Bound { binding, import, range: range.clone() });
        }
    }
    all
}

pub fn alias<'f>(file: &'f Parsed, range: &Range<usize>) -> Option<&'f str> {
    tokens(&file.text()[range.clone()]).skip_while(|token| *token != "as").nth(1)
}

/// The `if TYPE_CHECKING:` whose own block holds the statement at `range`.
pub fn guard_of(file: &Parsed, range: &Range<usize>) -> Option<Range<usize>> {
    let statement = file.top_level_statement(range.clone());
    let above = file.text().get(statement.start..range.start)?;
    let is_guard = above.starts_with("if ")
        && above.split(':').next()?.ends_with("TYPE_CHECKING")
        && !above.starts_with("if not ");
    (is_guard && !above.contains("\nel")).then_some(statement)
}

/// The file that `from package import name` takes, unless the package has something else of that name.
fn submodule(importer: &Importer<'_>, package: &Binding, name: &str) -> Option<Arc<Path>> {
    let written = joined(&package.module, name);
    importer.target_of(&written).or_else(|| {
        let links = importer.graph.links(importer.path).iter().filter(|link| *link.written == written);
        let target = links.filter_map(|link| link.target()).min_by_key(|target| distance(importer.path, target))?;
        let init = package.target.as_ref()?;
        let init = Parsed::new(init, importer.texts.source(init).ok()?)?;
        let is_taken = |import: &Import| {
            let locals = import.names.iter().zip(&import.name_ranges).map(|(own, at)| alias(&init, at).unwrap_or(own));
            let is_own_package = import.module == "." || package.module.ends_with(&import.module);
            !is_own_package && locals.into_iter().any(|local| local == name)
        };
        let is_defined = init.outline().members(None).iter().any(|symbol| symbol.name == name);
        (!is_defined && !init.imports().iter().any(is_taken)).then(|| target.clone())
    })
}
