//! What the guard says to the agent.

use std::path::Path;

use crate::check::{Finding, Verdict};
use crate::text::count;
use crate::tools::{grouped, in_full};

pub const ERRORS_SHOWN: usize = 20;
/// Clients move a longer text into a file, or drop it.
const MAX_BYTES: usize = 6_000;
const MAX_NOTE_BYTES: usize = 2_000;

/// `known` is how many of the errors that were given earlier remain.
pub fn after_tool(new: &[&Finding], known: usize, verdict: &Verdict) -> String {
    let heading =
        format!("dryfit: the change is written, and brings {}{}", count(new.len(), "new error"), evidence(verdict));
    let remaining = match known {
        0 => None,
        1 => Some("1 error that was reported earlier remains.".to_owned()),
        more => Some(format!("{more} errors that were reported earlier remain.")),
    };
    listing(heading, new, remaining.into_iter().chain(remarks(verdict)))
}

/// For files of which nobody knows what they held before.
pub fn without_baseline(errors: &[&Finding]) -> String {
    let heading = format!(
        "dryfit: the edited file has {}. Some may be old, since its earlier text is not known.",
        count(errors.len(), "error")
    );
    listing(heading, errors, None)
}

pub fn at_stop(verdict: &Verdict) -> String {
    let errors = Vec::from_iter(&verdict.introduced);
    let heading = format!("dryfit: your changes leave {}{}", count(errors.len(), "new error"), evidence(verdict));
    let advice = "Mend what is new before you stop, or tell the user why it stays.".to_owned();
    listing(heading, &errors, remarks(verdict).chain([advice]))
}

/// The agent's MCP server and its shell may each stand in another folder than `root`.
pub fn denial(verdict: &Verdict, id: &str, root: &Path) -> String {
    let (errors, root) = (Vec::from_iter(&verdict.introduced), root.to_string_lossy());
    let heading = format!(
        "dryfit: rejected: {}, nothing written{}; draft {id}",
        count(errors.len(), "new error"),
        evidence(verdict)
    );
    let step = r#"{"op":"replace_text","file":"FILE","match":"OLD","content":"NEW"}"#;
    let advice = format!(
        "Mend the edit. If it needs others beside it, send those to dryfit's MCP tool `edit` with draft=\"{id}\" and \
         absolute paths, and all are written together. With check=\"warn\" the draft is written as it is. Lacking that \
         tool, run:\n  dryfit --workspace-root {} call edit '{{\"draft\":\"{id}\",\"edits\":[{step}]}}'",
        shlex::try_quote(&root).unwrap_or_default()
    );
    listing(heading, &errors, remarks(verdict).chain([advice]))
}

/// A judge that names no place says what is wrong only in a note.
fn remarks(verdict: &Verdict) -> impl Iterator<Item = String> {
    let notes =
        cut(Vec::from_iter(verdict.notes.iter().map(|note| format!("note: {note}"))).join("\n"), MAX_NOTE_BYTES);
    let unfinished =
        verdict.unfinished.as_deref().map(|reason| format!("There may be more, since {}", unfinished(reason)));
    let cut_short = verdict.is_cut_short.then(|| "There may be more, since the search ended after these.".to_owned());
    Some(notes).filter(|notes| !notes.is_empty()).into_iter().chain(unfinished.or(cut_short))
}

/// Without the advice to a caller of a tool.
pub fn unfinished(reason: &str) -> String {
    format!("the check did not finish: {}", reason.split_once("; send ").map_or(reason, |(cause, _)| cause))
}

/// Nothing where no judge was needed, as for the import of a deleted file.
fn evidence(verdict: &Verdict) -> String {
    if verdict.judges.is_empty() { String::new() } else { crate::tools::evidence(verdict) }
}

fn cut(mut text: String, max_bytes: usize) -> String {
    if text.len() > max_bytes {
        text.replace_range(text.floor_char_boundary(max_bytes).., "…");
    }
    text
}

fn listing(heading: String, errors: &[&Finding], closing: impl IntoIterator<Item = String>) -> String {
    let (shown, others) = errors.split_at(errors.len().min(ERRORS_SHOWN));
    let body = cut(grouped(shown.iter().copied(), in_full).join("\n"), MAX_BYTES);
    let more = others
        .first()
        .map(|next| format!("and {} more, from {} on; `dryfit check FILE` lists a file's", others.len(), next.path));
    Vec::from_iter([heading, body].into_iter().chain(more).chain(closing)).join("\n")
}
