//! Who may use a file stays as it was. The cases that need several users are in `integration/`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use crate::client::{Project, create, delete, relocate, text};

fn mode(path: impl AsRef<Path>) -> u32 {
    path.as_ref().metadata().unwrap().permissions().mode() & 0o7777
}

fn set_mode(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
}

/// The owner and one other user may read and write, and the group may not.
#[cfg(target_os = "linux")]
fn acl() -> Vec<u8> {
    let entries: [(u16, u16, i32); 5] = [(1, 7, -1), (2, 6, 60_001), (4, 0, -1), (16, 6, -1), (32, 0, -1)];
    let bytes = |(tag, rights, id): (u16, u16, i32)| {
        [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat()
    };
    [2_u32.to_le_bytes().to_vec(), entries.map(bytes).concat()].concat()
}

#[cfg(target_os = "linux")]
#[test]
fn an_acl_and_extended_attributes_survive_a_write_a_move_a_deletion_and_their_undos() {
    let project = Project::new(&[("a.txt", "1")]);
    let attributes = [("system.posix_acl_access", acl()), ("user.note", b"x".to_vec())];
    attributes.iter().for_each(|(name, value)| xattr::set(project.path("a.txt"), name, value).unwrap());
    let has_all = |file: &str| {
        attributes.iter().all(|(name, value)| xattr::get(project.path(file), name).unwrap().as_ref() == Some(value))
    };
    let mut dryfit = project.start_without_servers(&[]);
    for (step, file) in [(text("a.txt", "1", "2"), "a.txt"), (relocate("a.txt", "new/b.txt"), "new/b.txt")] {
        dryfit.edit([step]).is("applied");
        assert!(has_all(file), "{file}");
    }
    dryfit.edit([delete("new/b.txt")]).is("applied");
    for file in ["new/b.txt", "a.txt", "a.txt"] {
        dryfit.call("undo", json!({})).is("applied");
        assert!(has_all(file), "{file}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_s_default_acl_reaches_new_files_only() {
    let project = Project::new(&[("old.txt", "1")]);
    xattr::set(&project.root, "system.posix_acl_default", &acl()).unwrap();
    project.start_without_servers(&[]).edit([text("old.txt", "1", "2"), create("new.txt", "")]).is("applied");
    let has_acl = |file| xattr::get(project.path(file), "system.posix_acl_access").unwrap().is_some();
    assert_eq!(["old.txt", "new.txt"].map(has_acl), [false, true]);
}

#[test]
fn a_mode_follows_its_file_over_another_and_back() {
    let project = Project::new(&[("open.txt", "open"), ("secret.txt", "secret")]);
    set_mode(project.path("open.txt"), 0o664);
    set_mode(project.path("secret.txt"), 0o640);
    let mut dryfit = project.start_without_servers(&[]);
    dryfit.edit([delete("open.txt"), relocate("secret.txt", "open.txt")]).is("applied");
    assert_eq!(mode(project.path("open.txt")), 0o640);
    set_mode(project.path("open.txt"), 0o600);
    dryfit.call("undo", json!({})).is("applied");
    assert_eq!(["open.txt", "secret.txt"].map(|name| mode(project.path(name))), [0o664, 0o600]);

    dryfit.edit([relocate("secret.txt", "copy.txt"), create("secret.txt", "secret")]).is("applied");
    assert_eq!(mode(project.path("copy.txt")), 0o600);
}

#[test]
fn a_file_leaves_a_private_folder_only_for_another() {
    let project = Project::new(&[("keys/deep/a.txt", "1"), ("open/b.txt", "")]);
    for (name, mode) in [("..", 0o755), ("", 0o755), ("open", 0o755), ("keys", 0o700), ("keys/deep/a.txt", 0o644)] {
        set_mode(project.path(name), mode);
    }
    let mut dryfit = project.start_without_servers(&[]);
    dryfit.edit([relocate("keys/deep/a.txt", "open/a.txt")]).fails().says("the folder keys keeps out");
    dryfit.edit([relocate("keys/deep/a.txt", "vault/deep/a.txt")]).is("applied");
    assert_eq!(mode(project.path("vault")), 0o700);
    assert!(!project.path("keys/deep").exists());
    fs::remove_dir(project.path("keys")).unwrap();
    dryfit.call("undo", json!({})).is("applied");
    assert_eq!(mode(project.path("keys")), 0o700);
    set_mode(project.path("keys/deep/a.txt"), 0o600);
    dryfit.edit([relocate("keys/deep/a.txt", "open/a.txt")]).is("applied");
}

#[test]
fn new_folders_take_after_the_old_ones_however_many_there_are() {
    let project = Project::new(&[("team/a.txt", "1"), ("keys/deep/b.txt", "2")]);
    for (name, mode) in [("", 0o751), ("team", 0o770), ("keys", 0o700), ("keys/deep", 0o755)] {
        set_mode(project.path(name), mode);
    }
    let steps = [relocate("team/a.txt", "outer/inner/a.txt"), relocate("keys/deep/b.txt", "flat/b.txt")];
    project.start_without_servers(&[]).edit(steps).is("applied");
    assert_eq!(["outer", "outer/inner", "flat"].map(|name| mode(project.path(name))), [0o751, 0o770, 0o700]);
}

#[test]
fn a_hard_link_that_keeps_the_old_text_is_named() {
    let project = Project::new(&[("a.txt", "1"), ("sub/other.txt", "1")]);
    for link in [project.path("sub/twin.txt"), project.outside("twin.txt")] {
        fs::hard_link(project.path("a.txt"), link).unwrap();
    }
    let reply = project.start_without_servers(&[]).edit([text("a.txt", "1", "2")]);
    reply.is("applied").says("keep the old text: sub/twin.txt, 1 elsewhere");
}

#[test]
fn dryfit_s_own_folders_are_private_also_those_that_were_open() {
    let project = Project::new(&[("a.py", "x = 1\n")]);
    let old = project.home().join("cache/old");
    fs::create_dir_all(&old).unwrap();
    [&old, old.parent().unwrap(), &project.home()].iter().for_each(|folder| set_mode(folder, 0o755));
    let mut dryfit = project.start_without_servers(&[]);
    dryfit.call("search_symbols", json!({"query": "x"})).says("a.py");
    dryfit.edit([text("a.py", "1", "2")]).is("applied");
    let entries = ignore::WalkBuilder::new(project.home()).standard_filters(false).build().flatten();
    let folders: Vec<_> = entries.map(ignore::DirEntry::into_path).filter(|path| path.is_dir()).collect();
    assert!(folders.len() > 5, "{folders:?}");
    folders.iter().for_each(|folder| assert_eq!(mode(folder), 0o700, "{}", folder.display()));
}
