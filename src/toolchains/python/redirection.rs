//! The variables by which Python, run in a mirror, imports the mirror's code and writes nothing beside the user's.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use tokio::sync::OnceCell;

use super::{environment, members};
use crate::files::{Snapshot, read_source};
use crate::judges::Stage;

/// The search path of the Python on `PATH`.
pub type SystemPath = OnceCell<Vec<PathBuf>>;

pub async fn variables(
    snapshot: &Snapshot,
    stage: &Stage<'_>,
    folder: &Path,
    system: &SystemPath,
) -> Vec<(String, String)> {
    let (launcher, found) = (stage.launcher(), environment::find(folder, snapshot.boundary()));
    let products = |tool| launcher.to_guest(&stage.mirror.folder.join(tool));
    // uv would install the mirror's code into the user's environment.
    let mut variables = vec![("PYTHONPYCACHEPREFIX", products("pycache")), ("UV_NO_SYNC", "1".to_owned())];
    variables.extend([("MYPY_CACHE_DIR", products("mypy")), ("PYTHONIOENCODING", "utf-8".to_owned())]);
    // With another place for bytecode, that of the installed packages is made anew, and must be kept.
    variables.push(("PYTHONDONTWRITEBYTECODE", String::new()));
    let (sites, mut folders) = match &found {
        Some(found) => {
            let name = if found.join("conda-meta").is_dir() { "CONDA_PREFIX" } else { "VIRTUAL_ENV" };
            variables.push((name, launcher.to_guest(found)));
            let (sites, worktree) = (environment::site_packages(found), snapshot.worktree_of(folder));
            let folders = environment::import_folders(found, &sites, launcher, worktree.as_deref());
            (sites, folders.into_iter().filter(|folder| !folder.starts_with(found)).collect())
        }
        None if members::MANIFESTS.iter().any(|name| folder.join(name).is_file()) => {
            let path = system.get_or_init(|| system_path(stage)).await;
            (path.clone(), path.clone())
        }
        None => Default::default(),
    };
    folders.extend(sites.iter().flat_map(|site| mapped_folders(site)).map(|named| launcher.to_host(&named)));
    folders.retain(|folder| stage.copy_or_original(folder) != *folder);
    for (name, editable) in [("PYTHONPATH", folders), ("MYPYPATH", Vec::new())] {
        let given = std::env::var_os(name).filter(|list| !list.is_empty() && launcher.place().is_none());
        let all = Vec::from_iter(given.iter().flat_map(std::env::split_paths).chain(editable));
        let copies = all.iter().map(|folder| launcher.to_guest(&stage.copy_or_original(folder)));
        variables.extend((!all.is_empty()).then(|| (name, launcher.path_list(copies))));
    }
    variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

async fn system_path(stage: &Stage<'_>) -> Vec<PathBuf> {
    let launcher = stage.launcher();
    let Ok(Some(python)) = launcher.find(&["python3", "python"]).await else { return Vec::new() };
    let asked =
        launcher.command(python, ["-B", "-c", "import sys; print(*sys.path[1:], sep='\\n')"], &stage.mirror.folder);
    asked.answer().await.unwrap_or_default().lines().map(|folder| launcher.to_host(folder)).collect()
}

/// setuptools may install a finder in place of a `.pth` file. These hold the packages that its `MAPPING` names.
fn mapped_folders(site: &Path) -> Vec<String> {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"': '([^']+)[/\\][^'/\\]+'").expect("a valid pattern"));
    let entries = site.read_dir().into_iter().flatten().flatten();
    let finders = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("__editable___"));
    let sources = Vec::from_iter(finders.filter_map(|entry| read_source(&entry.path()).ok()));
    let mappings = sources.iter().flat_map(|source| source.text().lines()).filter(|line| line.starts_with("MAPPING"));
    mappings.flat_map(|line| PLACE.captures_iter(line)).map(|found| found[1].replace(r"\\", r"\")).collect()
}
