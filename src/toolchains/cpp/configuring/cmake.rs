//! CMake as a judge: it configures the mirror as the user's own build is configured, and builds it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use async_trait::async_trait;
use regex::Regex;
use serde_json::Value;

use super::cache;
use super::generated::SetAside;
use super::likeness::is_described_alike;
use crate::error::Error;
use crate::files::Stamp;
use crate::judges::{Procedure, Remark, Report, Stage, find_program};
use crate::process::{Launcher, Transcript};
use crate::toolchains::cpp::command::{DATABASE, FileKind};

pub const LISTS: &str = "CMakeLists.txt";
/// It holds the state of the mirror that the folder was configured for.
const CONFIGURED: &str = "dryfit-configured";
/// Longer lines are commands, which would crowd out the errors.
const MAX_LINE_BYTES: usize = 300;
const MAX_FIRST_OBJECTS: usize = 16;

/// Each source of the build, with its object's path from the build's folder.
type Objects = HashMap<PathBuf, Option<String>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// A judge of its own, so that its baseline takes no build.
    Configure,
    /// Where no code was edited, the same commands need not be run again.
    Build { has_new_code: bool },
}

pub struct CmakeRun {
    root: PathBuf,
    /// The user's build folder.
    users: Option<PathBuf>,
    step: Step,
    /// The draft's files. Their errors should not wait for the rest of the build.
    edited: Vec<PathBuf>,
    /// Each CMake file with the settings that the draft defines anew, and that the user's cache overrides.
    overridden: Vec<(PathBuf, String)>,
    /// What Ninja could not make with the draft. The baseline need make no more than that.
    failed: RefCell<Vec<String>>,
}

impl CmakeRun {
    pub fn new(root: &Path, users: Option<PathBuf>, step: Step) -> Self {
        Self {
            root: root.to_owned(),
            users,
            step,
            edited: Vec::new(),
            overridden: Vec::new(),
            failed: RefCell::default(),
        }
    }

    pub fn starting_with(self, edited: &[&Path]) -> Self {
        Self { edited: edited.iter().map(|path| path.to_path_buf()).collect(), ..self }
    }

    pub fn despite(self, overridden: Vec<(PathBuf, String)>) -> Self {
        Self { overridden, ..self }
    }

    /// Each time from the user's cache, so that a refused draft leaves nothing in this one.
    pub async fn configure(&self, stage: &Stage<'_>, cmake: &Path, folder: &Path) -> Result<Transcript, Error> {
        let (launcher, cache) = (stage.launcher(), folder.join(cache::NAME));
        let carried = self.users.as_ref().and_then(|users| cache::carried_over(stage, users, folder));
        let mut words = vec!["-S".to_owned(), stage.named(&self.root), "-B".to_owned(), launcher.to_guest(folder)];
        words.extend(["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-Wno-dev", "-Wno-deprecated"].map(String::from));
        if carried.is_none() && matches!(launcher.find(&["ninja"]).await, Ok(Some(_))) {
            words.push("-GNinja".to_owned());
        }
        std::fs::write(cache, carried.unwrap_or_default()).map_err(unwritable)?;
        let generated = SetAside::from(folder).map_err(unwritable)?;
        stage.run(stage.command(cmake, words, folder)).await.inspect(|_| generated.restore_times())
    }

    async fn build(&self, stage: &Stage<'_>, cmake: &Path, folder: &Path, objects: &Objects) -> Result<Report, Error> {
        let jobs = std::thread::available_parallelism().map_or(1, usize::from).to_string();
        let build = async |targets: &[String]| {
            let chosen = targets.iter().flat_map(|target| ["--target", target]);
            let words = ["--build", ".", "--parallel", &jobs].into_iter().chain(chosen);
            stage.run(stage.command(cmake, words, folder).env("LC_ALL", "C")).await
        };
        let has_failed = |ended: &Transcript| !ended.status.success() && !ended.stderr.contains("unknown target");
        let failed = self.failed.take();
        for target in failed.chunks(1) {
            if let Some(transcript) = Some(build(target).await?).filter(has_failed) {
                return Ok(report(stage, transcript, folder));
            }
        }
        if !failed.is_empty() {
            return Ok(Report::default());
        }
        // Only Ninja takes an object for a target.
        let own = self.edited.iter().filter_map(|file| objects.get(file)?.clone());
        let own = Vec::from_iter(own.filter(|_| folder.join("build.ninja").is_file()).take(MAX_FIRST_OBJECTS));
        let first = if own.is_empty() { None } else { Some(build(&own).await?).filter(has_failed) };
        let transcript = match first {
            Some(transcript) => transcript,
            None => build(&[]).await?,
        };
        self.failed.replace(transcript.stdout.lines().filter_map(failed_target).collect());
        Ok(report(stage, transcript, folder))
    }

