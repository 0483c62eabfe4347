//! The index on Go's standard library, and on ten copies of it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::bare::parse;
use crate::client::{Dryfit, Process, Project, Reply};
use crate::measure::Target::{AtLeast, AtMost};
use crate::measure::{hold, show, side_by_side, time};

/// Tool, argument and text: a common and a rare name, the inside of a name, one letter, and no match at all.
const LOOKUPS: [(&str, &str, &str); 8] = [
    ("search_symbols", "query", "reader"),
    ("search_symbols", "query", "ListenAndServeTLS"),
    ("search_symbols", "query", "arshalInde"),
    ("search_symbols", "query", "e"),
    ("search_symbols", "query", "no such name"),
    ("find_indexed_definition", "name", "String"),
    ("find_indexed_definition", "name", "NewReader"),
    ("find_definition", "name", "Server.ListenAndServe"),
];

pub fn run() {
    look_up([&mut build(1).1]);
}

pub fn run_tenfold() {
    let (mut once, mut tenfold) = (build(1), build(10));
    look_up([&mut once.1, &mut tenfold.1]);
}

fn build(copies: usize) -> (Project, Dryfit) {
    let project = Project::new(&[]);
    let files = copy_library(&project.root, copies);
    let bytes: u64 = files.iter().map(|file| file.metadata().unwrap().len()).sum();
    println!(
        "{copies} x Go's library: {} files, {} MB, {} cores",
        files.len(),
        bytes / 1_000_000,
        rayon::current_num_threads()
    );

    let parsing = cost(Process(std::process::id()), || {
        files.par_iter().with_max_len(1).for_each(|file| parse(tree_sitter_go::LANGUAGE, fs::read(file).unwrap()))
    });
    let mut dryfit = project.start_without_servers(&["--time-limit", "3600"]);
    let (process, mut status) = (dryfit.worker(), Value::Null);
    // Progress tells a call that takes minutes from one that hangs.
    let call = json!({"name": "index_workspace", "arguments": {"output": "json"}, "_meta": {"progressToken": 1}});
    let indexing = cost(process, || status = Reply::of(&dryfit.request("tools/call", call)).json());
    assert_eq!(status["indexedFiles"].as_u64().unwrap() + status["skippedFiles"].as_u64().unwrap(), files.len() as u64);
    // Processor time shows what the work takes even where other programs compete for the cores.
    for (clock, name) in ["elapsed", "processor time"].into_iter().enumerate() {
        show(format!("only parsing, {name}"), parsing[clock], "s");
        show(format!("cold index, {name}"), indexing[clock], "s");
        hold(format!("cold index against parsing, {name}"), indexing[clock] / parsing[clock], "x", AtMost(1.5));
    }
    let stored = fs::metadata(status["indexPath"].as_str().unwrap()).unwrap().len();
    show(format!("on disk, with {} symbols", status["symbols"]), stored as f64 / 1e6, "MB");

    let [refresh] =
        side_by_side(9, [&mut |_| time(|| assert_eq!(dryfit.data("index_workspace", json!({}))["parsedFiles"], 0))]);
    show("refresh with nothing changed", refresh, "ms");
    hold("parsing against that refresh", parsing[0] * 1000.0 / refresh, "x", AtLeast(20.0));
    (project, dryfit)
}

/// The first of the sessions has the smallest workspace.
fn look_up<const N: usize>(mut sessions: [&mut Dryfit; N]) {
    for (tool, argument, text) in LOOKUPS {
        let mut calls = sessions
            .each_mut()
            .map(|dryfit| move |_| time(|| assert!(!dryfit.call(tool, json!({argument: text})).is_error)));
        let times = side_by_side(201, calls.each_mut().map(|call| call as &mut dyn FnMut(usize) -> f64));
        hold(format!("{tool} {text:?}"), times[0], "ms", AtMost(10.0));
        for larger in &times[1..] {
            hold(format!("  on ten copies ({larger:.2} ms), against one"), larger / times[0], "x", AtMost(2.0));
        }
    }
    for (dryfit, size) in sessions.iter_mut().zip(["one copy", "ten copies"]) {
        hold(format!("peak memory, {size}"), dryfit.worker().peak_mib() * 1.048_576, "MB", AtMost(300.0));
    }
}

/// The seconds that pass while `process` does `work`, and those of processor time that it uses.
fn cost(process: Process, work: impl FnOnce()) -> [f64; 2] {
    let before = process.processor_seconds();
    [time(work) / 1000.0, process.processor_seconds() - before]
}

/// Only the Go files, so that both sides parse the same. dryfit enters no folder named `dist`.
fn copy_library(root: &Path, copies: usize) -> Vec<PathBuf> {
    let go = Command::new("go").args(["env", "GOROOT"]).output().expect("the benchmark needs go on PATH");
    let library = Path::new(str::from_utf8(&go.stdout).unwrap().trim()).join("src");
    let walk = ignore::WalkBuilder::new(&library)
        .standard_filters(false)
        .filter_entry(|entry| entry.file_name() != "dist")
        .build();
    let is_go = |path: &PathBuf| path.is_file() && path.extension().is_some_and(|extension| extension == "go");
    let originals: Vec<_> = walk.map(|entry| entry.unwrap().into_path()).filter(is_go).collect();
    let mut files = Vec::new();
    for copy in 0..copies {
        for original in &originals {
            let file = root.join(copy.to_string()).join(original.strip_prefix(&library).unwrap());
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::copy(original, &file).unwrap();
            files.push(file);
        }
    }
    files
}
