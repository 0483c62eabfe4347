//! Answering so that the client's model hears it. No answer allows a tool: that is for the user's own rules.

use serde_json::{Value, json};

use super::event::Agent;
use crate::guard::Moment;

/// On any other code, Claude Code shows standard error only to the user, and Gemini denies the tool.
const FAULT: u8 = 1;
const TELL_THE_AGENT: u8 = 2;

#[derive(Debug, Default)]
pub struct Reply {
    pub code: u8,
    pub output: Option<Value>,
    /// For standard error.
    pub remark: Option<String>,
}

impl Reply {
    pub fn fault(cause: &str) -> Self {
        Self { code: FAULT, remark: Some(format!("dryfit: {cause}")), output: None }
    }

    /// Cursor counts a hook that prints nothing as failed.
    pub(super) fn silence(agent: Agent) -> Self {
        Self { output: (agent == Agent::Cursor).then(|| json!({})), ..Self::default() }
    }

    pub(super) fn telling(agent: Agent, moment: &Moment, text: String) -> Self {
        let context = |event| json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}});
        let output = match (agent, moment) {
            // Its command line reads only the first message, and its editor only the second.
            (Agent::Cursor, Moment::Before(_)) => {
                json!({"permission": "deny", "user_message": text, "agent_message": text})
            }
            (Agent::Cursor, Moment::Stop(_)) => json!({"followup_message": text}),
            (Agent::Cursor, _) => json!({"additional_context": text}),
            // With exit 2, these two would put the text in place of the tool's own result.
            (Agent::Codex, Moment::After { .. }) => context("PostToolUse"),
            (Agent::Gemini, Moment::After { .. }) => context("AfterTool"),
            // Codex runs a hook in PowerShell there, which turns each failing exit code into 1.
            (Agent::Codex, Moment::Stop(_)) if cfg!(windows) => json!({"decision": "block", "reason": text}),
            (Agent::Codex, _) if cfg!(windows) => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": text
            }}),
            _ => return Self { code: TELL_THE_AGENT, output: None, remark: Some(text) },
        };
        Self { output: Some(output), ..Self::default() }
    }
}
