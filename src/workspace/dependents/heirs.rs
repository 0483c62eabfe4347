//! A deleted file whose importers get another one instead, as `a.ts` gives way to `a.tsx`, or `a.pyi` to `a.py`.
//!
//! A server cannot be shown a deletion, and an emptied file would hide its heir. So it is shown as leading there.

use std::path::Path;

use super::imports::{Scheme, Target};
use crate::files::{Overlays, WorkspacePath};
use crate::text::Source;
use crate::workspace::{Draft, Workspace};

/// What servers must see to judge the draft.
pub(in crate::workspace) fn overlays_with_heirs(workspace: &Workspace, draft: &Draft) -> Overlays {
    let mut overlays = draft.overlays();
    for (gone, shown) in overlays.iter_mut().filter(|(_, shown)| shown.is_none()) {
        *shown = stand_in(workspace, draft, gone);
    }
    overlays
}

fn stand_in(workspace: &Workspace, draft: &Draft, gone: &Path) -> Option<Source> {
    let scheme = Scheme::of(gone).filter(|scheme| matches!(scheme, Scheme::Python | Scheme::Script))?;
    let (heir, text) = heir_of(workspace, draft, gone)?;
    if scheme == Scheme::Python {
        return Some(text);
    }
    // The heir lies beside the file, in the folder of its name, or beside its folder.
    let name = heir.file_name()?.display();
    let path = match heir.parent()?.strip_prefix(gone.parent()?) {
        Ok(folder) => format!("./{}/{name}", folder.display()).replace("//", "/"),
        Err(_) => format!("../{name}"),
    };
    let path = serde_json::Value::from(path);
    let has_default = ["export default", "as default"].iter().any(|words| text.text().contains(words));
    let default = if has_default { format!("export {{ default }} from {path};\n") } else { String::new() };
    Some(Source::new(format!("export * from {path};\n{default}")))
}

fn heir_of(workspace: &Workspace, draft: &Draft, gone: &Path) -> Option<(WorkspacePath, Source)> {
    let target = Target::of(workspace, gone)?;
    let folders = [target.place().parent()?, target.place()];
    let on_disk = folders.into_iter().flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let alike = draft.paths().map(|path| path.to_path_buf()).chain(on_disk);
    alike.filter(|path| Target::of(workspace, path).as_ref() == Some(&target)).find_map(|path| {
        let path = workspace.boundary.resolve(path).ok()?;
        let file = draft.read(workspace, &path).ok()?;
        Some((path, file.source().clone()))
    })
}
