//! `cargo check`.

use super::{TRUST, Trial};
use crate::client::{Project, create, delete, text};

const CHECK: &str = "cargo check --offline --workspace --all-targets";
const LIBRARY: &str = "a/src/lib.rs";

fn package(name: &str, more: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n{more}")
}

fn workspace() -> Project {
    Project::new(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = ['a', 'b', 'c']\nresolver = '2'\ndependencies.base = { path = 'a', package = 'a' }\n",
        ),
        ("a/Cargo.toml", &package("a", "")),
        (
            LIBRARY,
            "pub async fn work() {\n    let _it = 1;\n    async {}.await;\n}\npub const N: &[u8; 2] = include_bytes!(\"n.txt\");\n",
        ),
        ("a/src/n.txt", "ab"),
        ("b/Cargo.toml", &package("b", "[dependencies]\nbase.workspace = true\n")),
        ("b/src/lib.rs", "pub fn job() -> impl Send {\n    base::work()\n}\n"),
        ("c/Cargo.toml", &package("c", "")),
        ("c/src/main.rs", "fn main() {}\n"),
    ])
}

#[test]
fn cargo_judges_code_manifests_and_included_files_across_crates() {
    let mut trial = Trial::new(workspace(), TRUST, CHECK);
    trial.builds([text(LIBRARY, "= 1", "= 2")]).says("clean (cargo check");
    trial.breaks([text(LIBRARY, "= 1", "= std::rc::Rc::new(1)")]).says("b/src/lib.rs:1");
    trial.breaks([text("a/src/n.txt", "ab", "abc")]).says("a/src/lib.rs:5");
    trial.breaks([text("b/Cargo.toml", "base.workspace = true\n", "")]).says("b/src/lib.rs:2");
    trial.breaks([text("a/Cargo.toml", "name = 'a'", "name = 'd'")]).says("no matching package");
    trial.breaks([text("c/Cargo.toml", "2021", "2020")]).says("edition");
    trial.breaks([create("c/tests/t.rs", "#[test]\nfn t() {\n    absent();\n}\n")]).says("c/tests/t.rs:3");
    trial.builds([text("c/Cargo.toml", "0.1.0", "0.2.0")]);
    trial.builds([
        create("c/help.md", "Help"),
        text("c/src/main.rs", "{}", "{\n    print!(include_str!(\"../help.md\"));\n}"),
    ]);
}

#[test]
fn what_cargo_did_not_compile_or_could_not_fetch_is_not_clean() {
    let project = workspace();
    let main = "fn one() {}\nfn main() {\n    one();\n    #[cfg(target_os = \"none\")]\n    one();\n}\n";
    project.write("c/src/main.rs", main);
    let mut trial = Trial::new(project, TRUST, CHECK);
    trial
        .preview([create("c/src/stray.rs", "fn f() -> u8 {\n    ()\n}\n")])
        .says("does not compile the file")
        .omits("clean");
    trial.preview([text("c/src/main.rs", "]\n    one()", "]\n    two()")]).says("partial").says("switched off");
    let edit =
        [text("c/src/main.rs", "fn one()", "fn one(_: u8)"), text("c/src/main.rs", "{\n    one()", "{\n    one(1)")];
    trial.preview(edit).says("partial").says("spells a changed name");
    let absent = "[dependencies]\ndryfit-no-such-crate = '1'\n[package]";
    trial.preview([text("c/Cargo.toml", "[package]", absent)]).says("cargo fetch").omits("new error");
}

#[test]
fn a_private_name_counts_in_switched_off_code_only_within_its_module() {
    let project = workspace();
    let never = "#[cfg(target_os = \"none\")]\n";
    project.write("c/src/main.rs", format!("mod one;\n{never}mod other;\nfn main() {{}}\n"));
    project.write("c/src/other.rs", "use std::path::Path;\nfn f(_: &Path) {\n    crate::one::open();\n}\n");
    let one = format!("use std::path::Path;\n{never}mod inner;\nfn near(_: &Path) {{}}\npub fn open() {{}}\n");
    project.write("c/src/one.rs", one);
    project.write("c/src/one/inner.rs", "fn f() {\n    super::near(\"\".as_ref());\n}\n");
    let mut trial = Trial::new(project, TRUST, CHECK);
    trial.builds([text("c/src/one.rs", "path::Path;", "path::{Path, PathBuf};")]);
    trial.preview([text("c/src/one.rs", "near(_: &Path)", "near()")]).says("partial").says("c/src/one/inner.rs");
    trial.preview([text("c/src/one.rs", "pub fn open", "fn open")]).says("partial").says("c/src/other.rs");
}

