//! rust-analyzer.

use serde_json::json;

use crate::client::{Project, body, text};

fn shop() -> Project {
    Project::new(&[
        ("Cargo.toml", "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\n"),
        ("src/lib.rs", "pub fn gross(net: u32) -> u32 {\n    net * 2\n}\n"),
        ("src/stray.rs", "pub fn stray() -> u32 {\n    1\n}\n"),
    ])
}

#[test]
fn a_type_error_is_rejected_and_no_verdict_is_more_than_partial() {
    let project = shop();
    let mut dryfit = project.start(&["--time-limit", "150"]);
    dryfit.edit([body("src/lib.rs", "gross", "Some(net)")]).is("rejected").says("src/lib.rs:2");
    dryfit.edit([body("src/lib.rs", "gross", "net * 3")]).is("applied").says("partial").says("cargo check");
    dryfit.edit([body("src/stray.rs", "stray", "2")]).is("applied").says("syntax only").says("`mod`");
}

#[test]
fn an_unknown_name_is_rejected_unless_a_macro_may_make_it() {
    let project = shop();
    let manifest = "[package]\nname = 'made'\nversion = '0.1.0'\n[lib]\nproc-macro = true\n";
    project.write("made/Cargo.toml", manifest);
    let derive = "extern crate proc_macro;\nuse proc_macro::TokenStream;\n#[proc_macro_derive(Priced)]\n\
                  pub fn priced(_: TokenStream) -> TokenStream {\n    \
                  \"impl Order { fn price(&self) -> u32 { 1 } }\".parse().unwrap()\n}\n";
    project.write("made/src/lib.rs", derive);
    project.write("Cargo.toml", project.read("Cargo.toml") + "[dependencies]\nmade.path = 'made'\n");
    let locked = "[[package]]\nname = 'made'\nversion = '0.1.0'\n\
                  [[package]]\nname = 'shop'\nversion = '0.1.0'\ndependencies = ['made']\n";
    project.write("Cargo.lock", format!("version = 4\n{locked}"));
    let types = "mod user;\n#[derive(made::Priced)]\nstruct Order;\nstruct Plain;\n";
    project.write("src/lib.rs", types.to_owned() + &project.read("src/lib.rs"));
    project.write("src/user.rs", "use crate::gross;\npub fn total() -> u32 {\n    gross(1)\n}\n");
    let mut dryfit = project.start(&["--time-limit", "150"]);
    dryfit.edit([body("src/lib.rs", "gross", "net + unknown")]).is("rejected").says("src/lib.rs:6");
    dryfit.edit([body("src/lib.rs", "gross", "net + Plain.price()")]).is("rejected").says("price");
    let deletion = json!({"op": "delete_symbol", "file": "src/lib.rs", "target": "gross"});
    dryfit.edit([deletion]).is("rejected").says("src/user.rs:1");
    dryfit.edit([body("src/lib.rs", "gross", "net + Order.price()")]).is("applied").says("partial");
}

#[test]
fn dependencies_that_cannot_be_loaded_refuse_no_new_use_and_hide_no_broken_caller() {
    let project = shop();
    project.write("Cargo.toml", project.read("Cargo.toml") + "[dependencies]\nnever-fetched = '1'\n");
    project.write("src/lib.rs", "mod user;\npub fn tax() {}\n".to_owned() + &project.read("src/lib.rs"));
    project.write("src/user.rs", "use crate::{gross, tax};\npub fn total() -> u32 {\n    tax();\n    gross(1)\n}\n");
    let mut dryfit = project.start(&["--time-limit", "150"]);
    let uses = "use never_fetched::{Rounding, rate};\nnet.rounded() * rate!()";
    dryfit.edit([body("src/lib.rs", "gross", uses)]).is("applied").says("partial").says("cargo fetch");
    dryfit.edit([text("src/lib.rs", "pub fn tax() {}", "pub use never_fetched::tax;")]).is("applied");
    let deletion = json!({"op": "delete_symbol", "file": "src/lib.rs", "target": "gross"});
    dryfit.edit([deletion]).is("rejected").says("src/user.rs:4");
}

#[cfg(unix)]
#[test]
fn nothing_of_the_repository_is_run_and_nothing_is_written_into_it() {
    use std::os::unix::fs::PermissionsExt;

    let project = shop();
    let witness = project.outside("ran");
    project.write("build.rs", format!("fn main() {{ std::fs::write({}, \"\").unwrap(); }}", json!(witness)));
    for name in ["rustc", "cargo", "rust-analyzer"].map(|name| format!("tools/bin/{name}")) {
        project.write(&name, format!("#!/bin/sh\n: > '{}'\n", witness.display()));
        std::fs::set_permissions(project.path(&name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    project.write("rust-toolchain.toml", format!("[toolchain]\npath = {}\n", json!(project.path("tools"))));
    let keys = ["rustc", "rustc-wrapper", "rustc-workspace-wrapper"].map(|key| format!("{key} = 'tools/bin/rustc'\n"));
    project.write(".cargo/config.toml", format!("[build]\n{}", keys.concat()));
    let before = project.snapshot();
    let mut command = project.command();
    command.args(["--time-limit", "150"]).env_remove("RUSTUP_TOOLCHAIN");
    crate::client::Dryfit::spawn(command).edit([body("src/lib.rs", "gross", "true")]).is("rejected");
    assert!(!witness.exists());
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_repository_that_configures_the_server_does_not_get_it() {
    let project = shop();
    project.write("rust-analyzer.toml", "cargo.buildScripts.enable = true\n");
    let reply = project.start(&[]).edit([body("src/lib.rs", "gross", "net")]);
    reply.is("applied").says("syntax only").says("distrusted = []");
}
