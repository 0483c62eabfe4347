//! The clients that `setup` knows, and where each keeps its settings.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use jsonc_parser::ParseOptions;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Agent {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    Vscode,
    Gemini,
}

impl Agent {
    /// The key under which it lists its MCP servers.
    pub(super) fn servers_key(self) -> &'static str {
        match self {
            Self::Codex => "mcp_servers",
            Self::Vscode => "servers",
            _ => "mcpServers",
        }
    }

    /// Relative to the project's folder, or else to the user's folder of settings.
    pub(super) fn servers_file(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".mcp.json",
            Self::ClaudeDesktop => "Claude/claude_desktop_config.json",
            Self::Codex => ".codex/config.toml",
            Self::Cursor => ".cursor/mcp.json",
            Self::Vscode => ".vscode/mcp.json",
            Self::Gemini => ".gemini/settings.json",
        }
    }

    /// `None` for a client whose hooks dryfit does not answer.
    pub(super) fn hooks_file(self) -> Option<&'static str> {
        match self {
            Self::ClaudeCode => Some(".claude/settings.json"),
            Self::Cursor => Some(".cursor/hooks.json"),
            Self::Codex | Self::Gemini => Some(self.servers_file()),
            Self::ClaudeDesktop | Self::Vscode => None,
        }
    }

    pub(super) fn path_of(self, file: &str, project: &Path) -> Option<PathBuf> {
        let folder = if self == Self::ClaudeDesktop { dirs::config_dir()? } else { project.to_owned() };
        Some(file.split('/').fold(folder, |path, name| path.join(name)))
    }

    pub(super) fn destination(self, with_hooks: bool) -> &'static str {
        match self {
            Self::ClaudeCode if with_hooks => {
                "Merge mcpServers into .mcp.json in the project's folder, and hooks into .claude/settings.json."
            }
            Self::ClaudeCode => {
                "Merge this into .mcp.json in the project's folder, or run: claude mcp add dryfit -- dryfit"
            }
            Self::ClaudeDesktop => {
                "Merge this into claude_desktop_config.json (Settings > Developer > Edit Config), then restart Claude."
            }
            Self::Codex => "Append this to ~/.codex/config.toml, or to .codex/config.toml in a trusted project.",
            Self::Cursor if with_hooks => {
                "Merge mcpServers into .cursor/mcp.json in the project's folder, and the rest into .cursor/hooks.json."
            }
            Self::Cursor => "Merge this into .cursor/mcp.json in the project's folder.",
            Self::Vscode => "Merge this into .vscode/mcp.json in the project's folder.",
            Self::Gemini => "Merge this into ~/.gemini/settings.json, or into .gemini/settings.json in a project.",
        }
    }

    /// Why it would refuse a file of settings that dryfit can read.
    pub(super) fn objection_to(self, content: &[u8]) -> Option<String> {
        let text = String::from_utf8_lossy(content);
        let options = ParseOptions { allow_trailing_commas: false, ..ParseOptions::default() };
        match self {
            Self::ClaudeCode | Self::ClaudeDesktop => {
                let read = serde_json::from_str::<Value>(text.trim_start_matches('\u{FEFF}'));
                read.err().map(|cause| format!("it takes no comment and no trailing comma ({cause})"))
            }
            Self::Gemini if text.starts_with('\u{FEFF}') => Some("it takes no BOM".to_owned()),
            Self::Gemini => jsonc_parser::parse_to_value(&text, &options).err().map(|cause| cause.to_string()),
            Self::Codex | Self::Cursor | Self::Vscode => None,
        }
    }

    /// What the user must do before settings take effect.
    pub(super) fn last_step(self, with_hooks: bool) -> &'static str {
        match self {
            Self::Codex if with_hooks => "Start Codex anew, trust the project, and approve the hooks in /hooks.",
            Self::Codex | Self::Gemini | Self::Cursor => "Start the client anew, and trust the project there.",
            Self::ClaudeCode | Self::ClaudeDesktop | Self::Vscode => "Start the client anew.",
        }
    }
}
