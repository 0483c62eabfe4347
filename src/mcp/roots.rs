//! The folders that a client says it works in.

use std::path::PathBuf;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::service::RequestContext;

use crate::lsp::path_of;

/// A client answers from memory.
const PATIENCE: Duration = Duration::from_secs(3);

/// Empty where it has none, or does not tell.
#[expect(
    deprecated,
    reason = "the protocol is phasing roots out, and today's clients still name their folders by them"
)]
pub async fn ask(context: &RequestContext<RoleServer>) -> Vec<PathBuf> {
    if context.client_capabilities().is_none_or(|client| client.roots.is_none()) {
        return Vec::new();
    }
    let Ok(Ok(listed)) = tokio::time::timeout(PATIENCE, context.peer.list_roots()).await else { return Vec::new() };
    listed.roots.iter().filter_map(|root| path_of(&root.uri)).collect()
}
