//! Renaming a symbol everywhere.

use std::collections::BTreeSet;

use serde_json::Value;

use super::collision::Rename;
use super::drafting::Drafting;
use super::inherited::{Holder, members_named};
use super::module_names::{module_at, module_named};
use super::respelling::{Respelling, moved, overlays};
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::judges::Kinship;
use crate::lsp::LspError;
use crate::navigate::{Audience, Locator, Navigator, Spot, Trace};
use crate::text::TextEdit;

impl Drafting<'_> {
    /// The target may also name the C++ module that the file declares or imports.
    pub async fn rename_target(&mut self, path: &WorkspacePath, target: &str, new_name: &str) -> Result<(), Error> {
        let file = self.draft.open_existing(self.reader(), path)?;
        let symbol = Spot::locate(path, file.clone(), &Locator::Target(target));
        let found = symbol.or_else(|error| Spot::of_function(path, file.clone(), target).or(Err(error)));
        self.rename(&found.or_else(|error| module_named(path, &file, target).ok_or(error))?, new_name).await
    }

    /// The spot is one in the draft as its caller saw that, before imports followed any moved file.
    pub async fn rename_seen(&mut self, seen: &Spot, new_name: &str) -> Result<(), Error> {
        let file = self.draft.read(self.reader(), &seen.path)?;
        let start = TextEdit::between(seen.file.source().text(), file.source().text()).map(seen.range.start);
        let start =
            start.ok_or_else(|| seen.refusal("imports around it follow a move in the draft; name it by `target`"))?;
        self.rename(&Spot { path: seen.path.clone(), file, range: start..start + seen.range.len() }, new_name).await
    }

    async fn rename(&mut self, spot: &Spot, new_name: &str) -> Result<(), Error> {
        if let Some(module) = module_at(spot) {
            return self.rename_module(spot, &module, new_name);
        }
        let (servers, spot) = (self.navigator, named_by(spot, new_name)?);
        let (mut respelling, old_name) = (Respelling::default(), spot.name());
        self.ensure_searchable(old_name)?;
        let (origin, trace) = if servers.cpp.judges(&spot.path) {
            (spot.clone(), cpp_trace(servers, &spot, new_name).await?)
        } else {
            let origin = servers.at_definition(&spot).await?;
            servers.introduce_users(&origin).await?;
            for edit in self.servers_edits(&origin, new_name).await? {
                // A package's rename moves files, and is the server's alone.
                let Some(splices) = self.splices_of(&edit)? else {
                    self.apply_workspace_edit(edit)?;
                    self.note_rename(old_name, new_name);
                    return Ok(());
                };
                splices.iter().for_each(|(place, text)| respelling.respell(place, text));
            }
            let trace = servers.trace(&origin, |spot| respelling.touches(spot), usize::MAX).await?;
            (origin, trace)
        };
        for used in without_aliases(servers, &respelling, &trace.uses, new_name).await? {
            respelling.respell(&used, new_name);
        }
        let outcome = respelling.carry_out()?;
        if !respelling.touches(&origin) {
            return Err(Error::Refused(format!(
                "the server found nothing to rename for {old_name} in {}; it may be a keyword, or belong to a library",
                origin.path
            )));
        }
        let rename = Rename { origin: &origin, new_name, respelling: &respelling, outcome: &outcome };
        rename.refuse_collisions(servers).await?;
        self.heed_inheritance(&rename).await?;
        self.report_leftovers(&rename, trace);
        for (path, respelt) in &outcome {
            self.draft.put(self.reader(), path, respelt.after.clone())?;
        }
        self.note_rename(old_name, new_name);
        Ok(())
    }

    /// gopls renames an implementation only by way of its interface, and only one in a package that imports that.
    async fn servers_edits(&mut self, origin: &Spot, new_name: &str) -> Result<Vec<Value>, Error> {
        let (servers, mut family) = (self.navigator, vec![origin.clone()]);
        if servers.kinship(origin) == Kinship::ByImplementation && origin.audience() == Audience::Member {
            for (method, foreign) in servers.add_implementations(&mut family).await? {
                let (name, other) = (method.name(), servers.place(&foreign));
                self.draft.doubts.insert(method.doubt(&format!("it would no longer implement the {name} at {other}")));
            }
        }
        let (mut edits, mut refusal) = (Vec::new(), None);
        for member in &family {
            match ask_rename(servers, member, new_name).await {
                Ok(edit) => edits.push(edit),
                Err(error @ Error::Server(LspError::Refused { .. })) => refusal = refusal.or(Some(error)),
                Err(error) => return Err(error),
            }
        }
        refusal.filter(|_| edits.is_empty()).map_or(Ok(edits), Err)
    }

    fn note_rename(&mut self, old_name: &str, new_name: &str) {
        self.draft.renames.push((old_name.to_owned(), new_name.to_owned()));
        self.draft.steps.push(format!("rename {old_name} to {new_name}"));
        self.draft.notes.push(format!("renames {old_name} to {new_name}"));
    }

    /// A member must not come to hide an inherited one, nor stop overriding one unnoticed.
    async fn heed_inheritance(&mut self, rename: &Rename<'_>) -> Result<(), Error> {
        let (servers, old_name) = (self.navigator, rename.origin.name());
        let members =
            rename.respelling.places().filter(|spot| spot.declared().is_some()).chain([rename.origin.clone()]);
        let holders = BTreeSet::from_iter(members.filter_map(|member| Holder::of(&member)));
        if let Some((_, taken)) = members_named(servers, &holders, rename.new_name).await?.first() {
            return Err(rename.taken(taken, servers));
        }
        let after = servers.showing(overlays(rename.outcome, &servers.overlays));
        for (Holder { name, site, .. }, inherited) in members_named(&after, &holders, old_name).await? {
            let reason = format!("{name} would no longer override the {old_name} at {}", servers.place(&inherited));
            self.draft.doubts.extend(servers.spot_at(site).map(|holder| holder.doubt(&reason)));
        }
        Ok(())
    }
}

