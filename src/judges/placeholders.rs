//! Empty files that stand where a draft makes new ones, for a server that resolves only what is on disk.

use super::servers::{Pool, Servers};
use crate::check::{Hearing, Judgement, Link};
use crate::error::Error;
use crate::files::{Change, Draft, Placeholders, WorkspacePath, Writer};

pub const NOT_PLACED: &str = "a dry run cannot show a new module to its server, so its uses were not checked";

/// They go when this is dropped.
pub struct Placed<'a> {
    pool: &'a Pool,
    paths: Vec<WorkspacePath>,
    files: Option<Placeholders<'a>>,
}

impl<'a> Placed<'a> {
    pub fn wanted(servers: &Servers<'_>, draft: &Draft) -> Vec<WorkspacePath> {
        let wants_one = |path: &&WorkspacePath| {
            draft.original(path).is_none() && servers.project(path).is_ok_and(|it| it.profile.needs_placeholder(path))
        };
        draft.candidates().map(|(path, _)| path).filter(|_| !draft.is_written).filter(wants_one).cloned().collect()
    }

    pub fn new(servers: &Servers<'a>, writer: &'a Writer, paths: Vec<WorkspacePath>) -> Result<Self, Error> {
        let files = Some(writer.place_empty_files(&paths, servers.deadline.into_std())?);
        let placed = Self { pool: servers.pool, paths, files };
        placed.announce(Change::Created);
        Ok(placed)
    }

    fn announce(&self, change: Change) {
        self.pool.tell(&Vec::from_iter(self.paths.iter().map(|path| (path.to_path_buf(), change))));
    }
}

impl Drop for Placed<'_> {
    fn drop(&mut self) {
        self.files = None;
        self.announce(Change::Deleted);
    }
}

/// Without placeholders, a server wrongly objects to the imports of a new file, and to some in it.
pub fn excuse_imports(
    servers: &Servers<'_>,
    hearing: &Hearing<'_>,
    (path, judgement): (&WorkspacePath, &mut Judgement),
    unplaced: &[WorkspacePath],
) {
    let is_new = unplaced.contains(path);
    judgement.caveats.extend(is_new.then(|| NOT_PLACED.to_owned()));
    let is_unseen =
        |link: &&Link| link.target().is_some_and(|to| is_new || unplaced.iter().any(|new| new.starts_with(to)));
    let links = hearing.graphs.iter().flat_map(|graph| graph.links(path)).filter(is_unseen);
    let Ok(file) = hearing.draft.read(&servers.snapshot.reader, path) else { return };
    for link in links {
        let Some(at) = link.at else { continue };
        let statement = file.parsed().and_then(|it| it.import_at(at)).map_or(at..at, |import| import.range.clone());
        let lines = file.source().line_of(statement.start)..=file.source().line_of(statement.end);
        let leads_to_new = link.target().is_some_and(|to| unplaced.iter().any(|new| new.starts_with(to)));
        let is_wrong = |line: u32, is_unresolved| lines.contains(&(line as usize)) && (leads_to_new || is_unresolved);
        judgement.findings.retain(|finding| !is_wrong(finding.range.start.line, finding.is_unresolved()));
    }
}