#[test]
fn a_trait_bears_on_switched_off_code_that_does_not_spell_the_change() {
    let project = workspace();
    let main = "use std::io::Write;\ntrait Shape {\n}\nfn main() {}\n#[cfg(target_os = \"none\")]\n\
                impl Shape for u8 {}\n#[cfg(target_os = \"none\")]\nfn f() {\n    std::io::stdout().flush();\n}\n";
    project.write("c/src/main.rs", main);
    let mut trial = Trial::new(project, TRUST, CHECK);
    trial.preview([text("c/src/main.rs", "use std::io::Write;\n", "")]).says("partial").says("switched off");
    trial.preview([text("c/src/main.rs", "{\n}", "{\n    fn area();\n}")]).says("partial").says("switched off");
    trial.builds([text("c/src/main.rs", "fn main", "fn _fresh() {}\nfn main")]);
}

#[test]
fn an_old_error_blocks_only_the_crates_behind_it() {
    let project = workspace();
    project.write("c/src/main.rs", "fn main() {\n    absent();\n}\nfn _one() -> u8 {\n    1\n}\n");
    let mut trial = Trial::new(project, TRUST, CHECK);
    trial.preview([text(LIBRARY, "= 1", "= 2")]).says("preview: clean");
    trial.preview([text("c/src/main.rs", "    1", "    2")]).says("partial (cargo check").says("cannot see past");
    trial.preview([text("c/src/main.rs", "    1", "    ()")]).says("c/src/main.rs:5");
    trial.preview([text("c/src/main.rs", "absent()", "")]).says("preview: clean");
}

#[test]
fn a_second_file_for_one_module_is_noticed_though_nothing_else_changes() {
    let project = workspace();
    project.write("c/src/main.rs", "mod part;\nfn main() {}\n");
    project.write("c/src/part.rs", "");
    let mut dryfit = project.start(TRUST);
    dryfit.edit([text("c/src/main.rs", "{}", "{ }")]).says("applied: clean");
    dryfit.edit([create("c/src/part/mod.rs", "")]).is("rejected").says("found at both");
}

#[test]
fn a_benchmark_for_nightly_matters_only_where_it_spells_a_changed_name() {
    let project = workspace();
    project.write("a/benches/speed.rs", "#![feature(test)]\nfn _time() {\n    drop(a::work());\n}\n");
    let mut trial = Trial::new(project, TRUST, CHECK);
    trial.preview([text(LIBRARY, "pub const", "pub fn rest() {}\npub const")]).says("preview: clean");
    trial.preview([text(LIBRARY, "pub async", "#[inline]\npub async")]).says("partial").says("(a/benches/speed.rs)");
}

#[test]
fn behind_a_library_with_an_old_error_the_server_judges() {
    let project = workspace();
    project.write(LIBRARY, project.read(LIBRARY) + "pub fn old() -> u8 {\n    ()\n}\n");
    let mut trial = Trial::new(project, TRUST, CHECK);
    let edit = text("b/src/lib.rs", "    base::work()", "    let _: u8 = true;\n    base::work()");
    trial.preview([edit]).says("1 new error").says("rust-analyzer").says("b/src/lib.rs:2");
}

#[test]
fn a_test_that_runs_only_when_named_is_compiled_too() {
    let project = workspace();
    let tests = "[features]\nmore = []\n[[test]]\nname = 'slow'\npath = 'slow.rs'\ntest = false\n\
                 [[test]]\nname = 'off'\npath = 'off.rs'\ntest = false\nrequired-features = ['more']\n";
    project.write("b/Cargo.toml", project.read("b/Cargo.toml") + tests);
    project.write("b/slow.rs", "#[test]\nfn slow() {\n    drop(b::job());\n}\n");
    project.write("b/off.rs", "");
    let mut trial = Trial::new(project, TRUST, "cargo check --offline --workspace --test slow");
    trial.builds([text("b/slow.rs", "fn slow", "fn slower")]);
    trial.breaks([text("b/src/lib.rs", "job()", "job(_: u8)")]).says("b/slow.rs:3");
}

#[test]
fn a_deleted_crate_leaves_no_folder_for_a_pattern_to_match() {
    let project = Project::new(&[
        ("Cargo.toml", "[workspace]\nmembers = ['crates/*']\nresolver = '2'\n"),
        ("crates/a/Cargo.toml", &package("a", "")),
        ("crates/a/src/lib.rs", ""),
        ("crates/b/Cargo.toml", &package("b", "")),
        ("crates/b/src/lib.rs", ""),
    ]);
    Trial::new(project, TRUST, CHECK).builds([delete("crates/b/Cargo.toml"), delete("crates/b/src/lib.rs")]);
}

