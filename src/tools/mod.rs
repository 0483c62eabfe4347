//! The one catalogue of tools, which every front serves: their arguments, and how their replies read.

mod arguments;
mod call;
mod diagnostics;
mod edit;
mod findings;
mod index;
mod manual;
mod modules;
mod navigate;
mod outcome;
mod place;
mod queue;
mod read;
mod refactor;
mod reply;
mod step;
mod tool;
mod workspace;

use std::sync::LazyLock;

use arguments::Arguments;
use call::Call;
pub use call::{Answer, Ending, MAX_CALL_BYTES, Toolbox, find, wants_json};
pub use findings::{grouped, headline, in_full};
pub use manual::{entry, manual};
pub use outcome::{evidence, gaps, grade};
use reply::{Reply, ToolError};
pub use tool::{Effect, Set, Tool};
use tool::{Kind, Param};

pub fn catalogue() -> &'static [Tool] {
    static CATALOGUE: LazyLock<Vec<Tool>> = LazyLock::new(|| {
        let groups = [
            read::tools(),
            index::tools(),
            navigate::tools(),
            diagnostics::tools(),
            edit::tools(),
            refactor::tools(),
            workspace::tools(),
            modules::tools(),
        ];
        groups.into_iter().flatten().collect()
    });
    &CATALOGUE
}
