//! What a tool gives back, and how it is fitted into a client's context without losing anything silently.

use serde_json::{Value, json};

use crate::text::count;

/// Replies stay under 8,000 bytes; the rest is room for the note that says how to go on.
const PAGE_BYTES: usize = 7_700;
const NOTE_BYTES: usize = 200;

#[derive(Clone, Debug)]
pub struct Reply {
    body: Body,
    pub is_error: bool,
}

#[derive(Clone, Debug)]
enum Body {
    Text(String),
    /// `list` names the field whose items `offset` counts.
    Json {
        value: Value,
        list: Option<&'static str>,
    },
}

#[derive(Clone, Debug)]
pub struct ToolError {
    pub message: String,
    /// The call did not match the tool's parameters, so the tool never ran.
    pub is_wrong_call: bool,
}

impl ToolError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_wrong_call: false }
    }

    pub fn wrong_call(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_wrong_call: true }
    }
}

impl<E: std::error::Error> From<E> for ToolError {
    fn from(error: E) -> Self {
        Self::new(error.to_string())
    }
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self { body: Body::Text(text.into()), is_error: false }
    }

    /// A JSON object. Unless JSON was asked for, one that is too large loses its deepest levels.
    pub fn json(value: Value) -> Self {
        Self { body: Body::Json { value, list: None }, is_error: false }
    }

    /// A JSON object that is paged by the items of its field `list`, or of a nested one such as `tree/children`.
    pub fn json_list(value: Value, list: &'static str) -> Self {
        Self { body: Body::Json { value, list: Some(list) }, is_error: false }
    }

    pub fn failing(self, is_error: bool) -> Self {
        Self { is_error, ..self }
    }

    /// The text, if it takes more than one page.
    pub(super) fn long_text(&self) -> Option<&str> {
        match &self.body {
            Body::Text(text) if text.len() > PAGE_BYTES => Some(text),
            _ => None,
        }
    }

    /// The part of the reply that starts at `offset`; with `whole`, JSON is never cut.
    pub(super) fn page(&self, offset: usize, whole: bool) -> Result<String, ToolError> {
        match &self.body {
            Body::Text(text) => text_page(text, offset),
            Body::Json { value, .. } if whole => Ok(value.to_string()),
            Body::Json { value, list } => Ok(within_bounds(json_page(value, *list, offset)?).to_string()),
        }
    }
}

fn text_page(text: &str, offset: usize) -> Result<String, ToolError> {
    if offset > 0 && offset >= text.len() {
        return Err(ToolError::wrong_call(format!(
            "offset {offset} is past the reply's {} bytes; omit it",
            text.len()
        )));
    }
    let start = text.floor_char_boundary(offset);
    let rest = &text[start..];
    if rest.len() <= PAGE_BYTES {
        return Ok(rest.to_owned());
    }
    let page = &rest[..rest.floor_char_boundary(PAGE_BYTES)];
    let end = page.rfind('\n').filter(|end| *end > PAGE_BYTES / 2).map_or(page.len(), |end| end + 1);
    let (shown, left) = (&page[..end], rest.len() - end);
    let gap = if shown.ends_with('\n') { "" } else { "\n" };
    Ok(format!("{shown}{gap}[{left} more bytes: repeat the call with offset={}]", start + end))
}

/// `value` with as many items of `list` as fit, from `offset` on, and at least one.
fn json_page(value: &Value, list: Option<&str>, offset: usize) -> Result<Value, ToolError> {
    let mut page = value.clone();
    let Some(pointer) = list.map(|list| format!("/{list}")) else { return Ok(page) };
    let items = page.pointer_mut(&pointer).and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default();
    if offset > 0 && offset >= items.len() {
        let items = count(items.len(), "item");
        return Err(ToolError::wrong_call(format!("offset {offset} is past the reply's {items}; omit it")));
    }
    let (rest, mut used) = (&items[offset..], size(&page));
    let fits = |item: &&Value| {
        used += size(item) + 1;
        used <= PAGE_BYTES
    };
    let shown = rest.iter().take_while(fits).count().max(1).min(rest.len());
    if let Some(Value::Array(list)) = page.pointer_mut(&pointer) {
        list.extend_from_slice(&rest[..shown]);
    }
    if shown < rest.len() {
        page["truncated"] = true.into();
        page["nextOffset"] = (offset + shown).into();
        page["more"] = format!("{} more: repeat the call with offset={}", rest.len() - shown, offset + shown).into();
    }
    Ok(page)
}

