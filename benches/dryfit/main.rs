//! Measures the real binary beside the floor that it is held to, in one run, and prints the ratios.
//!
//! `cargo bench` runs every section, and `cargo bench -- edits startup` those named. `integration/bench` takes the
//! same names, and first installs what they need.

#[path = "../../tests/client/mod.rs"]
pub mod client;
pub mod measure;

mod bare;
mod cpp;
mod cpp_project;
mod edits;
mod guard;
mod index;
mod judges;
mod large;
mod load;
mod scaling;
mod sharing;
mod signatures;
mod startup;
mod syntax;
mod tokens;
mod toolchains;

use std::process::ExitCode;

const SECTIONS: &[(&str, fn())] = &[
    ("startup", startup::run),
    ("index", index::run),
    ("headers", cpp::headers),
    ("modules", cpp::modules),
    ("index-tenfold", index::run_tenfold),
    ("edits", edits::beside_the_server),
    ("guard", guard::run),
    ("sharing", sharing::run),
    ("toolchains", toolchains::run),
    ("judges", judges::beside_their_own_runs),
    ("mirror", judges::mirror_beside_a_stat),
    ("rival", edits::beside_the_rival),
    ("signatures", signatures::run),
    ("syntax", syntax::run),
    ("scaling", scaling::run),
    ("large", large::run),
    ("load", load::run),
    ("tokens", tokens::run),
];

fn main() -> ExitCode {
    // Cargo adds `--bench`.
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names: Vec<&str> = SECTIONS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = chosen.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!("there is no section {unknown}; choose from {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    for (name, run) in SECTIONS.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|word| word == name)) {
        println!("\n== {name}");
        run();
    }
    ExitCode::SUCCESS
}
