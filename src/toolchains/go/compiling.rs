//! The `go` command as a judge, where gopls cannot be shown the draft: new module settings, C, and shadowing tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use regex::Regex;
use serde_json::json;

use super::header::Header;
use super::modules::{GO_MOD, GO_WORK, Manifest};
use super::objections::is_go;
use super::shadows;
use crate::check::Rank;
use crate::error::Error;
use crate::files::{FileChange, Texts};
use crate::judges::{Appointment, Need, Occasion, Procedure, Report, Stage, find_program};
use crate::lsp::Profile;
use crate::ops::File;
use crate::process::Launcher;

const SETTINGS: [&str; 5] = [GO_MOD, GO_WORK, "go.sum", "go.work.sum", "vendor/modules.txt"];
const C_FILES: [&str; 6] = ["c", "h", "cc", "cpp", "cxx", "hpp"];
/// Its words where only a download could tell.
const NOT_FETCHED: [&str; 5] =
    ["GOPROXY=off", "missing go.sum entry", "GOTOOLCHAIN=local", "updates to go.mod needed", "GOFLAGS=-mod=mod"];
const NOT_IN_WORKSPACE: &str = "does not contain modules listed in go.work";
const PACKAGE_WITH_C: &str = "{{if .CgoFiles}}{{.Name}} {{.Dir}}{{end}}";
const FILES_OF_PACKAGE: &str =
    "{{$in := .Dir}}{{range .GoFiles}}{{$in}}/{{.}}\n{{end}}{{range .CgoFiles}}{{$in}}/{{.}}\n{{end}}";

struct Compile {
    module: PathBuf,
    /// It keeps `go` off the network.
    profile: Option<Arc<Profile>>,
    /// Only a link shows that a C function is not defined.
    links: bool,
}

/// One for each module in which the draft changes one of those.
pub fn appoint(occasion: &Occasion<'_>, profile: Option<&Arc<Profile>>) -> Vec<Appointment> {
    let texts = occasion.texts[1];
    let module_of = |path: &Path| {
        occasion.folders_above(path).find(|folder| texts.has_file(&folder.join(GO_MOD))).map(Path::to_owned)
    };
    let settings = Vec::from_iter(occasion.touched.iter().filter(|path| is_setting(path)).map(|it| it.to_path_buf()));
    let is_c = |path: &&&Path| match is_go(path) {
        true => texts.source(path).is_ok_and(|it| uses_c(it.text())) && occasion.changes(path, changes_c),
        false => C_FILES.iter().any(|it| path.extension() == Some(it.as_ref())) && is_beside_cgo(texts, path),
    };
    let c_files = occasion.touched.iter().filter(|path| module_of(path).is_some()).filter(is_c);
    let c_files = Vec::from_iter(c_files.map(|path| path.to_path_buf()));
    let shadows = |path: &&&Path| is_go(path) && occasion.changes(path, |it| shadows::are_touched(texts, path, it));
    let shadowed = Vec::from_iter(occasion.touched.iter().filter(shadows).filter_map(|path| module_of(path)));
    if settings.is_empty() && c_files.is_empty() && shadowed.is_empty() {
        return Vec::new();
    }
    let manifests = texts.files(|path| path.ends_with(GO_MOD) && !texts.is_ignored(path));
    let modules = Vec::from_iter(manifests.iter().filter_map(|path| Some(path.parent()?.to_owned())));
    let with_c = BTreeSet::from_iter(c_files.iter().filter_map(|path| module_of(path)));
    // A module that comes or goes takes packages from the one around it, or gives them back.
    let comes_or_goes = |file: &&PathBuf| occasion.changes(file, |it| it.before.is_none() != it.after.is_none());
    let inner = settings.iter().filter(|file| file.ends_with(GO_MOD)).filter(comes_or_goes);
    let outer = inner.filter_map(|file| Some(module_of(file.parent()?)?.join(GO_MOD)));
    let bearing = Vec::from_iter(outer.chain(settings.iter().cloned()));
    let reset = Vec::from_iter(modules.iter().filter(|it| bearing.iter().any(|file| bears_on(occasion, file, it))));
    let appointment = |module: &PathBuf| {
        let (links, own, modules) = (with_c.contains(module), module.clone(), modules.clone());
        let (settings, c_files) = (settings.clone(), c_files.clone());
        let covers = move |path: &Path| {
            let innermost = path.ancestors().find(|folder| modules.iter().any(|module| module == folder));
            let is_code = is_go(path) || c_files.iter().any(|file| file == path);
            (is_code && innermost == Some(&own)) || settings.iter().any(|file| file == path)
        };
        Appointment {
            name: if links { "go build with cgo" } else { "go build" }.to_owned(),
            subject: module.join(GO_MOD),
            sample: "any.go".into(),
            rank: Rank::Instead,
            covers: Box::new(covers),
            need: if links { Need::Trust } else { Need::Nothing },
            is_eager: false,
            procedure: Box::new(Compile { module: module.clone(), profile: profile.cloned(), links }),
        }
    };
    BTreeSet::from_iter(reset.into_iter().chain(&with_c).chain(&shadowed)).into_iter().map(appointment).collect()
}

pub fn is_setting(path: &Path) -> bool {
    SETTINGS.iter().any(|name| path.ends_with(name))
}

