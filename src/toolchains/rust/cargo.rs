//! `cargo check` as the judge of a Cargo workspace.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use async_trait::async_trait;
use tokio::sync::OnceCell;
use toml::{Table, Value};

use super::crates::{MANIFEST, data_named, is_setting, is_source};
use super::{features, messages};
use crate::check::Rank;
use crate::error::Error;
use crate::files::{Texts, tidied};
use crate::judges::{Appointment, Need, Occasion, Procedure, Report, Stage, find_program};
use crate::process::{Launcher, Transcript};

/// Cargo's words where only the network could tell.
const NOT_FETCHED: [&str; 4] = ["offline mode", "--offline was specified", "in the offline", "is not installed"];

const ALL_FEATURES: &str = "--all-features";

/// What `rustc --print cfg` printed.
pub type Platform = Arc<OnceCell<String>>;

#[derive(Clone)]
struct Check {
    root: PathBuf,
    /// `None` for all.
    packages: Option<BTreeSet<String>>,
    /// The flags for the targets that `--all-targets` leaves out.
    opted_out: BTreeSet<String>,
    /// The other file of each module that has both `name.rs` and `name/mod.rs`.
    twins: Vec<PathBuf>,
    platform: Platform,
    has_all_features: bool,
    reserve: Option<Box<Check>>,
}

/// Each manifest is read once.
struct Manifests<'a> {
    occasion: &'a Occasion<'a>,
    by_folder: BTreeMap<PathBuf, Option<Table>>,
}

/// One for each workspace that has a package which can see the draft.
pub async fn appoint(occasion: &Occasion<'_>, platform: &Platform) -> Vec<Appointment> {
    let mut manifests = Manifests { occasion, by_folder: BTreeMap::new() };
    let touched = occasion.touched.iter().filter_map(|path| Some((*path, manifests.package_of(path)?)));
    let touched = Vec::from_iter(touched);
    let graph = if touched.is_empty() { None } else { occasion.graph("rs").await };
    // The graph knows nothing of the draft.
    let sources = touched.iter().filter(|(path, _)| is_source(path));
    let included = BTreeSet::from_iter(sources.flat_map(|(path, _)| data_named(occasion.texts[1], path)));
    let is_linked = |path: &Path| {
        included.contains(path) || graph.as_ref().is_some_and(|graph| graph.links_to(path).next().is_some())
    };
    let (mut origins, mut code, mut whole) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for (path, package) in &touched {
        let may_feed_script = occasion.texts[1].source(&package.join("build.rs")).is_ok_and(|script| {
            let top = path.strip_prefix(package).ok().and_then(|below| below.iter().next()?.to_str());
            let names = [path.file_name().and_then(|name| name.to_str()), top.filter(|top| *top != "src")];
            names.into_iter().flatten().any(|name| script.text().contains(name))
        });
        if is_source(path) || is_setting(path) || is_linked(path) || may_feed_script {
            origins.extend([*path].into_iter().chain((!is_linked(path)).then_some(&**package)));
            code.extend((is_setting(path) || is_linked(path)).then(|| path.to_path_buf()));
            whole.extend(is_setting(path).then(|| manifests.workspace_of(package)));
        }
    }
    let affected = occasion.with_viewers("rs", &origins).await;
    let packages = BTreeSet::from_iter(affected.iter().filter_map(|file| manifests.package_of(&file.join("any"))));
    let mut by_workspace = BTreeMap::<PathBuf, Option<BTreeSet<String>>>::new();
    for package in &packages {
        let (root, name) = (manifests.workspace_of(package), manifests.name_of(package));
        let names = by_workspace.entry(root.clone()).or_insert_with(|| Some(BTreeSet::new()));
        *names = names.take().zip(name.filter(|_| !whole.contains(&root))).map(|(all, name)| &all | &[name].into());
    }
    let twins = touched.iter().filter(|(path, _)| is_source(path)).map(|(path, _)| twin_of(path));
    let twins = Vec::from_iter(twins.filter(|twin| occasion.texts[1].has_file(twin)));
    let appointment = |(root, names): (PathBuf, Option<BTreeSet<String>>)| {
        let own = Vec::from_iter(packages.iter().map(|it| (it.clone(), manifests.workspace_of(it) == root)));
        let members = Vec::from_iter(own.iter().filter(|(_, is_own)| *is_own).map(|(package, _)| package));
        let has_features = members.iter().any(|package| manifests.at(package).is_some_and(features::has_any));
        let mut check = |has_all_features, reserve| Check {
            root: root.clone(),
            packages: names.clone(),
            opted_out: members.iter().flat_map(|package| manifests.opted_out_of(package, has_all_features)).collect(),
            twins: twins.clone(),
            platform: platform.clone(),
            has_all_features,
            reserve,
        };
        let reserve = has_features.then(|| Box::new(check(true, None)));
        let procedure = Box::new(check(false, reserve));
        let code = code.clone();
        let covers = move |path: &Path| {
            let innermost = own.iter().rfind(|(package, _)| path.starts_with(package));
            (is_source(path) || code.contains(path)) && innermost.is_some_and(|(_, is_own)| *is_own)
        };
        Appointment {
            name: "cargo check".to_owned(),
            subject: root.join(MANIFEST),
            sample: "any.rs".into(),
            rank: Rank::Instead,
            covers: Box::new(covers),
            need: Need::TrustToImprove,
            is_eager: false,
            procedure,
        }
    };
    by_workspace.into_iter().map(appointment).collect()
}

