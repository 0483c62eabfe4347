//! Changing a function's parameters, with all that declares or calls it.

mod calls;
mod change;
mod declarations;
mod formals;
mod rewriting;
mod uses;

use std::collections::BTreeMap;

use change::Change;
use formals::Formals;
use rewriting::Rewriting;
use uses::{Function, Use};

use super::drafting::Drafting;
use super::moves::Member;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::navigate::Spot;
use crate::syntax::is_word;
use crate::text::with_line_feeds;

impl Drafting<'_> {
    pub async fn change_signature(
        &mut self,
        path: &WorkspacePath,
        target: &str,
        parameters: &str,
        arguments: &[String],
    ) -> Result<(), Error> {
        let (servers, written) = (self.navigator, without_parentheses(&with_line_feeds(parameters)));
        let origin = Spot::of_function(path, self.draft.open_existing(self.reader(), path)?, target)?;
        let refused = |reason: String| Error::Refused(format!("{path}: {reason}"));
        let mut change = planned(&origin, &written, arguments).map_err(refused)?;
        let (found, is_constructor) = servers.uses_of_function(&origin).await?;
        let mut spots = Vec::from_iter(found.sites.iter().filter_map(|site| servers.spot_at(site)));
        let is_bound = change.old.receiver.is_some()
            || origin.declared().is_some_and(|it| !it.owner.is_empty())
            || origin.owner().is_some() && is_implicit(&origin);
        let mut function = Function { origin: &origin, is_constructor, is_bound, owners: Vec::new() };
        spots.retain(|spot| servers.is_own_code(&spot.path));
        let family = Vec::from_iter(spots.iter().filter(|spot| function.is_declared_at(spot)).cloned());
        function.owners.extend(family.iter().filter_map(Spot::owner_name));
        let holders = rewriting::holders_of_defaults(&family);
        let declaration =
            holders.iter().find(|it| it.site() != origin.site() && it.owner_name() == origin.owner_name());
        if let Some(declaration) = declaration.and_then(|it| Formals::of(it.file.parsed()?, it.declared()?)) {
            change.adopt_defaults(&declaration);
        }
        let mut by_file = BTreeMap::<&WorkspacePath, Vec<(&Spot, Use)>>::new();
        for spot in &spots {
            by_file.entry(&spot.path).or_default().push((spot, function.use_at(servers, spot).await?));
        }
        let is_called = by_file.values().flatten().any(|(_, used)| matches!(used, Use::Call { .. }));
        if let Some(formal) = change.unsupplied().filter(|_| is_called) {
            let renamed =
                change.dropped().next().map(|old| format!("; to rename {}, use the tool rename", old.shown()));
            let (name, renamed) = (formal.shown(), renamed.unwrap_or_default());
            return Err(refused(format!(
                "{name} is new and has no default; send what callers pass in `arguments`{renamed}"
            )));
        }
        let mut rewriting = Rewriting::new(&change, (&origin, &written), &holders);
        let mut rewritten = Vec::new();
        for (path, uses) in by_file {
            let (before, edit) = (uses[0].0.file.parsed().cloned(), rewriting.file(uses)?);
            if let Some(parsed) = before.filter(|_| !edit.is_empty()) {
                self.draft.splice(self.reader(), path, &edit)?;
                self.draft.unsettled.rewritten.insert(path.clone());
                rewritten.push(Member { path: path.clone(), parsed });
            }
        }
        self.keep_imports(path, &rewritten).await?;
        self.draft.notes.extend(found.caveats);
        if !change.leaves_calls() {
            let unresolved = found.unresolved.iter().filter_map(|site| servers.spot_at(site));
            unresolved.for_each(|spot| rewriting.doubt(&spot, "no server can tell whether this is it"));
        }
        for (method, foreign) in servers.bound_to_libraries(&origin).await? {
            rewriting.doubt(&method, &format!("it would no longer implement the one at {}", servers.place(&foreign)));
        }
        rewriting.report(self.draft);
        Ok(())
    }
}

/// A method of a Go interface lists no receiver.
fn is_implicit(method: &Spot) -> bool {
    method.file.parsed().is_some_and(|file| file.language().conventions.receivers.is_empty())
}

fn planned(origin: &Spot, written: &str, arguments: &[String]) -> Result<Change, String> {
    let name = origin.name();
    let (file, symbol) = origin.file.parsed().zip(origin.declared()).ok_or("it is no function")?;
    let old = Formals::of(file, symbol).ok_or_else(|| format!("`{name}` has no parameters to change"))?;
    let new = old.succeeded_by(file.language(), written).ok_or_else(|| {
        format!(
            "the content is no list of parameters in {}; send what stands between the parentheses",
            file.language().name
        )
    })?;
    let change = Change::new(old, new, arguments)?;
    let is_special =
        name.starts_with("__") && name.ends_with("__") && symbol.parent.is_some() && !origin.is_constructor();
    if (is_special || !name.chars().all(|it| is_word(it) || it == '#')) && !change.leaves_calls() {
        return Err(format!(
            "`{name}` is called without its name, so its calls cannot be found; use replace_signature"
        ));
    }
    Ok(change)
}

/// A list may come with its parentheses. Those of a pattern are followed by its type.
fn without_parentheses(list: &str) -> String {
    let inner = list.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let is_balanced = |inner: &&str| inner.find(')').is_none_or(|close| inner[..close].contains('('));
    inner.filter(is_balanced).unwrap_or(list).to_owned()
}
