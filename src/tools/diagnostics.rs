//! The `diagnostics` tool.

use serde_json::{Value, json};

use super::findings;
use super::{Call, Param, Reply, Set, Tool, ToolError};
use crate::lsp::Severity;
use crate::text::count;
use crate::workspace::{Basis, Diagnosis};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "diagnostics",
            &[Set::Core, Set::Modules],
            "Errors and warnings of a file as it is on disk now; without file, of all files changed since dryfit \
             started. Use it after changes by other tools: edit checks its own. Example: {\"file\":\"app.py\"}",
            diagnostics,
        )
        .with([Param::file(), Param::choice("severity", &["error", "warning", "information"], "The least to show")]),
    ]
}

async fn diagnostics(call: &Call) -> Result<Reply, ToolError> {
    let workspace = call.workspace()?;
    let paths = if call.arguments.text("file").is_some() {
        vec![call.file()?]
    } else {
        workspace.changed_files(call.client.settings.started)
    };
    let mut diagnoses = workspace.diagnose(&paths, &call.budget).await?;
    let least = match call.arguments.text("severity") {
        Some("error") => Severity::Error,
        Some("information") => Severity::Information,
        _ => Severity::Warning,
    };
    diagnoses.iter_mut().for_each(|diagnosis| diagnosis.findings.retain(|finding| finding.severity <= least));
    // What needs mending belongs on the first page.
    diagnoses.sort_by_key(|diagnosis| (verdict(diagnosis) != "errors", diagnosis.findings.is_empty()));
    let reply = call.reply(
        || match diagnoses.as_slice() {
            [] => "no source file has changed since dryfit started; give `file` to check one".to_owned(),
            diagnoses => diagnoses.iter().map(to_text).collect::<Vec<_>>().join("\n"),
        },
        || {
            let all = diagnoses.iter().flat_map(|diagnosis| &diagnosis.findings);
            let file = |diagnosis: &Diagnosis| {
                json!({"file": diagnosis.path.to_string(), "verdict": verdict(diagnosis), "summary": summary(diagnosis)})
            };
            json!({"diagnostics": all.map(findings::to_json).collect::<Value>(), "files": diagnoses.iter().map(file).collect::<Value>()})
        },
    );
    Ok(reply.failing(diagnoses.iter().any(|diagnosis| matches!(diagnosis.basis, Basis::Unverified { .. }))))
}

fn to_text(diagnosis: &Diagnosis) -> String {
    let findings = diagnosis.findings.iter().map(findings::in_full);
    std::iter::once(summary(diagnosis)).chain(findings).collect::<Vec<_>>().join("\n")
}

fn verdict(diagnosis: &Diagnosis) -> &'static str {
    match &diagnosis.basis {
        _ if diagnosis.findings.iter().any(|finding| finding.is_error()) => "errors",
        Basis::Server { caveats, .. } if caveats.is_empty() => "clean",
        Basis::Server { .. } => "partial",
        Basis::SyntaxOnly { .. } => "syntax only",
        Basis::Unchecked { .. } => "unchecked",
        Basis::Unverified { .. } => "unverified",
    }
}

fn summary(diagnosis: &Diagnosis) -> String {
    let (errors, others): (Vec<_>, Vec<_>) = diagnosis.findings.iter().partition(|finding| finding.is_error());
    let mut found = if errors.is_empty() { verdict(diagnosis).to_owned() } else { count(errors.len(), "error") };
    if !others.is_empty() {
        found += &format!(", {}", count(others.len(), "warning"));
    }
    let path = &diagnosis.path;
    match &diagnosis.basis {
        Basis::Server { name, caveats } if caveats.is_empty() => format!("{found} ({name}) in {path}"),
        Basis::Server { name, caveats } => format!("{found} ({name}) in {path}: {}", caveats.join("; ")),
        Basis::SyntaxOnly { reason } if !errors.is_empty() => format!("{found} (syntax only) in {path}: {reason}"),
        Basis::SyntaxOnly { reason } | Basis::Unchecked { reason } | Basis::Unverified { reason } => {
            format!("{found} in {path}: {reason}")
        }
    }
}
