//! What dryfit may touch.

use serde_json::json;

use crate::client::{Dryfit, Project, create, delete, relocate, text};

fn project_with_neighbour() -> (Project, String) {
    let project = Project::new(&[("a.py", "x = 1\n"), ("sub/b.py", "y = 1\n")]);
    project.write(project.outside("next/secret.py"), "key = 1\n");
    let secret = project.outside("next/secret.py").display().to_string();
    (project, secret)
}

#[test]
fn nothing_outside_is_read_or_written() {
    let (project, secret) = project_with_neighbour();
    let mut dryfit = project.start_without_servers(&[]);
    for path in [secret.as_str(), "../next/secret.py", "sub/../../next/secret.py"] {
        dryfit.call("list_symbols", json!({"file": path})).fails().says("outside the workspace");
        dryfit.call("diagnostics", json!({"file": path})).fails().says("outside the workspace");
        dryfit.edit([text(path, "1", "2")]).fails().says("--allow");
    }
    dryfit.edit([create("../next/new.py", "")]).fails();
    dryfit.edit([json!({"op": "move_file", "file": "a.py", "target": "../next/new.py"})]).fails();
    assert!(project.read(&secret) == "key = 1\n" && !project.outside("next/new.py").exists());
}

#[test]
fn an_allowed_folder_can_be_edited() {
    let (project, secret) = project_with_neighbour();
    project.start_without_servers(&["--allow", "../next"]).edit([text(&secret, "1", "2")]).is("applied");
    assert_eq!(project.read(&secret), "key = 2\n");
}

#[test]
fn read_only_previews_and_never_writes() {
    let (project, _) = project_with_neighbour();
    let before = project.snapshot();
    let mut dryfit = project.start_without_servers(&["--read-only"]);
    dryfit.edit([text("a.py", "1", "2")]).fails().says("--read-only");
    let preview = dryfit.call("edit", json!({"edits": [create("new.py", "")], "dry_run": true}));
    dryfit.call("edit", json!({"draft": preview.is("preview").draft()})).fails().says("--read-only");
    dryfit.call("undo", json!({})).fails().says("--read-only");
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_chosen_root_confines_workspace_open() {
    let (project, _) = project_with_neighbour();
    let mut dryfit = project.start_without_servers(&["--workspace-root", "."]);
    dryfit.call("workspace_open", json!({"root": project.outside("next")})).fails().says("outside the workspace");
    dryfit
        .call("workspace_open", json!({"root": "sub", "clangdPath": project.path("clangd")}))
        .fails()
        .says("outside the workspace");
    dryfit.call("workspace_open", json!({"clangdPath": "sh"})).fails().says("clangd*");
    dryfit.call("workspace_open", json!({"root": "sub"})).succeeds();
    dryfit.call("list_symbols", json!({"file": "b.py"})).says("variable y");
}

#[test]
fn the_file_systems_root_is_no_workspace_by_default() {
    let (project, _) = project_with_neighbour();
    project.write("pyproject.toml", "");
    let mut command = project.command_without_servers();
    command.current_dir(project.root.ancestors().last().unwrap());
    let mut dryfit = Dryfit::spawn(command);
    dryfit.call("list_symbols", json!({"file": project.path("a.py")})).fails().says("workspace_open");
    dryfit.call("workspace_open", json!({"root": project.root})).succeeds();
    dryfit.call("list_symbols", json!({"file": "a.py"})).says("variable x");
}

#[cfg(unix)]
#[test]
fn links_and_modes_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (project, secret) = project_with_neighbour();
    let mode = |name| project.path(name).metadata().unwrap().permissions().mode() & 0o777;
    std::fs::set_permissions(project.path("a.py"), PermissionsExt::from_mode(0o751)).unwrap();
    symlink("a.py", project.path("alias.py")).unwrap();
    symlink(&secret, project.path("leak.py")).unwrap();
    let mut dryfit = project.start_without_servers(&[]);
    dryfit.edit([text("leak.py", "1", "2")]).fails().says("outside the workspace");
    dryfit.edit([text("alias.py", "1", "2")]).is("applied");
    assert!(project.path("alias.py").is_symlink() && project.read("a.py") == "x = 2\n" && mode("a.py") == 0o751);
    dryfit.call("delete_file", json!({"file": "alias.py"})).fails().says("symbolic link");
    dryfit.call("move_file", json!({"file": "a.py", "target": "c.py"})).is("applied");
    assert_eq!(mode("c.py"), 0o751);
    dryfit.call("undo", json!({})).is("applied");
    assert_eq!(mode("a.py"), 0o751);
}

