//! Joins clangd to a build: its database, and for each file a command with BMIs.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde_json::json;
use tokio::time::Instant;

use super::builds::{Cpp, PROFILE};
use super::options::Mode;
use super::outcome::{CompileCommand, Prepared, Unprepared};
use crate::check::{Finding, Judgement};
use crate::error::Error;
use crate::files::{Overlays, Snapshot, WorkspacePath};
use crate::judges::{Indent, Inspection, Question, Setup};
use crate::lsp::{Launch, Manner, Profile, Project, Server};
use crate::syntax::CxxLexer;
use crate::text::Source;

#[async_trait(?Send)]
impl Setup for Cpp {
    fn serves(&self, profile: &Profile) -> bool {
        profile.name == PROFILE
    }

    fn profile_for(&self, path: &Path) -> Option<&str> {
        self.opened().iter().any(|build| build.commands().own(path).next().is_some()).then_some(PROFILE)
    }

    async fn launch(&self, _: &Snapshot, project: &Project) -> Result<Launch, Error> {
        let launch = self.build(project).await?.launch();
        let variables = [("database", vec![launch.database.clone()])].into();
        Ok(Launch { variables, extra_args: launch.extra_args, must_see: vec![launch.database], inputs: Vec::new() })
    }

    async fn prepare(
        &self,
        server: &Server,
        path: &WorkspacePath,
        overlays: &Overlays,
        deadline: Instant,
    ) -> Result<Vec<String>, Error> {
        let prepared = self.build(server.project()).await?.prepare(path, overlays, deadline).await.map_err(error_of)?;
        self.give(server, path, &prepared.command, deadline).await?;
        Ok(weakening(&prepared))
    }

    async fn place_to_format(&self, project: &Project, file: &Path, indent: Indent) -> Result<Option<PathBuf>, Error> {
        let cache = self.build(project).await?.launch().database;
        super::style::place_for(file, indent, &cache)
            .map_err(|cause| Error::Refused(format!("cannot write a style file in {}: {cause}", cache.display())))
    }

    /// Under each distinct command that compiles the file.
    async fn judge(&self, question: &Question<'_>) -> Result<Judgement, Error> {
        let &Question { server, path, overlays, deadline, .. } = question;
        let build = self.build(server.project()).await?;
        let is_imported = !overlays.is_empty() && build.is_imported(path, overlays);
        if is_imported && question.is_edited() && question.has_dependents {
            // Every importer waits for this BMI, and a core is idle while clangd reads the interface.
            build.compile_ahead(path, overlays);
        }
        let prepared = match build.prepare(path, overlays, deadline).await {
            Ok(prepared) => prepared,
            Err(unprepared) => return unready(question, unprepared),
        };
        // Its importers need the BMI anyway, and a build without a warning shows all that clangd would show.
        let has_conditions = || question.source.text().contains("#if");
        let builds_clean = is_imported
            && !question.is_edited()
            && !has_conditions()
            && match build.compile(path, overlays, deadline).await {
                Err(Unprepared::Building) => return Err(Error::Building),
                built => built.unwrap_or(false),
            };
        let mut judgement =
            if builds_clean { question.nothing_found() } else { self.under(question, &prepared.command).await? };
        judgement.caveats.extend(weakening(&prepared));
        // Other builds of the project are for the edited files, and for code that this one switches off.
        let with_other_builds = question.is_in_draft || !judgement.switched_off.is_empty();
        for command in build.further_commands(path, overlays, with_other_builds).await {
            judgement = judgement.joined(self.under(question, &command).await?);
        }
        if question.is_edited() {
            let borrowed = prepared.caveats.iter().filter(|caveat| !caveat.weakens()).map(ToString::to_string);
            judgement.notes.extend(borrowed.chain(build.take_announcement()));
        }
        Ok(judgement)
    }

    async fn inspect(&self, snapshot: &Snapshot, project: &Project) -> Result<Inspection, Error> {
        let build = self.build(project).await?;
        let (status, mut inspection) = (build.status(), Inspection::default());
        let database = status.database.map_or("none".to_owned(), |path| snapshot.boundary().show(&path));
        inspection.facts.push(("database", database));
        if status.mode == Mode::Modules {
            let builder = status.clang.as_ref().map(|clang| format!("built with {}", clang.display()));
            inspection.facts.push(("modules", builder.unwrap_or("only the build's PCMs".to_owned())));
            let remedy =
                "edits to an interface cannot be judged by its importers; install the clang++ of clangd's version";
            inspection.faults.extend(status.clang.is_none().then(|| remedy.to_owned()));
        }
        inspection.listed = build.commands().listed().map(|(file, _)| file.to_owned()).collect();
        Ok(inspection)
    }
}

impl Cpp {
    async fn give(
        &self,
        server: &Server,
        path: &Path,
        command: &CompileCommand,
        deadline: Instant,
    ) -> Result<(), Error> {
        let file = self.supervisor.launcher(server.profile()).await?.to_guest(path);
        let settings = json!({"compilationDatabaseChanges": {file: command}});
        Ok(server.configure_closed(&[path.to_path_buf()], settings, deadline).await?)
    }

    async fn under(&self, question: &Question<'_>, command: &CompileCommand) -> Result<Judgement, Error> {
        self.give(question.server, question.path, command, question.deadline).await?;
        let mut judgement = question.diagnose(Manner::default()).await?;
        let last_word = command.compilation_command.iter().rfind(|word| word.contains("NDEBUG"));
        if last_word.is_some_and(|word| !word.starts_with("-U")) {
            judgement.switched_off.extend(assertions(&question.source));
        }
        Ok(judgement)
    }
}

fn weakening(prepared: &Prepared) -> Vec<String> {
    prepared.caveats.iter().filter(|caveat| caveat.weakens()).map(ToString::to_string).collect()
}

fn error_of(unprepared: Unprepared) -> Error {
    match unprepared {
        Unprepared::Building | Unprepared::Outdated => Error::Building,
        other => Error::Refused(other.to_string()),
    }
}

/// An import cycle, an unknown module and one that does not compile are faults in the code.
fn unready(question: &Question<'_>, unprepared: Unprepared) -> Result<Judgement, Error> {
    let faults = unprepared.faults();
    if matches!(unprepared, Unprepared::Unbuilt { .. }) {
        return Err(Error::Unjudgeable(unprepared.to_string()));
    } else if faults.is_empty() {
        return Err(error_of(unprepared));
    }
    let own = faults.into_iter().find(|error| error.file == **question.path);
    let message = own.map_or(unprepared.to_string(), |error| error.message.clone());
    let offset = question.source.offset(own.map(|error| error.position).unwrap_or_default());
    let code = matches!(unprepared, Unprepared::Unknown { .. }).then(|| "module_not_found".to_owned());
    let error = Finding::error(question.path, question.file(), offset..offset, message);
    let findings = vec![Finding { fatal: true, is_echo: own.is_none(), code, ..error }];
    Ok(Judgement { findings, ..question.nothing_found() })
}

/// The lines of each `assert(...)`, which `NDEBUG` takes out.
fn assertions(source: &Source) -> Vec<RangeInclusive<u32>> {
    let (mut tokens, mut lines) = (CxxLexer::new(source.text()), Vec::new());
    while let Some(start) = tokens.find(|token| token.text == "assert") {
        let mut depth = 0;
        let end = tokens.find(|token| {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            depth <= 0
        });
        lines.extend(end.map(|end| source.line_of(start.start) as u32..=source.line_of(end.start) as u32));
    }
    lines
}
