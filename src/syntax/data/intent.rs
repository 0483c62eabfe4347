//! What an edit to a data file is meant to do, and whether it does just that.

use super::difference::{Addition, Comparison, is_spent, marked};
use super::values::{STREAM, Shape, Values};
use crate::syntax::parsed::Change;
use crate::syntax::{Parsed, Symbol};

/// The symbols are those of the file before the edit.
#[derive(Clone, Debug)]
pub enum Intent {
    KeepValues,
    Delete(Vec<Symbol>),
    ReplaceValue(Symbol),
    /// By any number of entries.
    ReplaceEntry(Symbol),
    /// One value, to this collection or to the root.
    AddValue(Option<Symbol>),
    InsertBeside(Symbol),
    /// To a table or an array that only the headers or dotted keys of its members speak of.
    AddToImplied,
}

/// What an edit would do that was not meant.
#[derive(Debug, thiserror::Error)]
pub enum Surprise {
    #[error("the edit would also {0}; send other content, or write the change out with replace_text")]
    SideEffect(String),
    #[error("the content is more than one value; quote it if it is a string, or send one step for each value")]
    SeveralValues,
    #[error(
        "in its place, the content would be read as {found} and not as {sent}; write it on one line with quotes or \
         brackets, or use replace_text"
    )]
    Misread { found: String, sent: String },
    #[error("the edit would remove a line of the template, which may open or close a block; use replace_text")]
    TemplateLine,
    #[error("the file's parser and its outline differ on `{0}`; use replace_text")]
    Unplaced(String),
}

impl Intent {
    /// Nothing can be said where either text has errors. Those are for the gate.
    pub fn verify(&self, before: &Parsed, after: &Parsed, content: &str) -> Result<(), Surprise> {
        let Some((was, is)) = before.reading().zip(after.reading()) else { return Ok(()) };
        if is.statements.unwrap_or(0) < was.statements.unwrap_or(0) {
            return Err(Surprise::TemplateLine);
        }
        // The same text means one thing in a template, and another outside.
        let are_alike = was.statements.is_some() == is.statements.is_some();
        let Some((old, new)) = was.values.zip(is.values).filter(|_| are_alike) else { return Ok(()) };
        let (freed, parent) = self.places(before, &old)?;
        let comparison = Comparison {
            old: &old,
            new: &new,
            freed: &freed,
            growing: parent,
            implies_tables: before.language().conventions.tables,
            edit_start: Change::between(before.text().as_bytes(), after.text().as_bytes()).start,
        };
        let additions = comparison.additions().map_err(Surprise::SideEffect)?;
        let adds_one = matches!(self, Self::ReplaceValue(_) | Self::AddValue(_));
        if adds_one && additions.len() > 1 {
            return Err(Surprise::SeveralValues);
        }
        let is_stray = |addition: &&Addition| match self {
            Self::KeepValues | Self::Delete(_) => true,
            Self::ReplaceValue(_) | Self::AddValue(_) => Some(addition.parent) != parent,
            // A header says for itself where it belongs, and so does the start of a document.
            _ => !comparison.implies_tables && addition.parent != STREAM && Some(addition.parent) != parent,
        };
        if let Some(stray) = additions.iter().find(is_stray) {
            return Err(Surprise::SideEffect(format!("add {}", new.path(stray.node))));
        }
        let format = before.language().hooks.format.as_ref().filter(|_| is.statements.is_none());
        match format.and_then(|format| (format.read_value)(content)) {
            Some(sent) => self.verify_content(before, &sent, &new, &additions),
            None => Ok(()),
        }
    }

