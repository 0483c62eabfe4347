//! A scratch workspace, and a way to make something happen before any step of a commit.

mod faults;
mod formats;
mod history;
mod saves;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::*;

type Event = Box<dyn FnOnce() -> io::Result<()>>;

thread_local! {
    /// Each event, with the number of steps that it still lets pass.
    static PLANNED: RefCell<Vec<(usize, Event)>> = const { RefCell::new(Vec::new()) };
    static CAN_EXCHANGE: Cell<bool> = const { Cell::new(true) };
}

pub(super) fn before_step() -> io::Result<()> {
    let (due, later): (Vec<_>, Vec<_>) = PLANNED.take().into_iter().partition(|(steps, _)| *steps == 0);
    PLANNED.set(later.into_iter().map(|(steps, event)| (steps - 1, event)).collect());
    due.into_iter().try_for_each(|(_, event)| event())
}

pub(super) fn can_exchange() -> bool {
    CAN_EXCHANGE.get()
}

fn plan(step: usize, event: impl FnOnce() -> io::Result<()> + 'static) {
    PLANNED.with_borrow_mut(|planned| planned.push((step, Box::new(event))));
}

/// Forgets the events that did not come about, and counts them.
fn missed() -> usize {
    PLANNED.take().len()
}

/// With the system's exchange of two files, where it has one, and without.
fn either_way(test: impl Fn()) {
    for can_exchange in [false].into_iter().chain(cfg!(unix).then_some(true)) {
        CAN_EXCHANGE.set(can_exchange);
        test();
    }
}

type Tree = BTreeMap<String, String>;

const FOLDER: &str = "<folder>";
const OLD: &[(&str, &str)] = &[("a.py", "a = 1\n"), ("b.py", "b = 1\n"), ("gone.py", "bye\n")];
const NEW: &[(&str, &str)] = &[("a.py", "a = 22\n"), ("b.py", ""), ("new", FOLDER), ("new/c.py", "c = 3\n")];

fn tree(files: &[(&str, &str)]) -> Tree {
    files.iter().map(|&(name, text)| (name.to_owned(), text.to_owned())).collect()
}

fn scratch() -> tempfile::TempDir {
    let scratch = tempfile::tempdir().unwrap();
    fs::create_dir(scratch.path().join("root")).unwrap();
    OLD.iter().for_each(|(name, text)| fs::write(scratch.path().join("root").join(name), text).unwrap());
    scratch
}

/// As a process that has just started would see it.
fn start(scratch: &Path) -> Arc<Journal> {
    start_in(&scratch.join("root"), &scratch.join("home"))
}

fn start_in(root: &Path, home: &Path) -> Arc<Journal> {
    let (boundary, home) = (Boundary::new(root, &[]).unwrap(), Home::at(home));
    home.make_private().unwrap();
    let journal = Arc::new(Journal::new(boundary, &home, Run::begin(), Activity::default()));
    if journal.is_cut_off() {
        // `recover` does not wait, and a child that another test spawns holds our locks until its exec.
        writer(&journal).unwrap();
    }
    journal
}

fn on_disk(journal: &Journal) -> Tree {
    let entries = ignore::WalkBuilder::new(journal.boundary.root()).standard_filters(false).build().skip(1);
    let read = |path: &Path| (journal.boundary.show(path), fs::read_to_string(path).unwrap_or(FOLDER.to_owned()));
    entries.map(|entry| read(entry.unwrap().path())).collect()
}

fn write(journal: &Journal, name: &str, after: Option<&str>) -> FileWrite {
    let path = journal.boundary.resolve(name).unwrap();
    FileWrite::new(path.clone(), fs::read(&path).ok(), after.map(Vec::from))
}

fn batch(journal: &Journal) -> Vec<FileWrite> {
    let changes = [("a.py", Some("a = 22\n")), ("gone.py", None), ("new/c.py", Some("c = 3\n")), ("b.py", Some(""))];
    changes.map(|(name, after)| write(journal, name, after)).into()
}

fn deadline() -> Instant {
    Instant::now() + Duration::from_secs(60)
}

fn commit(journal: &Arc<Journal>, writes: &[FileWrite]) -> Result<Vec<String>, CommitError> {
    writer(journal)?.commit(writes, Purpose::Edit { summary: "the edit".to_owned() }, deadline())
}

fn undo(journal: &Arc<Journal>) -> Result<bool, CommitError> {
    let writer = writer(journal)?;
    match journal.last_edit() {
        Err(CommitError::NothingToUndo | CommitError::OnlyOthers) => Ok(false),
        reversal => reversal.and_then(|it| writer.commit(&it.writes, it.purpose, deadline())).map(|_| true),
    }
}

fn writer(journal: &Arc<Journal>) -> Result<Writer, CommitError> {
    journal.writer(Wait::UntilFree).map(Option::unwrap)
}