    fn complaints(&self, stage: &Stage<'_>, transcript: &Transcript) -> Vec<Remark> {
        static ERROR: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)^CMake Error (?:at|in) (.+?)(?::(\d+))?(?: \(\w+\))?:\r?\n((?:(?:  .*)?\r?\n)*)")
                .expect("a valid pattern")
        });
        let remark = |found: regex::Captures| Remark {
            file: stage.locate(&found[1], &self.root),
            line: found.get(2).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(1),
            message: Vec::from_iter(found[3].split_whitespace().take(60)).join(" "),
            ..Remark::default()
        };
        ERROR.captures_iter(&transcript.stderr).map(remark).collect()
    }
}

#[async_trait(?Send)]
impl Procedure for CmakeRun {
    async fn program(&self, launcher: &Launcher) -> Result<PathBuf, String> {
        find_program(launcher, &[], "cmake", "install CMake").await
    }

    fn variant(&self) -> String {
        let settings = self.users.as_ref().and_then(|users| Stamp::at(&users.join(cache::NAME)));
        format!("{:?} {settings:?} {:?} {:?}", self.step, self.overridden, self.failed.borrow())
    }

    async fn run(&self, stage: &Stage<'_>, cmake: &Path) -> Result<Report, Error> {
        if stage.lacks(&self.root.join(LISTS)) {
            return Ok(Report::default());
        }
        let (folder, state) = (stage.products("cmake", &self.root), (stage.mirror.state(), stage.mirror.last_sweep()));
        let record = folder.join(CONFIGURED);
        if self.step == Step::Configure || std::fs::read_to_string(&record).ok() != Some(format!("{state:?}")) {
            std::fs::write(&record, "").map_err(unwritable)?;
            let transcript = self.configure(stage, cmake, &folder).await?;
            if !transcript.status.success() {
                return Ok(Report::of(&transcript, self.complaints(stage, &transcript)).stopping());
            }
            std::fs::write(&record, format!("{state:?}")).map_err(unwritable)?;
        }
        let Step::Build { has_new_code } = self.step else { return Ok(Report::default()) };
        let is_settled =
            !has_new_code && self.users.as_ref().is_some_and(|users| is_described_alike(stage, &folder, users));
        let objects = objects(stage, &folder);
        let report = if is_settled { Report::default() } else { self.build(stage, cmake, &folder, &objects).await? };
        let reads = move |path: &Path| FileKind::of(path).is_none_or(FileKind::is_header) || objects.contains_key(path);
        let caveat = |(file, names): &(PathBuf, String)| {
            (file.clone(), format!("your CMakeCache.txt keeps the old value of {names}; try a new build folder too"))
        };
        Ok(Report { reads: Some(Box::new(reads)), caveats: self.overridden.iter().map(caveat).collect(), ..report })
    }
}

fn unwritable(cause: std::io::Error) -> Error {
    Error::Refused(format!("CMake's folder in dryfit's cache cannot be written: {cause}"))
}

fn failed_target(line: &str) -> Option<String> {
    let mut outputs = line.strip_prefix("FAILED: ")?.split_whitespace().filter(|word| !word.starts_with("[code="));
    outputs.next().map(str::to_owned)
}

fn report(stage: &Stage<'_>, mut transcript: Transcript, folder: &Path) -> Report {
    let remarks = stage.places(&transcript, folder);
    let is_telling = |line: &&str| line.len() <= MAX_LINE_BYTES && !line.starts_with('[');
    transcript.stdout = Vec::from_iter(transcript.stdout.lines().filter(is_telling)).join("\n");
    Report::of(&transcript, remarks).stopping()
}

fn objects(stage: &Stage<'_>, folder: &Path) -> Objects {
    let records: Vec<Value> =
        serde_json::from_slice(&std::fs::read(folder.join(DATABASE)).unwrap_or_default()).unwrap_or_default();
    let entry = |record: &Value| {
        let object = record["output"].as_str().map(|named| stage.launcher().to_host(named));
        let below = object.map(|path| path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace('\\', "/"));
        Some((stage.locate(record["file"].as_str()?, folder), below))
    };
    records.iter().filter_map(entry).collect()
}
