use std::fs;

use super::*;
use crate::syntax::Language;

struct Project {
    // Dropped first: Windows cannot remove a folder that is being watched.
    index: Arc<Index>,
    scratch: tempfile::TempDir,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        fs::create_dir(scratch.path().join("root")).unwrap();
        let project = Self { index: Self::open(&scratch), scratch };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project.index.inventory.scan();
        project
    }

    /// What another process would have.
    fn open(scratch: &tempfile::TempDir) -> Arc<Index> {
        let boundary = Boundary::new(&scratch.path().join("root"), &[]).unwrap();
        let inventory = Arc::new(Inventory::new(boundary.clone(), |path| Language::for_path(path).is_some()));
        Arc::new(Index::new(boundary, inventory, &Home::at(&scratch.path().join("home")), Activity::default()))
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.index.boundary.root().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn shown(&self, paths: impl IntoIterator<Item = PathBuf>) -> String {
        paths.into_iter().map(|path| self.index.boundary.show(&path)).collect::<Vec<_>>().join(" ")
    }

    fn naming(&self, identifier: &str) -> String {
        let (files, _) = self.index.consult(|reader| reader.files_naming(identifier)).unwrap();
        self.shown(files.into_iter().map(|(path, _)| path))
    }

    fn refresh(&self) -> (usize, usize) {
        self.index.inventory.scan();
        let Refresh { parsed, removed } = self.index.refresh().unwrap();
        (parsed, removed)
    }
}

#[test]
fn identifiers_are_matched_whole_and_in_their_own_case() {
    let project = Project::new(&[
        ("a.py", "def año(): return Total\n"),
        ("b.py", "total = 'Total'  # Total\n"),
        ("c.js", "const $total = AND;\n"),
    ]);
    assert_eq!(
        ["Total", "total", "$total", "año", "AND"].map(|name| project.naming(name)),
        ["a.py", "b.py", "c.js", "a.py", "c.js"]
    );
    assert_eq!(["Tot", "", "\"*", "a OR b"].map(|name| project.naming(name)), ["", "", "", ""]);
}

#[test]
fn only_changed_text_is_parsed() {
    let project = Project::new(&[("a.py", "one = 1\n"), ("b.py", "two = 2\n"), ("c.py", "one\n")]);
    assert_eq!([project.refresh(), project.refresh()], [(3, 0), (0, 0)]);
    project.write("a.py", "uno = 1\n");
    project.write("b.py", "two = 2\n");
    fs::remove_file(project.index.boundary.root().join("c.py")).unwrap();
    assert_eq!(project.refresh(), (1, 1));
    assert_eq!([project.naming("one"), project.naming("uno"), project.naming("two")], ["", "a.py", "b.py"]);
    assert_eq!(Project::open(&project.scratch).refresh().unwrap(), Refresh::default());
}

#[test]
fn ignored_files_are_neither_parsed_nor_shown() {
    let project =
        Project::new(&[(".gitignore", "made/"), ("made/a.py", "import b\ndef f(): ...\n"), ("b.py", "def f(): ...\n")]);
    assert_eq!(project.index.catch_up().unwrap().parsed, 1);
    assert_eq!(project.naming("f"), "b.py");
    let shown = || {
        let (definitions, _) = project.index.search(&Query::new("f", Matching::Exact, 9), Refreshing::Always).unwrap();
        let (naming, _) = project.index.search_identifier("f", Refreshing::Always).unwrap();
        project.shown(definitions.found.into_iter().map(|definition| definition.file).chain(naming))
    };
    assert_eq!(shown(), "b.py b.py");
    project.write(".gitignore", "b.py");
    assert_eq!(shown(), "made/a.py made/a.py");
    assert_eq!(project.index.status().totals.source_files, 1);
}

#[test]
fn an_older_scan_does_not_remove_what_another_process_has_indexed() {
    let project = Project::new(&[("a.py", "one = 1\n")]);
    project.write("b.py", "one\n");
    Project::open(&project.scratch).refresh().unwrap();
    assert_eq!(project.naming("one"), "a.py b.py");
}

#[test]
fn a_file_that_vanishes_after_the_scan_is_skipped() {
    let project = Project::new(&[("a.py", "one = 1\n"), ("b.py", "one\n")]);
    fs::remove_file(project.index.boundary.root().join("a.py")).unwrap();
    assert_eq!(project.naming("one"), "b.py");
    assert_eq!(project.shown(project.index.status().skipped.into_iter().map(|(path, _)| path)), "a.py");
}

#[test]
fn damage_to_any_one_page_is_mended() {
    let project = Project::new(&[("a.py", "import b\ndef one(): ...\n")]);
    project.refresh();
    let sound = fs::read(project.index.store.path()).unwrap();
    for page in 0..sound.len() / 4096 {
        let mut damaged = sound.clone();
        damaged[page * 4096..][..4096].fill(0x55);
        fs::write(project.index.store.path(), damaged).unwrap();
        let (definitions, _) = project.index.search(&Query::new("ON", Matching::Part, 9), Refreshing::Noticed).unwrap();
        assert_eq!(definitions.found.len(), 1, "page {page}");
        assert_eq!([project.naming("one"), project.naming("b")], ["a.py", "a.py"], "page {page}");
    }
}

#[test]
fn a_large_workspace_answers_without_a_scan_yet_never_from_a_changed_file() {
    let project = Project::new(&[]);
    (0..1_100).for_each(|number| project.write(&format!("f{number}.py"), &format!("v{number} = 1\n")));
    let count =
        |name| project.index.search(&Query::new(name, Matching::Exact, 9), Refreshing::Noticed).unwrap().0.found.len();
    assert_eq!(count("v7"), 1);
    project.write("f7.py", "other = 1\n");
    assert_eq!(count("v7"), 0);
    project.write("new.py", "own_edit = 1\n");
    project.index.mark_stale();
    assert_eq!(count("own_edit"), 1);
}
