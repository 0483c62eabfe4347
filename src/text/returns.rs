//! A carriage return without a line feed, as a line end. One byte stands for the other, so no offset moves.

use std::borrow::Cow;

fn lone_returns(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'\r', text.as_bytes()).filter(|at| text.as_bytes().get(at + 1) != Some(&b'\n'))
}

pub fn has_lone_returns(text: &str) -> bool {
    lone_returns(text).next().is_some()
}

/// Whether they end most of the lines.
pub(super) fn are_usual(text: &str) -> bool {
    let count = lone_returns(text).count();
    count > 0 && count > memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

pub fn returns_as_feeds(text: &str) -> Cow<'_, str> {
    let mut fed = Cow::Borrowed(text);
    lone_returns(text).for_each(|at| fed.to_mut().replace_range(at..=at, "\n"));
    fed
}

/// An edit can bring a lone return and a line feed together, which would make one line end of two. `shown` has both.
pub(super) fn keep_apart(stored: &mut String, shown: &str) {
    let mut from = 0;
    while let Some(at) = memchr::memmem::find(&stored.as_bytes()[from..], b"\r\n").map(|at| from + at) {
        if shown.as_bytes()[at] == b'\n' {
            stored.replace_range(at + 1..at + 2, "\r");
        }
        from = at + 1;
    }
}
