//! Finding a Python project's virtual environment by looking, never by running it.

use std::path::{Path, PathBuf};

use super::Launcher;
use crate::files::{Boundary, read_source};

/// The environment nearest to the project's `root`, or else the one that was active when dryfit started.
pub fn virtual_environment(root: &Path, boundary: &Boundary) -> Option<PathBuf> {
    let folders = root.ancestors().take_while(|folder| boundary.folder_of(folder).is_some());
    let nearby =
        folders.flat_map(|folder| [folder.join(".venv"), folder.join("venv")].into_iter().chain(subfolders(folder)));
    let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(std::env::var_os).map(PathBuf::from);
    nearby.chain(active).find(|folder| folder.join("pyvenv.cfg").is_file() || folder.join("conda-meta").is_dir())
}

/// The folders that the environment's packages are imported from.
pub fn site_packages(environment: &Path) -> Vec<PathBuf> {
    let lib = environment.join("lib");
    let parents = subfolders(&lib).into_iter().chain([environment.join("Lib")]);
    parents.map(|parent| parent.join("site-packages")).filter(|site| site.is_dir()).collect()
}

/// Each of `sites`, and the folders that it links to.
pub fn import_folders(sites: &[PathBuf], launcher: &Launcher) -> Vec<PathBuf> {
    let with_links = |site: &PathBuf| {
        let links = linked_folders(site).into_iter().map(|link| site.join(launcher.to_host(&link)));
        std::iter::once(site.clone()).chain(links).collect::<Vec<_>>()
    };
    sites.iter().flat_map(with_links).collect()
}

pub fn sees_system_packages(environment: &Path) -> bool {
    let is_on = |line: &str| line.replace(' ', "").eq_ignore_ascii_case("include-system-site-packages=true");
    read_source(&environment.join("pyvenv.cfg")).is_ok_and(|settings| settings.text().lines().any(is_on))
}

/// The folders that `.pth` files add, as editable installs do. Their `import` lines are code, and are passed over.
fn linked_folders(site: &Path) -> Vec<String> {
    let files = entries(site).into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "pth"));
    let is_folder =
        |line: &&str| !line.is_empty() && !["#", "import ", "import\t"].iter().any(|start| line.starts_with(start));
    let sources: Vec<_> = files.filter_map(|path| read_source(&path).ok()).collect();
    sources
        .iter()
        .flat_map(|source| source.text().lines())
        .map(str::trim_end)
        .filter(is_folder)
        .map(str::to_owned)
        .collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    listing(folder, |_| true)
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    listing(folder, |kind| !kind.is_file())
}

fn listing(folder: &Path, wanted: fn(std::fs::FileType) -> bool) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> =
        entries.filter(|entry| entry.file_type().is_ok_and(wanted)).map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
