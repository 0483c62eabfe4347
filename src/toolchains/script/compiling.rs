//! `tsc` as a judge, where tsserver cannot be shown the draft or is not the project's, as under new settings or data.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;

use super::imports::{is_script, is_typescript};
use super::programs::{Program, Programs};
use super::settings;
use super::version::{TypeScript, package_folders};
use crate::check::Rank;
use crate::error::Error;
use crate::judges::{Appointment, Need, Occasion, Procedure, Remark, Report, Stage, find_program};
use crate::process::Launcher;

/// Else the settings could have it write anywhere. `null` takes a setting away.
const WRITING_NOTHING: [&str; 5] = ["--noEmit", "--generateTrace", "null", "--generateCpuProfile", "null"];

struct Compile {
    settings: PathBuf,
    /// Where the project's own `tsc` may lie. Empty without trust.
    folders: Vec<PathBuf>,
    /// It needs the declarations of other programs.
    refers: bool,
    is_trusted: bool,
    /// Output folders that the draft gives up. What lies in them would still answer imports.
    abandoned: Vec<PathBuf>,
}

/// `programs` are as the draft leaves them. `is_served` tells whether a server runs that TypeScript.
pub async fn appoint(
    occasion: &Occasion<'_>,
    programs: Arc<Programs>,
    is_served: impl Fn(&TypeScript) -> bool,
) -> Vec<Appointment> {
    let (texts, boundary) = (occasion.texts[1], occasion.texts[1].snapshot.boundary());
    let is_json = |path: &Path| path.extension().is_some_and(|extension| extension == "json");
    let (scripts, data): (Vec<_>, Vec<_>) =
        occasion.touched.iter().copied().filter(|path| is_script(path) || is_json(path)).partition(|it| is_script(it));
    let graph = if data.is_empty() { None } else { occasion.graph("ts").await };
    let earlier = (!data.is_empty() && occasion.draft.is_some()).then(|| Programs::read(occasion.texts[0]));
    let earlier_self = |program: &Program| earlier.as_ref()?.all.iter().find(|it| it.path == program.path);
    let is_set_up_by = |program: &Program, file: &Path| {
        program.files().chain(earlier_self(program).into_iter().flat_map(Program::files)).any(|its| its == file)
    };
    let names = |script: &Path, file: &Path| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        occasion.draft.is_some() && texts.source(script).is_ok_and(|source| source.text().contains(&*name))
    };
    let (mut changed, mut origins) = (BTreeSet::new(), Vec::new());
    for file in data {
        let naming = Vec::from_iter(scripts.iter().copied().filter(|script| names(script, file)));
        let is_imported = graph.as_ref().is_some_and(|graph| graph.links_to(file).next().is_some());
        let is_setting = programs.all.iter().any(|program| is_set_up_by(program, file))
            || (file.ends_with("package.json") && occasion.changes(file, |change| settings::differ(file, change)));
        changed.extend((is_imported || is_setting || !naming.is_empty()).then(|| file.to_owned()));
        origins.extend(naming.into_iter().chain(is_imported.then_some(file)));
        let package = file.parent().filter(|_| is_setting && file.ends_with("package.json"));
        let nodes = graph.iter().flat_map(|graph| graph.nodes()).map(|node| &**node);
        origins.extend(nodes.filter(|node| package.is_some_and(|package| node.starts_with(package))));
    }
    let seeing_data = occasion.with_viewers("ts", &origins).await;
    let own_version = |program: &Program| {
        (occasion.is_trusted && !scripts.is_empty()).then(|| TypeScript::of(program.folder(), boundary)).flatten()
    };
    let versions = Vec::from_iter(programs.all.iter().map(own_version));
    let may_be_unserved = |own: &TypeScript| !is_served(own) || (own.is_native() && programs.all.len() > 1);
    let may_be_wanted = !changed.is_empty() || versions.iter().flatten().any(may_be_unserved);
    let seeing_code = occasion.with_viewers("ts", if may_be_wanted { &scripts } else { &[] }).await;
    let graph = if may_be_wanted { occasion.graph("ts").await } else { None };
    let is_unserved = |index: usize| {
        let is_this = |program: &Program| program.path == programs.all[index].path;
        let mut files = seeing_code.iter().filter(|file| programs.compiling(file, graph.as_deref()).any(is_this));
        let own = versions[index].as_ref().map(|own| (is_served(own), own.is_native()));
        own.is_some_and(|(is_served, is_native)| {
            files.any(|file| !is_served || (is_native && !programs.has_one_home(file, graph.as_deref())))
        })
    };

    let is_reset = |program: &Program| changed.iter().any(|file| is_set_up_by(program, file));
    let is_wanted = |index: &usize| {
        let program = &programs.all[*index];
        is_reset(program)
            || (program.lists_any() && programs.referred_by(program).into_iter().any(is_reset))
            || seeing_data.iter().any(|file| program.lists(file))
            || is_unserved(*index)
    };
    let appointment = |index: usize| {
        let (program, all, changed) = (&programs.all[index], programs.clone(), changed.clone());
        let covers = move |path: &Path| {
            let program = &all.all[index];
            changed.contains(path) || (program.lists(path) && (is_typescript(path) || program.checks_javascript()))
        };
        let own = package_folders(program.folder(), boundary).map(|packages| packages.join(".bin"));
        let (folders, is_trusted) = (own.filter(|_| occasion.is_trusted).collect(), occasion.is_trusted);
        let refers = programs.referred_by(program).len() > 1 && (program.lists_any() || is_trusted);
        let old = programs.referred_by(program).into_iter().filter_map(earlier_self).flat_map(Program::outputs);
        let abandoned = old.filter(|old| programs.all.iter().flat_map(Program::outputs).all(|new| new != *old));
        let abandoned = abandoned.filter(|_| refers && is_trusted).map(Path::to_owned).collect();
        Appointment {
            name: "tsc".to_owned(),
            subject: program.path.clone(),
            sample: "any.ts".into(),
            rank: Rank::Instead,
            covers: Box::new(covers),
            need: if refers { Need::Trust } else { Need::Nothing },
            is_eager: false,
            procedure: Box::new(Compile { settings: program.path.clone(), folders, refers, is_trusted, abandoned }),
        }
    };
    // The server is not asked about a file that one of these lists, so the other programs that list it need `tsc` too.
    let wanted = Vec::from_iter((0..programs.all.len()).filter(is_wanted));
    let taken = Vec::from_iter(seeing_code.iter().filter(|file| wanted.iter().any(|it| programs.all[*it].lists(file))));
    let is_needed = |index: &usize| wanted.contains(index) || taken.iter().any(|file| programs.all[*index].lists(file));
    (0..programs.all.len()).filter(is_needed).map(appointment).collect()
}

