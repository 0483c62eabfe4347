//! The MCP front: the catalogue on standard input and output.

mod progress;
mod roots;

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult, MetaObject,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::OnceCell;

use crate::judges::Grant;
use crate::sharing::{Backend, Stay};
use crate::tools::{Effect, Ending, MAX_CALL_BYTES, Set, Tool, catalogue};
use crate::workspace::Settings;

const INSTRUCTIONS: &str = include_str!("instructions.txt");
/// Claude Code hides all other tools behind its tool search.
const ALWAYS_LOADED: [&str; 3] = ["edit", "read_symbol", "search_symbols"];

pub struct Front {
    settings: Settings,
    listed: Vec<Set>,
    /// Made at the first call, when the client can be asked for its folders.
    backend: OnceCell<Backend>,
}

impl Front {
    pub fn new(settings: Settings, listed: Vec<Set>) -> Arc<Self> {
        Arc::new(Self { settings, listed, backend: OnceCell::new() })
    }

    /// Serves until the client closes standard input.
    pub async fn run(self: Arc<Self>) -> Result<(), Box<dyn std::error::Error>> {
        let (input, output) = rmcp::transport::stdio();
        let transport = AsyncRwTransport::new_server(input, output).with_max_line_length(MAX_CALL_BYTES);
        match self.serve(transport).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn close(&self) {
        if let Some(backend) = self.backend.get() {
            backend.close().await;
        }
    }

    async fn new_backend(&self, context: &RequestContext<RoleServer>) -> Backend {
        let mut settings = self.settings.clone();
        if !settings.admission.is_chosen() {
            settings.admission = settings.admission.among(&roots::ask(context).await);
        }
        if let Ok(root) = settings.admission.first_root()
            && self.settings.admission.first_root().ok() != Some(root)
        {
            settings.grant = settings.grant.map(|_| Grant::as_of_now(root));
        }
        Backend::new(settings, Stay::Lasting)
    }
}

impl ServerHandler for Front {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let listed = catalogue().iter().filter(|tool| tool.is_in(&self.listed));
        Ok(ListToolsResult::with_all_items(listed.map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let backend = self.backend.get_or_init(|| self.new_backend(&context)).await;
        let call = backend.call(&request.name, request.arguments.unwrap_or_default(), &context.ct);
        let answer = tokio::select! {
            biased;
            answer = call => answer,
            never = progress::report(&context, &backend.activity) => match never {},
        };
        let content = vec![ContentBlock::text(answer.text)];
        let result = if answer.ending == Ending::Success { CallToolResult::success } else { CallToolResult::error };
        Ok(result(content).into())
    }
}

fn describe(tool: &Tool) -> rmcp::model::Tool {
    let annotations = ToolAnnotations::new().read_only(tool.effect == Effect::Reads).open_world(false);
    let annotations = if tool.effect == Effect::Configures { annotations.destructive(false) } else { annotations };
    let mut described =
        rmcp::model::Tool::new(tool.name, tool.description.clone(), tool.schema()).with_annotations(annotations);
    let meta = || MetaObject::from(serde_json::Map::from_iter([("anthropic/alwaysLoad".to_owned(), true.into())]));
    described.meta = ALWAYS_LOADED.contains(&tool.name).then(meta);
    described
}
