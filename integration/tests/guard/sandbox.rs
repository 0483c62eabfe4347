//! A client can do no more through the shared process than it could alone.

use std::process::Command;

use serde_json::json;

use crate::client::{Dryfit, Process, Project, binary, text};

/// dryfit, started by a program that takes some of its rights away.
fn behind(project: &Project, wrapper: &[&str]) -> Dryfit {
    let (usual, mut command) = (project.command_without_servers(), Command::new(which::which(wrapper[0]).unwrap()));
    command.args(&wrapper[1..]).arg(binary()).current_dir(&project.root);
    command.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Dryfit::spawn(command)
}

#[test]
fn a_client_in_a_sandbox_does_not_write_through_one_outside_it() {
    let project = Project::new(&[("a.py", "value = 0\n")]);
    let mut free = project.start_without_servers(&[]);
    let host = free.worker();
    let script = "/bin/mount --bind -o ro \"$PWD\" \"$PWD\" && cd \"$PWD\" && exec \"$0\"";
    let mut confined = behind(&project, &["unshare", "--map-root-user", "--mount", "/bin/sh", "-c", script]);
    confined.edit([text("a.py", "0", "1")]).fails();
    assert_ne!(confined.worker(), host);
    assert_ne!(behind(&project, &["setpriv", "--no-new-privs"]).worker(), host);
    free.edit([text("a.py", "0", "2")]).is("applied");
}

#[test]
fn a_client_that_may_make_no_socket_works_alone() {
    let forbid_sockets = "import ctypes, os, struct, sys\n\
        calls = {'x86_64': 41, 'aarch64': 198}\n\
        rules = [(0x20, 0, 0, 0), (0x15, 0, 1, calls[os.uname().machine]), (6, 0, 0, 0x50001), (6, 0, 0, 0x7FFF0000)]\n\
        code = ctypes.create_string_buffer(b''.join(struct.pack('HBBI', *rule) for rule in rules))\n\
        prctl = ctypes.CDLL(None).prctl\n\
        assert prctl(38, 1, 0, 0, 0) == prctl(22, 2, struct.pack('HP', len(rules), ctypes.addressof(code)), 0, 0) == 0\n\
        os.execv(sys.argv[1], sys.argv[1:])";
    let project = Project::new(&[("a.py", "value = 0\n")]);
    let python = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output().unwrap().stdout;
    let mut confined = behind(&project, &[String::from_utf8(python).unwrap().trim(), "-c", forbid_sockets]);
    confined.edit([text("a.py", "0", "1")]).is("applied");
    assert_eq!(confined.worker(), Process(confined.pid()));
}

#[test]
fn a_read_only_client_runs_none_of_the_project_s_code_beside_a_trusted_one() {
    let project = Project::new(&[("a.sql", "select 1\n")]);
    let mark = project.outside("ran");
    project.write(
        "dryfit.toml",
        format!("[[judge]]\nname = 'marker'\nfiles = ['*.sql']\ncommand = ['touch', {}]\n", json!(mark)),
    );
    let (mut writer, mut reader) = (project.start(&[]), project.start(&["--read-only"]));
    assert_eq!(writer.worker(), reader.worker());
    crate::client::run(&mut project.command(), &["trust"], "").exits(0);
    let preview = json!({"edits": [text("a.sql", "1", "2")], "dry_run": true});
    reader.call("edit", preview.clone()).says("--read-only");
    assert!(!mark.exists());
    writer.call("edit", preview).says("clean (marker");
    assert!(mark.exists());
}
