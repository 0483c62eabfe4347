//! The values of a data file, as a flat tree. An alias is never expanded and nothing recurses, so no input explodes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use crate::syntax::{is_word, quoted};

/// The node that holds the documents.
pub const STREAM: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Keys,
    Items,
    Text,
    /// A scalar without quotes, such as a number. It is empty where no value is written.
    Plain,
    Alias,
}

pub struct Node {
    pub shape: Shape,
    /// Of a scalar or an alias.
    pub text: String,
    /// About where it stands in the file.
    pub start: usize,
    pub parent: usize,
    pub key: Option<usize>,
    pub members: Vec<usize>,
    /// The node that an alias stands for.
    pub anchor: Option<usize>,
    /// A hash of all but the members.
    pub head: u64,
    /// A hash of the whole value, without its key.
    pub digest: u64,
    /// The node after its last descendant.
    end: usize,
}

/// In file order, each key before its value.
pub struct Values(Vec<Node>);

impl std::ops::Index<usize> for Values {
    type Output = Node;

    fn index(&self, node: usize) -> &Node {
        &self.0[node]
    }
}

impl Values {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// A value, its key and all that is in them.
    pub fn extent(&self, node: usize) -> Range<usize> {
        self[node].key.unwrap_or(node)..self[node].end
    }

    pub fn key_digest(&self, node: usize) -> Option<u64> {
        self[node].key.map(|key| self[key].digest)
    }

    pub fn entry_digest(&self, node: usize) -> (Option<u64>, u64) {
        (self.key_digest(node), self[node].digest)
    }

    /// The first document on one line, with brackets and quotes as in JSON.
    pub fn on_one_line(&self) -> String {
        let (mut text, mut open) = (String::new(), Vec::new());
        for node in self[STREAM].members.iter().take(1).flat_map(|&root| self.extent(root)) {
            let Node { shape, parent, key, end, .. } = self[node];
            if parent != STREAM && node != parent + 1 {
                text += if key.is_some() { ": " } else { ", " };
            }
            match shape {
                Shape::Keys | Shape::Items => {
                    text.push(if shape == Shape::Keys { '{' } else { '[' });
                    open.push((end, if shape == Shape::Keys { '}' } else { ']' }));
                }
                Shape::Text => text += &quoted(&self[node].text),
                Shape::Plain | Shape::Alias => text += &self[node].text,
            }
            text.extend(std::iter::from_fn(|| open.pop_if(|(end, _)| *end == node + 1)).map(|(_, closer)| closer));
        }
        text
    }

    /// For a message.
    pub fn path(&self, mut node: usize) -> String {
        let mut segments = Vec::new();
        while self[node].parent != STREAM {
            let Node { parent, key, .. } = self[node];
            segments.push(match key.map(|key| &self[key].text) {
                Some(name) if !name.is_empty() && name.chars().all(|c| is_word(c) || c == '-') => format!(".{name}"),
                Some(name) => format!(".{}", quoted(name)),
                None if self[parent].shape == Shape::Keys => String::new(),
                None => format!("[{}]", self[parent].members.partition_point(|&member| member < node)),
            });
            node = parent;
        }
        match segments.into_iter().rev().collect::<String>() {
            path if path.is_empty() => "the document".to_owned(),
            path => format!("`{}`", path.trim_start_matches('.')),
        }
    }

    /// For a message.
    pub fn describe(&self, node: usize) -> String {
        const SHOWN: usize = 60;
        let Node { shape, text, members, .. } = &self[node];
        // What an edit does to a neighbour, it does to its end.
        let shown = match text.ceil_char_boundary(text.len().saturating_sub(SHOWN)) {
            0 => text.clone(),
            cut => format!("...{}", &text[cut..]),
        };
        match shape {
            Shape::Keys => format!("a mapping of {}", members.len()),
            Shape::Items => format!("an array of {}", members.len()),
            Shape::Text => quoted(&shown),
            Shape::Plain if text.is_empty() => "null".to_owned(),
            Shape::Plain | Shape::Alias => format!("`{shown}`"),
        }
    }
}

pub struct Builder {
    nodes: Vec<Node>,
    /// The open collections, each with the key that waits for its value.
    open: Vec<(usize, Option<usize>)>,
}

impl Builder {
    pub fn new() -> Self {
        let mut builder = Self { nodes: Vec::new(), open: Vec::new() };
        builder.open(Shape::Items, "", 0);
        builder
    }

    pub fn next_node(&self) -> usize {
        self.nodes.len()
    }

    /// In a mapping, keys and values take turns.
    fn push(&mut self, shape: Shape, text: String, tag: &str, start: usize) -> usize {
        let (node, head) = (self.nodes.len(), hash((shape, &text, tag)));
        let (mut parent, mut key) = (STREAM, None);
        if let Some((holder, waiting)) = self.open.last_mut() {
            (parent, key) = (*holder, waiting.take());
            match key.is_none() && self.nodes[parent].shape == Shape::Keys {
                true => *waiting = Some(node),
                false => self.nodes[parent].members.push(node),
            }
        }
        let (members, anchor, digest, end) = (Vec::new(), None, head, node + 1);
        self.nodes.push(Node { shape, text, start, parent, key, members, anchor, head, digest, end });
        node
    }

    pub fn scalar(&mut self, shape: Shape, text: impl Into<String>, tag: &str, start: usize) {
        self.push(shape, text.into(), tag, start);
    }

    pub fn alias(&mut self, name: &str, anchor: usize, start: usize) {
        let node = self.push(Shape::Alias, name.to_owned(), "", start);
        self.nodes[node].anchor = Some(anchor);
    }

    pub fn open(&mut self, shape: Shape, tag: &str, start: usize) {
        let node = self.push(shape, String::new(), tag, start);
        self.open.push((node, None));
    }

    pub fn close(&mut self) {
        let Some((node, _)) = self.open.pop() else { return };
        let inside = self.nodes[node].members.iter().flat_map(|&member| [self.nodes[member].key, Some(member)]);
        let digests: Vec<u64> = inside.flatten().map(|part| self.nodes[part].digest).collect();
        self.nodes[node].digest = hash((self.nodes[node].head, digests));
        self.nodes[node].end = self.nodes.len();
    }

    /// A file without a document reads as one that is null.
    pub fn finish(mut self) -> Values {
        if self.nodes.len() == 1 {
            self.scalar(Shape::Plain, "", "", 0);
        }
        self.close();
        Values(self.nodes)
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
