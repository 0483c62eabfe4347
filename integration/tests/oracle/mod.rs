//! Holds reach against the toolchain: in a mutant of real code, no file that dryfit skipped may have a new error.
//!
//! `DRYFIT_MUTANTS` sets how many for each language, and `DRYFIT_SEED` which. Every other one changes a declaration.

mod toolchains;

use std::collections::BTreeSet;

use serde_json::json;
use toolchains::{Examined, Toolchain};

use crate::client::samples::{self, Tree};
use crate::client::setting;
use crate::mutation::mutants::{self, Dialect, Mutant, Mutator};

/// A checker takes seconds to start, so one run judges this many mutants.
const BATCH: usize = 20;

#[test]
fn python_reach_misses_nothing() {
    hold("python", &samples::wide_python(), Toolchain::Pyright, &mutants::PYTHON);
}

#[test]
fn go_reach_misses_nothing() {
    hold("go", &samples::wide_go(), Toolchain::Gopls, &mutants::GO);
}

#[test]
fn typescript_reach_misses_nothing() {
    hold("typescript", &samples::typescript(), Toolchain::Tsc, &mutants::TYPESCRIPT);
}

#[test]
fn cpp_reach_misses_nothing() {
    hold("cpp", &samples::headers(), Toolchain::Clang, &mutants::CPP);
}

#[test]
fn modules_reach_misses_nothing() {
    hold("modules", &samples::modules(), Toolchain::Ninja, &mutants::CPP);
}

fn hold(name: &str, original: &Tree, toolchain: Toolchain, dialect: &'static Dialect) {
    let mut mutator = Mutator::new(original, dialect, setting("DRYFIT_SEED", 1));
    let count = setting("DRYFIT_MUTANTS", 10) as usize;
    let next =
        |number: usize| if number.is_multiple_of(2) { mutator.of_declaration() } else { mutator.next().unwrap() };
    let mutants: Vec<Mutant> = (0..count).map(next).collect();
    let all = |tree: &Tree| BTreeSet::from_iter(tree.keys().filter(|file| toolchain.judges(file)).cloned());
    let old = toolchain.errors(&[Examined { tree: original, files: all(original) }]).remove(0);
    let project = samples::lay_out(original);
    let mut dryfit = project.start(&["--time-limit", "600"]);
    let (mut misses, mut skipped, mut broke_others) = (0, 0, 0);
    for batch in mutants.chunks(BATCH) {
        let mut examined = Vec::new();
        for mutant in batch {
            let reply = dryfit.data("edit", json!({"edits": mutant.steps, "check": "warn"}));
            assert!(reply["status"] == "applied" && reply["verdict"] != "unverified", "{reply}");
            let listed = |field: &str, file: &str| reply[field].as_array().unwrap().iter().any(|it| it == file);
            let introduced = reply["introduced"].as_array().unwrap();
            broke_others += usize::from(introduced.iter().any(|it| !listed("files", it["file"].as_str().unwrap())));
            // What was judged is the server's to get right. All else the toolchain judges here.
            let mut files = all(&mutant.result);
            files.retain(|file| !listed("checked", file) && !listed("files", file));
            skipped += files.len();
            examined.push(Examined { tree: &mutant.result, files });
            samples::reset(&project, original);
        }
        for (mutant, errors) in batch.iter().zip(toolchain.errors(&examined)) {
            let missed = Vec::from_iter(errors.difference(&old));
            if !missed.is_empty() {
                println!("\n{name}, {}:\n{}missed: {missed:#?}", mutant.kind, mutant.diff(original));
                misses += 1;
            }
        }
    }
    let share = 100 * skipped / (count * all(original).len());
    println!("{name}: {count} mutants, {broke_others} broke another file, {share}% of files skipped, {misses} misses");
    assert_eq!(misses, 0);
    assert!(skipped > 0, "nothing was skipped, so nothing was tested");
}

/// An oracle that finds nothing must be able to.
#[test]
fn each_toolchain_finds_an_error_in_a_file_that_it_is_given() {
    for (toolchain, mut tree, file, text) in [
        (Toolchain::Pyright, samples::wide_python(), "markdown_it/probe.py", "from .utils import absent\n"),
        (Toolchain::Gopls, samples::wide_go(), "color/probe.go", "package color\n\nvar _ = absent\n"),
        (Toolchain::Tsc, samples::typescript(), "probe.ts", "import { absent } from './utils'\n"),
        (Toolchain::Clang, samples::headers(), "probe.cc", "int probe = absent;\n"),
        (Toolchain::Ninja, samples::modules(), "src/checks.cpp", "import money;\nint probe = absent;\n"),
    ] {
        tree.insert(file.to_owned(), text.to_owned());
        let errors = toolchain.errors(&[Examined { tree: &tree, files: [file.to_owned()].into() }]).remove(0);
        assert!(errors.iter().any(|(place, message)| place == file && message.contains("absent")), "{errors:?}");
    }
}