fn with_features() -> Project {
    let project = workspace();
    let features = "[features]\nmore = []\n[[example]]\nname = 'shown'\nrequired-features = ['more']\n";
    project.write("c/Cargo.toml", package("c", features));
    project.write("c/examples/shown.rs", "fn main() {\n    drop(1);\n}\n");
    let main = "#[cfg(feature = \"more\")]\nmod more;\n#[cfg(target_os = \"none\")]\nmod never;\nfn one() {}\n\
                fn main() {\n    one();\n    #[cfg(feature = \"more\")]\n    drop(1);\n}\n";
    project.write("c/src/main.rs", main);
    project.write("c/src/more.rs", "fn _more() {\n    super::one();\n}\n");
    project.write("c/src/never.rs", "fn _never() {}\n");
    project
}

#[test]
fn code_behind_a_feature_is_judged_with_all_features() {
    let mut trial = Trial::new(with_features(), TRUST, &format!("{CHECK} --all-features"));
    for (file, grade) in [("c/src/main.rs", "partial"), ("c/examples/shown.rs", "syntax only")] {
        trial.builds([text(file, "drop(1)", "drop(2)")]).says("--all-features");
        trial.preview([text(file, "drop(1)", "drop()")]).says(grade).says(&format!("fails ({file}:"));
    }
    let widened = [text("c/src/main.rs", "fn one()", "fn one(_: u8)"), text("c/src/main.rs", "one();", "one(1);")];
    trial.preview(widened.clone()).says("partial").says("fails (c/src/more.rs:2");
    trial.builds(widened.into_iter().chain([text("c/src/more.rs", "one()", "one(1)")]));
    trial.builds([text("c/src/main.rs", "one();", "one();\n    one();")]).omits("--all-features");
    trial.preview([create("c/src/stray.rs", "fn f() {}\n")]).says("does not compile the file").omits("clean");
}

#[test]
fn features_that_do_not_build_together_refuse_nothing_and_run_only_at_need() {
    let mut trial = Trial::new(with_features(), TRUST, CHECK);
    let refusal = text("c/src/more.rs", "fn _more", "compile_error!(\"not with all\");\nfn _more");
    trial.dryfit.edit([refusal]).is("applied").says("syntax only").says("not with all");
    trial.preview([text("c/src/never.rs", "_never", "_ever")]).says("does not compile").omits("--all-features");
    trial.builds([text("c/src/main.rs", "one();", "one();\n    one();")]);
}

#[test]
fn tests_see_a_programs_names_only_if_they_include_its_text() {
    let project = workspace();
    let never = "#[cfg(target_os = \"none\")]\nfn _f() {\n    open();\n}\n";
    project.write("c/src/main.rs", "pub fn open() {}\nfn main() {}\n");
    project.write("c/tests/t.rs", never);
    project.write("b/tests/t.rs", never);
    let mut trial = Trial::new(project, TRUST, CHECK);
    trial.builds([text("c/src/main.rs", "open()", "open(_: u8)")]);
    trial.preview([text("b/src/lib.rs", "pub fn", "pub fn open() {}\npub fn")]).says("partial").says("b/tests/t.rs");
    let included = "include!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/src/main.rs\"));\n#[cfg";
    trial.dryfit.edit([text("c/tests/t.rs", "#[cfg", included)]).is("applied");
    trial.preview([text("c/src/main.rs", "pub fn open", "pub fn shut")]).says("partial").says("c/tests/t.rs");
}

#[test]
fn a_re_export_bears_on_switched_off_code_by_what_it_offers() {
    let project = workspace();
    let library = "mod way {\n    pub fn one() {}\n    pub fn two() {}\n}\nmod all {\n    pub fn three() {}\n}\n\
                   pub use all::*;\npub use way::one;\n";
    project.write(LIBRARY, library);
    project.write("b/src/lib.rs", "#[cfg(target_os = \"none\")]\nfn _f(way: u8) {\n    base::three();\n}\n");
    let mut trial = Trial::new(project, TRUST, CHECK);
    trial.builds([text(LIBRARY, "way::one", "way::two")]);
    trial.preview([text(LIBRARY, "pub use all::*;\n", "")]).says("partial").says("b/src/lib.rs");
}

