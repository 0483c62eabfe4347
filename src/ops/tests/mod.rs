mod config;
mod data;
mod fixtures;
mod line_ends;
mod manual;
mod mismatches;
mod neighbours;
mod properties;

use std::path::Path;

use super::{File, OPERATIONS, Step};
use crate::syntax::{Parsed, gate};
use crate::text::Source;

fn open(name: &str, text: &str) -> File {
    File::new(Path::new(name), Source::decode(text.as_bytes()).unwrap())
}

fn step(target: &str, content: &str) -> Step {
    let text = |text: &str| Some(text.to_owned());
    Step { target: text(target), content: text(content), snippet: text(content), ..Step::default() }
}

/// The edited file with the notes, or why the operation or the syntax gate refused.
fn attempt(file: &File, operation: &str, step: &Step) -> Result<(File, String), String> {
    let operation = OPERATIONS.iter().find(|known| known.name == operation).expect(operation);
    let outcome = operation.apply(file, step).map_err(|refusal| refusal.to_string())?;
    if let Some(after) = outcome.file.parsed() {
        let fresh = Parsed::with_language(after.language(), after.source().clone());
        assert!(after.outline().targets().eq(fresh.outline().targets()), "stale outline of:\n{}", after.text());
        assert_eq!(after.imports(), fresh.imports());
        if let Some(problem) = gate(file.parsed().map(|before| &**before), after).first() {
            return Err(format!("{} in:\n{}", problem.message, after.text()));
        }
    }
    match outcome.lost.is_empty() {
        true => Ok((outcome.file, outcome.notes.join("; "))),
        false => Err(format!("lost {}", outcome.lost.join(", "))),
    }
}
