//! What is read out of files to prune by name, each file once.

use std::path::Path;
use std::sync::Arc;

use crate::check::declaration::Declaration;
use crate::check::toolchain::Toolchain;
use crate::files::{PerFile, Texts};
use crate::syntax::Parsed;
use crate::text::Words;

#[derive(Default)]
pub struct Facts {
    words: PerFile<Words>,
    declarations: PerFile<Option<Arc<[Declaration]>>>,
}

impl Facts {
    /// `None` for a file that cannot be read.
    pub fn words(&self, texts: Texts<'_>, path: &Path) -> Option<Arc<Words>> {
        texts.derive(&self.words, path, |source| Words::of([source.text()]))
    }

    pub fn declarations(&self, texts: Texts<'_>, toolchain: &dyn Toolchain, path: &Path) -> Option<Arc<[Declaration]>> {
        let read = |source: &_| Some(toolchain.declarations(path, &Parsed::new(path, Clone::clone(source))?)?.into());
        Option::clone(&*texts.derive(&self.declarations, path, read)?)
    }
}
