//! The specifier by which one script imports another.

use std::path::{Path, PathBuf};

use crate::files::{Texts, tidied};
use crate::toolchains::moving::{Model, names_below, relative_path};
use crate::toolchains::script::imports::{is_script, is_typescript};

/// How a source ends, and how its product does.
const ENDINGS: [(&str, &str); 11] = [
    (".d.ts", ".js"),
    (".d.mts", ".mjs"),
    (".d.cts", ".cjs"),
    (".ts", ".js"),
    (".tsx", ".js"),
    (".mts", ".mjs"),
    (".cts", ".cjs"),
    (".js", ".js"),
    (".jsx", ".jsx"),
    (".mjs", ".mjs"),
    (".cjs", ".cjs"),
];

pub fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

/// The file that a relative specifier means to a bundler or a test runner, which take more than TypeScript does.
pub fn beside(importer: &Path, specifier: &str, texts: Texts<'_>) -> Option<PathBuf> {
    let path = tidied(&importer.parent().filter(|_| is_relative(specifier))?.join(specifier.split('?').next()?));
    let text = path.to_str()?;
    let sources = ENDINGS.iter().flat_map(|(source, product)| {
        let stem = text.strip_suffix(product).unwrap_or(text);
        [PathBuf::from(format!("{stem}{source}")), path.join(format!("index{source}"))]
    });
    [path.clone(), format!("{text}.json").into()].into_iter().chain(sources).find(|file| texts.has_file(file))
}

/// By the first model's alias where that covers the module, and else relative.
pub fn specifier(importer: &Path, module: &Path, models: &[Model]) -> Result<String, String> {
    let aliased = match models.first().filter(|model| !is_relative(&model.written)) {
        Some(model) => {
            let (alias, folder) =
                alias_of(model).ok_or_else(|| format!("it takes `{}` as a package", model.written))?;
            module
                .starts_with(folder)
                .then(|| alias.into_iter().chain(names_below(module, folder)).collect::<Vec<_>>().join("/"))
        }
        None => None,
    };
    let path = aliased.unwrap_or_else(|| {
        Some(relative_path(importer, module))
            .map(|it| if is_relative(&it) { it } else { format!("./{it}") })
            .unwrap_or_default()
    });
    let Some((stem, product)) =
        ENDINGS.iter().find_map(|(source, product)| Some((path.strip_suffix(source)?, *product)))
    else {
        return Ok(path);
    };
    let model = models.iter().find(|model| is_script(&model.target) && alias_of(model).is_some());
    let ending = model.map(|model| ENDINGS.iter().map(|it| it.0).find(|ending| model.written.ends_with(ending)));
    let spells_index = model.is_some_and(|model| model.written.ends_with("/index"));
    Ok(match ending {
        Some(Some(ending)) if ending.contains("ts") => path,
        Some(Some(_)) => format!("{stem}{product}"),
        None if !is_typescript(importer) => format!("{stem}{product}"),
        _ if product.len() > ".js".len() && product != ".jsx" => format!("{stem}{product}"),
        _ => stem.strip_suffix("/index").filter(|_| !spells_index).unwrap_or(stem).to_owned(),
    })
}

/// The first parts of a specifier, and the folder that they stand for: what is left once both end differently.
fn alias_of(model: &Model) -> Option<(Vec<String>, &Path)> {
    let stem = |name: &str| ENDINGS.iter().find_map(|(ending, _)| name.strip_suffix(ending)).unwrap_or(name).to_owned();
    let name_of = |path: &Path| path.file_name().map(|name| stem(&name.to_string_lossy()));
    let mut parts = Vec::from_iter(model.written.split('/').map(stem));
    let mut place = model.target.as_path();
    if name_of(place).as_deref() == Some("index") && parts.last().is_some_and(|last| last != "index") {
        place = place.parent()?;
    }
    // The name of a package or of its scope is no folder's, though the two be spelt alike.
    let (count, fixed) = (parts.len(), if parts[0].starts_with('@') && parts[0].len() > 1 { 2 } else { 0 });
    while parts.len() > fixed && parts.last().cloned() == name_of(place) {
        parts.pop();
        place = place.parent()?;
    }
    (parts.len() < count || is_relative(&model.written)).then_some((parts, place))
}
