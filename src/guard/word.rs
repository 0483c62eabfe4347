//! What the guard says to the agent.

use std::path::Path;

use crate::check::{Finding, Verdict};
use crate::text::count;
use crate::tools::{evidence, grouped, in_full};

pub const ERRORS_SHOWN: usize = 20;
/// Clients move a longer text into a file, or drop it.
const MAX_BYTES: usize = 7_000;

/// `known` is how many of the errors that were given earlier remain.
pub fn after_tool(new: &[&Finding], known: usize, verdict: &Verdict) -> String {
    let heading =
        format!("dryfit: the change is written, and brings {}{}", count(new.len(), "new error"), evidence(verdict));
    let remaining = match known {
        0 => None,
        1 => Some("1 error that was reported earlier remains.".to_owned()),
        more => Some(format!("{more} errors that were reported earlier remain.")),
    };
    listing(heading, new, remaining.into_iter().chain(left_out(verdict)))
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
    listing(heading, &errors, left_out(verdict).into_iter().chain([advice]))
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
    listing(heading, &errors, [advice])
}

fn left_out(verdict: &Verdict) -> Option<String> {
    verdict.unfinished.as_ref().map(|reason| format!("There may be more, since the check did not finish: {reason}"))
}

fn listing(heading: String, errors: &[&Finding], closing: impl IntoIterator<Item = String>) -> String {
    let (shown, others) = errors.split_at(errors.len().min(ERRORS_SHOWN));
    let mut body = grouped(shown.iter().copied(), in_full).join("\n");
    if body.len() > MAX_BYTES {
        body.replace_range(body.floor_char_boundary(MAX_BYTES).., "…");
    }
    let more = others
        .first()
        .map(|next| format!("and {} more, from {} on; `dryfit check FILE` lists a file's", others.len(), next.path));
    Vec::from_iter([heading, body].into_iter().chain(more).chain(closing)).join("\n")
}
