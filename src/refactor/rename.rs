//! Renaming a symbol everywhere.

use std::collections::BTreeMap;

use super::collision;
use super::drafting::Drafting;
use crate::error::Error;
use crate::files::{Draft, WorkspacePath};
use crate::lsp::LspError;
use crate::navigate::Navigator;
use crate::navigate::Spot;
use crate::text::{Splice, TextEdit};

impl Drafting<'_> {
    pub async fn rename(&mut self, spot: &Spot, new_name: &str) -> Result<(), Error> {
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
                "`new_name` must be an identifier other than {old_name}, not {new_name:?}"
            )));
        }
        let spot = spot.at(spot.range.end - old_name.len()..spot.range.end);
        let servers = self.navigator;
        let is_renamed = |draft: &Draft, path: &WorkspacePath| {
            draft.candidate(path).is_some_and(|now| servers.read(path).is_ok_and(|old| old.source() != now.source()))
        };
        if self.navigator.cpp.judges(&spot.path) {
            self.rename_cpp(servers, &spot, new_name).await?;
        } else {
            let spot = servers.at_definition(&spot).await?;
            servers.introduce_users(&spot).await?;
            self.apply_workspace_edit(ask_rename(servers, &spot, new_name).await?)?;
            let mut caveats = Vec::new();
            let others = servers.uses_elsewhere(&spot, |path| is_renamed(self.draft, path), &mut caveats).await?;
            self.draft.notes.extend(caveats);
            self.respell(others, new_name)?;
        }
        let renamed: Vec<_> = self.draft.paths().filter(|path| is_renamed(self.draft, path)).cloned().collect();
        if renamed.is_empty() {
            return Err(Error::Refused(format!(
                "the server found nothing to rename for {old_name} in {}; it may be a keyword, or belong to a library",
                spot.path
            )));
        }
        let version = |path| Some((path, servers.parse(path).ok()?, self.draft.candidate(path)?.parsed()?.clone()));
        collision::refuse(&Vec::from_iter(renamed.iter().filter_map(version)), old_name, new_name)?;
        self.draft.renames.push((old_name.to_owned(), new_name.to_owned()));
        self.draft.steps.push(format!("rename {old_name} to {new_name}"));
        let files: Vec<_> = renamed.iter().map(ToString::to_string).collect();
        self.draft.notes.push(format!("renames {old_name} to {new_name} in {}", files.join(", ")));
        Ok(())
    }

    async fn rename_cpp(&mut self, servers: &Navigator<'_>, spot: &Spot, new_name: &str) -> Result<(), Error> {
        // clangd's own rename misses files and refuses exports, but it knows the scopes.
        match ask_rename(servers, spot, new_name).await {
            Err(Error::Server(LspError::Refused { message, .. })) if !message.contains("invalid name") => {}
            answer => drop(answer?),
        }
        let definitions = servers.ask_definition(spot).await?;
        if let Some(foreign) =
            definitions.sites.iter().find(|site| self.navigator.boundary().resolve(&site.path).is_err())
        {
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
        self.draft.notes.extend(uses.unresolved_note());
        self.respell(uses.spots, new_name)
    }

    fn respell(&mut self, spots: Vec<Spot>, new_name: &str) -> Result<(), Error> {
        let mut splices: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for Spot { path, range, .. } in spots {
            splices.entry(path).or_default().push(Splice { range, text: new_name.to_owned() });
        }
        for (path, splices) in splices {
            self.draft.splice(
                self.reader(),
                &path,
                &TextEdit::new(splices).map_err(|overlap| Error::Refused(format!("{path}: {overlap}")))?,
            )?;
        }
        Ok(())
    }
}

async fn ask_rename(servers: &Navigator<'_>, spot: &Spot, new_name: &str) -> Result<serde_json::Value, Error> {
    let mut params = spot.params();
    params["newName"] = new_name.into();
    Ok(servers.ask(&spot.path, "textDocument/rename", params).await?.value)
}
