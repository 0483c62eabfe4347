//! Which files a project has, and what they import.

use std::path::Path;
use std::sync::Arc;

use futures::future::join_all;
use tokio::task::block_in_place;
use tokio::time::{Instant, timeout_at};

use super::Build;
use crate::files::Overlays;
use crate::toolchains::cpp::modules::{Import, freshness_of_build};
use crate::toolchains::cpp::{Freshness, Unit};

impl Build {
    /// Whether the build lacks a file and also a module that it needs, as it does all of a part that is switched off.
    /// Compiling those could take longer than the whole build.
    pub fn is_far_outside(&self, file: &Path, overlays: &Overlays) -> bool {
        let sources = &self.view(overlays).sources;
        let provider = |import: &Import| {
            sources.providers(&import.what.to_string(), file, &sources.command(file)).first().copied()
        };
        !sources.is_listed(file)
            && sources
                .unit(file)
                .is_some_and(|unit| unit.imports.iter().filter_map(provider).any(|it| sources.is_left_out(it)))
    }

    /// Every file that declares or imports a module, or may do so under some `#if`. Runs no program.
    pub fn units(&self) -> Vec<Arc<Unit>> {
        let view = self.baseline();
        block_in_place(|| if view.has_modules { view.sources.units() } else { Vec::new() })
    }

    /// What a file on disk declares and imports. An `#if` that is not decided by the deadline counts both ways.
    pub async fn unit(&self, file: &Path, deadline: Instant) -> Option<Arc<Unit>> {
        let view = self.baseline();
        let unit = view.sources.unit(file)?;
        if !unit.doubtful || !view.has_modules {
            return Some(unit);
        }
        Some(timeout_at(deadline, view.decided_unit(file)).await.ok().and_then(Result::ok).unwrap_or(unit))
    }

    /// Every file that declares or imports a module.
    pub async fn graph(&self, deadline: Instant) -> Vec<Arc<Unit>> {
        let units = self.units();
        let decided = join_all(units.iter().map(|unit| self.unit(&unit.file, deadline))).await;
        decided.into_iter().flatten().filter(|unit| unit.uses_modules()).collect()
    }

    /// The state of the BMI that the user's build makes of a unit.
    pub fn freshness(&self, unit: &Unit) -> Freshness {
        freshness_of_build(&self.baseline().sources, unit)
    }
}