/// A page whose one item is too large loses that item's deep or long parts.
fn within_bounds(mut page: Value) -> Value {
    if size(&page) > PAGE_BYTES + NOTE_BYTES {
        // Widths shrink only when depth alone is not enough, so that the top of a tree stays whole.
        let bounds = [(usize::MAX, 2_000), (64, 500), (16, 200), (1, 80)]
            .into_iter()
            .flat_map(|(items, bytes)| (1..=12).rev().map(move |depth| Bounds { depth, items, bytes }));
        page = bounds.map(|bounds| pruned(&page, bounds)).find(|page| size(page) <= PAGE_BYTES).unwrap_or(json!({}));
        page["truncated"] = true.into();
        page["rest"] = "deep or long parts were cut: narrow the request, or send output=\"json\" for all of it".into();
    }
    page
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}

#[derive(Clone, Copy)]
struct Bounds {
    /// How many lists may lie one inside another.
    depth: usize,
    items: usize,
    bytes: usize,
}

fn pruned(value: &Value, bounds: Bounds) -> Value {
    match value {
        Value::String(text) if text.len() > bounds.bytes => {
            format!("{}…", &text[..text.floor_char_boundary(bounds.bytes)]).into()
        }
        Value::Array(_) if bounds.depth == 0 => json!([]),
        Value::Array(items) => {
            let inner = Bounds { depth: bounds.depth - 1, ..bounds };
            items.iter().take(bounds.items).map(|item| pruned(item, inner)).collect()
        }
        Value::Object(fields) => {
            let mut kept: Value = fields.iter().map(|(name, field)| (name.clone(), pruned(field, bounds))).collect();
            let length = |value: &Value| value.as_array().map(Vec::len);
            if fields.iter().any(|(name, field)| length(field) != length(&kept[name])) {
                kept["truncated"] = true.into();
            }
            kept
        }
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_of_text_add_up_to_the_whole() {
        let text = "línea 🧾\n".repeat(3_000);
        let (reply, mut joined) = (Reply::text(text.clone()), String::new());
        loop {
            let page = reply.page(joined.len(), false).unwrap();
            assert!(page.len() < 8_000);
            let Some((shown, note)) = page.split_once('[') else { return assert_eq!(joined + &page, text) };
            joined += shown;
            assert!(note.ends_with(&format!("offset={}]", joined.len())), "{note}");
        }
    }

    #[test]
    fn pages_of_a_json_list_add_up_to_the_whole_that_asking_for_json_gives() {
        let items: Vec<_> = (0..2_000).map(|number| json!({"captures": [number]})).collect();
        let reply = Reply::json_list(json!({"items": items}), "items");
        let page = |offset, whole| serde_json::from_str::<Value>(&reply.page(offset, whole).unwrap()).unwrap();
        let pages = std::iter::successors(Some(page(0, false)), |last| {
            last["nextOffset"].as_u64().map(|next| page(next as usize, false))
        });
        let pages = pages.inspect(|page| assert!(size(page) < 8_000));
        assert_eq!(pages.flat_map(|page| page["items"].as_array().unwrap().clone()).collect::<Vec<_>>(), items);
        assert_eq!(page(0, true)["items"], json!(items));
        assert!(reply.page(2_000, false).unwrap_err().message.contains("2000 items"));
    }

    #[test]
    fn a_large_tree_loses_depth_and_says_so() {
        let tree = (0..8).fold(json!({"kind": "leaf"}), |child, _| json!({"children": [child, child, child]}));
        let page = Reply::json(json!({"tree": tree})).page(0, false).unwrap();
        let value: Value = serde_json::from_str(&page).unwrap();
        assert!(page.len() < 8_000 && value["truncated"] == true && value["tree"]["children"][2].is_object());
    }
}
