//! How errors and warnings read in replies.

use std::collections::hash_map::{Entry, HashMap};

use serde_json::{Value, json};

use crate::check::Finding;

const MESSAGE_LINES: usize = 3;
const LINE_BYTES: usize = 200;

/// `file:line:column: severity: message`, on one line.
pub fn headline(finding: &Finding) -> String {
    let start = finding.range.start;
    let lines: Vec<_> = finding.message.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let more = if lines.len() > MESSAGE_LINES { "; …" } else { "" };
    let message = lines[..lines.len().min(MESSAGE_LINES)].join("; ");
    format!(
        "{}:{}:{}: {}: {message}{more}",
        finding.path,
        start.line + 1,
        start.character + 1,
        finding.severity.as_str()
    )
}

/// With its source line, its symbol, related places and quick fixes.
pub fn in_full(finding: &Finding) -> String {
    let mut text = format!("{}\n    {}", headline(finding), source_line(&finding.line, finding.symbol.as_deref()));
    for (path, related) in &finding.related {
        text += &format!(
            "\n    see {path} line {}: {}",
            related.range.start.line + 1,
            related.message.lines().next().unwrap_or_default()
        );
    }
    for fix in &finding.fixes {
        text += &format!("\n    quick fix: {fix}");
    }
    text
}

/// Findings with one message stand once: the first as `show` gives it, then the places of the others.
pub fn grouped<'a>(findings: impl IntoIterator<Item = &'a Finding>, show: fn(&Finding) -> String) -> Vec<String> {
    let (mut groups, mut places) = (Vec::<String>::new(), HashMap::new());
    for finding in findings {
        let (start, symbol) = (finding.range.start, finding.symbol.as_deref());
        match places.entry(&finding.message) {
            Entry::Vacant(place) => {
                place.insert(groups.len());
                groups.push(show(finding));
            }
            Entry::Occupied(place) => {
                let (line, column, code) = (start.line + 1, start.character + 1, source_line(&finding.line, symbol));
                groups[*place.get()] += &format!("\n    also {}:{line}:{column}: {code}", finding.path);
            }
        }
    }
    groups
}

/// A line of code, cut if it is very long, and the symbol that it lies in.
pub fn source_line(line: &str, symbol: Option<&str>) -> String {
    let shown = &line[..line.floor_char_boundary(LINE_BYTES)];
    let cut = if shown.len() < line.len() { "…" } else { "" };
    format!("{shown}{cut}{}", symbol.map(|symbol| format!("  [in {symbol}]")).unwrap_or_default())
}

pub fn to_json(finding: &Finding) -> Value {
    json!({
        "file": finding.path.to_string(),
        "line": finding.range.start.line + 1,
        "column": finding.range.start.character + 1,
        "severity": finding.severity.as_str(),
        "code": finding.code,
        "message": finding.message,
        "snippet": finding.line,
        "symbol": finding.symbol,
        "fixes": finding.fixes,
        "text": headline(finding),
    })
}
