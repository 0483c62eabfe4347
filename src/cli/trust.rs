//! `dryfit trust`: the only way, beside `--trust`, by which a workspace's code comes to run.

use std::error::Error;

use super::terminal::print;
use crate::judges::{Grant, Listed, SETTINGS, read_declared};
use crate::workspace::Client;

const MEANING: &str = "\
From now on the project's own checkers, build scripts and tests run on each edit before it is written, with your rights.
That includes code which an agent has just written, and which you have not seen. They run in a copy, which is no sandbox.";

pub async fn grant(client: &Client) -> Result<(), Box<dyn Error>> {
    let workspace = client.workspace()?;
    let root = workspace.boundary.root();
    let grant = Grant::as_of_now(root);
    read_declared(root).map_err(|mistake| format!("{mistake}; mend that, and run this again"))?;
    client.trust.store(&grant).map_err(|cause| format!("the trust could not be stored: {cause}"))?;
    print(format!("Trusted {} and its git worktrees.\n{MEANING}\n", root.display()));
    let judges = Vec::from_iter(workspace.own_judges().await.into_iter().filter(|judge| judge.needs_trust));
    print(if judges.is_empty() {
        "No such judge is set up here yet; one that is added will run."
    } else {
        "These will run:"
    });
    for Listed { name, subject, command, .. } in judges {
        print(format!(
            "  {name}, for {}: {}",
            workspace.boundary.show(&subject),
            command.unwrap_or_else(|fault| fault)
        ));
    }
    print(format!("\nA new or changed {SETTINGS} must be trusted again. `dryfit trust --revoke` takes it all back."));
    Ok(())
}

pub fn revoke(client: &Client) -> Result<(), Box<dyn Error>> {
    let workspace = client.workspace()?;
    let root = workspace.boundary.root();
    print(match client.trust.revoke(root).map_err(|cause| format!("the trust could not be taken back: {cause}"))? {
        true => format!("{} and its git worktrees are no longer trusted.", root.display()),
        false => format!("{} was not trusted.", root.display()),
    });
    Ok(())
}
