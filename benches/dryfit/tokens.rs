//! What an edit and a read cost in tokens (o200k_base), on average over every function of three real files.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::client::{Dryfit, Project, body, samples};
use crate::measure::Target::AtLeast;
use crate::measure::{hold, show};

const CONTEXT_LINES: usize = 3;

pub fn run() {
    for file in ["bisect.py", "textwrap.py", "turtle.py"] {
        let source = samples::python_library(file);
        let project = Project::new(&[(file, &source)]);
        let mut dryfit = project.start_without_servers(&[]);
        let outline = dryfit.data("list_symbols", json!({"file": file}));
        let of_kind = |kinds: &[&str]| -> Vec<&Value> {
            outline["symbols"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| kinds.iter().any(|kind| it["kind"] == *kind))
                .collect()
        };
        let (functions, classes) = (of_kind(&["function", "method"]), of_kind(&["class"]));
        let name = format!("{file}, {} lines", source.lines().count());
        let compare = |what: &str, ours: f64, theirs: f64, target: Option<f64>| {
            let what = format!("{name}: {what} ({theirs:.0} / {ours:.0})");
            match target.filter(|_| file == "turtle.py") {
                Some(target) => hold(what, theirs / ours, "times", AtLeast(target)),
                None => show(what, theirs / ours, "times"),
            }
        };

        let calls: Vec<_> = functions.iter().filter_map(|function| rewrites(file, &source, function)).collect();
        let [edit, diff, replace] = [0, 1, 2].map(|way| mean(calls.iter().map(|call| call[way].to_string())));
        compare(
            "rewriting the file / a body edit",
            edit,
            mean([json!({"file": file, "content": source}).to_string()]),
            Some(18.0),
        );
        compare("a unified diff / a body edit", edit, diff, None);
        compare("search and replace / a body edit", edit, replace, None);

        let whole = mean([source.clone()]);
        let mut reading = |symbols: &[&Value], depth: &str| {
            let read = |symbol: &&Value| json!({"file": file, "target": symbol["target"], "depth": depth});
            mean(symbols.iter().map(|symbol| all_pages(&mut dryfit, "read_symbol", read(symbol))))
        };
        compare("the file / a function", reading(&functions, "full"), whole, Some(50.0));
        if !classes.is_empty() {
            compare("the file / a class's interface", reading(&classes, "interface"), whole, None);
        }
        compare(
            "the file / its outline",
            mean([all_pages(&mut dryfit, "list_symbols", json!({"file": file}))]),
            whole,
            None,
        );
    }
}

/// The arguments that give a function a new body as long as its old one: for dryfit, as a patch, and as search and
/// replace. `None` for a function on one line.
fn rewrites(file: &str, source: &str, function: &Value) -> Option<[Value; 3]> {
    let lines: Vec<&str> = source.split_inclusive('\n').collect();
    let [first, end] = ["line", "endLine"].map(|field| function[field].as_u64().unwrap() as usize);
    let start = (first..end).find(|line| lines[line - 1].trim_end().ends_with(':'))?;
    let text = lines[start..end].concat();
    let marked = |mark: &str, lines: &[&str]| lines.iter().map(|line| format!("{mark}{line}")).collect::<String>();
    let (above, below) = (start.saturating_sub(CONTEXT_LINES), lines.len().min(end + CONTEXT_LINES));
    let header = format!("--- a/{file}\n+++ b/{file}\n@@ -{0},{1} +{0},{1} @@\n", above + 1, below - above);
    let hunk = [(" ", above..start), ("-", start..end), ("+", start..end), (" ", end..below)];
    Some([
        json!({"edits": [body(file, function["target"].as_str()?, &text)]}),
        json!({"patch": header + &hunk.map(|(mark, range)| marked(mark, &lines[range])).concat()}),
        json!({"file": file, "old": text, "new": text}),
    ])
}

/// Every page of a reply, each with the arguments that asked for it.
fn all_pages(dryfit: &mut Dryfit, tool: &str, mut arguments: Value) -> String {
    let continuation = regex::Regex::new(r"offset\W+(\d+)[^\n]*\s*\z").unwrap();
    let mut exchanged = String::new();
    loop {
        let page = dryfit.call(tool, arguments.clone()).succeeds().text.clone();
        exchanged += &format!("{arguments}{page}");
        match continuation.captures(&page) {
            Some(next) => arguments["offset"] = next[1].into(),
            None => return exchanged,
        }
    }
}

/// The mean number of tokens, counted by js-tiktoken, whose vocabulary is in its package.
pub fn mean(texts: impl IntoIterator<Item = String>) -> f64 {
    const COUNT: &str = "const encoding = require('js-tiktoken').getEncoding('o200k_base');
        const texts = JSON.parse(require('fs').readFileSync(0, 'utf8'));
        console.log(texts.reduce((sum, text) => sum + encoding.encode(text).length, 0) / texts.length);";
    let mut node = Command::new("node");
    node.args(["-e", COUNT]).current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".tools/npm"));
    let mut node = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("run `integration/install bench`");
    node.stdin.take().unwrap().write_all(Value::from_iter(texts).to_string().as_bytes()).unwrap();
    serde_json::from_slice(&node.wait_with_output().unwrap().stdout).expect("run `integration/install bench`")
}
