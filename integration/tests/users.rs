//! Files of several users. Setting those up takes root, or a `sudo` that asks for no password.

use std::process::Command;

use serde_json::json;

use crate::client::{Dryfit, Project, binary, delete, relocate, text};

/// Neither this user nor these groups need exist. 60200 is the team.
const AS_TEAMMATE: &str = "setpriv --reuid 60002 --regid 60100 --groups 60200";

fn as_root(project: &Project, script: &str) -> Command {
    let mut command = Command::new(if rustix::process::geteuid().is_root() { "env" } else { "sudo" });
    command.args(["sh", "-ec", script]).arg(binary()).current_dir(&project.root);
    command
}

fn run(project: &Project, script: &str) -> String {
    let output = as_root(project, script).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The files belong to user 60001 and the team.
fn team_project(files: &[(&str, &str)], script: &str) -> Project {
    let project = Project::new(files);
    run(&project, "chmod 777 ..; cp \"$0\" ../dryfit; chown -R 60001:60200 .; chmod -R ug=rwX,o=rX .");
    run(&project, script);
    project
}

fn start(project: &Project, prefix: &str) -> Dryfit {
    Dryfit::spawn(as_root(project, &format!("DRYFIT_HOME=../home exec {prefix} ../dryfit --check syntax")))
}

#[test]
fn a_teammate_keeps_all_but_the_owner_or_is_refused() {
    let files = ["team.txt", "owners.txt", "other_group.txt", "sticky/a.txt"].map(|name| (name, "1"));
    let script =
        "chmod 660 team.txt; chmod 644 owners.txt; chgrp 60300 other_group.txt; chmod 666 other_g*; chmod +t sticky";
    let project = team_project(&files, script);
    let mut dryfit = start(&project, AS_TEAMMATE);
    dryfit.edit([text("team.txt", "1", "2")]).is("applied").says("now the owner of team.txt");
    assert_eq!(run(&project, "stat -c '%u %g %a' team.txt"), "60002 60200 660\n");
    for (file, reason) in [
        ("sticky/a.txt", "sticky folder"),
        ("owners.txt", "read-only"),
        ("other_group.txt", "its group cannot be kept"),
    ] {
        for step in [text(file, "1", "2"), relocate(file, "moved.txt"), delete(file)] {
            dryfit.edit([step]).fails().says(reason);
        }
    }
    assert_eq!(run(&project, "LC_ALL=C ls -A; cat o*"), "other_group.txt\nowners.txt\nsticky\nteam.txt\n11");
}

#[test]
fn root_leaves_files_and_folders_with_their_owner() {
    let project = team_project(&[("old/a.txt", "1")], "chmod 2750 old");
    let mut dryfit = start(&project, "");
    let owners = |paths: &str| run(&project, &format!("stat -c '%u %g %a' {paths}"));
    dryfit.edit([text("old/a.txt", "1", "2"), relocate("old/a.txt", "new/a.txt")]).is("applied").omits("owner");
    assert_eq!(owners("new new/a.txt"), "60001 60200 2750\n60001 60200 664\n");
    dryfit.edit([delete("new/a.txt")]).is("applied");
    for file in ["new/a.txt", "old/a.txt"] {
        dryfit.call("undo", json!({})).is("applied");
        assert_eq!(owners(file), "60001 60200 664\n");
    }
}

#[test]
fn no_other_user_reads_what_dryfit_stores() {
    let project = team_project(&[("keys.py", "KEY = 'PRIVATE'\n")], "chmod 700 .");
    let mut dryfit = start(&project, "");
    dryfit.call("search_symbols", json!({"query": "key"})).says("keys.py");
    dryfit.edit([delete("keys.py")]).is("applied");
    let search = |prefix: &str| run(&project, &format!("cd ..; {prefix} grep -rlas PRIVATE home || true"));
    assert!(search("").lines().count() >= 2 && search(AS_TEAMMATE).is_empty());
}
