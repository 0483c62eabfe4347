//! The dotted name by which one Python file imports another.

use std::path::{Path, PathBuf};

use crate::files::Texts;
use crate::syntax::is_word;
use crate::toolchains::moving::{Model, distance, names_below};

/// The path that a module's dotted name spells the end of.
fn place_of(module: &Path) -> PathBuf {
    match (module.file_stem(), module.extension(), module.parent()) {
        (Some(stem), _, Some(package)) if stem == "__init__" => package.to_owned(),
        (_, Some(extension), _) if extension == "py" || extension == "pyi" => module.with_extension(""),
        _ => module.to_owned(),
    }
}

/// The outermost package that is or holds the folder.
fn top_package<'p>(folder: &'p Path, texts: Texts<'_>) -> Option<&'p Path> {
    let inside = folder.ancestors().take_while(|it| texts.snapshot.boundary().folder_of(it).is_some());
    inside.filter(|it| ["__init__.py", "__init__.pyi"].iter().any(|name| texts.has_file(&it.join(name)))).last()
}

/// Relative where the first model is, and both files lie in one package.
pub fn specifier(importer: &Path, module: &Path, models: &[Model], texts: Texts<'_>) -> Result<String, String> {
    let place = place_of(module);
    let above = distance(importer, &place);
    let shared = importer.ancestors().nth(above + 1).unwrap_or(importer);
    let allows_relative = |model: &Model| {
        let level = model.written.len() - model.written.trim_start_matches('.').len();
        // A folder on the search path is no package, whatever the model lay in.
        let is_in_namespace = || {
            model.importer.ancestors().nth(level).is_some_and(|base| shared.starts_with(base))
                || above == 0 && shared != root_of(&place, &[], texts)
        };
        level > 0
            && (top_package(shared, texts).is_some()
                || is_in_namespace() && top_package(&model.importer, texts).is_none())
    };
    let is_near = |model: &&Model| top_package(&model.target, texts) == top_package(&model.importer, texts);
    let (dots, names) = match models.iter().find(is_near).or(models.first()).is_some_and(allows_relative) {
        true => (above + 1, names_below(&place, shared)),
        false => (0, names_below(&place, &root_of(&place, models, texts))),
    };
    match names.iter().find(|name| !name.chars().all(is_word) || name.starts_with(char::is_numeric)) {
        Some(name) => Err(format!("Python cannot import a module or package called `{name}`")),
        None => Ok(".".repeat(dots) + &names.join(".")),
    }
}

/// The folder on the search path that holds the module.
fn root_of(place: &Path, models: &[Model], texts: Texts<'_>) -> PathBuf {
    let packaged = top_package(place, texts).and_then(Path::parent);
    let sources =
        place.ancestors().skip(1).find(|it| it.ends_with("src") && texts.snapshot.boundary().folder_of(it).is_some());
    let by_model = |model: &Model| {
        let root = place_of(&model.target).ancestors().nth(model.written.split('.').count())?.to_owned();
        let is_alike = names_below(place, &root).first().map(String::as_str) == model.written.split('.').next();
        let is_bare = packaged.is_none() && sources.is_none_or(|sources| root.starts_with(sources));
        let is_inside = texts.snapshot.boundary().folder_of(&root).is_some() || packaged == Some(&root);
        (!model.written.starts_with('.') && is_inside && place.starts_with(&root) && (is_alike || is_bare))
            .then_some(root)
    };
    let known = models.iter().find_map(by_model);
    known.or_else(|| packaged.or(sources).map(Path::to_owned)).unwrap_or_else(|| texts.snapshot.top_of(place))
}

/// `a.b` gives `a` and `b`, and `..b` gives `..` and `b`. `None` for a name of one part.
pub fn split_last(module: &str) -> Option<(&str, &str)> {
    let dot = module.rfind('.').filter(|dot| dot + 1 < module.len())?;
    let is_level = module[..dot].chars().all(|mark| mark == '.');
    Some((&module[..dot + usize::from(is_level)], &module[dot + 1..]))
}

pub fn joined(package: &str, name: &str) -> String {
    format!("{package}{}{name}", if package.ends_with('.') { "" } else { "." })
}
