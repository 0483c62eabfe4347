//! Runs the before-and-after cases of `tests/fixtures/edits`, whose README gives their format.

use std::path::Path;

use serde::Deserialize;

use super::{attempt, open};
use crate::ops::{File, Step};
use crate::syntax::Depth;

pub struct Case {
    pub name: String,
    /// Only its extension matters.
    pub file: String,
    pub before: String,
    pub after: String,
    pub calls: Vec<Call>,
}

pub struct Call {
    pub operation: String,
    pub arguments: Arguments,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Arguments {
    target: Option<String>,
    content: Option<String>,
    #[serde(rename = "match")]
    snippet: Option<String>,
    key: Option<String>,
    position: Option<String>,
    include_leading_comments: Option<bool>,
    all: bool,
    line: Option<usize>,
    occurrence: Option<usize>,
    pub refused: Option<String>,
    says: Option<String>,
}

impl Arguments {
    pub fn step(&self) -> Step {
        let Self { target, content, snippet, key, position, .. } = self;
        let &Self { include_leading_comments, all, line, occurrence, .. } = self;
        let [target, content, snippet, key, position] = [target, content, snippet, key, position].map(Clone::clone);
        Step { target, content, snippet, key, position, include_leading_comments, all, line, occurrence }
    }
}

pub fn cases() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/edits");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "cases"));
    paths.sort();
    let mut cases: Vec<Case> = Vec::new();
    for path in paths {
        // `imports.py.cases` holds more cases for `py`.
        let file = format!("a.{}", path.file_stem().unwrap().to_str().unwrap().rsplit('.').next().unwrap());
        for line in std::fs::read_to_string(&path).unwrap().lines() {
            let (mark, rest) = line.split_at(line.len().min(2));
            if mark == "= " {
                let (name, file) = (format!("{file}: {rest}"), file.clone());
                cases.push(Case { name, file, before: String::new(), after: String::new(), calls: Vec::new() });
                continue;
            }
            let case = cases.last_mut().unwrap();
            match mark.trim_end() {
                ">" => {
                    let (operation, arguments) = rest.split_once(' ').unwrap_or((rest, "{}"));
                    case.calls.push(Call {
                        operation: operation.into(),
                        arguments: serde_json::from_str(arguments).expect(line),
                    });
                }
                "-" => case.before += &format!("{rest}\n"),
                "+" => case.after += &format!("{rest}\n"),
                "" => [&mut case.before, &mut case.after].into_iter().for_each(|side| *side += &format!("{rest}\n")),
                _ => panic!("{}: a line without a mark: {line}", case.name),
            }
        }
    }
    cases
}

/// What a call that only reads has to say.
fn read(file: &File, call: &Call) -> Option<Result<String, String>> {
    let parsed = file.parsed()?;
    let outline = parsed.outline();
    let symbol = || outline.resolve(call.arguments.target.as_deref().unwrap()).map_err(|error| error.to_string());
    let list = |items: Vec<String>| Ok(items.join(", "));
    Some(match call.operation.as_str() {
        "read" => symbol().map(|symbol| parsed.read(symbol, Depth::Full)),
        "interface" => symbol().map(|symbol| parsed.read(symbol, Depth::Interface)),
        "signature" => symbol().map(|symbol| parsed.read(symbol, Depth::Signature)),
        "symbols" => {
            list(outline.symbols().iter().map(|own| format!("{} {}", own.kind, outline.target(own))).collect())
        }
        "imports" => list(
            parsed
                .imports()
                .iter()
                .map(|own| [&own.module, &own.names.join(" ")].map(String::as_str).join(" ").trim().to_owned())
                .collect(),
        ),
        "identifiers" => list(parsed.identifiers().map(|name| parsed.text()[name].to_owned()).collect()),
        "problems" => list(parsed.problems().iter().map(|problem| problem.message.clone()).collect()),
        _ => return None,
    })
}

fn run(case: &Case, save: fn(&str) -> String) -> Result<(), String> {
    let mut file = open(&case.file, &save(&case.before));
    for call in &case.calls {
        let reply = read(&file, call).unwrap_or_else(|| {
            let (edited, notes) = attempt(&file, &call.operation, &call.arguments.step())?;
            file = edited;
            Ok(notes)
        });
        match (reply, &call.arguments.refused, &call.arguments.says) {
            (Err(reason), Some(words), _) if reason.contains(words) => {}
            (Ok(reply), None, says) if says.as_ref().is_none_or(|says| *says == reply) => {}
            (reply, ..) => return Err(format!("{} gave {reply:?}", call.operation)),
        }
    }
    // Equal bytes also show that nothing outside the edit changed, and that a refusal changed nothing.
    let (expected, got) = (save(&case.after), String::from_utf8(file.source().encode()).unwrap());
    if got == expected {
        Ok(())
    } else {
        Err(similar::TextDiff::from_lines(&expected, &got).unified_diff().to_string())
    }
}

#[test]
fn every_case_holds_however_the_file_is_saved() {
    type Save = fn(&str) -> String;
    let forms: [(&str, Save); 5] = [
        ("plain", |text| text.to_owned()),
        ("CRLF", |text| text.replace('\n', "\r\n")),
        ("CR", |text| text.replace('\n', "\r")),
        ("BOM", |text| format!("\u{FEFF}{text}")),
        ("no final newline", |text| text.strip_suffix('\n').unwrap_or(text).to_owned()),
    ];
    let failure = |case: &Case| {
        // An empty file has no line ends to go by.
        let mut forms = forms.iter().take(if case.before.is_empty() { 1 } else { forms.len() });
        forms.find_map(|(form, save)| Some(format!("{} ({form})\n{}", case.name, run(case, *save).err()?)))
    };
    let failures: Vec<String> = cases().iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{} cases fail:\n\n{}", failures.len(), failures.join("\n"));
}
