use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::*;

use super::Change::{Created, Deleted, Modified};
use super::*;

struct Project {
    _scratch: tempfile::TempDir,
    boundary: Boundary,
    inventory: Inventory,
    seen: Generation,
}

fn inventory_of(boundary: &Boundary) -> Inventory {
    let mut inventory = Inventory::new(boundary.clone(), |path| path.extension().is_some_and(|it| it == "py"));
    inventory.scope.git = Environment::default();
    inventory
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let [root, allowed] = ["root", "allowed"].map(|name| scratch.path().join(name));
        fs::create_dir(&root).and_then(|()| fs::create_dir(&allowed)).unwrap();
        let boundary = Boundary::new(&root, &[allowed]).unwrap();
        let inventory = inventory_of(&boundary);
        let mut project = Self { _scratch: scratch, boundary, inventory, seen: Generation::default() };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project.seen = project.inventory.scan();
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.boundary.root().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    #[track_caller]
    fn expect_changes(&mut self, expected: &[(&str, Change)]) {
        let since = std::mem::replace(&mut self.seen, self.inventory.scan());
        let expected: Vec<_> = expected.iter().map(|(name, change)| (self.path(name), *change)).collect();
        assert_eq!(self.inventory.changes_since(since), expected);
    }

    fn listed(&self) -> String {
        self.listed_by(&self.inventory)
    }

    /// The files after a scan, the ignored ones in brackets.
    fn listed_by(&self, inventory: &Inventory) -> String {
        inventory.scan();
        let files = inventory.files().into_iter().map(|file| (self.boundary.show(&file.path), file.ignored));
        let files = files.collect::<BTreeMap<_, _>>().into_iter();
        files.map(|(name, ignored)| if ignored { format!("[{name}]") } else { name }).collect::<Vec<_>>().join(" ")
    }
}

#[test]
fn the_next_scan_sees_each_kind_of_change() {
    let mut project = Project::new(&[("a.py", "x = 1"), ("old/deep/b.py", ""), ("c.py", ""), ("notes.txt", "")]);
    project.write("a.py", "x = 2");
    project.write("notes.txt", "untracked");
    fs::rename(project.path("old"), project.path("new")).unwrap();
    fs::remove_file(project.path("c.py")).unwrap();
    project.expect_changes(&[
        ("a.py", Modified),
        ("c.py", Deleted),
        ("new/deep/b.py", Created),
        ("old/deep/b.py", Deleted),
    ]);
    assert_eq!(project.inventory.scan(), project.seen);
    assert_eq!(project.inventory.file_count(), 2);
}

#[test]
fn writes_of_one_size_in_quick_succession_are_all_seen() {
    let mut project = Project::new(&[("a.py", "000")]);
    for number in 1..200 {
        project.write("a.py", &format!("{number:03}"));
        project.expect_changes(&[("a.py", Modified)]);
    }
}

#[test]
fn a_path_is_reported_once_over_several_scans() {
    let mut project = Project::new(&[("back.py", "")]);
    project.write("new.py", "1");
    fs::remove_file(project.path("back.py")).unwrap();
    project.inventory.scan();
    project.write("new.py", "22");
    project.write("back.py", "");
    project.expect_changes(&[("back.py", Created), ("new.py", Created)]);
}

#[test]
fn nested_gitignore_files_are_followed_as_they_change() {
    let project = Project::new(&[
        (".gitignore", "\u{feff}made/\r\n*_pb2.py\r\n"),
        ("made/deep/a.py", ""),
        ("lib/.gitignore", "!kept_pb2.py\n[\n/local.py"),
        ("lib/kept_pb2.py", ""),
        ("lib/local.py", ""),
        ("lib/sub/local.py", ""),
        ("lib/sub/x_pb2.py", ""),
    ]);
    assert_eq!(project.listed(), "lib/kept_pb2.py [lib/local.py] lib/sub/local.py [lib/sub/x_pb2.py] [made/deep/a.py]");
    project.write(".gitignore", "sub/\n");
    fs::remove_file(project.path("lib/.gitignore")).unwrap();
    assert_eq!(project.listed(), "lib/kept_pb2.py lib/local.py [lib/sub/local.py] [lib/sub/x_pb2.py] made/deep/a.py");
}