fn twin_of(source: &Path) -> PathBuf {
    match source.parent().filter(|_| source.ends_with("mod.rs")) {
        Some(folder) => folder.with_extension("rs"),
        None => source.with_extension("").join("mod.rs"),
    }
}

impl Manifests<'_> {
    /// One that does not parse is empty.
    fn at(&mut self, folder: &Path) -> Option<&Table> {
        let texts: Texts = self.occasion.texts[1];
        let read = || Some(texts.source(&folder.join(MANIFEST)).ok()?.text().parse().unwrap_or_default());
        self.by_folder.entry(folder.to_owned()).or_insert_with(read).as_ref()
    }

    /// The nearest folder with a manifest.
    fn package_of(&mut self, path: &Path) -> Option<PathBuf> {
        let is_folder = |folder: &&Path| folder.extension().is_none_or(|extension| extension != "rs");
        self.occasion.folders_above(path).filter(is_folder).find(|folder| self.at(folder).is_some()).map(Path::to_owned)
    }

    fn name_of(&mut self, package: &Path) -> Option<String> {
        Some(self.at(package)?.get("package")?.get("name")?.as_str()?.to_owned())
    }

    /// Tests and benchmarks that run only when they are named.
    fn opted_out_of(&mut self, package: &Path, has_all_features: bool) -> Vec<String> {
        let Some(manifest) = self.at(package) else { return Vec::new() };
        let of_kind = |kind: &'static str| {
            let targets = manifest.get(kind).and_then(Value::as_array).into_iter().flatten();
            targets
                .filter(move |it| it.get(kind) == Some(&false.into()))
                .filter(move |it| has_all_features || it.get("required-features").is_none())
                .filter_map(move |it| Some(format!("--{kind}={}", it.get("name")?.as_str()?)))
        };
        of_kind("test").chain(of_kind("bench")).collect()
    }

    fn workspace_of(&mut self, package: &Path) -> PathBuf {
        if let Some(named) = self.at(package).and_then(|it| it.get("package")?.get("workspace")?.as_str()) {
            return tidied(&package.join(named));
        }
        let (occasion, manifest) = (self.occasion, package.join(MANIFEST));
        let takes = |folder: &&Path| {
            self.at(folder).and_then(|manifest| manifest.get("workspace")).is_some_and(|workspace| {
                let excluded = workspace.get("exclude").and_then(Value::as_array).into_iter().flatten();
                !excluded.filter_map(Value::as_str).any(|name| package.starts_with(folder.join(name)))
            })
        };
        occasion.folders_above(&manifest).find(takes).unwrap_or(package).to_owned()
    }
}

