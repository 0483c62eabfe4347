//! Finding a Python project's virtual environment by looking, never by running it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use base64::Engine;
use sha2::{Digest, Sha256};

use crate::files::{Boundary, read_source};
use crate::process::Launcher;

pub const USUAL_PLACES: [&str; 3] = [".venv", "venv", ".pixi/envs/default"];

/// The environment nearest to the project's `root`; else one that Poetry or conda keeps for it elsewhere; else the
/// one that was active when dryfit started.
pub fn find(root: &Path, boundary: &Boundary) -> Option<PathBuf> {
    let folders = || root.ancestors().take_while(|folder| boundary.folder_of(folder).is_some());
    let inside = |folder: &Path| {
        let usual = USUAL_PLACES.map(|place| folder.join(place)).into_iter();
        usual.chain([folder.to_owned(), folder.join(".pixi/envs")].into_iter().flat_map(|folder| subfolders(&folder)))
    };
    let kept_elsewhere = folders().flat_map(|folder| of_poetry(folder).or_else(|| of_conda(folder)));
    let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(std::env::var_os).map(PathBuf::from);
    let mut candidates = folders().flat_map(inside).chain(kept_elsewhere).chain(active);
    candidates.find(|folder| folder.join("pyvenv.cfg").is_file() || folder.join("conda-meta").is_dir())
}

/// Poetry names an environment after a hash of the project's path.
fn of_poetry(root: &Path) -> Option<PathBuf> {
    root.join("pyproject.toml").is_file().then_some(())?;
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let own_cache = || Some(dirs::cache_dir()?.join(if cfg!(windows) { "pypoetry/Cache" } else { "pypoetry" }));
    let in_cache = || Some(variable("POETRY_CACHE_DIR").or_else(own_cache)?.join("virtualenvs"));
    let path = if cfg!(windows) { root.to_str()?.to_lowercase() } else { root.to_str()?.to_owned() };
    let mark = format!("-{}-py", &base64::engine::general_purpose::URL_SAFE.encode(Sha256::digest(path))[..8]);
    let all = subfolders(&variable("POETRY_VIRTUALENVS_PATH").or_else(in_cache)?);
    all.into_iter().rfind(|folder| folder.file_name().is_some_and(|name| name.to_string_lossy().contains(&mark)))
}

/// The one that the project's `environment.yml` names, among those that conda has made for this user.
fn of_conda(root: &Path) -> Option<PathBuf> {
    let recipe = ["environment.yml", "environment.yaml"].iter().find_map(|name| read_source(&root.join(name)).ok())?;
    let documents = yaml_rust2::YamlLoader::load_from_str(recipe.text()).ok()?;
    let name = documents.first()?["name"].as_str()?;
    let made = read_source(&dirs::home_dir()?.join(".conda/environments.txt")).ok()?;
    made.text().lines().map(PathBuf::from).find(|folder| folder.ends_with(name))
}

/// The top-level modules in these folders.
pub fn installed_names(sites: &[PathBuf]) -> HashSet<String> {
    let name = |path: PathBuf| Some(path.file_name()?.to_str()?.split(['.', '-']).next()?.to_owned());
    let is_module =
        |path: &PathBuf| path.extension().is_none_or(|it| !["dist-info", "pth"].iter().any(|end| it == *end));
    sites.iter().flat_map(|site| entries(site)).filter(is_module).filter_map(name).collect()
}

/// conda keeps its interpreter at the top on Windows.
pub fn program_folders(environment: &Path) -> Vec<PathBuf> {
    let top = environment.join("python.exe").is_file().then(|| environment.to_owned());
    ["bin", "Scripts"].iter().map(|name| environment.join(name)).filter(|folder| folder.is_dir()).chain(top).collect()
}

/// The folders that the environment's packages are imported from.
pub fn site_packages(environment: &Path) -> Vec<PathBuf> {
    let lib = environment.join("lib");
    let parents = subfolders(&lib).into_iter().chain([environment.join("Lib")]);
    parents.map(|parent| parent.join("site-packages")).filter(|site| site.is_dir()).collect()
}

/// Each of `sites`, and the folders that it links to. A `worktree` that borrows the environment of the checkout around
/// it gets its own copies of those.
pub fn import_folders(
    environment: &Path,
    sites: &[PathBuf],
    launcher: &Launcher,
    worktree: Option<&Path>,
) -> Vec<PathBuf> {
    let own_copy = |folder: &Path| {
        let worktree = worktree.filter(|top| !environment.starts_with(top) && !folder.starts_with(top))?;
        let checkout = worktree.ancestors().skip(1).find(|top| top.join(".git").exists())?;
        Some(worktree.join(folder.strip_prefix(checkout).ok().filter(|_| !folder.starts_with(environment))?))
    };
    let with_links = |site: &PathBuf| {
        let links = linked_folders(site).into_iter().map(|link| site.join(launcher.to_host(&link)));
        std::iter::once(site.clone()).chain(links.map(|link| own_copy(&link).unwrap_or(link))).collect::<Vec<_>>()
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
