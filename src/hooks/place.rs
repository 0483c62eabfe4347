//! Which workspaces an event concerns.

use std::path::{Path, PathBuf};

use super::event::Event;
use crate::files::{Admission, canonical, counterparts, is_everything, is_linked_worktree, project_around};
use crate::guard::Moment;

/// Gemini and Cursor set it too. It stays on the folder that the client was started in.
const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";

/// Those of its files. For an event that names none, that of its folder and all that the session has worked in.
pub fn workspaces(event: &Event, admission: &Admission, known: &[PathBuf]) -> Vec<PathBuf> {
    let (projects, edits) = (projects(event, admission, known), event.moment.as_ref().map_or(&[][..], Moment::edits));
    let real = |file: &Path| file.ancestors().skip(1).find_map(|folder| canonical(folder).ok());
    let mut roots = Vec::from_iter(edits.iter().filter_map(|edit| root_of(&real(&edit.file)?, &projects)));
    if edits.is_empty() {
        roots.extend(event.folder.iter().filter_map(|folder| root_of(folder, &projects)));
        roots.extend(
            projects.iter().filter(|_| roots.is_empty() || !event.projects.is_empty()).cloned().collect::<Vec<_>>(),
        );
        roots.extend(known.iter().filter(|root| root.is_dir()).cloned());
        let is_mentioned =
            |root: &PathBuf| root.file_name().is_some_and(|name| event.command.contains(&*name.to_string_lossy()));
        let others = projects.iter().filter(|_| !event.command.is_empty()).flat_map(|project| counterparts(project));
        roots.extend(others.filter(|root| is_mentioned(root) && root.is_dir()));
    }
    roots.sort();
    roots.dedup();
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
