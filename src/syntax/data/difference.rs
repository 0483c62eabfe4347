//! How the values of a file differ after an edit.

use std::collections::HashMap;

use super::values::{STREAM, Shape, Values};

pub struct Comparison<'a> {
    pub old: &'a Values,
    pub new: &'a Values,
    /// The old values that the edit may take away.
    pub freed: &'a [usize],
    /// The old value that may turn from null into a collection.
    pub growing: Option<usize>,
    /// Whether a table may go with the last key that speaks of it.
    pub implies_tables: bool,
    /// Where the texts start to differ. It tells which of several equal items is the new one.
    pub edit_start: usize,
}

pub struct Addition {
    /// Among the old values.
    pub parent: usize,
    pub node: usize,
}

/// Members without an equal: those that have a counterpart, the other old ones, and the other new ones.
type Unequal = (Vec<(usize, usize)>, Vec<usize>, Vec<usize>);

impl Comparison<'_> {
    /// What is new. Or else what would happen to an old value that is not freed, in words.
    pub fn additions(&self) -> Result<Vec<Addition>, String> {
        let (old, new) = (self.old, self.new);
        let is_freed = marked(old, self.freed.iter().copied());
        let mut holds_freed = is_freed.clone();
        (1..old.count()).rev().for_each(|node| holds_freed[old[node].parent] |= holds_freed[node]);
        let (mut waiting, mut additions) = (vec![(STREAM, STREAM)], Vec::new());
        while let Some((was, is)) = waiting.pop() {
            let is_null = old[was].shape == Shape::Plain && old[was].text.is_empty();
            let grows = self.growing == Some(was) && is_null && !new[is].members.is_empty();
            if old[was].head != new[is].head && !grows {
                return Err(format!("change {} from {} to {}", old.path(was), old.describe(was), new.describe(is)));
            }
            let kept: Vec<usize> = old[was].members.iter().copied().filter(|&member| !is_freed[member]).collect();
            let (pairs, gone, added) = match old[was].shape {
                Shape::Keys => self.pair_keys(kept, &new[is].members, &holds_freed),
                _ => self.pair_items(&kept, &new[is].members, &holds_freed),
            };
            if let Some(&lost) = gone.iter().find(|&&node| !(self.implies_tables && is_spent(old, node, &is_freed))) {
                return Err(format!("remove {}, or move it elsewhere", old.path(lost)));
            }
            waiting.extend(pairs);
            additions.extend(added.into_iter().map(|node| Addition { parent: was, node }));
        }
        additions.sort_by_key(|addition| addition.node);
        let is_added = marked(new, additions.iter().map(|addition| addition.node));
        match bindings(old, &is_freed).zip(bindings(new, &is_added)).find(|(was, is)| was.1 != is.1) {
            Some(((alias, _), _)) => {
                Err(format!("change {}, whose `{}` would stand for another anchor", old.path(alias), old[alias].text))
            }
            None => Ok(additions),
        }
    }

    /// Equal entries pair up first, since a key may be there twice.
    fn pair_keys(&self, mut was: Vec<usize>, is: &[usize], holds_freed: &[bool]) -> Unequal {
        let mut unpaired: HashMap<_, Vec<usize>> = HashMap::new();
        is.iter().rev().for_each(|&node| unpaired.entry(self.new.entry_digest(node)).or_default().push(node));
        was.retain(|&node| {
            holds_freed[node] || unpaired.get_mut(&self.old.entry_digest(node)).and_then(Vec::pop).is_none()
        });
        let mut by_key: HashMap<_, Vec<usize>> = HashMap::new();
        unpaired.into_iter().for_each(|((key, _), nodes)| by_key.entry(key).or_default().extend(nodes));
        let mut pairs = Vec::new();
        was.retain(|&node| {
            let counterpart = by_key.get_mut(&self.old.key_digest(node)).and_then(Vec::pop);
            pairs.extend(counterpart.map(|counterpart| (node, counterpart)));
            counterpart.is_none()
        });
        (pairs, was, by_key.into_values().flatten().collect())
    }

    fn pair_items(&self, was: &[usize], is: &[usize], holds_freed: &[bool]) -> Unequal {
        let is_equal =
            |&(&was, &is): &(&usize, &usize)| !holds_freed[was] && self.old[was].digest == self.new[is].digest;
        let above_edit = was.iter().take_while(|&&node| self.old[node].start < self.edit_start);
        let head = above_edit.zip(is).take_while(is_equal).count();
        let tail = was[head..].iter().rev().zip(is[head..].iter().rev()).take_while(is_equal).count();
        let (was, is) = (&was[head..was.len() - tail], &is[head..is.len() - tail]);
        let paired = was.len().min(is.len());
        (was.iter().copied().zip(is.iter().copied()).collect(), was[paired..].to_vec(), is[paired..].to_vec())
    }
}

/// For each node, whether it lies in one of these entries.
pub fn marked(values: &Values, entries: impl Iterator<Item = usize>) -> Vec<bool> {
    let mut marks = vec![false; values.count()];
    entries.for_each(|entry| marks[values.extent(entry)].fill(true));
    marks
}

/// Whether nothing is left in a collection without the marked entries.
pub fn is_spent(values: &Values, node: usize, marks: &[bool]) -> bool {
    let is_key = |node: usize| values[values[node].parent].shape == Shape::Keys && values[node].key.is_none();
    (node..values.extent(node).end).all(|inner| marks[inner] || is_key(inner) || !values[inner].members.is_empty())
}

/// Each alias outside the edit, with the place of its anchor among the nodes outside it. None for an anchor inside.
fn bindings(values: &Values, is_edited: &[bool]) -> impl Iterator<Item = (usize, Option<usize>)> {
    let outside: Vec<usize> = (0..values.count()).filter(|&node| !is_edited[node]).collect();
    let binding = |&node: &usize| Some((node, outside.binary_search(&values[node].anchor?).ok()));
    outside.iter().filter_map(binding).collect::<Vec<_>>().into_iter()
}
