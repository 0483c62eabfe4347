//! The uses of a dropped parameter that are left in a body, where they may come to mean something else.

use super::change::Change;
use super::declarations::counterparts;
use super::formals::Formals;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::navigate::Spot;
use crate::refactor::drafting::Drafting;
use crate::syntax::encloses;

/// By the names that this declaration gives them.
pub fn parameters_of(function: &Spot, change: &Change) -> Vec<(WorkspacePath, String, String)> {
    let Some((file, symbol)) = function.file.parsed().zip(function.declared()) else { return Vec::new() };
    let Some(own) = Formals::of(file, symbol).filter(|_| symbol.body.is_some()) else { return Vec::new() };
    let places = counterparts(&change.old.each, &own.each).unwrap_or_default().into_iter().enumerate();
    let dropped =
        places.filter(|(old, _)| !change.origins.contains(&Some(*old))).filter_map(|(_, at)| own.each[at?].key());
    dropped.map(|name| (function.path.clone(), file.outline().path(symbol), name.to_owned())).collect()
}

impl Drafting<'_> {
    pub(in crate::refactor) async fn heed_dropped_parameters(&mut self) -> Result<(), Error> {
        let now = self.navigator.showing(self.draft.overlays());
        for (path, function, parameter) in std::mem::take(&mut self.draft.unsettled.dropped) {
            let Ok(file) = now.read(&path) else { continue };
            let Some(parsed) = file.parsed() else { continue };
            for symbol in parsed.outline().candidates(&function) {
                let is_inside = |spot: &Spot| spot.path == path && encloses(&symbol.range, &spot.range);
                let named = Spot::all_named(&path, &file, &parameter).into_iter().filter(is_inside);
                for used in named.filter(|it| !parsed.is_member_name(&it.range) && !it.is_qualified()) {
                    let definitions = now.definitions_if_any(&used).await?;
                    if !definitions.iter().filter_map(|site| now.spot_at(site)).any(|it| is_inside(&it)) {
                        self.draft.doubts.insert(used.doubt("the parameter that it meant is gone"));
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}
