//! A draft, with the servers that help to fill it.

use crate::files::{Draft, Reader};
use crate::navigate::Navigator;

pub struct Drafting<'a> {
    pub draft: &'a mut Draft,
    /// It sees the draft as that was when this was made.
    pub navigator: &'a Navigator<'a>,
}

impl<'a> Drafting<'a> {
    pub(super) fn reader(&self) -> &'a Reader {
        &self.navigator.snapshot.reader
    }
}
