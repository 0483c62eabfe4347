//! Which files a check must judge, which it may skip, and what it says where nobody can judge.

mod blind_spots;
mod false_alarms;
mod layouts;
mod moving_inputs;
mod pruning;
mod sight;

use serde_json::{Value, json};

use crate::client::{Project, Reply};
use crate::shops::{cpp_with, go_with as go};

const GROSS: &str = "def gross(net: int) -> int:\n    return net\n";
const PORT: &str = "export function port(): number {\n  return 1;\n}\n";

type Files<'a> = &'a [(&'a str, &'a str)];

/// `options` are added to strict compiler options.
fn script(options: Value, files: Files) -> Project {
    let mut all = json!({"strict": true, "module": "esnext", "moduleResolution": "bundler", "target": "es2022"});
    all.as_object_mut().unwrap().extend(options.as_object().cloned().unwrap_or_default());
    Project::new(&[&[("tsconfig.json", &*json!({"compilerOptions": all}).to_string())], files].concat())
}

/// Writes a compile database with these commands, each of which ends in its file.
fn compile(project: &Project, folder: &str, commands: &[&str]) {
    let entry =
        |command: &&str| json!({"directory": project.root, "file": command.rsplit(' ').next(), "command": command});
    project.write(format!("{folder}/compile_commands.json"), Value::from_iter(commands.iter().map(entry)).to_string());
}

fn cpp(commands: &[&str], files: Files) -> Project {
    let project = cpp_with(files);
    compile(&project, "build", commands);
    project
}

fn edit(project: &Project, steps: impl IntoIterator<Item = Value>) -> Reply {
    project.start(&[]).edit(steps)
}

fn taxed(file: &str) -> Value {
    crate::client::text(file, "net: int", "net: int, tax: int")
}

fn widened(file: &str) -> Value {
    crate::client::text(file, "port()", "port(scheme: string)")
}