#[test]
fn workspace_open_stays_in_the_project_that_dryfit_started_in_or_a_worktree_of_it() {
    let (project, _) = project_with_neighbour();
    let (tree, entry) = (project.outside("tree/.git"), project.path(".git/worktrees/tree"));
    project.write(&tree, format!("gitdir: {}\n", entry.display()));
    project.write(entry.join("gitdir"), format!("{}\n", tree.display()));
    for store in [&entry, &project.path(".git")] {
        project.write(store.join("HEAD"), "ref: refs/heads/main\n");
    }
    project.write(entry.join("commondir"), "../..\n");
    project.write(project.outside("next/pyproject.toml"), "");
    let mut dryfit = project.start_without_servers(&[]);
    for root in ["../next", ".."] {
        dryfit.call("workspace_open", json!({"root": root})).fails().says("--allow");
    }
    dryfit.call("workspace_open", json!({"clangdPath": project.outside("tree/clangd")})).fails().says("outside");
    dryfit.call("workspace_open", json!({"root": "../tree"})).succeeds();
    dryfit.edit([text(".git", "gitdir", "other")]).fails().says("git's own");
    dryfit.call("workspace_open", json!({"root": project.root})).succeeds();
    project
        .start_without_servers(&["--allow", "../next"])
        .call("workspace_open", json!({"root": "../next"}))
        .succeeds();
}

#[test]
fn started_in_no_project_it_opens_a_project_and_nothing_else() {
    let (project, _) = project_with_neighbour();
    let mut dryfit = project.start_without_servers(&[]);
    dryfit.call("workspace_open", json!({"root": "../next"})).fails().says("is no project");
    project.write(project.outside("next/go.mod"), "module next\n");
    dryfit.call("workspace_open", json!({"root": "../next"})).succeeds();
    project.write(project.home().join("lsp-profiles/go.mod"), "");
    dryfit.call("workspace_open", json!({"root": project.home().join("lsp-profiles")})).fails().says("own folder");
}

#[test]
fn dryfit_s_own_folder_is_out_of_reach_even_inside_the_workspace() {
    let project = Project::new(&[("own/lsp-profiles/mine.toml", "secret = 1\n"), ("a.toml", "secret = 2\n")]);
    let mut command = project.command_without_servers();
    command.env("DRYFIT_HOME", project.path("own"));
    let mut dryfit = Dryfit::spawn(command);
    dryfit.edit([create("own/lsp-profiles/pyright.toml", "enabled = false\n")]).fails().says("own folder");
    dryfit.call("list_symbols", json!({"file": "own/lsp-profiles/mine.toml"})).fails().says("own folder");
    dryfit.call("search_symbols", json!({"query": "secret"})).says("a.toml").omits("mine.toml");
}

#[test]
fn git_s_files_and_misspelt_paths_are_refused() {
    let project = Project::new(&[("a.txt", "1"), (".git/HEAD", "1"), ("module/.git", "gitdir: ../.git/modules/m")]);
    let before = project.snapshot();
    let mut dryfit = project.start_without_servers(&[]);
    let foreign = if cfg!(windows) { ["/home/a.txt", "a.txt:stream"] } else { [r"C:\p\a.txt", r"sub\a.txt"] };
    let gits = [".git/hooks/pre-commit", ".GIT/config", "new/.git", "module/../.git/config"];
    for path in
        gits.into_iter().chain(["q/", "~/a", "~root/a", "$HOME/a", "file:///a.txt", ".dryfit-commit"]).chain(foreign)
    {
        dryfit.edit([create(path, "x")]).fails();
        dryfit.call("move_file", json!({"file": "a.txt", "target": path, "dry_run": true})).fails();
    }
    for step in [delete(".git/HEAD"), relocate(".git/HEAD", "head"), text("module/.git", "m", "n")] {
        dryfit.edit([step]).fails().says("git's own");
    }
    assert_eq!(project.snapshot(), before);
    dryfit.edit([create(".gitignore", ""), create(".github/a.yml", ""), create("~a.txt", "")]).is("applied");
}

#[test]
fn a_root_that_was_moved_away_is_not_made_anew() {
    let project = Project::new(&[("inner/a.txt", "1")]);
    let mut dryfit = project.start_without_servers(&["--workspace-root", "inner"]);
    let preview = dryfit.call("edit", json!({"edits": [create("new/b.txt", "")], "dry_run": true}));
    std::fs::rename(project.path("inner"), project.path("moved")).unwrap();
    dryfit.edit([create("b.txt", "")]).fails().says("moved or deleted");
    dryfit.call("edit", json!({"draft": preview.draft()})).fails().says("moved or deleted");
    assert!(!project.path("inner").exists());
}

#[test]
fn a_move_does_not_take_a_file_out_of_what_git_ignores() {
    let project = Project::new(&[(".gitignore", ".env*\n"), (".env", "TOKEN=1\n")]);
    let mut dryfit = project.start_without_servers(&[]);
    dryfit.edit([relocate(".env", "settings")]).fails().says("git ignores .env");
    dryfit.edit([relocate(".env", "app/.env.local")]).is("applied");
    dryfit.edit([relocate("app/.env.local", "settings"), text(".gitignore", "\n", "\nsettings\n")]).is("applied");
}
