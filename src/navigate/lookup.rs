//! The one file of the workspace that a target names a symbol in.

use std::collections::BTreeSet;

use super::search::{Scope, Search};
use crate::budget::Budget;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::index::{Matching, Query, Refreshing};
use crate::syntax::is_word;

const MATCHES_SHOWN: usize = 20;
const NAMESAKES_READ: usize = 500;

impl Search {
    /// With a target that selects the symbol there. A definition wins over its prototypes in other files.
    pub async fn file_of(&self, target: &str, budget: &Budget) -> Result<(WorkspacePath, String), Error> {
        let path =
            target.rsplit_once('#').filter(|(_, number)| number.parse::<usize>().is_ok()).map_or(target, |it| it.0);
        let path = path.split_once('(').filter(|_| !path.ends_with('"')).map_or(path, |it| it.0).trim();
        let name = match path.strip_suffix('"').and_then(|rest| rest.rsplit_once('"')) {
            Some((_, quoted)) => quoted,
            None => path.rsplit(['.', ':']).next().filter(|last| last.contains(is_word)).unwrap_or(path),
        };
        let query = Query::new(name, Matching::Exact, NAMESAKES_READ);
        let (named, _) = self.find_symbols(query, &Scope::default(), Refreshing::Noticed, budget).await?;
        let mut found = Vec::new();
        for file in BTreeSet::from_iter(named.found.iter().filter_map(|it| self.reader.boundary.resolve(&it.file).ok()))
        {
            let Ok(parsed) = self.parse(&file) else { continue };
            for symbol in parsed.outline().candidates(target) {
                let is_prototype =
                    parsed.language().conventions.preprocessor && symbol.kind.is_callable() && symbol.body.is_none();
                found.push((file.clone(), parsed.outline().target(symbol), is_prototype));
            }
        }
        if found.iter().filter(|(.., is_prototype)| !is_prototype).count() == 1 && found.len() == 2 {
            found.retain(|(.., is_prototype)| !is_prototype);
        }
        match &found[..] {
            [(file, target, _)] if !named.has_more => Ok((file.clone(), target.clone())),
            [] => Err(Error::Refused(format!(
                "no symbol of the workspace matches `{target}`; search_symbols finds parts of names"
            ))),
            _ => {
                let lines = String::from_iter(
                    found.iter().take(MATCHES_SHOWN).map(|(file, target, _)| format!("\n  {file}: {target}")),
                );
                let more = if found.len() > MATCHES_SHOWN || named.has_more {
                    "\n  and more, which search_symbols shows"
                } else {
                    ""
                };
                Err(Error::Refused(format!(
                    "`{target}` matches several symbols. Send one of these files, with its target:{lines}{more}"
                )))
            }
        }
    }
}
