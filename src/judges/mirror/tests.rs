use std::collections::HashSet;
use std::time::Duration;

use super::*;
use crate::text::Source;

struct Site {
    scratch: tempfile::TempDir,
    boundary: Boundary,
}

impl Site {
    fn new(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        fs::create_dir(scratch.path().join("año 1")).unwrap();
        let site = Self { boundary: Boundary::new(&scratch.path().join("año 1"), &[]).unwrap(), scratch };
        files.iter().for_each(|(name, text)| site.write(name, text));
        site
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.boundary.root().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn open(&self) -> Mirror {
        let (cache, launcher) = (self.scratch.path().join("cache"), Launcher::native(&self.boundary));
        Mirror::open(&cache, &self.boundary, self.boundary.root(), launcher).unwrap()
    }
}

fn show(mirror: &mut Mirror, draft: &[(&str, Option<&str>)]) -> Result<State, Error> {
    let path = |name: &str| mirror.top.iter().chain(Path::new(name)).collect();
    let overlays = draft.iter().map(|(name, text)| (path(name), text.map(Source::new))).collect();
    let state = mirror.catch_up(&overlays, Instant::now() + Duration::from_secs(600))?;
    mirror.lay(&overlays).map(|()| state)
}

/// `name=text` for each file, in order.
fn content(mirror: &Mirror) -> String {
    let entries = ignore::WalkBuilder::new(&mirror.tree).standard_filters(false).sort_by_file_name(Ord::cmp).build();
    let line = |path: PathBuf| {
        let name = path.strip_prefix(&mirror.tree).unwrap().to_str().unwrap().replace('\\', "/");
        Some(format!("{name}={}", fs::read_to_string(&path).ok()?))
    };
    Vec::from_iter(entries.filter_map(|entry| line(entry.unwrap().into_path()))).join(" ")
}

#[test]
fn a_draft_comes_and_goes_and_what_a_judge_built_stays() {
    let site = Site::new(&[("a", "1"), ("old/b", "2")]);
    let mut mirror = site.open();
    let before = show(&mut mirror, &[]).unwrap();
    fs::write(mirror.tree.join("built"), "9").unwrap();
    let after = show(&mut mirror, &[("a", Some("3")), ("new/c", Some("4"))]).unwrap();
    assert_eq!(content(&mirror), "a=3 built=9 new/c=4 old/b=2");
    assert_ne!(before, after);
    show(&mut mirror, &[("old/b", None)]).unwrap();
    assert!(!mirror.tree.join("old").exists());
    assert_eq!(show(&mut mirror, &[]).unwrap(), before);
    assert_eq!(content(&mirror), "a=1 old/b=2");
}

#[test]
fn what_was_built_goes_with_a_file_or_a_rule_unless_a_tool_keeps_track_of_it() {
    let site = Site::new(&[(".gitignore", "made"), ("Makefile", "1"), ("a", "2"), ("made", "3")]);
    let mut mirror = site.open();
    for draft in [("Makefile", Some("4")), ("a", None)] {
        show(&mut mirror, &[]).unwrap();
        fs::create_dir_all(mirror.tree.join("target")).unwrap();
        ["made", "new", "target/CACHEDIR.TAG"].iter().for_each(|name| fs::write(mirror.tree.join(name), "9").unwrap());
        show(&mut mirror, &[("a", Some("5"))]).unwrap();
        assert!(content(&mirror).ends_with(" made=9 new=9 target/CACHEDIR.TAG=9"), "{}", content(&mirror));
        show(&mut mirror, &[draft]).unwrap();
        assert!(content(&mirror).ends_with(" made=3 target/CACHEDIR.TAG=9"), "{}", content(&mirror));
    }
}

#[test]
fn folders_without_a_copied_file_come_and_go_too() {
    let site = Site::new(&[("obj/a.o", "")]);
    fs::create_dir_all(site.boundary.root().join("out/empty")).unwrap();
    let mut mirror = site.open();
    show(&mut mirror, &[]).unwrap();
    assert!(mirror.tree.join("obj").is_dir() && mirror.tree.join("out/empty").is_dir());
    fs::remove_dir_all(site.boundary.root().join("out")).unwrap();
    show(&mut mirror, &[]).unwrap();
    assert!(!mirror.tree.join("out").exists());
}

#[test]
fn a_draft_that_is_written_has_the_same_state_and_is_not_copied_again() {
    let site = Site::new(&[("a", "1")]);
    let mut mirror = site.open();
    let (state, stamp) = (show(&mut mirror, &[("a", Some("2"))]).unwrap(), Stamp::at(&mirror.tree.join("a")));
    site.write("a", "2");
    drop(mirror);
    let mut mirror = site.open();
    assert_eq!((show(&mut mirror, &[]).unwrap(), Stamp::at(&mirror.tree.join("a"))), (state, stamp));
}

#[test]
fn texts_of_one_size_never_share_a_second_even_across_processes() {
    let site = Site::new(&[("a", "0")]);
    let seconds = HashSet::<i64>::from_iter(["1", "2", "3", "4"].map(|text| {
        let mut mirror = site.open();
        show(&mut mirror, &[("a", Some(text))]).unwrap();
        Stamp::at(&mirror.tree.join("a")).unwrap().modified / 1_000_000_000
    }));
    assert_eq!(seconds.len(), 4);
}

#[test]
fn what_a_judge_did_to_copies_is_undone() {
    let site = Site::new(&[("a", "1"), ("b", "2"), ("c/d", "3")]);
    let mut mirror = site.open();
    show(&mut mirror, &[]).unwrap();
    fs::write(mirror.tree.join("a"), "7").unwrap();
    fs::remove_file(mirror.tree.join("b")).unwrap();
    fs::create_dir(mirror.tree.join("b")).unwrap();
    fs::remove_dir_all(mirror.tree.join("c")).unwrap();
    fs::write(mirror.tree.join("c"), "").unwrap();
    show(&mut mirror, &[]).unwrap();
    assert_eq!(content(&mirror), "a=1 b=2 c/d=3");
}

#[test]
fn a_manifest_that_was_cut_anywhere_is_mended() {
    let site = Site::new(&[("a", "1"), ("b", "2")]);
    let mut mirror = site.open();
    show(&mut mirror, &[("a", Some("5"))]).unwrap();
    let path = mirror.folder.join("manifest");
    let whole = fs::read(&path).unwrap();
    drop(mirror);
    for length in (0..whole.len()).step_by(37) {
        fs::write(&path, &whole[..length]).unwrap();
        let mut mirror = site.open();
        fs::write(mirror.tree.join("b"), "").unwrap();
        show(&mut mirror, &[]).unwrap();
        assert_eq!(content(&mirror), "a=1 b=2", "cut at {length}");
    }
}

#[test]
fn a_second_holder_gets_a_copy_of_its_own() {
    let site = Site::new(&[]);
    let (first, second) = (site.open(), site.open());
    assert_ne!(first.tree, second.tree);
}

#[test]
fn built_and_bulky_files_stay_behind_and_generated_code_comes_along() {
    let site = Site::new(&[
        (".gitignore", "made*"),
        ("made.py", "1"),
        ("made.zip", ""),
        ("a.o", ""),
        ("target/CACHEDIR.TAG", ""),
        ("out/CMakeCache.txt", ""),
        ("out/config.h", ""),
    ]);
    let mut mirror = site.open();
    show(&mut mirror, &[]).unwrap();
    assert_eq!(content(&mirror), ".gitignore=made* made.py=1");
}

#[test]
fn of_too_much_that_is_ignored_code_comes_along_first() {
    let site = Site::new(&[(".gitignore", "made"), ("made/a.py", "1")]);
    let sparse = |name: String| File::create(site.boundary.root().join(name)).unwrap().set_len(30 << 20).unwrap();
    (0..12).map(|n| format!("made/{n}.bin")).chain(["made/z.py".to_owned()]).for_each(sparse);
    let wanted = Selection::new(&site.boundary, site.boundary.root()).unwrap().look(Path::new("tree"));
    let count =
        |extension: &str| wanted.iter().filter(|(path, _)| path.extension() == Some(extension.as_ref())).count();
    assert_eq!((count("py"), count("bin")), (2, 7));
}

#[cfg(unix)]
#[test]
fn packages_are_used_where_they_lie_and_the_workspace_s_own_lead_to_their_copies() {
    let site = Site::new(&[("lib/a", "1"), ("node_modules/@x/far/a", "2"), ("node_modules/.cache/a", "")]);
    std::os::unix::fs::symlink("../../lib", site.boundary.root().join("node_modules/@x/near")).unwrap();
    let mut mirror = site.open();
    show(&mut mirror, &[("lib/a", Some("3"))]).unwrap();
    let read = |name: &str| fs::read_to_string(mirror.tree.join("node_modules").join(name)).ok();
    assert_eq!(["@x/near/a", "@x/far/a", ".cache/a"].map(read), [Some("3".into()), Some("2".into()), None]);
    assert_eq!(content(&mirror), "lib/a=3");
    assert!(show(&mut mirror, &[("node_modules/@x/far/a", Some("4"))]).is_err());
    assert_eq!(fs::read_to_string(site.boundary.root().join("node_modules/@x/far/a")).unwrap(), "2");
}
