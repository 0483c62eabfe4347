//! The compiler's messages as findings in the file that was compiled, placed and worded as clangd does it.

use super::messages::{Fix, Level, Message, Place, Point};
use crate::check::Finding;
use crate::files::{Boundary, WorkspacePath};
use crate::lsp::{Related, Severity};
use crate::ops::File;
use crate::text::{Position, Source};

const RELATED_KEPT: usize = 2;

pub fn in_file(boundary: &Boundary, (path, file): (&WorkspacePath, &File), messages: &[Message]) -> Vec<Finding> {
    let is_own = |place: &&Place| place.file == **path;
    let mut findings = Vec::<Finding>::new();
    for message in messages {
        let own = message.place.as_ref().filter(is_own);
        if own.is_none() && !message.is_error() {
            continue;
        }
        let note = |is_wanted: fn(&str) -> bool| {
            let wanted = message.notes.iter().filter(|note| is_wanted(&note.text));
            wanted.filter_map(|note| note.place.as_ref()).find(is_own)
        };
        let instantiation = note(|text| ["requested here", "required here"].iter().any(|end| text.contains(end)));
        let (place, text) = match (own, instantiation, &message.place) {
            (Some(_), ..) | (_, _, None) => (own, capitalised(&message.text)),
            (_, Some(_), _) => (instantiation, format!("In template: {}", message.text)),
            _ => {
                let entry = message.entries.iter().find(is_own).or_else(|| note(|_| true));
                (entry, format!("In included file: {}", message.text))
            }
        };
        let (source, start) = (file.source(), place.map_or(0, |place| offset(file.source(), place.point)));
        let word = source.text()[start..].find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(0);
        let elsewhere = message.place.as_ref().filter(|_| own.is_none()).map(|place| (place, "Error occurred here"));
        let notes = message.notes.iter().filter_map(|note| Some((note.place.as_ref()?, note.text.as_str())));
        let related = elsewhere.into_iter().chain(notes.filter(|(its, _)| Some(*its) != place));
        let finding = Finding {
            severity: if message.is_error() { Severity::Error } else { Severity::Warning },
            code: code_of(message),
            fatal: message.level == Level::Fatal || message.place.is_none(),
            fixes: fixes_of(message, source, own.is_some()),
            related: related.filter_map(|(place, text)| relate(boundary, place, text)).take(RELATED_KEPT).collect(),
            ..Finding::error(path, file, start..start + word, text)
        };
        if findings.last().is_none_or(|last| (&last.range, &last.message) != (&finding.range, &finding.message)) {
            findings.push(finding);
        }
    }
    findings.sort_by_key(|finding| finding.range.start);
    findings
}

/// clang counts a byte order mark, and ends a line at a lone CR too.
fn offset(source: &Source, (line, column): Point) -> usize {
    let text = source.text();
    let ends = text.match_indices(['\n', '\r']).map(|(at, _)| at + 1);
    let mut starts = std::iter::once(0).chain(ends.filter(|end| !text[end - 1..].starts_with("\r\n")));
    let Some(start) = starts.nth(line as usize) else { return text.len() };
    let mark = if line == 0 && source.has_utf8_bom() { 3 } else { 0 };
    // GCC counts a tab as up to eight columns.
    let end = text[start..].find(['\n', '\r']).map_or(text.len(), |length| start + length);
    text.floor_char_boundary(end.min(start + (column as usize).saturating_sub(mark)))
}

fn capitalised(text: &str) -> String {
    let mut text = text.to_owned();
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    text
}

/// The compiler prints the names of warnings only. These others matter to a verdict.
fn code_of(message: &Message) -> Option<String> {
    let code = match &message.text {
        _ if message.level < Level::Fatal => None,
        text if text.starts_with("module ") && text.ends_with(" not found") => Some("module_not_found"),
        text => text.contains("file not found").then_some("pp_file_not_found"),
    };
    code.map(String::from).or_else(|| message.warning.clone())
}

/// Under the titles by which `code_action` finds them.
fn fixes_of(message: &Message, source: &Source, is_own: bool) -> Vec<String> {
    let title = |Fix { from, to, text }: &Fix| {
        let old = source.text().get(offset(source, *from)..offset(source, *to)).unwrap_or_default();
        match (old, text.as_str()) {
            ("", new) => format!("insert '{new}'"),
            (old, "") => format!("remove '{old}'"),
            (old, new) => format!("change '{old}' to '{new}'"),
        }
    };
    let own = if let [only] = &message.fixes[..] { Some(title(only)) } else { None };
    let offered = message.notes.iter().filter(|note| !note.fixes.is_empty()).map(|note| note.text.clone());
    own.into_iter().chain(offered).filter(|_| is_own).collect()
}

fn relate(boundary: &Boundary, Place { file, point }: &Place, text: &str) -> Option<(WorkspacePath, Related)> {
    let start = Position { line: point.0, character: point.1 };
    Some((
        boundary.resolve(file).ok()?,
        Related { path: file.clone(), range: start..start, message: capitalised(text) },
    ))
}
