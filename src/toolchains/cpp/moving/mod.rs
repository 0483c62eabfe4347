//! Moving C and C++ files and definitions.

mod heads;
mod surroundings;

use std::path::Path;
use std::sync::Arc;

pub use heads::{declaration_of, declares_ahead, has_state, inlined, outlined, without_inline};
pub use surroundings::{Role, Surroundings, condition_at, has_c_linkage, pragmas_at};

use super::command::FileKind;
use super::sight::is_header;
use crate::syntax::{Import, ImportKind, Parsed, is_word};
use crate::text::Splice;
use crate::toolchains::moving::{Importer, Model, Mover, Moves, names_below, relative_path};

pub struct Moving;

impl Mover for Moving {
    fn owns(&self, path: &Path) -> bool {
        FileKind::of(path).is_some() || is_header(path)
    }

    fn lists_files(&self, name: &str) -> bool {
        ["CMakeLists.txt", "meson.build"].contains(&name)
    }

    fn follow(&self, importer: &Importer<'_>, place: &Path, moves: &Moves<'_>) -> Vec<Splice> {
        let follow = |import: &Import| {
            let target = importer.target_of(&import.module)?;
            let (old, new) = (header_in(importer.file, import)?, moves.place_of(&target));
            let is_beside = crate::files::tidied(&importer.path.with_file_name(&import.module)) == *target;
            // Quotes find a header beside the includer first.
            let neighbour = crate::files::tidied(&place.with_file_name(&import.module));
            let is_hidden = neighbour != new && moves.after.has_file(&neighbour);
            if is_hidden && importer.file.text()[old.clone()].starts_with('"') {
                return Some(Splice { range: old, text: format!("\"{}\"", relative_path(place, new)) });
            } else if new == &*target && (place == importer.path || !is_beside) {
                return None;
            }
            let model =
                Model { importer: importer.path.into(), written: import.module.clone(), target: target.to_path_buf() };
            let text = match searched(new, &model) {
                Some(path) => importer.file.text()[old.clone()].replace(&import.module, &path),
                None => format!("\"{}\"", relative_path(place, new)),
            };
            (text != importer.file.text()[old.clone()]).then_some(Splice { range: old, text })
        };
        let (text, mut splices) =
            (importer.file.text(), Vec::from_iter(importer.file.imports().iter().filter_map(follow)));
        // A test for a header is spelt like its include.
        for (at, test) in text.match_indices("__has_include") {
            let start = text.len() - text[at + test.len()..].trim_start_matches([' ', '(']).len();
            let alike = splices.iter().find(|it| text[start..].starts_with(&text[it.range.clone()]));
            splices.extend(alike.map(|it| Splice { range: start..start + it.range.len(), text: it.text.clone() }));
        }
        splices
    }

    fn loads(&self, importer: &Importer<'_>) -> Vec<Arc<Path>> {
        let links = importer
            .graph
            .links(importer.path)
            .iter()
            .filter(|it| it.at.is_some() || it.written.starts_with("import "));
        links.filter_map(|link| link.target().cloned()).collect()
    }
}

/// With its quotes or angles.
fn header_in(file: &Parsed, import: &Import) -> Option<std::ops::Range<usize>> {
    let text = &file.text()[import.range.clone()];
    let start = import.range.start + text.find(['"', '<'])?;
    Some(start..start + import.module.len() + 2)
        .filter(|_| import.kind == ImportKind::Include || text.contains("import"))
}

/// The header's path below the folder on the search path that the model shows. One found beside its includer shows none.
fn searched(header: &Path, model: &Model) -> Option<String> {
    let folder = model.target.ancestors().nth(Path::new(&model.written).components().count())?;
    let is_searched = model.target.ends_with(&model.written) && Some(folder) != model.importer.parent();
    (is_searched && header.starts_with(folder)).then(|| names_below(header, folder).join("/"))
}

/// The `#include` by which a file at `place` gets a header: by the nearest folder that the `models` search.
pub fn include_of(place: &Path, header: &Path, models: &[Model]) -> String {
    let known = models.iter().filter(|model| model.target == header).chain(models);
    let path = known.filter_map(|model| searched(header, model)).min_by_key(String::len);
    format!("#include \"{}\"", path.unwrap_or_else(|| relative_path(place, header)))
}

/// The model's include guard, with the header's name in place of its own. Another folder may have that name too.
fn guard_like(header: &Path, (path, model): (&Path, &Parsed)) -> Option<String> {
    let spelt = |path: &Path| Some(path.file_name()?.to_str()?.to_uppercase().replace(|it| !is_word(it), "_"));
    let guard = model.text().lines().find_map(|line| line.strip_prefix("#ifndef "))?.trim();
    let (before, after) = guard.rsplit_once(&spelt(path)?).filter(|_| header.parent() == path.parent())?;
    Some(format!("{before}{}{after}", spelt(header)?))
}

/// The first lines of a new file that takes code from one of this role.
pub fn opening(place: &Path, model: (&Path, &Parsed), source: &Role) -> Result<String, String> {
    let is_interface = place.extension().is_some_and(|it| ["cppm", "ixx", "ccm", "cxxm"].iter().any(|own| it == *own));
    match source.module() {
        _ if is_header(place) => Ok(match guard_like(place, model) {
            Some(guard) => format!("#ifndef {guard}\n#define {guard}\n\n#endif  // {guard}\n"),
            None => "#pragma once\n".to_owned(),
        }),
        _ if is_interface => {
            Err("a new interface needs its name; create it with its `export module` line in an earlier step".to_owned())
        }
        module => Ok(module.map(|module| format!("module {module};\n")).unwrap_or_default()),
    }
}
