//! Naming the server's quick fixes beside the errors of a rejection.

use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;

use super::servers::Servers;
use crate::check::Finding;
use crate::lsp::Method;

const ERRORS_ASKED_ABOUT: usize = 3;
/// The rejection is complete without them, so they may not delay it much.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) async fn name_quick_fixes(mut servers: Servers<'_>, errors: &mut [Finding]) {
    servers.deadline = servers.deadline.min(Instant::now() + PATIENCE);
    for error in errors.iter_mut().take(ERRORS_ASKED_ABOUT) {
        let Some(diagnostic) = &error.diagnostic else { continue };
        // A server that publishes sends its fixes with each diagnostic, and asking again would cost a parse.
        if servers.project(&error.path).is_ok_and(|project| project.profile.diagnostics.method == Method::Push)
            || !matches!(servers.offers(&error.path, "/codeActionProvider").await, Ok(true))
        {
            continue;
        }
        let range = json!({"start": error.range.start, "end": error.range.end});
        let params = json!({"range": range, "context": {"diagnostics": [diagnostic.raw], "only": ["quickfix"]}});
        let Ok(answer) = servers.ask(&error.path, "textDocument/codeAction", params).await else { return };
        let actions = answer.value.as_array().into_iter().flatten();
        error.fixes = actions.filter_map(|action| Some(action["title"].as_str()?.to_owned())).collect();
    }
}