/// Whether a file of settings is the module's own, that of its workspace, or that of a module which it builds with.
fn bears_on(occasion: &Occasion<'_>, file: &Path, module: &Path) -> bool {
    let folder = file.ancestors().nth(if file.ends_with("modules.txt") { 2 } else { 1 }).unwrap_or(file);
    let read = |folder: &Path, name| {
        let sources = occasion.texts.map(|texts| texts.source(&folder.join(name)).ok());
        let source = sources.into_iter().flatten().next_back()?;
        Some(Manifest::parse(source.text(), folder, occasion.texts[1].snapshot.boundary()))
    };
    let manifest = module.join(GO_MOD);
    let work = occasion.folders_above(&manifest).find_map(|above| Some((above, read(above, GO_WORK)?.used)));
    folder == module
        || read(module, GO_MOD).is_some_and(|own| own.replaced.iter().any(|(_, to)| to == folder))
        || work.is_some_and(|(top, used)| top == folder || [folder, module].iter().all(|it| used.contains(&it.into())))
}

fn uses_c(text: &str) -> bool {
    Header::of(text).imports.iter().any(|import| &*import.path == "C")
}

fn is_beside_cgo(texts: Texts<'_>, path: &Path) -> bool {
    let beside = path.parent().into_iter().flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path());
    beside.filter(|other| is_go(other)).any(|other| texts.source(&other).is_ok_and(|source| uses_c(source.text())))
}

/// gopls has cgo read the file on disk. So it knows neither a new preamble, nor a C name that was not used before.
fn changes_c(change: &FileChange) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bC\.\w+|//export \w+").expect("a valid pattern"));
    let [old, new] =
        [&change.before, &change.after].map(|file| file.as_ref().map_or("", |it: &File| it.source().text()));
    let preamble = |text: &str| {
        Header::of(text).imports.iter().rfind(|it| &*it.path == "C").map(|import| text[..import.at].to_owned())
    };
    let known = BTreeSet::from_iter(NAME.find_iter(old).map(|name| name.as_str()));
    preamble(old) != preamble(new) || NAME.find_iter(new).any(|name| !known.contains(name.as_str()))
}

impl Compile {
    /// An overlay that gives a package a test, since a library is not linked without one. With a place for the program.
    fn idle_test(&self, stage: &Stage<'_>, package: &str, folder: &str) -> Result<[String; 2], Error> {
        let files = ["test.go", "overlay.json", "test"].map(|name| stage.products("go", &self.module).join(name));
        let [test, overlay, product] = files.each_ref().map(|file| stage.launcher().to_guest(file));
        let replacement = json!({"Replace": {format!("{folder}/dryfit_test.go"): test}});
        std::fs::write(&files[0], format!("package {package}\n"))
            .and_then(|()| std::fs::write(&files[1], replacement.to_string()))
            .map_err(|cause| Error::Refused(format!("dryfit's cache cannot be written: {cause}")))?;
        Ok([overlay, product])
    }
}

#[async_trait(?Send)]
impl Procedure for Compile {
    async fn program(&self, launcher: &Launcher) -> Result<PathBuf, String> {
        find_program(launcher, &[], "go", "install Go").await
    }

    async fn run(&self, stage: &Stage<'_>, go: &Path) -> Result<Report, Error> {
        if stage.lacks(&self.module.join(GO_MOD)) {
            return Ok(Report::default());
        }
        let run = async |words: &[&str], has_workspace: bool| {
            let words = words[..1].iter().chain(&["-buildvcs=false"]).chain(&words[1..]);
            let offline = stage.command(go, words, &self.module).env("GOPROXY", "off").env("GOTOOLCHAIN", "local");
            let command = self.profile.iter().fold(offline, |command, profile| profile.with_environment(command));
            stage.run(if has_workspace { command } else { command.env("GOWORK", "off") }).await
        };
        // It compiles each package and its tests, and neither links nor runs them.
        let compile = ["list", "-export", "-test", "-gcflags=-e", "-f", FILES_OF_PACKAGE, "./..."];
        let mut transcript = run(&compile, true).await?;
        let has_workspace = !transcript.stderr.contains(NOT_IN_WORKSPACE);
        if !has_workspace {
            transcript = run(&compile, false).await?;
        }
        let listed = std::mem::take(&mut transcript.stdout);
        let read = BTreeSet::from_iter(listed.lines().map(|named| stage.locate(named, &self.module)));
        if self.links && transcript.status.success() {
            let packages = run(&["list", "-f", PACKAGE_WITH_C, "./..."], has_workspace).await?.stdout;
            for (name, folder) in packages.lines().filter_map(|line| line.split_once(' ')) {
                let [overlay, product] = self.idle_test(stage, name, folder)?;
                transcript =
                    run(&["test", "-c", "-vet=off", "-overlay", &overlay, "-o", &product, folder], has_workspace)
                        .await?;
                if !transcript.status.success() {
                    break;
                }
            }
        }
        let is_whole = transcript.status.success();
        let lacking = transcript.stderr.lines().find(|line| NOT_FETCHED.iter().any(|words| line.contains(words)));
        if let Some(line) = lacking.filter(|_| !is_whole) {
            let cause = stage.mapped_back(line);
            return Err(Error::Unjudgeable(format!("go downloads nothing here ({cause}); run `go mod tidy`")));
        }
        let reads = move |path: &Path| !is_whole || !is_go(path) || read.contains(path);
        let report = Report::of(&transcript, stage.places(&transcript, &self.module)).stopping();
        Ok(Report { reads: Some(Box::new(reads)), ..report })
    }
}
