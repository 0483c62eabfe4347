//! C++20 modules: what each file imports, and a BMI for every import that matches the text being judged.
//!
//! Stock clangd trusts whatever PCM the build left behind. So dryfit keeps BMIs of its own, each found by the content
//! of all that went into it. The candidate text of an edit then simply leads to other BMIs than the disk does.

mod bmi;
mod compilation;
mod compiler;
mod demand;
mod graph;
mod layer;
mod memo;
mod pcm;
mod preprocessor;
mod products;
mod resolve;
mod sources;
mod store;
mod unit;
mod view;

pub use compilation::{Compilation, Order};
pub use compiler::prerequisites;
pub use demand::{Demand, Waiting};
pub use graph::{Graph, Module};
pub use preprocessor::Preprocessed;
pub use products::{Freshness, freshness_of_build};
pub use sources::{Listed, Sources};
pub use store::Store;
pub use unit::{Import, Imported, Unit, UnitKind};
pub use view::{Effort, View, Workshop};