#[test]
fn a_deleted_files_names_count_in_switched_off_code() {
    let project = workspace();
    let never = "#[cfg(target_os = \"none\")]\nfn _f() {\n    It.open();\n}\n";
    project.write("c/src/main.rs", "mod more;\nmod user;\npub struct It;\nfn main() {}\n");
    project.write("c/src/more.rs", "impl crate::It {\n    pub fn open(&self) {}\n}\n");
    project.write("c/src/user.rs", format!("use crate::It;\n{never}"));
    let edit = [delete("c/src/more.rs"), text("c/src/main.rs", "mod more;\n", "")];
    Trial::new(project, TRUST, CHECK).preview(edit).says("partial").says("c/src/user.rs");
}

#[test]
fn a_module_with_a_path_keeps_its_private_names_and_an_included_file_does_not() {
    let project = workspace();
    let main = "#[path = \"far.rs\"]\nmod near;\ninclude!(\"part.rs\");\nfn main() {}\n\
                #[cfg(target_os = \"none\")]\nfn _f() {\n    open();\n}\n";
    project.write("c/src/main.rs", main);
    project.write("c/src/far.rs", "fn open() {}\n");
    project.write("c/src/part.rs", "fn open() {}\n");
    let mut trial = Trial::new(project, TRUST, CHECK);
    trial.builds([text("c/src/far.rs", "open()", "open(_: u8)")]);
    trial.preview([text("c/src/part.rs", "open()", "open(_: u8)")]).says("partial").says("c/src/main.rs");
}

#[test]
fn a_file_that_is_not_compiled_counts_only_for_names_that_it_can_see() {
    let project = workspace();
    project.write("c/src/main.rs", "pub fn open() {}\nfn main() {}\n");
    project.write("c/tests/t/main.rs", "#[cfg(target_os = \"none\")]\nmod never;\npub fn help() {}\n");
    project.write("c/tests/t/never.rs", "fn f() {\n    open();\n}\n");
    let mut trial = Trial::new(project, TRUST, CHECK);
    trial.builds([text("c/src/main.rs", "open()", "open(_: u8)"), text("c/tests/t/main.rs", "help()", "aid()")]);
    trial.preview([text("c/tests/t/main.rs", "pub fn", "pub fn open() {}\npub fn")]).says("c/tests/t/never.rs");
}

#[test]
fn an_impl_goes_by_its_types_name() {
    let project = workspace();
    let main = "mod more;\npub struct It;\n#[derive(Default)]\npub struct Is;\nfn main() {}\n\
                #[cfg(target_os = \"none\")]\nimpl Is {}\n";
    project.write("c/src/main.rs", main);
    project.write("c/src/more.rs", "use crate::*;\nimpl std::marker::Unpin for Is {}\n");
    let mut trial = Trial::new(project, TRUST, CHECK);
    trial.builds([text("c/src/more.rs", "*;\n", "*;\nimpl It {\n    pub fn open() {}\n}\n")]);
    trial.preview([text("c/src/more.rs", "impl std::marker::Unpin for Is {}\n", "")]).says("partial");
}

#[test]
fn a_member_that_only_moves_with_its_type_is_no_changed_name() {
    let project = workspace();
    let it = "use std::fmt::Result;\npub struct It {\n    pub size: u8,\n}\nimpl It {\n    \
              pub fn open(&self) -> Result {\n        Ok(())\n    }\n}\n";
    let main = "mod old;\nmod user;\npub use old::It;\npub fn make() -> It {\n    todo!()\n}\nfn main() {}\n";
    project.write("c/src/main.rs", main);
    project.write("c/src/old.rs", it);
    let never = "#[cfg(target_os = \"none\")]\nfn _f() {\n    let it = crate::make();\n    (it.size, it.open());\n}\n";
    project.write("c/src/user.rs", never);
    let moved = |new: &str| {
        [delete("c/src/old.rs"), create("c/src/new.rs", new), text("c/src/main.rs", main, &main.replace("old", "new"))]
    };
    let mut trial = Trial::new(project, TRUST, CHECK);
    for (old, new) in [
        ("&self", "&mut self"),
        ("size: u8", "size: u16"),
        ("pub fn", "fn"),
        ("pub fn", "#[cfg(unix)]\n    pub fn"),
        ("impl It", "#[cfg(unix)]\nimpl It"),
        ("use std::fmt::Result;", "type Result = std::io::Result<()>;"),
    ] {
        trial.preview(moved(&it.replace(old, new))).says("partial").says("c/src/user.rs");
    }
    trial.builds(moved(&it.replace("fmt::Result", "fmt::{Debug, Result}").replace("Ok(())", "todo!()")));
}
