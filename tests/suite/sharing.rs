//! Working beside a person, another program, or another dryfit.

use serde_json::json;

use crate::client::{Dryfit, Project, Reply, body, delete, relocate, text};

const TILL: &str = "class Till:\n    def total(self):\n        return 1\n\n    def tax(self):\n        return 2\n";

fn read(dryfit: &mut Dryfit, target: &str, depth: &str) {
    dryfit.call("read_symbol", json!({"file": "a.py", "target": target, "depth": depth})).succeeds();
}

/// A client has read `target`, and then a person has changed `total`.
fn changed_after_reading(target: &str, depth: &str) -> (Project, Dryfit) {
    let project = Project::new(&[("a.py", TILL)]);
    let mut dryfit = project.start_without_servers(&[]);
    read(&mut dryfit, target, depth);
    project.write("a.py", TILL.replace("return 1", "return 1 + 5"));
    (project, dryfit)
}

#[test]
fn a_step_that_would_overwrite_a_change_since_the_read_is_refused_once() {
    let steps = [
        body("a.py", "total", "return 9"),
        json!({"op": "replace_symbol", "file": "a.py", "target": "Till", "content": "class Till: ..."}),
        json!({"op": "delete_symbol", "file": "a.py", "target": "Till.total"}),
        delete("a.py"),
    ];
    for (target, depth) in [("total", "full"), ("Till", "full"), ("Till", "interface")] {
        for step in &steps {
            let (project, mut dryfit) = changed_after_reading(target, depth);
            dryfit.edit([step.clone()]).fails().says("since you read it").says("return 1 + 5");
            assert!(project.read("a.py").contains("+ 5"));
            dryfit.edit([step.clone()]).is("applied");
        }
    }
}

#[test]
fn a_step_that_spares_the_change_passes_and_does_not_make_it_known() {
    let (_project, mut dryfit) = changed_after_reading("Till", "full");
    dryfit.edit([body("a.py", "tax", "return 3")]).is("applied");
    dryfit.edit([body("a.py", "tax", "return 4")]).is("applied");
    let signature = json!({"file": "a.py", "target": "total", "new_signature": "def total(self, tip=0):"});
    dryfit.call("replace_signature", signature).is("applied");
    read(&mut dryfit, "total", "signature");
    dryfit.edit([relocate("a.py", "b.py")]).is("applied");
    dryfit.edit([body("b.py", "total", "return 9")]).fails().says("Till.total in b.py");
}

#[test]
fn a_second_read_and_the_client_s_own_edits_count_as_seen() {
    let (project, mut dryfit) = changed_after_reading("total", "full");
    read(&mut dryfit, "Till", "full");
    dryfit.edit([text("a.py", "+ 5", "+ 6")]).is("applied");
    dryfit.call("undo", json!({})).is("applied");
    project.write("a.py", format!("\u{feff}# Moved down.\n{}", project.read("a.py")).replace('\n', "\r\n"));
    dryfit.edit([body("a.py", "total", "return 9")]).is("applied");
}

#[test]
fn overloads_and_keys_are_watched_one_by_one() {
    let code = "int add(int a) { return 1; }\nint add(long a) { return 2; }\n";
    let project = Project::new(&[("a.cpp", code), ("s.yaml", "top:\n  k: 1\n")]);
    let mut dryfit = project.start_without_servers(&[]);
    for (file, target) in [("a.cpp", "add(long)"), ("s.yaml", "top")] {
        dryfit.call("read_symbol", json!({"file": file, "target": target})).succeeds();
    }
    project.write("a.cpp", code.replace('2', "22"));
    project.write("s.yaml", "top:\n  k: 11\n");
    dryfit.edit([body("a.cpp", "add(int)", "return 3;")]).is("applied");
    let value = json!({"op": "replace_value", "file": "s.yaml", "target": "top.k", "content": "4"});
    let steps = [body("a.cpp", "add(long)", "return 4;"), value];
    dryfit.edit(steps.clone()).fails().says("return 22;").says("k: 11");
    dryfit.edit(steps).is("applied");
}

#[test]
fn dryfits_whose_workspaces_overlap_lose_no_edit() {
    let project = Project::new(&[("pkg/s.py", "A = 1\n"), ("other/o.py", "")]);
    let start = |(number, flags): (usize, &[&str])| {
        let mut command = project.command_without_servers();
        command.args(flags).env("DRYFIT_HOME", project.outside(&format!("home {}", number / 2)));
        (number, Dryfit::spawn(command))
    };
    let flags: [&[&str]; 3] = [&[], &["--workspace-root", "pkg"], &["--workspace-root", "other", "--allow", "pkg"]];
    let add = |(number, mut dryfit): (usize, Dryfit)| {
        let mut is_applied = |line: &String| {
            let reply = dryfit.call("add_top_level", json!({"file": project.path("pkg/s.py"), "content": line}));
            assert!(["applied", "conflict"].contains(&reply.status()), "{}", reply.text);
            reply.status() == "applied"
        };
        (0..60).map(|turn| format!("V{number}_{turn} = 0")).filter(|line| is_applied(line)).collect::<Vec<_>>()
    };
    let mut applied: Vec<_> = std::thread::scope(|scope| {
        let running: Vec<_> = flags.into_iter().enumerate().map(start).map(|one| scope.spawn(|| add(one))).collect();
        running.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    let mut written: Vec<_> =
        project.read("pkg/s.py").lines().filter(|it| it.starts_with('V')).map(String::from).collect();
    [&mut applied, &mut written].into_iter().for_each(|lines| lines.sort());
    assert!(applied.len() >= 30 && written == applied, "{} written, {} applied", written.len(), applied.len());
    assert_eq!(project.snapshot().len(), 5);
}

#[test]
fn a_flood_of_calls_is_answered_whole() {
    let project = Project::new(&[("a.py", "def gross(): ...\n"), ("u.py", "from a import gross\n\ngross()\n")]);
    let mut dryfit = project.start_without_servers(&[]);
    for _ in 0..700 {
        dryfit.begin_call("references", json!({"file": "a.py", "target": "gross"}));
    }
    for _ in 0..700 {
        Reply::of(&dryfit.next_response()).succeeds().says("u.py:3:1");
    }
}
