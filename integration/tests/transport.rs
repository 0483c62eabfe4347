//! The `command` transport, into a mount namespace that sees the project only under another path, as a container does.

use std::path::PathBuf;

use serde_json::json;

use crate::client::{Project, body, text};
use crate::shops::{cpp, python};

const ENTER: &str = "mount --bind \"$1\" \"$2\" && mount -t tmpfs hidden \"$1\" && shift 2 && exec \"$@\"";

/// Puts `server` behind the prefix, with a pair for each of `mapped`. Returns the mount point, and the root's path there.
pub fn move_away(project: &Project, server: &str, mapped: &[&str]) -> (tempfile::TempDir, PathBuf) {
    let guest = tempfile::Builder::new().suffix(" elsewhere").tempdir().unwrap();
    let prefix =
        json!(["unshare", "--map-root-user", "--mount", "sh", "-c", ENTER, "sh", project.outside(""), guest.path()]);
    let pair = |name: &&str| {
        format!("{{ host = {}, guest = {} }}", json!(project.outside(name)), json!(guest.path().join(name)))
    };
    let pairs = mapped.iter().map(pair).collect::<Vec<_>>().join(", ");
    let profile = format!("[transport]\nkind = 'command'\nprefix = {prefix}\npaths = [{pairs}]\n");
    project.write(project.home().join(format!("lsp-profiles/{server}.toml")), profile);
    let root = guest.path().join(project.root.file_name().unwrap());
    (guest, root)
}

#[test]
fn pyright_judges_and_renames_in_host_paths_and_source_text_is_not_translated() {
    let project = python();
    project.write(".venv/pyvenv.cfg", "");
    project.write(".venv/lib/python3.12/site-packages/rates.py", "RATE = 2\n");
    let (_guest, _) = move_away(&project, "pyright", &[""]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([text("shop/price.py", "gross(net: int", "gross(net: int, tax: int")]).is("rejected").says("app.py:5");
    let link = format!("file://{}", project.outside("a").display());
    let code = format!("from rates import RATE\nreturn RATE * len('{link}')");
    dryfit.edit([body("shop/price.py", "gross", &code)]).is("applied").says("clean");
    dryfit
        .call("definition", json!({"file": "app.py", "needle": "gross(3)"}))
        .says("shop/price.py:1:5")
        .omits("elsewhere");
    dryfit.call("rename", json!({"file": "shop/price.py", "target": "label", "new_name": "caption"})).is("applied");
    assert!(project.read("shop/price.py").contains(&link) && project.read("shop/price.py").contains("def caption"));
}

#[test]
fn clangd_and_clang_judge_a_module_s_importers_from_a_database_in_their_own_paths() {
    let project = Project::new(&[
        ("geo.cppm", "export module geo;\nexport int area(int side) {\n    return side * side;\n}\n"),
        ("app.cpp", "import geo;\nint run() {\n    return area(2);\n}\n"),
    ]);
    let (_guest, root) = move_away(&project, "clangd", &[""]);
    let entry = |name| json!({"directory": root, "file": root.join(name), "arguments": ["clang++-22", "-std=c++20", "-c", root.join(name)]});
    project.write("build/compile_commands.json", json!(["geo.cppm", "app.cpp"].map(entry)).to_string());
    let mut dryfit = project.start(&[]);
    dryfit.call("definition", json!({"file": "app.cpp", "needle": "area"})).says("geo.cppm:2:12").omits("elsewhere");
    dryfit.edit([text("geo.cppm", "int side", "int side, int other")]).is("rejected").says("app.cpp:3");
    let lambda = body("app.cpp", "run", "return [] {};");
    dryfit.edit([lambda]).is("rejected").says("lambda at").omits("elsewhere");
    dryfit.edit([text("geo.cppm", "int side", "long side")]).is("applied").says("clean");
}

#[test]
fn a_folder_that_the_other_side_cannot_see_is_named_with_the_remedy() {
    for (mapped, unseen) in [("home", "mi año"), ("mi año", "cache")] {
        let project = cpp();
        let (_guest, _) = move_away(&project, "clangd", &[mapped]);
        let reply = project.start(&[]).edit([body("price.cpp", "gross", "return net;")]);
        reply.says(unseen).says("cannot be seen").says("transport.paths").omits("clean");
    }
}

#[test]
fn the_server_has_ended_before_the_prefix_that_leads_to_it_is_killed() {
    let project = python();
    let ended = project.outside("ended");
    let prefix = json!(["sh", "-c", "\"$@\"; echo \"$*\" >>\"$0\"", ended]);
    let profile = format!("[transport]\nkind = 'command'\nprefix = {prefix}\n");
    project.write(project.home().join("lsp-profiles/pyright.toml"), profile);
    let mut dryfit = project.start(&[]);
    dryfit.call("diagnostics", json!({"file": "app.py"})).says("clean");
    let has_ended = || std::fs::read_to_string(&ended).unwrap().contains("pyright-langserver --stdio");
    assert!(!has_ended());
    assert!(dryfit.close().success());
    assert!(has_ended());
}

#[test]
fn a_tilde_means_the_home_behind_the_transport() {
    let (project, home) = (python(), tempfile::tempdir().unwrap());
    std::os::unix::fs::symlink(which::which("pyright-langserver").unwrap(), home.path().join("checker")).unwrap();
    let prefix = json!(["env", format!("HOME={}", home.path().display())]);
    let profile = format!("commands = ['~/checker']\n[transport]\nkind = 'command'\nprefix = {prefix}\n");
    project.write(project.home().join("lsp-profiles/pyright.toml"), profile);
    project.start(&[]).call("diagnostics", json!({"file": "app.py"})).says("clean");
}
