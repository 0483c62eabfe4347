//! The MCP front: the catalogue on standard input and output.

mod progress;

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::tools::{Effect, Ending, MAX_CALL_BYTES, Set, Tool, Toolbox, catalogue};

const INSTRUCTIONS: &str = include_str!("instructions.txt");

struct Front {
    toolbox: Arc<Toolbox>,
    listed: Vec<Set>,
}

/// Serves until the client closes standard input.
pub async fn serve(toolbox: Arc<Toolbox>, listed: Vec<Set>) -> Result<(), Box<dyn std::error::Error>> {
    let (input, output) = rmcp::transport::stdio();
    let transport = AsyncRwTransport::new_server(input, output).with_max_line_length(MAX_CALL_BYTES);
    match (Front { toolbox, listed }).serve(transport).await {
        Ok(running) => Ok(running.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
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
        let call = self.toolbox.call(&request.name, request.arguments.unwrap_or_default(), context.ct.clone());
        let answer = tokio::select! {
            biased;
            answer = call => answer,
            never = progress::report(&context, &self.toolbox.client.activity) => match never {},
        };
        let content = vec![ContentBlock::text(answer.text)];
        let result = if answer.ending == Ending::Success { CallToolResult::success } else { CallToolResult::error };
        Ok(result(content).into())
    }
}

fn describe(tool: &Tool) -> rmcp::model::Tool {
    let annotations = ToolAnnotations::new().read_only(tool.effect == Effect::Reads).open_world(false);
    let annotations = if tool.effect == Effect::Configures { annotations.destructive(false) } else { annotations };
    rmcp::model::Tool::new(tool.name, tool.description.clone(), tool.schema()).with_annotations(annotations)
}