    /// The values that may go, and the collection that may gain some.
    fn places(&self, file: &Parsed, values: &Values) -> Result<(Vec<usize>, Option<usize>), Surprise> {
        let find =
            |symbol| locate(file, values, symbol).ok_or_else(|| Surprise::Unplaced(file.outline().target(symbol)));
        Ok(match self {
            Self::KeepValues | Self::AddToImplied => (Vec::new(), None),
            Self::Delete(symbols) => (symbols.iter().map(find).collect::<Result<_, _>>()?, None),
            // The subtables of a table stand outside it, and stay.
            Self::ReplaceEntry(table) if file.language().conventions.tables && file.value(table).is_none() => {
                let pairs: Vec<_> =
                    file.outline().members(Some(table)).into_iter().map(find).collect::<Result<_, _>>()?;
                let (node, marks) = (find(table)?, marked(values, pairs.iter().copied()));
                (
                    if is_spent(values, node, &marks) || values[node].members.is_empty() { vec![node] } else { pairs },
                    None,
                )
            }
            Self::ReplaceValue(symbol) | Self::ReplaceEntry(symbol) => {
                let node = find(symbol)?;
                (vec![node], Some(values[node].parent))
            }
            Self::AddValue(Some(parent)) => (Vec::new(), Some(find(parent)?)),
            Self::AddValue(None) => {
                let root = file.root_collections().pop().map_or(file.text().len(), |root| root.list.inside.end);
                (Vec::new(), document_at(values, root))
            }
            Self::InsertBeside(symbol) => (Vec::new(), Some(values[find(symbol)?].parent)),
        })
    }

    fn verify_content(&self, file: &Parsed, sent: &Values, new: &Values, added: &[Addition]) -> Result<(), Surprise> {
        let [root] = sent[STREAM].members[..] else { return Ok(()) };
        let found = || added.iter().map(|addition| addition.node);
        let misread = |found: Option<usize>, wanted: usize| Surprise::Misread {
            found: found.map_or("nothing".to_owned(), |found| new.describe(found)),
            sent: sent.describe(wanted),
        };
        match self {
            Self::ReplaceValue(_) | Self::AddValue(_) => {
                // A new item may come with its dash.
                let item = sent[root].members.first().filter(|_| sent[root].shape == Shape::Items);
                let meanings = || [root].into_iter().chain(item.copied().filter(|_| matches!(self, Self::AddValue(_))));
                let holds = found().any(|node| meanings().any(|meant| sent[meant].digest == new[node].digest));
                if holds { Ok(()) } else { Err(misread(found().next(), root)) }
            }
            // Only in a block do entries read alone as they do in their place.
            Self::ReplaceEntry(symbol) | Self::InsertBeside(symbol)
                if file.list_around(symbol).is_none()
                    && !file.language().conventions.tables
                    && found().all(|node| new[new[node].parent].shape == sent[root].shape) =>
            {
                let mut pairs = sent[root].members.iter().copied().zip(found());
                let unequal = pairs.find(|&(wanted, node)| sent[wanted].digest != new[node].digest);
                unequal.map_or(Ok(()), |(wanted, node)| Err(misread(Some(node), wanted)))
            }
            _ => Ok(()),
        }
    }
}

fn document_at(values: &Values, offset: usize) -> Option<usize> {
    let documents = &values[STREAM].members;
    documents.iter().rfind(|&&document| values[document].start <= offset).or(documents.first()).copied()
}

/// A key is known by its place, since it may have a twin or be no string. A table that is named again is not there.
fn locate(file: &Parsed, values: &Values, symbol: &Symbol) -> Option<usize> {
    let chain: Vec<&Symbol> = std::iter::successors(Some(symbol), |inner| file.outline().parent(inner)).collect();
    let outermost = chain.last()?;
    let mut node = document_at(values, outermost.range.end)?;
    // The outline numbers the items of all documents in one run.
    let earlier =
        values[STREAM].members.iter().map(|&document| &values[document]).take_while(|it| it.start < values[node].start);
    let mut skipped: usize = earlier.filter(|it| it.shape == Shape::Items).map(|it| it.members.len()).sum();
    for symbol in chain.into_iter().rev() {
        for segment in symbol.owner.iter().chain([&symbol.name]) {
            let members = &values[node].members;
            let keys = || members.iter().filter_map(|&member| Some((member, &values[values[member].key?])));
            node = match values[node].shape {
                Shape::Items => {
                    let index: usize = segment.strip_prefix('[')?.strip_suffix(']')?.parse().ok()?;
                    *members.get(index.checked_sub(skipped)?)?
                }
                _ => {
                    let placed = keys().find(|(_, key)| symbol.name_range.contains(&key.start));
                    let named = || keys().find(|(_, key)| key.text == *segment);
                    let next = || keys().find(|(_, key)| key.start >= symbol.name_range.start);
                    placed.or_else(named).or_else(next)?.0
                }
            };
            skipped = 0;
        }
    }
    Some(node)
}
