//! All that is known of each language's projects: what is compiled, how imports resolve, which changes are plain.

pub mod cpp;
mod go;
mod moving;
mod other;
mod python;
mod rust;
mod script;

use std::path::Path;
use std::sync::Arc;

pub use moving::{
    Binding, Bound, Importer, Manner, Model, Mover, Moves, Scopes, Taken, distance, names_below, relative_path,
};

use crate::check::Toolchain;
use crate::files::Home;
use crate::judges::{Appointer, Setup, Trust};
use crate::lsp::Supervisor;

pub struct Toolchains {
    pub all: Vec<Arc<dyn Toolchain>>,
    pub setups: Vec<Arc<dyn Setup>>,
    pub appointers: Vec<Arc<dyn Appointer>>,
    pub movers: Vec<Arc<dyn Mover>>,
}

impl Toolchains {
    pub fn new(supervisor: &Arc<Supervisor>, (home, trust): (&Home, &Arc<Trust>), cpp: Arc<cpp::Cpp>) -> Self {
        let python = Arc::new(python::Python::new(supervisor.clone(), home.clone()));
        let (go, script) = (
            Arc::new(go::Go::new(supervisor.clone())),
            Arc::new(script::Script::new(supervisor.clone(), trust.clone())),
        );
        let other = Arc::new(other::Other::new(supervisor.clone()));
        let rust = Arc::new(rust::Rust::default());
        Self {
            all: vec![python.clone(), go.clone(), script.clone(), cpp.clone(), rust.clone(), other],
            appointers: vec![python.clone(), go.clone(), script.clone(), cpp.clone(), rust],
            setups: vec![python, go, script, cpp],
            movers: vec![
                Arc::new(python::moving::Moving),
                Arc::new(go::moving::Moving),
                Arc::new(script::moving::Moving),
                Arc::new(cpp::moving::Moving),
            ],
        }
    }
}

/// Whether the inventory must hold a file that neither a grammar nor a profile knows. One with no extension may be a script.
pub fn may_matter(path: &Path) -> bool {
    let Some(extension) = path.extension() else { return true };
    let kinds = [python::FOREIGN, go::FOREIGN, script::FOREIGN, &["cfg", "ini", "mod", "work", "typed"]];
    cpp::matters(path) || kinds.iter().any(|kinds| kinds.iter().any(|kind| extension == *kind))
}