/// The spot's name, without the tilde of a destructor.
fn named_by(spot: &Spot, new_name: &str) -> Result<Spot, Error> {
    let old_name = spot.name().trim_start_matches('~');
    let is_word = |name: &str| {
        name.chars().all(|part| part.is_alphanumeric() || "_$#".contains(part))
            && name.starts_with(|first: char| !first.is_numeric())
    };
    if !is_word(old_name) {
        return Err(Error::Refused(format!(
            "there is no name to rename at that place in {}; point at an identifier",
            spot.path
        )));
    }
    if !is_word(new_name) || new_name == old_name {
        return Err(Error::Refused(format!(
            "the new name must be an identifier other than {old_name}, not {new_name:?}"
        )));
    }
    Ok(spot.at(spot.range.end - old_name.len()..spot.range.end))
}

async fn cpp_trace(servers: &Navigator<'_>, spot: &Spot, new_name: &str) -> Result<Trace, Error> {
    // clangd's own rename misses files and refuses exports, but it knows the scopes.
    match ask_rename(servers, spot, new_name).await {
        Err(Error::Server(LspError::Refused { message, .. })) if !message.contains("invalid name") => {}
        answer => drop(answer?),
    }
    let definitions = servers.ask_definition(spot).await?;
    if let Some(foreign) = definitions.sites.iter().find(|site| servers.boundary().resolve(&site.path).is_err()) {
        let (name, path) = (spot.name(), foreign.path.display());
        return Err(Error::Refused(format!(
            "{name} is defined outside the workspace, in {path}, and cannot be renamed"
        )));
    }
    let uses = servers.cpp_uses(spot).await?;
    if uses.unasked > 0 {
        return Err(Error::Refused(format!(
            "the time limit left {} files unsearched, and nothing was renamed; send the call again, or raise --time-limit",
            uses.unasked
        )));
    }
    Ok(Trace { uses: uses.spots, unresolved: uses.unresolved, caveats: Vec::new() })
}

async fn ask_rename(servers: &Navigator<'_>, spot: &Spot, new_name: &str) -> Result<Value, Error> {
    let mut params = spot.params();
    params["newName"] = new_name.into();
    Ok(servers.ask(&spot.path, "textDocument/rename", params).await?.value)
}

/// A use that still resolves after the server's own edit goes through an alias which that edit made.
async fn without_aliases(
    servers: &Navigator<'_>,
    respelling: &Respelling,
    uses: &[Spot],
    new_name: &str,
) -> Result<Vec<Spot>, Error> {
    if uses.is_empty() || !respelling.makes_aliases(new_name) {
        return Ok(uses.to_vec());
    }
    let (outcome, mut broken) = (respelling.carry_out()?, Vec::new());
    let after = servers.showing(overlays(&outcome, &servers.overlays));
    let is_import = |spot: &Spot| spot.file.parsed().is_some_and(|file| file.import_at(spot.range.start).is_some());
    for used in uses {
        let Some(there) = moved(&outcome, used) else { continue };
        let definitions = after.ask_definition(&there).await?.sites;
        if definitions.iter().all(|site| after.spot_at(site).is_some_and(|spot| is_import(&spot))) {
            broken.push(used.clone());
        }
    }
    Ok(broken)
}
