//! Judging one file under each distinct command that compiles it.
//!
//! The clang of clangd's version is asked where there is one. It takes no longer than clangd, and the same run gives the
//! symbols for the link and the BMI for importers.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use serde_json::json;
use tokio::time::{Instant, timeout_at};

use super::build::{Build, Variant};
use super::builds::Cpp;
use super::command::Command;
use super::findings;
use super::includes::Includes;
use super::modules::{Order, View};
use super::outcome::{Caveat, CompileCommand, Unprepared};
use crate::check::{Finding, Judgement};
use crate::error::Error;
use crate::judges::Question;
use crate::lsp::{Manner, Profile, Server};
use crate::syntax::CxxLexer;
use crate::text::Source;

/// A user who has tuned what clangd reports means clangd to judge.
pub fn is_by_compiler(build: &Build, profile: &Profile) -> bool {
    build.can_compile() && !profile.is_retuned
}

pub async fn judge(cpp: &Cpp, build: &Build, question: &Question<'_>) -> Result<Judgement, Error> {
    let &Question { server, path, overlays, deadline, .. } = question;
    if !question.is_in_draft && !overlays.is_empty() && build.is_far_outside(path, overlays) {
        return Err(Error::Unjudgeable("the build lacks the file, and modules that it imports".to_owned()));
    }
    let prepared = match build.prepare(path, overlays, deadline).await {
        Ok(prepared) => prepared,
        Err(unprepared) => return unready(question, unprepared),
    };
    let command = build.command(path, overlays);
    let is_by_compiler = is_by_compiler(build, server.profile()) && !question.is_for_actions;
    let mut judgement = if is_by_compiler {
        let compiled = build.in_view(overlays, deadline, |view| by_compiler(question, view, command.clone()));
        compiled.await.or_else(|unprepared| unready(question, unprepared))?
    } else {
        by_clangd(cpp, question, &command, &prepared.command).await?
    };
    judgement.caveats.extend(prepared.weakening().into_iter().chain(build.fault_of_configuring()));
    // Other builds are for code that this one switches off, and for an edited file that needs no BMIs of theirs.
    let uses_modules = build.view(overlays).sources.unit(path).is_some_and(|unit| unit.uses_modules());
    let with_other_builds = (question.is_in_draft && !uses_modules) || !judgement.switched_off.is_empty();
    for Variant { view, command } in build.variants(path, overlays, with_other_builds).await {
        if is_by_compiler {
            let compiled = timeout_at(deadline, by_compiler(question, view, command)).await;
            judgement = judgement.joined(compiled.or(Err(Error::Building))?.or_else(|it| unready(question, it))?);
        } else if !uses_modules {
            let for_clangd = view.for_clangd(path, &command, &command.language, Vec::new());
            judgement = judgement.joined(by_clangd(cpp, question, &command, &for_clangd).await?);
        }
    }
    if question.is_edited() {
        let borrowed = prepared.caveats.iter().filter(|caveat| !caveat.weakens()).map(ToString::to_string);
        judgement.remarks.extend(borrowed);
        judgement.notes.extend(build.take_announcement());
    }
    Ok(judgement)
}

async fn by_compiler(question: &Question<'_>, view: Arc<View>, command: Arc<Command>) -> Result<Judgement, Unprepared> {
    let (order, source) = (Order::under(question.path, &command), &question.source);
    // What the build lacks is often for another platform, or needs a library that is not here.
    if command.caveats.contains(&Caveat::Borrowed)
        && let Some(missing) = view.missing_header(&order).await?
    {
        let findings = findings::in_file(question.snapshot.boundary(), (question.path, question.file()), &[missing]);
        return Ok(Judgement { findings, ..question.nothing_found() });
    }
    let branches = async {
        if Includes::of(source).has_branches { view.switched_off(&order, source).await } else { Ok(Vec::new()) }
    };
    let (compilation, mut switched_off) = futures::try_join!(view.compile(&order), branches)?;
    switched_off.extend(assertions(source, &command));
    let findings = match &compilation.messages[..] {
        [] => Vec::new(),
        messages => findings::in_file(question.snapshot.boundary(), (question.path, question.file()), messages),
    };
    Ok(Judgement { findings, switched_off, ..question.nothing_found() })
}

async fn by_clangd(
    cpp: &Cpp,
    question: &Question<'_>,
    command: &Command,
    for_clangd: &CompileCommand,
) -> Result<Judgement, Error> {
    give(cpp, question.server, question.path, for_clangd, question.deadline).await?;
    let mut judgement = question.diagnose(Manner::default()).await?;
    judgement.switched_off.extend(assertions(&question.source, command));
    Ok(judgement)
}

pub async fn give(
    cpp: &Cpp,
    server: &Server,
    path: &Path,
    command: &CompileCommand,
    deadline: Instant,
) -> Result<(), Error> {
    let file = cpp.supervisor.launcher(server.profile()).await?.to_guest(path);
    let settings = json!({"compilationDatabaseChanges": {file: command}});
    Ok(server.configure_closed(&[path.to_path_buf()], settings, deadline).await?)
}

/// An import cycle, an unknown module and one that does not compile are faults in the code.
fn unready(question: &Question<'_>, unprepared: Unprepared) -> Result<Judgement, Error> {
    let own = match &unprepared {
        Unprepared::Cycle { at, .. } | Unprepared::Unknown { at, .. } => {
            Some(at).filter(|at| at.file == **question.path)
        }
        Unprepared::Failed { .. } => None,
        Unprepared::Unbuilt { .. } | Unprepared::OtherLanguage => {
            return Err(Error::Unjudgeable(unprepared.to_string()));
        }
        Unprepared::Building | Unprepared::Interrupted(_) | Unprepared::Outdated => return Err(unprepared.into()),
    };
    let message = own.map_or(unprepared.to_string(), |error| error.message.clone());
    let offset = question.source.offset(own.map(|error| error.position).unwrap_or_default());
    let code = matches!(unprepared, Unprepared::Unknown { .. }).then(|| "module_not_found".to_owned());
    let error = Finding::error(question.path, question.file(), offset..offset, message);
    let findings = vec![Finding { fatal: true, is_echo: own.is_none(), code, ..error }];
    Ok(Judgement { findings, ..question.nothing_found() })
}

/// The lines of each `assert(...)`, if the command takes them out.
fn assertions(source: &Source, command: &Command) -> Vec<RangeInclusive<u32>> {
    let (mut tokens, mut lines) = (CxxLexer::new(source.text()), Vec::new());
    let are_off = command.flags.iter().rposition(|flag| flag.contains("NDEBUG")).is_some_and(|last| {
        !command.flags[last].starts_with("-U") && command.flags[..last].last().is_none_or(|before| before != "-U")
    });
    while are_off && let Some(start) = tokens.find(|token| token.text == "assert") {
        let mut depth = 0;
        let end = tokens.find(|token| {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            depth <= 0
        });
        lines.extend(end.map(|end| source.line_of(start.start) as u32..=source.line_of(end.start) as u32));
    }
    lines
}
