//! Which workspaces an event concerns.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::event::Event;
use crate::files::{Admission, canonical, counterparts, is_everything, is_linked_worktree, project_around};
use crate::guard::Moment;

/// Gemini and Cursor set it too. It stays on the folder that the client was started in.
const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";
/// Each costs a look at the disk, and a command may hold a whole file.
const WORDS_TRIED: usize = 64;

/// Those of its files. For an event that names none, those of its folder and of the paths in its command.
pub fn workspaces(event: &Event, admission: &Admission, known: &[PathBuf]) -> BTreeSet<PathBuf> {
    let (projects, edits) = (projects(event, admission, known), event.moment.as_ref().map_or(&[][..], Moment::edits));
    let root_around = |path: &Path| root_of(&path.ancestors().find_map(|folder| canonical(folder).ok())?, &projects);
    if !edits.is_empty() {
        return edits.iter().filter_map(|edit| root_around(&edit.file)).collect();
    }
    let mut roots = BTreeSet::from_iter(event.folder.as_deref().and_then(root_around));
    if roots.is_empty() || !event.projects.is_empty() {
        roots.extend(projects.iter().cloned());
    }
    if let Some(folder) =
        event.folder.as_ref().filter(|_| projects.iter().any(|project| counterparts(project).len() > 1))
    {
        let words = shlex::Shlex::new(&event.command).take(WORDS_TRIED);
        let paths = words.map(|word| folder.join(word.trim_matches([';', '(', ')', '&', '|', '>'])));
        roots.extend(paths.filter(|path| path.exists()).filter_map(|path| root_around(&path)));
    }
    roots
}

/// What the user means the agent to work on.
fn projects(event: &Event, admission: &Admission, known: &[PathBuf]) -> Vec<PathBuf> {
    let own = admission.first_root().ok().map(Path::to_owned);
    if admission.is_chosen() {
        return Vec::from_iter(own);
    }
    let by_variable =
        std::env::var_os(PROJECT_VARIABLE).filter(|it| !it.is_empty()).and_then(|it| canonical(it.as_ref()).ok());
    let mut projects = Vec::from_iter(event.projects.iter().cloned().chain(by_variable));
    projects.retain(|project| !is_everything(project));
    if !projects.is_empty() {
        return projects;
    }
    // The agent may have changed into a folder of its project.
    let files = event.moment.iter().flat_map(Moment::edits).filter_map(|edit| edit.file.parent());
    let folder = event.folder.clone().or(own).filter(|folder| !is_everything(folder));
    projects.extend(known.iter().cloned());
    match folder {
        Some(folder) if known.iter().any(|root| folder.starts_with(root)) => {}
        Some(folder) => projects.push(project_around(&folder).unwrap_or(&folder).to_owned()),
        None => projects.extend(files.filter_map(|folder| canonical(project_around(folder)?).ok())),
    }
    projects
}

/// The project that holds a folder, or the same project in the git worktree that does.
fn root_of(folder: &Path, projects: &[PathBuf]) -> Option<PathBuf> {
    let holding = projects.iter().filter(|project| folder.starts_with(project)).max();
    let worktree = folder
        .ancestors()
        .take_while(|top| Some(*top) != holding.map(PathBuf::as_path))
        .find(|top| is_linked_worktree(top));
    if holding.is_some() && worktree.is_none() {
        return holding.cloned();
    }
    let twin = projects.iter().flat_map(|project| counterparts(project)).filter(|twin| folder.starts_with(twin)).max();
    match worktree {
        Some(top) if holding.is_some() => twin.filter(|twin| twin.starts_with(top)).or(Some(top.to_owned())),
        _ => twin,
    }
}