impl Check {
    /// Beside `--all-targets`, Cargo ignores the targets that are named.
    async fn check_all(&self, stage: &Stage<'_>, cargo: &Path) -> Result<Transcript, Error> {
        let mut transcript = self.check(stage, cargo, ["--all-targets".to_owned()]).await?;
        if !self.opted_out.is_empty() {
            let more = self.check(stage, cargo, self.opted_out.iter().cloned()).await?;
            transcript.stdout += &more.stdout;
            if transcript.status.success() {
                (transcript.status, transcript.stderr) = (more.status, more.stderr);
            }
        }
        Ok(transcript)
    }

    async fn check(
        &self,
        stage: &Stage<'_>,
        cargo: &Path,
        targets: impl IntoIterator<Item = String>,
    ) -> Result<Transcript, Error> {
        // Were Cargo to stop at the first crate that fails, the errors of a baseline would depend on timing.
        let fixed = ["check", "--offline", "--keep-going", "--message-format=json", "--quiet"].map(String::from);
        let chosen = self.packages.iter().flatten().map(|name| format!("--package={name}"));
        let chosen = chosen.chain(self.packages.is_none().then(|| "--workspace".to_owned()));
        let chosen = chosen.chain(self.has_all_features.then(|| ALL_FEATURES.to_owned()));
        stage.run(stage.command(cargo, fixed.into_iter().chain(chosen).chain(targets), &self.root)).await
    }
}

#[async_trait(?Send)]
impl Procedure for Check {
    async fn program(&self, launcher: &Launcher) -> Result<PathBuf, String> {
        find_program(launcher, &[], "cargo", "install Rust").await
    }

    fn variant(&self) -> String {
        format!("{:?}", (&self.packages, &self.opted_out))
    }

    fn reserve(&self) -> Option<(String, Box<dyn Procedure>)> {
        Some((format!("cargo check {ALL_FEATURES}"), self.reserve.clone()?))
    }

    async fn run(&self, stage: &Stage<'_>, cargo: &Path) -> Result<Report, Error> {
        if stage.lacks(&self.root.join(MANIFEST)) {
            return Ok(Report::default());
        }
        // Cargo watches only the files that it has read, so it would not notice that a module has got a second.
        for copy in self.twins.iter().map(|twin| stage.mirror.copy_of(twin)).filter(|copy| !copy.is_symlink()) {
            drop(File::options().write(true).open(copy).and_then(|file| file.set_modified(SystemTime::now())));
        }
        let platform = async || {
            let rustc = stage.command(&cargo.with_file_name("rustc"), ["--print", "cfg"], &self.root);
            rustc.answer().await.unwrap_or_default()
        };
        let (transcript, platform) = tokio::join!(self.check_all(stage, cargo), self.platform.get_or_init(platform));
        let transcript = transcript?;
        // Offline, Cargo blames the network also for what it has not found in a folder.
        let mut searched = transcript.stderr.lines().filter_map(|line| line.strip_prefix("location searched: "));
        let is_local = searched.any(|place| stage.mirror.holds(&stage.locate(place, &self.root).join(MANIFEST)));
        if !transcript.status.success()
            && !is_local
            && NOT_FETCHED.iter().any(|words| transcript.stderr.contains(words))
        {
            let cause = transcript.stderr.lines().find_map(|line| line.strip_prefix("error: ")).unwrap_or_default();
            let cause = stage.mapped_back(cause);
            let remedy = if cause.contains("is not installed") { "install that" } else { "run `cargo fetch`" };
            return Err(Error::Unjudgeable(format!("cargo check downloads nothing ({cause}); {remedy}")));
        }
        Ok(messages::report(stage, &self.root, transcript, platform))
    }
}
