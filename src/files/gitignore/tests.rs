use std::fs;
use std::path::PathBuf;

use super::*;
use crate::files::canonical;
use crate::text::Source;

const HEAD: &str = "ref: refs/heads/topic/one\n";

/// A home folder. The workspace is `top` in it, unless a test opens another.
struct Machine {
    scratch: tempfile::TempDir,
    root: &'static str,
    variables: Vec<(&'static str, String)>,
    overlays: Overlays,
}

impl Machine {
    fn new(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let mut machine = Self { scratch, root: "top", variables: Vec::new(), overlays: Overlays::new() };
        machine.set("HOME", machine.path("").display());
        machine.set("GIT_CONFIG_SYSTEM", machine.path("system").display());
        files.iter().for_each(|(name, text)| machine.write(name, text));
        machine
    }

    fn with_repository(files: &[(&str, &str)]) -> Self {
        Self::new(&[&[("top/.git/HEAD", HEAD)], files].concat())
    }

    fn path(&self, name: &str) -> PathBuf {
        canonical(self.scratch.path()).unwrap().join(name).components().collect()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn set(&mut self, variable: &'static str, value: impl ToString) {
        self.variables.push((variable, value.to_string()));
    }

    /// Names below the root, the ignored ones in brackets.
    #[track_caller]
    fn check(&self, expected: &str) {
        fs::create_dir_all(self.path(self.root)).unwrap();
        let boundary = Boundary::new(&self.path(self.root), &[]).unwrap();
        let environment =
            Environment::of(|name| Some(self.variables.iter().rfind(|it| it.0 == name)?.1.clone().into()));
        let judged = expected.split(' ').map(|word| word.trim_matches(['[', ']'])).map(|name| {
            let file = self.path(&format!("{}/{name}", self.root));
            let is_ignored = is_ignored(&boundary, &file, &mut Reading::new(&environment, &self.overlays));
            if is_ignored { format!("[{name}]") } else { name.to_owned() }
        });
        assert_eq!(judged.collect::<Vec<_>>().join(" "), expected);
    }
}

fn excludes(file: &str) -> String {
    format!("[core]\nexcludesFile = {file}\n")
}

#[test]
fn a_gitignore_overrides_the_exclude_file_and_that_the_user_s() {
    let files =
        [(".config/git/ignore", "a\nb\nc"), ("top/.git/info/exclude", "!b\n!c\nd\ne"), ("top/.gitignore", "c\n!e")];
    Machine::with_repository(&files).check("[a] b [c] [d] e [new/a]");
}

#[test]
fn nothing_comes_back_out_of_an_ignored_folder() {
    Machine::new(&[("top/.gitignore", "made/\n!a"), ("top/made/.gitignore", "!b")]).check("[made/a] [made/b] made");
}

#[test]
fn outside_a_checkout_only_the_workspace_s_own_gitignore_files_count() {
    let files = [(".config/git/ignore", "a"), (".gitignore", "b"), ("top/.gitignore", "c"), ("top/in/.git/HEAD", HEAD)];
    Machine::new(&files).check("a b [c] [in/a] in/b [in/c]");
}

#[test]
fn the_last_configuration_to_name_an_excludes_file_decides() {
    let mut machine = Machine::with_repository(&[(".config/git/ignore", "default")]);
    let mut before = "default";
    for (file, name) in [("system", "a"), (".config/git/config", "b"), (".gitconfig", "c"), ("top/.git/config", "d")] {
        machine.write(name, name);
        machine.write(file, excludes(&format!("~/{name}")));
        machine.check(&format!("{before} [{name}]"));
        before = name;
    }
    machine.write("top/relative", "e");
    for (variable, value) in
        [("GIT_CONFIG_COUNT", "1"), ("GIT_CONFIG_KEY_0", "core.excludesFile"), ("GIT_CONFIG_VALUE_0", "relative")]
    {
        machine.set(variable, value);
    }
    machine.check("d [e]");
}

#[test]
fn variables_move_the_user_s_files() {
    let (system, user) = (excludes("~/a"), excludes("~/b"));
    let mut machine = Machine::with_repository(&[("system", &system), (".gitconfig", &user), ("a", "a"), ("b", "b")]);
    machine.set("GIT_CONFIG_GLOBAL", machine.path("absent").display());
    machine.check("[a] b");
    machine.write("xdg/git/ignore", "c");
    machine.set("GIT_CONFIG_NOSYSTEM", "1");
    machine.set("XDG_CONFIG_HOME", machine.path("xdg").display());
    machine.check("a b [c]");
}

#[test]
fn includes_are_followed_where_their_condition_holds() {
    let included = excludes("~/a") + "[include]\npath = included\npath = included";
    let remote = "[remote \"origin\"]\nurl = https://example.com/team/top";
    let machine = Machine::with_repository(&[("included", &included), ("a", "a"), ("top/.git/config", remote)]);
    for (condition, expected) in [
        ("gitdir:~/top/", "[a]"),
        ("gitdir:./top/.git", "[a]"),
        ("gitdir/i:TOP/", "[a]"),
        ("gitdir:TOP/", "a"),
        ("onbranch:topic/", "[a]"),
        ("onbranch:main", "a"),
        ("hasconfig:remote.*.url:https://example.com/**", "[a]"),
        ("hasconfig:remote.*.url:https://example.com/*", "a"),
    ] {
        machine.write(".gitconfig", format!("[includeIf \"{condition}\"]\npath = included"));
        machine.check(expected);
    }
}

#[test]
fn a_worktree_shares_the_exclude_file_and_may_have_settings_of_its_own() {
    let machine = Machine::new(&[
        ("top/.git", "gitdir: ../main/.git/worktrees/top\n"),
        ("main/.git/worktrees/top/HEAD", HEAD),
        ("main/.git/worktrees/top/commondir", "../..\n"),
        ("main/.git/worktrees/top/config.worktree", "[core]\nignoreCase"),
        ("main/.git/info/exclude", "/a"),
    ]);
    machine.check("[a] A sub/a");
    machine.write("main/.git/config", "[extensions]\nworktreeConfig = true");
    machine.check("[a] [A] sub/a");
}

#[test]
fn a_submodule_answers_to_its_own_rules_alone() {
    let machine = Machine::with_repository(&[
        ("top/.gitignore", "a"),
        ("top/sub/.git", "gitdir: ../.git/modules/sub"),
        ("top/.git/modules/sub/HEAD", HEAD),
        ("top/.git/modules/sub/info/exclude", "b"),
        ("top/stray/.git/leftover", ""),
    ]);
    machine.check("[a] b sub/a [sub/b] [stray/a]");
}

#[test]
fn rules_above_the_root_count_up_to_the_top_of_the_checkout() {
    let files = [
        (".gitignore", "a"),
        ("top/.gitignore", "/b\nc"),
        ("top/.git/info/exclude", "x/y/d"),
        ("top/x/.gitignore", "e"),
    ];
    Machine { root: "top/x/y", ..Machine::with_repository(&files) }.check("a b [c] [d] [e]");
}

#[test]
fn a_pattern_that_would_hide_the_whole_project_is_passed_over() {
    for pattern in ["*", "/*", "x/ ", "y", "x/**", "x/y/*", "/x/y/**"] {
        let text = format!("secret\n{pattern}\n");
        let files = [("top/.gitignore", &*text), ("top/.git/info/exclude", pattern), ("top/x/y/.gitignore", "own")];
        Machine { root: "top/x/y", ..Machine::with_repository(&files) }.check("a sub/a [secret] [own]");
    }
}

#[test]
fn a_list_of_what_is_let_in_still_holds() {
    let files = [("top/.gitignore", "*\n!*/\n!*.py")];
    Machine { root: "top/x", ..Machine::with_repository(&files) }.check("a.py [a.yaml]");
}

#[test]
fn patterns_are_read_as_git_reads_them() {
    let machine = Machine::new(&[]);
    machine.write("top/.gitignore", b"\xEF\xBB\xBF{a,b}\r\n# caf\xE9\r\n{{c}}\r\n\\{d\r\nv[[:digit:]]\r\na\xC3\xB1o");
    machine.check("[{a,b}] a [{{c}}] [{d] [v1] vx [año]");
}

#[test]
fn overlays_change_create_and_delete_gitignore_files() {
    let mut machine = Machine::new(&[("top/.gitignore", "a"), ("top/old/.gitignore", "c")]);
    for (folder, text) in [("top", Some("b")), ("top/old", None), ("top/new", Some("d"))] {
        let source = text.map(|text| Source::decode(text.as_bytes()).unwrap());
        machine.overlays.insert(machine.path(folder).join(GITIGNORE), source);
    }
    machine.check("a [b] old/c [new/deep/d]");
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_to_a_configuration_but_not_to_a_gitignore() {
    let machine = Machine::with_repository(&[("dotfiles/config", &excludes("~/a")), ("a", "a"), ("b", "b")]);
    std::os::unix::fs::symlink("dotfiles/config", machine.path(".gitconfig")).unwrap();
    std::os::unix::fs::symlink("../b", machine.path("top/.gitignore")).unwrap();
    machine.check("[a] b");
}

#[test]
fn the_answer_for_this_process_reads_the_rules_anew_each_time() {
    let machine = Machine::new(&[("top/.gitignore", "a")]);
    let boundary = Boundary::new(&machine.path("top"), &[]).unwrap();
    assert!(is_ignored_by_git(&boundary, &machine.path("top/a"), &Overlays::new()));
    machine.write("top/.gitignore", "!a");
    assert!(!is_ignored_by_git(&boundary, &machine.path("top/a"), &Overlays::new()));
}
