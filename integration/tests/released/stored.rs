//! The journal and the profiles of a release.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::{kept, recorded};
use crate::client::{Dryfit, Project, create, delete, relocate, run, samples, text};
use crate::shops;

const ORIGINAL: &[(&str, &str)] = &[("a.py", "\u{feff}x = 1\r\n"), ("b.py", "y = 'ñ'"), ("old/c.txt", "one\r\ntwo")];

/// The files of the workspace and of its journal.
type Stored = [BTreeMap<String, String>; 2];

#[test]
fn its_edits_are_undone_byte_for_byte() {
    let record = recorded("journal.json", |release| {
        let project = Project::new(ORIGINAL);
        let mut dryfit = Dryfit::spawn(release(&project));
        let batch = vec![text("a.py", "1", "22"), create("new/d.txt", "d\n")];
        for edits in [batch, vec![delete("old/c.txt")], vec![relocate("b.py", "e.py")]] {
            dryfit.call("edit", json!({"edits": edits, "check": "syntax"})).is("applied");
        }
        dryfit.close();
        let mut journal = samples::read(&journal_of(&project));
        journal.values_mut().for_each(|record| *record = record.replace(project.root.to_str().unwrap(), "{root}"));
        serde_json::to_string_pretty::<Stored>(&[samples::read(&project.root), journal]).unwrap() + "\n"
    });
    let ([files, journal], project) = (serde_json::from_str::<Stored>(&record).unwrap(), Project::new(&[]));
    samples::reset(&project, &files);
    for (name, record) in journal {
        project.write(journal_of(&project).join(name), record.replace("{root}", project.root.to_str().unwrap()));
    }
    let mut dryfit = project.start(&[]);
    for _ in 0..3 {
        dryfit.call("undo", json!({"check": "syntax"})).is("applied");
    }
    let original = ORIGINAL.iter().map(|(name, text)| ((*name).to_owned(), (*text).to_owned()));
    assert_eq!(samples::read(&project.root), original.collect());
}

/// Where the release keeps it.
fn journal_of(project: &Project) -> PathBuf {
    let hash = blake3::hash(project.root.as_os_str().as_encoded_bytes()).to_hex();
    project.home().join("state/journals").join(format!("miao-{}", &hash[..16]))
}

fn with_profile(project: Project, name: &str) -> Project {
    project.write(
        project.home().join("lsp-profiles/mine.toml"),
        fs::read(kept(&format!("profiles/{name}.toml"))).unwrap(),
    );
    project
}

#[test]
fn its_profiles_judge_as_a_user_s_own() {
    let script = [
        ("price.ts", "export const gross = (net: number) => net\n"),
        ("app.ts", "import { gross } from './price'\ngross(3)\n"),
    ];
    let manifest = ("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n");
    let rust = [
        manifest,
        ("src/price.rs", "pub fn gross(net: u8) {}\n"),
        ("src/main.rs", "mod price;\nfn main() {\n    price::gross(3);\n}\n"),
    ];
    for (name, project, step, user) in [
        ("pyright", shops::python(), text("shop/price.py", "gross(", "gross(tax: int, "), "app.py:5"),
        ("gopls", shops::go(), text("price/price.go", "Gross(", "Gross(tax, "), "main.go:6"),
        ("clangd", shops::cpp(), text("price.hpp", "gross(", "gross(int tax, "), "main.cpp:3"),
        (
            "typescript-language-server",
            shops::script_with(&script),
            text("price.ts", "(net", "(tax: number, net"),
            "app.ts:2",
        ),
        ("rust-analyzer", Project::new(&rust), text("src/price.rs", "(net", "(tax: u8, net"), "src/main.rs:3"),
    ] {
        let project = with_profile(project, name);
        project.start(&["--time-limit", "150"]).edit([step]).is("rejected").says("(mine").says(user);
    }
}

#[test]
fn its_other_profile_keys_are_known() {
    let project = with_profile(Project::new(&[("a.txt", "")]), "other-keys");
    run(&mut project.command(), &["doctor"], "").exits(0);
    let profile = project.home().join("lsp-profiles/mine.toml");
    fs::write(&profile, fs::read_to_string(&profile).unwrap().replace("idle_seconds", "idle")).unwrap();
    run(&mut project.command(), &["doctor"], "").exits(1).prints("idle");
}