#[async_trait(?Send)]
impl Procedure for Compile {
    async fn program(&self, launcher: &Launcher) -> Result<PathBuf, String> {
        find_program(launcher, &self.folders, "tsc", "run: npm install --global typescript@6").await
    }

    fn variant(&self) -> String {
        format!("{:?}", self.abandoned)
    }

    async fn run(&self, stage: &Stage<'_>, tsc: &Path) -> Result<Report, Error> {
        if stage.lacks(&self.settings) {
            return Ok(Report::default());
        }
        let (folder, settings) = (self.settings.parent().unwrap_or(&self.settings), stage.named(&self.settings));
        let record = stage.launcher().to_guest(&stage.products("tsc", &self.settings).join("tsbuildinfo"));
        let mut words = vec!["--build", &settings];
        if !(self.refers && self.is_trusted) {
            words = [&["--project", &settings, "--incremental", "--tsBuildInfoFile", &record], &WRITING_NOTHING[..]]
                .concat();
        }
        if !self.abandoned.is_empty() {
            self.abandoned.iter().try_for_each(|folder| stage.mirror.discard_built(folder))?;
            words.push("--force");
        }
        words.extend(["--pretty", "false"]);
        let transcript = stage.run(stage.command(tsc, words, folder)).await?;
        let remarks = Vec::from_iter(stage.places(&transcript, folder).into_iter().map(graded));
        let unresolved = remarks.iter().filter(|remark| matches!(remark.code.as_deref(), Some("TS2307" | "TS2792")));
        let caveat = |remark: &Remark| {
            (
                remark.file.clone(),
                format!("uses of an import that does not resolve were not checked ({})", remark.message),
            )
        };
        Ok(Report { caveats: unresolved.map(caveat).collect(), ..Report::of(&transcript, remarks) })
    }
}

/// After bad syntax or bad settings, `tsc` checks no types.
fn graded(remark: Remark) -> Remark {
    let number = remark.code.as_deref().and_then(|code| code.strip_prefix("TS")?.parse::<u32>().ok());
    let is_fatal =
        !is_script(&remark.file) || number.is_some_and(|it| matches!(it, ..1200 | 1434..=1443 | 17002..=17015));
    Remark { is_fatal, ..remark }
}
