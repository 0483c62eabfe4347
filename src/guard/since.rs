//! `dryfit check --since`: the errors that the files have and that a git revision had not.

use serde::{Deserialize, Serialize};

use super::difference::{differences, draft_of};
use crate::budget::Budget;
use crate::check::{CheckLevel, Ledger};
use crate::error::Error;
use crate::text::count;
use crate::tools::{evidence, gaps, grade, headline};
use crate::workspace::Client;

#[derive(Debug, Serialize, Deserialize)]
pub struct Since {
    /// Each as `file:line:column: error: message`.
    pub errors: Vec<String>,
    /// What stands behind them, and what was left out.
    pub summary: Vec<String>,
    pub passes: bool,
}

pub async fn since(client: &Client, revision: &str, budget: &Budget) -> Result<Since, Error> {
    let workspace = client.workspace()?;
    let mut draft = draft_of(&workspace, differences(&workspace, revision).await?);
    draft.drop_unchanged();
    let files = draft.files.len();
    if files == 0 {
        return Ok(Since {
            errors: Vec::new(),
            summary: vec![format!("no code has changed since {revision}")],
            passes: true,
        });
    }
    let verdict = client.review(&workspace, draft, (CheckLevel::Warn, &mut Ledger::default()), budget).await?;
    let first = format!("{}{}; {} changed since {revision}", grade(&verdict), evidence(&verdict), count(files, "file"));
    let is_too_weak = client.settings.check == CheckLevel::Strict && !verdict.gaps.is_empty();
    Ok(Since {
        errors: verdict.introduced.iter().map(headline).collect(),
        summary: std::iter::once(first).chain(gaps(&verdict)).collect(),
        passes: verdict.introduced.is_empty() && verdict.unfinished.is_none() && !is_too_weak,
    })
}
