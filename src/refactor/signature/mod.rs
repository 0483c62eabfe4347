//! Changing a function's parameters, with all that declares or calls it.

mod calls;
mod change;
mod declarations;
mod dropped;
mod formals;
mod overloads;
mod rewriting;
mod unseen;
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
        self.ensure_searchable(origin.name())?;
        let refused = |reason: String| Error::Refused(format!("{path}: {reason}"));
        let mut change = planned(&origin, &written, arguments).map_err(refused)?;
        if change.may_misread_calls() {
            servers.introduce_makers(&origin).await?;
        }
        let searched = servers.uses_of_function(&origin).await?;
        let found = &searched.found;
        let mut spots = Vec::from_iter(found.sites.iter().filter_map(|site| servers.spot_at(site)));
        spots.retain(|spot| servers.is_own_code(&spot.path));
        let (function, family) = Function::new(&origin, &searched, &spots);
        let holders = rewriting::holders_of_defaults(&family);
        let declaration =
            holders.iter().find(|it| it.site() != origin.site() && it.owner_name() == origin.owner_name());
        if let Some(declaration) = declaration.and_then(|it| Formals::of(it.file.parsed()?, it.declared()?)) {
            change.adopt_defaults(&declaration);
        }
        for other in family.iter().filter_map(|it| Formals::of(it.file.parsed()?, it.declared()?)) {
            change.heed_further_parameters(&other);
        }
        let mut by_file = BTreeMap::<&WorkspacePath, Vec<(&Spot, Use)>>::new();
        for spot in &spots {
            by_file.entry(&spot.path).or_default().push((spot, function.use_at(servers, spot).await?));
        }
        let is_called = by_file.values().flatten().any(|(_, used)| matches!(used, Use::Call { .. }));
        if is_called {
            change.ensure_supplied().map_err(refused)?;
        }
        let mut rewriting = Rewriting::new(&change, (&origin, &written), &holders);
        let (mut edits, mut rewritten) = (BTreeMap::new(), Vec::new());
        for (path, uses) in by_file {
            let (before, edit) = (uses[0].0.file.parsed().cloned(), rewriting.file(uses)?);
            if let Some(parsed) = before.filter(|_| !edit.is_empty()) {
                self.draft.splice(self.reader(), path, &edit)?;
                self.draft.unsettled.rewritten.insert(path.clone());
                rewritten.push(Member { path: path.clone(), parsed });
                edits.insert(path.clone(), edit);
            }
        }
        if !change.leaves_calls() {
            self.doubt_namesakes(&function, &found.unresolved, &spots).await?;
            self.doubt_unsaid_fits(&origin, &spots);
            self.heed_decorators(&origin, is_called);
            self.heed_reflection(&origin, is_called);
            self.note_examples(&origin, &spots);
        }
        for (method, foreign) in servers.bound_to_libraries(&origin).await? {
            rewriting.doubt(&method, &format!("it would no longer implement the one at {}", servers.place(&foreign)));
        }
        self.heed_overloads(&origin, &spots, &edits).await?;
        self.keep_imports(path, &rewritten).await?;
        self.draft.unsettled.dropped.extend(family.iter().flat_map(|member| dropped::parameters_of(member, &change)));
        self.draft.notes.extend(searched.found.caveats);
        rewriting.report(self.draft);
        Ok(())
    }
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
    let is_operator = !name.chars().all(|it| is_word(it) || it == '#');
    if (file.is_called_unnamed(symbol) && !origin.is_constructor() || is_operator) && !change.leaves_calls() {
        return Err(format!("the language calls `{name}` itself, with arguments that it fixes; use replace_signature"));
    }
    Ok(change)
}

/// A list may come with its parentheses. Those of a pattern are followed by its type.
fn without_parentheses(list: &str) -> String {
    let inner = list.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let is_balanced = |inner: &&str| inner.find(')').is_none_or(|close| inner[..close].contains('('));
    inner.filter(is_balanced).unwrap_or(list).to_owned()
}
