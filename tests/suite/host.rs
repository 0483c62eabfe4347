//! The one process that a workspace's fronts share.

use std::collections::BTreeSet;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use crate::client::{Dryfit, Process, Project, Reply, binary, create, run, text};
use crate::scripted::{ORIGINAL, Scripted, eventually};

fn project() -> Project {
    Project::new(&[("a.py", "value = 0\n"), ("b.py", "other = 0\n")])
}

/// The process that carries out a shell's call.
fn worker_of(command: &mut Command) -> u64 {
    let status = run(command, &["call", "workspace_status", r#"{"output": "json"}"#], "");
    serde_json::from_str::<Value>(&status.exits(0).output).unwrap()["pid"].as_u64().unwrap()
}

#[test]
fn clients_that_start_at_the_same_moment_get_the_same_one() {
    let project = project();
    let mut clients = [(); 6].map(|()| project.start_without_servers(&[]));
    clients.iter_mut().for_each(|client| _ = client.begin_call("workspace_status", json!({"output": "json"})));
    let workers =
        BTreeSet::from_iter(clients.iter_mut().map(|it| Reply::of(&it.next_response()).json()["pid"].as_u64()));
    assert_eq!(workers, [Some(worker_of(&mut project.command_without_servers()))].into());
    assert!(clients.iter().all(|client| !workers.contains(&Some(client.pid().into()))));
}

#[test]
fn the_tool_list_starts_none() {
    let project = project();
    let listed = project.start_without_servers(&[]).request("tools/list", json!({}));
    assert!(!project.home().join("state/hosts").exists());
    let tools = listed["result"]["tools"].as_array().unwrap().iter();
    let loaded =
        tools.filter(|tool| tool["_meta"]["anthropic/alwaysLoad"] == true).map(|tool| tool["name"].as_str().unwrap());
    assert_eq!(BTreeSet::from_iter(loaded), ["edit", "read_symbol", "search_symbols"].into());
}

#[test]
fn changed_files_are_those_since_the_client_started() {
    let project = project();
    let mut early = project.start_without_servers(&[]);
    // A file's time may lag behind the clock by a tick.
    let started = std::time::SystemTime::now();
    eventually(|| {
        (project.write("a.py", "value = )\n"), project.path("a.py").metadata().unwrap().modified().unwrap() > started).1
    });
    early.call("diagnostics", json!({})).says("a.py:1:");
    project.start_without_servers(&[]).call("diagnostics", json!({})).omits("a.py");
}

#[test]
fn a_client_with_other_rights_or_another_toolchain_gets_its_own() {
    let project = project();
    std::fs::create_dir_all(project.outside("more")).unwrap();
    let worker =
        |change: &dyn Fn(&mut Command) -> &mut Command| worker_of(change(&mut project.command_without_servers()));
    let usual = worker(&|it| it);
    assert_eq!(
        worker(&|it| it.args(["--read-only", "--check", "strict", "--time-limit", "9"]).env("TERM", "other")),
        usual
    );
    let others = [
        worker(&|it| it.arg("--trust")),
        worker(&|it| it.arg("--allow").arg(project.outside("more"))),
        worker(&|it| it.args(["--transport", "wsl"])),
        worker(&|it| it.env("PATH", project.outside("more"))),
        worker(&|it| it.env("GOFLAGS", "-tags=other")),
        worker(&|it| it.env("DRYFIT_ALONE", "1")),
        worker(&|it| {
            project.write(project.home().join("lsp-profiles/gopls.toml"), "");
            it
        }),
    ];
    assert_eq!(BTreeSet::from_iter(others.into_iter().chain([usual])).len(), others.len() + 1);
}

#[test]
fn each_client_keeps_its_own_settings_and_its_own_undo() {
    let project = project();
    let mut reader = project.start_without_servers(&["--read-only"]);
    let (mut one, mut lax) = (project.start_without_servers(&[]), project.start_without_servers(&["--check", "off"]));
    assert_eq!([reader.worker(), lax.worker()], [one.worker(); 2]);
    reader.edit([text("a.py", "0", "1")]).fails().says("--read-only");
    one.edit([text("a.py", "0", "1")]).is("applied");
    let draft = one.edit([text("b.py", "0", ")")]).is("rejected").draft().to_owned();
    reader.call("edit", json!({"draft": draft, "check": "off"})).fails().says("--read-only");
    lax.call("edit", json!({"draft": draft})).is("applied");
    one.call("undo", json!({})).is("applied");
    one.call("undo", json!({})).fails().says("still runs");
    assert_eq!([project.read("a.py"), project.read("b.py")], ["value = 0\n", "other = )\n"]);
}

#[test]
fn a_shell_continues_a_draft_unless_it_works_alone() {
    let (project, breaking) = (project(), json!({"edits": [text("a.py", "0", "(")]}).to_string());
    let call = |json: &str| run(&mut project.command_without_servers(), &["call", "edit", json], "");
    let draft_of = |text: &str| Reply { is_error: true, text: text.to_owned() }.draft().to_owned();
    let first = draft_of(&call(&breaking).exits(1).output);
    run(&mut project.command(), &["stop"], "").exits(0).prints("Stopped");
    call(&json!({"draft": first}).to_string()).exits(1).prints("no draft");
    let second = draft_of(&call(&breaking).exits(1).output);
    assert_eq!(second[1..].parse::<u64>().unwrap(), first[1..].parse::<u64>().unwrap() + 1);

    let mut alone = project.command_without_servers();
    run(alone.env("DRYFIT_ALONE", "1"), &["call", "edit", &breaking], "")
        .exits(1)
        .remarks("draft ends with this command");
    call(&json!({"draft": second, "edits": [text("a.py", "(", "()")]}).to_string()).exits(0);
    assert_eq!(project.read("a.py"), "value = ()\n");
}

#[test]
fn it_ends_with_its_last_client_unless_a_shell_has_used_it() {
    let mut scripted = Scripted::start(&["pull"], "", &[]);
    let mut second = scripted.project.start_without_servers(&[]);
    scripted.write("fine").is("applied");
    second.edit([text("a.py", "fine", "good")]).is("applied");
    scripted.dryfit.kill();
    second.edit([text("a.py", "good", "well")]).is("applied");
    assert_eq!(scripted.count("start"), 1);
    second.close();
    eventually(|| !scripted.is_alive());

    let shell = |words| run(&mut scripted.project.command_without_servers(), words, "");
    shell(&["check", "a.py"]).exits(0);
    scripted.project.start_without_servers(&[]).call("diagnostics", json!({"file": "a.py"})).succeeds();
    shell(&["check", "a.py"]).exits(0);
    assert!(scripted.is_alive() && scripted.count("start") == 2);
    shell(&["stop"]).exits(0);
    eventually(|| !scripted.is_alive());
    shell(&["stop"]).exits(0).prints("No shared process");
}

#[test]
fn it_ends_when_it_is_idle() {
    let scripted = Scripted::start(&["pull"], "", &[]);
    let mut shell = scripted.project.command_without_servers();
    run(shell.env("DRYFIT_IDLE_SECONDS", "1"), &["check", "a.py"], "").exits(0).remarks("clean");
    eventually(|| !scripted.is_alive());
}

#[test]
fn a_call_outlives_its_host() {
    let mut scripted = Scripted::start(&["pull"], "", &[]);
    let host = scripted.dryfit.worker();
    let id = scripted.dryfit.begin_call("edit", json!({"edits": [text("a.py", "0", "0  # LATE")]}));
    eventually(|| scripted.count("start") == 1);
    host.kill();
    eventually(|| scripted.count("start") == 2);
    assert_eq!(scripted.project.read("a.py"), ORIGINAL);
    scripted.release();
    let response = scripted.dryfit.next_response();
    assert_eq!((&response["id"], Reply::of(&response).status()), (&json!(id), "applied"));
    assert_ne!(scripted.dryfit.worker(), host);
}

#[test]
fn a_kill_at_any_moment_loses_no_edit_and_makes_none_twice() {
    let (project, mut dice) = (project(), fastrand::Rng::with_seed(1));
    let mut dryfit = project.start_without_servers(&[]);
    let mut add = |number: usize, kill_after: Option<Duration>| {
        let step = |file| json!({"op": "add_top_level", "file": file, "content": format!("v{number} = 0")});
        let (host, started) = (dryfit.worker(), std::time::Instant::now());
        assert_ne!(host, Process(dryfit.pid()), "{}", dryfit.call("workspace_status", json!({})).text);
        dryfit.begin_call("edit", json!({"edits": [step("a.py"), step("b.py")]}));
        // The pause only varies the moment.
        kill_after.into_iter().for_each(|pause| (std::thread::sleep(pause), host.kill()).1);
        Reply::of(&dryfit.next_response()).is("applied");
        started.elapsed()
    };
    let (rounds, usual) = (crate::client::setting("DRYFIT_KILLS", 40) as usize, add(0, None));
    (1..rounds).for_each(|number| _ = add(number, Some(usual.mul_f64(dice.f64() * 1.2))));
    for file in ["a.py", "b.py"] {
        let added = Vec::from_iter(
            project
                .read(file)
                .lines()
                .filter_map(|it| it.strip_prefix('v')?.strip_suffix(" = 0")?.parse::<usize>().ok()),
        );
        assert_eq!(added, Vec::<usize>::from_iter(0..rounds), "{file}");
    }
    assert_eq!(project.snapshot().len(), 3);
}

#[test]
fn a_new_host_knows_the_client_s_workspace_and_its_edits() {
    let project = Project::new(&[("a.py", "outer = 0\n"), ("inner/a.py", "inner = 0\n")]);
    let (mut dryfit, mut other) = (project.start_without_servers(&[]), project.start_without_servers(&[]));
    dryfit.edit([create("b.py", "")]).is("applied");
    dryfit.call("workspace_open", json!({"root": "inner"})).succeeds();
    other.call("list_symbols", json!({"file": "a.py"})).says("outer");
    dryfit.worker().kill();
    other.call("undo", json!({})).fails().says("still runs");
    dryfit.edit([text("a.py", "0", "1")]).is("applied");
    assert_eq!([project.read("a.py"), project.read("inner/a.py")], ["outer = 0\n", "inner = 1\n"]);
}

#[test]
fn a_long_home_and_a_long_root_are_no_obstacle() {
    let project = Project::new(&[(&format!("{0}/{0}/a.py", "r".repeat(60)), "")]);
    let command = || {
        let mut command = project.command_without_servers();
        command
            .current_dir(project.path(&format!("{0}/{0}", "r".repeat(60))))
            .env("DRYFIT_HOME", project.outside(&"h".repeat(100)));
        command
    };
    assert_eq!(worker_of(&mut command()), worker_of(&mut command()));
    run(&mut command(), &["stop"], "").exits(0).prints("Stopped");
}

#[test]
fn a_front_that_cannot_start_one_works_alone() {
    let project = project();
    project.write(project.home().join("state/hosts"), "a file, where a folder should be");
    let mut dryfit = project.start_without_servers(&[]);
    dryfit.edit([text("a.py", "0", "1")]).is("applied");
    dryfit.call("workspace_status", json!({})).says("working alone");
    assert_eq!(dryfit.worker(), Process(dryfit.pid()));
}

#[test]
fn after_an_upgrade_old_and_new_work_side_by_side() {
    let project = project();
    let program = project.outside("dryfit").with_extension(std::env::consts::EXE_EXTENSION);
    // A copy that this process has had open for writing could be busy in a child of another test's.
    let install = || match cfg!(unix) {
        true => assert!(Command::new("cp").arg(binary()).arg(&program).status().unwrap().success()),
        false => drop(std::fs::copy(binary(), &program).unwrap()),
    };
    let start = || {
        let (usual, mut command) = (project.command_without_servers(), Command::new(&program));
        command.current_dir(&project.root).envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
        Dryfit::spawn(command)
    };
    install();
    let mut old = start();
    let old_host = old.worker();
    std::fs::rename(&program, project.outside("replaced")).unwrap();
    install();
    // Windows' copy keeps the time.
    std::fs::File::options()
        .write(cfg!(windows))
        .read(true)
        .open(&program)
        .unwrap()
        .set_modified(std::time::SystemTime::now())
        .unwrap();
    let mut new = start();
    assert_ne!(new.worker(), old_host);
    old_host.kill();
    old.edit([text("a.py", "0", "1")]).is("applied");
    new.edit([text("a.py", "1", "2")]).is("applied");
    assert_eq!(old.worker(), Process(old.pid()));
}

#[cfg(unix)]
#[test]
fn only_its_user_can_open_the_socket_and_a_stale_one_is_replaced() {
    use std::os::unix::fs::PermissionsExt;

    let project = project();
    let first = worker_of(&mut project.command_without_servers());
    let files = || Vec::from_iter(project.home().join("state/hosts").read_dir().unwrap().map(|it| it.unwrap().path()));
    let notice = files().into_iter().find(|it| it.extension().unwrap() == "json").unwrap();
    let notice: Value = serde_json::from_slice(&std::fs::read(notice).unwrap()).unwrap();
    let socket = std::path::Path::new(notice["address"].as_str().unwrap());
    assert_eq!(
        [socket, socket.parent().unwrap()].map(|it| it.metadata().unwrap().permissions().mode() & 0o777),
        [0o600, 0o700]
    );
    Process(first as u32).kill();
    assert!(socket.exists());
    assert_ne!(worker_of(&mut project.command_without_servers()), first);
    run(&mut project.command(), &["stop"], "").exits(0);
    assert!(files().is_empty() && !socket.exists());
}

#[test]
fn with_no_root_given_the_client_s_folders_name_the_workspace() {
    let project =
        Project::new(&[("a.py", "first = 0\n"), ("../second/a.py", "second = 0\n"), ("../third/a.py", "third = 0\n")]);
    let listed = |flags: &[&str], folders: &[&str]| {
        let mut command = project.command_without_servers();
        command.args(flags);
        let mut dryfit = Dryfit::spawn_unopened(command);
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {"roots": {}}, "clientInfo": {"name": "tests", "version": "1"}});
        dryfit.request("initialize", hello);
        dryfit.notify("notifications/initialized", json!({}));
        dryfit.begin_call("list_symbols", json!({"file": "a.py"}));
        let mut message = dryfit.next_message();
        if message["method"] == "roots/list" {
            let uri = |folder: &&str| json!({"uri": lsp_types::Url::from_file_path(project.outside(folder)).unwrap()});
            dryfit.send(&json!({"jsonrpc": "2.0", "id": message["id"], "result": {"roots": Vec::from_iter(folders.iter().map(uri))}}));
            message = dryfit.next_response();
        }
        Reply::of(&message)
    };
    listed(&[], &["second", "third"]).says("second");
    listed(&[], &["second", "mi año"]).says("first");
    listed(&[], &["absent"]).says("first");
    listed(&["--workspace-root", "."], &["second"]).says("first");
}
