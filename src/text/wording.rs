//! Numbers and lists, as messages give them.

/// "1 error", "2 errors".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first `limit` items, and how many more there are.
pub fn listed(items: impl IntoIterator<Item = impl ToString>, limit: usize) -> String {
    let mut items = Vec::from_iter(items.into_iter().map(|item| item.to_string()));
    let more = items.len().saturating_sub(limit);
    items.truncate(limit);
    items.extend((more > 0).then(|| format!("and {more} more")));
    items.join(", ")
}