#[test]
fn the_files_of_a_repository_around_the_root_are_followed_as_they_change() {
    let project = Project::new(&[("lib/a.py", ""), ("lib/b.py", ""), ("../.git/info/exclude", "a.py")]);
    for (file, text, expected) in [
        ("../.git/HEAD", "", "[lib/a.py] lib/b.py"),
        ("../.git/info/exclude", "b.py", "lib/a.py [lib/b.py]"),
        ("../.git/config", "[core]\nexcludesFile = mine", "lib/a.py [lib/b.py]"),
        ("../mine", "A.py", "lib/a.py [lib/b.py]"),
        ("../.git/config", "[core]\nexcludesFile = mine\nignoreCase", "[lib/a.py] [lib/b.py]"),
        ("../.gitignore", "!/root/lib/b.py", "[lib/a.py] lib/b.py"),
        ("lib/.git/HEAD", "", "lib/a.py lib/b.py"),
        ("lib/.git/info/exclude", "/b.py", "lib/a.py [lib/b.py]"),
    ] {
        project.write(file, text);
        assert_eq!(project.listed(), expected, "after {file}");
    }
}

#[test]
fn an_allowed_folder_has_the_rules_of_its_own_repository() {
    let files = [("../allowed/.git/HEAD", ""), ("../allowed/.git/info/exclude", "a.py"), ("../allowed/a.py", "")];
    let project = Project::new(&files);
    assert_eq!(Vec::from_iter(project.inventory.files().iter().map(|file| file.ignored)), [true]);
}

#[test]
fn files_in_folders_that_are_not_entered_can_be_judged() {
    let project = Project::new(&[
        ("env/pyvenv.cfg", ""),
        ("env/.gitignore", "*"),
        ("node_modules/.gitignore", "a.py"),
        ("a.py", ""),
    ]);
    let ignores = |name| project.inventory.ignores(&project.path(name));
    assert_eq!(
        ["env/lib/a.py", "node_modules/a.py", "node_modules/b.py", "a.py"].map(ignores),
        [true, true, false, false]
    );
}

#[test]
fn dependencies_and_caches_are_not_entered() {
    let names = [
        ".git/a.py",
        "web/node_modules/a.py",
        "lib/site-packages/a.py",
        "__pycache__/a.py",
        "env/pyvenv.cfg",
        "env/lib/a.py",
    ];
    let project = Project::new(&names.map(|name| (name, "")));
    project.write("out/a.py", "");
    project.write("pyvenv.cfg", "");
    assert_eq!(project.listed(), "out/a.py");
    project.write("out/CACHEDIR.TAG", "");
    assert_eq!(project.listed(), "");
}

#[test]
fn no_folder_is_left_out_for_its_name_or_for_being_ignored() {
    let project = Project::new(&[(".gitignore", "build"), ("build/a.py", ""), ("dist/a.py", ""), ("out/a.py", "")]);
    assert_eq!(project.listed(), "[build/a.py] dist/a.py out/a.py");
}

#[test]
fn allowed_folders_are_covered_even_inside_an_ignored_one() {
    let project = Project::new(&[("../allowed/a.py", ""), (".gitignore", "trees"), ("trees/one/b.py", "")]);
    assert!(project.listed().contains("allowed"));
    let nested = Boundary::new(project.boundary.root(), &[project.path("trees/one")]).unwrap();
    assert_eq!(project.listed_by(&inventory_of(&nested)), "trees/one/b.py");
}

#[cfg(unix)]
#[test]
fn links_that_loop_or_leave_are_skipped_and_counted() {
    let project = Project::new(&[("lib/a.py", ""), ("../outside/b.py", "")]);
    for (link, target) in [("lib/up", ".."), ("self.py", "self.py"), ("out", "../outside"), ("alias.py", "lib/a.py")] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    assert_eq!(project.listed(), "lib/a.py");
    let mut skipped: Vec<_> = project.inventory.skipped().into_iter().map(|(path, _)| path).collect();
    skipped.sort();
    assert_eq!(skipped, ["lib/up", "out", "self.py"].map(|name| project.path(name)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: prop::test_runner::RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn scans_in_a_row_agree_with_a_first_scan(steps in prop::collection::vec((0..5, "([ab]/){0,3}", "[ab]"), 1..25)) {
        let project = Project::new(&[]);
        for (action, folder, name) in steps {
            match action {
                0 | 1 => project.write(&format!("{folder}{name}.py"), ""),
                2 => project.write(&format!("{folder}.gitignore"), &format!("{name}*")),
                3 => drop(fs::remove_file(project.path(&format!("{folder}.gitignore")))),
                _ => drop(fs::rename(project.path(&format!("{folder}a")), project.path(&format!("{name}/b")))),
            }
            prop_assert_eq!(project.listed(), project.listed_by(&inventory_of(&project.boundary)));
        }
    }
}
