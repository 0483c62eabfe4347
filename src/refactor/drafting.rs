//! A draft, with the servers that help to fill it.

use std::sync::Arc;

use crate::files::{Draft, Reader};
use crate::navigate::Navigator;
use crate::toolchains::Mover;

pub struct Drafting<'a> {
    pub draft: &'a mut Draft,
    /// It sees the draft as that was when this was made.
    pub navigator: &'a Navigator<'a>,
    pub movers: &'a [Arc<dyn Mover>],
    /// False where the call has reserved no server.
    pub may_ask: bool,
}

impl<'a> Drafting<'a> {
    pub(super) fn reader(&self) -> &'a Reader {
        &self.navigator.snapshot.reader
    }
}
