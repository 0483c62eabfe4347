//! TypeScript and JavaScript, as `tsc` reads them.

mod compiling;
mod declarations;
mod disk;
mod graph;
mod imports;
mod mdx;
pub mod moving;
mod programs;
mod roots;
mod settings;
mod version;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use imports::Imports;
use parking_lot::Mutex;
use programs::{Program, Programs};
use tokio::time::Instant;
use version::{TypeScript, Versions};

use crate::check::{Declaration, Graph, Judgement, Suspect, Toolchain, Weight};
use crate::error::Error;
use crate::files::{Derived, FileChange, PerFile, Snapshot, Texts};
use crate::judges::{Appointer, Appointment, Listed, Occasion, Question, Setup, Trust};
use crate::lsp::{Configuration, Launch, LspError, Manner, Method, Profile, Project, Supervisor};
use crate::syntax::Parsed;
use crate::text::Source;

pub const FOREIGN: &[&str] = &["vue", "svelte", "astro", "mdx"];

/// The profile of a project's own TypeScript, from version 7 on.
const NATIVE: &str = "typescript-7";

/// Bad names, imports and numbers of arguments. All codes below 2000 are bad syntax.
const COULD_NOT_RUN: [u32; 8] = [2304, 2305, 2307, 2552, 2554, 2555, 2614, 2724];

/// The globals of Node, Bun, jQuery and test runners, where their types are not loaded.
const LACKS_TYPES: [u32; 8] = [2580, 2581, 2582, 2591, 2592, 2593, 2867, 2868];

/// Only `strict` objects to these, which the server assumes where no settings speak.
const IMPLICIT_ANY: Range<u32> = 7000..8000;

/// A package manager writes one of these whenever it installs.
const INSTALL_MARKS: [&str; 4] = ["", ".package-lock.json", ".modules.yaml", ".yarn-integrity"];

pub struct Script {
    supervisor: Arc<Supervisor>,
    versions: Versions,
    imports: PerFile<Imports>,
    /// By worktree.
    programs: Derived<Option<PathBuf>, Programs>,
    /// By a program's path.
    anchors: Mutex<HashMap<PathBuf, Arc<Path>>>,
}

impl Script {
    pub fn new(supervisor: Arc<Supervisor>, trust: Arc<Trust>) -> Self {
        let (imports, programs, anchors) = Default::default();
        Self { versions: Versions::new(supervisor.clone(), trust), supervisor, imports, programs, anchors }
    }

    fn programs(&self, snapshot: &Snapshot, worktree: Option<&Path>) -> Arc<Programs> {
        let read = || Programs::read(Texts { snapshot, overlays: &Default::default(), worktree });
        self.programs.get(snapshot, worktree.map(Path::to_owned), |path| self.may_read(path), read)
    }

    /// tsserver can be told to load only a `tsconfig.json`. It loads one of another name for an open file that no
    /// earlier project takes, so this is the file that the fewest others list.
    fn anchor(&self, snapshot: &Snapshot, programs: &Programs, program: &Program) -> Option<Arc<Path>> {
        if programs::NAMES.iter().any(|name| program.path.ends_with(name)) {
            return None;
        }
        let mut anchors = self.anchors.lock();
        if !anchors.get(&program.path).is_some_and(|known| known.is_file() && program.lists(known)) {
            let listed = snapshot.listing().files.values().filter(|it| self.owns(&it.path) && program.lists(&it.path));
            let best = listed.min_by_key(|it| (programs.listing(&it.path).count(), it.stamp.size, &it.path));
            anchors.insert(program.path.clone(), best?.path.clone());
        }
        anchors.get(&program.path).cloned()
    }
}

#[async_trait(?Send)]
impl Toolchain for Script {
    fn owns(&self, path: &Path) -> bool {
        imports::is_script(path)
    }

    fn may_read(&self, path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension == "json")
    }

    fn foreign_extensions(&self) -> &'static [&'static str] {
        FOREIGN
    }

    fn foreign_code(&self, path: &Path, source: &Source) -> Option<String> {
        path.extension().filter(|extension| *extension == "mdx").map(|_| mdx::code_in(source.text()))
    }

    fn interpreters(&self) -> &'static [&'static str] {
        &["node", "deno", "bun", "tsx"]
    }

    async fn graph(&self, texts: Texts<'_>) -> Result<Graph, Error> {
        Ok(graph::build(texts, &self.programs(texts.snapshot, texts.worktree), &self.imports))
    }

    fn links_alike(&self, path: &Path, before: &Source, after: &Source) -> bool {
        Imports::of(path, before).is_like(&Imports::of(path, after))
    }

    fn shares_files(&self, texts: Texts<'_>) -> bool {
        self.programs(texts.snapshot, texts.worktree).all.len() > 1
    }

    fn is_import_at(&self, file: &Parsed, offset: usize) -> bool {
        file.is_code_at(offset) || file.text()[offset..].starts_with("<reference")
    }

    fn declarations(&self, path: &Path, file: &Parsed) -> Option<Vec<Declaration>> {
        declarations::of(path, file)
    }

    fn changes_settings(&self, path: &Path, change: &FileChange) -> bool {
        self.may_read(path) && settings::differ(path, change)
    }

    fn stand_in(&self, texts: Texts<'_>, gone: &Path, successor: &Path) -> Option<Source> {
        let shared = gone.ancestors().skip(1).enumerate().find(|(_, folder)| successor.starts_with(folder))?;
        let below = successor.strip_prefix(shared.1).ok()?.to_str()?.replace('\\', "/");
        let path = serde_json::Value::from(format!("./{}{below}", "../".repeat(shared.0)));
        let text = texts.source(successor).ok()?;
        let has_default = ["export default", "as default"].iter().any(|words| text.text().contains(words));
        let default = if has_default { format!("export {{ default }} from {path};\n") } else { String::new() };
        Some(Source::new(format!("export * from {path};\n{default}")))
    }

    fn weigh(&self, suspect: &Suspect<'_>) -> Weight {
        let (error, programs) = (suspect.error, self.programs(suspect.texts.snapshot, suspect.texts.worktree));
        let code = error.code.as_ref().and_then(|code| code.parse().ok());
        // From version 6 on, `@types/*` are not loaded unasked.
        if code.is_some_and(|code| LACKS_TYPES.contains(&code))
            && let Some((own, used)) = self.versions.mismatch(suspect.texts.snapshot, &error.path)
            && own.major < 6
            && used.major >= 6
        {
            return Weight::Blind(format!(
                "TypeScript {} lacks globals that the project's {} may load",
                used.version, own.version
            ));
        }
        if !programs.leave_out(&error.path, suspect.graph) {
            return Weight::Rejects;
        }
        let links = suspect.graph.into_iter().flat_map(|graph| graph.links(&error.path));
        let mut resolved = links.filter(|link| link.target().is_some());
        if error.is_unresolved() && resolved.any(|link| error.message.contains(&format!("'{}'", link.written))) {
            return Weight::Blind(
                "no tsconfig.json includes the file, so its path aliases were not followed".to_owned(),
            );
        }
        if code.is_some_and(|code| LACKS_TYPES.contains(&code)) {
            return Weight::Warning("no tsconfig.json says which globals this file has");
        }
        let is_opinion = |code| {
            IMPLICIT_ANY.contains(&code) || (suspect.is_written && code >= 2000 && !COULD_NOT_RUN.contains(&code))
        };
        match code.is_some_and(is_opinion) {
            true => Weight::Warning("no tsconfig.json includes this file"),
            false => Weight::Rejects,
        }
    }
}

#[async_trait(?Send)]
impl Setup for Script {
    fn serves(&self, profile: &Profile) -> bool {
        profile.diagnostics.method == Method::Tsserver || profile.name == NATIVE
    }

    fn successor(&self, snapshot: &Snapshot, project: &Project) -> Option<&str> {
        self.versions.served(snapshot, &project.root).filter(TypeScript::is_native).map(|_| NATIVE)
    }

    /// tsserver notices a change to these only after a while.
    async fn launch(&self, snapshot: &Snapshot, project: &Project, _: Instant) -> Result<Launch, Error> {
        let programs = self.programs(snapshot, snapshot.worktree_of(&project.root).as_deref());
        let own = || programs.all.iter().filter(|program| program.path.starts_with(&project.root));
        let folders = own().map(|program| program.folder()).chain([&*project.root]).map(|it| it.join("node_modules"));
        let mut inputs: Vec<_> = folders.flat_map(|folder| INSTALL_MARKS.map(|mark| folder.join(mark))).collect();
        inputs.extend(own().flat_map(|program| program.files()).map(Path::to_owned));
        inputs.sort();
        inputs.dedup();
        let own = self.versions.served(snapshot, &project.root);
        let program = match project.profile.name == NATIVE {
            true => Some(("tsc", vec![own.ok_or(Error::NoProfile(None))?.folder.join("bin").join("tsc")])),
            false => own.and_then(|own| own.tsserver()).map(|own| ("tsserver", vec![own])),
        };
        Ok(Launch { inputs, variables: program.into_iter().collect(), ..Launch::default() })
    }

    fn share_names(&self, one: &Path, other: &Path) -> bool {
        let declares = |stub: &Path, code: &Path| stub.with_extension("") == code.with_extension("d");
        declares(one, other) || declares(other, one)
    }

    fn member_access(&self, class: &str) -> Option<String> {
        Some(format!("{class}.prototype."))
    }

    /// Under each program that compiles the file, as `tsc` would.
    async fn judge(&self, question: &Question<'_>) -> Result<Judgement, Error> {
        let (snapshot, path) = (question.snapshot, question.path);
        let programs = self.programs(snapshot, snapshot.worktree_of(path).as_deref());
        let is_surely_checked = imports::is_typescript(path) && !question.source.text().contains("@ts-nocheck");
        let (mut judged, mut caveats) = (None::<Judgement>, programs.faults_around(path));
        // Version 7 chooses the program itself. Where there are several, `tsc` judges an edit.
        let most = if question.server.profile().name == NATIVE { 1 } else { usize::MAX };
        for program in programs.compiling(path, question.graph).take(most) {
            let anchor = self.anchor(snapshot, &programs, program);
            let configuration = Some(Configuration { file: &program.path, anchor: anchor.as_deref() });
            match question.diagnose(Manner { is_surely_checked, configuration, is_stray: false }).await {
                Ok(judgement) => judged = Some(judged.into_iter().rfold(judgement, |last, all| all.joined(last))),
                Err(Error::Server(LspError::Unsupported { .. })) => caveats.push(format!(
                    "tsserver does not load {}, since other projects take its files first; run `tsc --build`",
                    snapshot.boundary().show(&program.path)
                )),
                // A pattern matches `a.js`, and the program takes only the `a.ts` beside it. Or only the draft imports it.
                Err(Error::Server(LspError::Refused { .. })) => {}
                Err(error) => return Err(error),
            }
        }
        let mut judgement = match judged {
            Some(judgement) => judgement,
            None => question.diagnose(Manner { is_stray: true, ..Manner::default() }).await.map_err(
                |error| match error {
                    Error::Server(LspError::Refused { message, .. }) if message.contains("No Project") => {
                        Error::Unjudgeable(
                            "tsserver has no project for the file; list it in a tsconfig.json".to_owned(),
                        )
                    }
                    other => other,
                },
            )?,
        };
        judgement.caveats.extend(caveats);
        if let Some((own, used)) = self.versions.mismatch(snapshot, path) {
            judgement.judge += &format!(" with TypeScript {}", used.version);
            let refusal = self.versions.trust.grants(&snapshot.top_of(path)).err();
            judgement.notes.extend(
                refusal.map(|it| format!("the project's own TypeScript is {}, which was not run; {it}", own.version)),
            );
        }
        Ok(judgement)
    }
}

#[async_trait(?Send)]
impl Appointer for Script {
    async fn appoint(&self, occasion: &Occasion<'_>) -> Vec<Appointment> {
        let texts = occasion.texts[1];
        let programs = match occasion.touched.iter().any(|path| self.may_read(path)) {
            true => Arc::new(Programs::read(texts)),
            false if occasion.is_trusted && occasion.touched.iter().any(|path| self.owns(path)) => {
                self.programs(texts.snapshot, texts.worktree)
            }
            false => return Vec::new(),
        };
        let Some(project) = programs.all.first().map(|it| self.supervisor.project(&it.path.with_extension("ts")))
        else {
            return Vec::new();
        };
        let has_server = match project.filter(|it| occasion.is_trusted && self.serves(&it.profile)) {
            Some(project) => self.supervisor.program(&project.profile).await.is_ok(),
            None => false,
        };
        let is_served = |own: &TypeScript| {
            let project = own.folder.ancestors().nth(2).and_then(|it| self.supervisor.project(&it.join("any.ts")));
            let served = project
                .filter(|_| has_server || own.is_native())
                .and_then(|it| self.versions.served(texts.snapshot, &it.root));
            served.is_some_and(|served| served.version == own.version)
        };
        compiling::appoint(occasion, programs, is_served).await
    }

    async fn others(&self, occasion: &Occasion<'_>) -> Vec<Listed> {
        let Texts { snapshot, worktree, .. } = occasion.texts[1];
        let programs = self.programs(snapshot, worktree);
        let own = programs.all.iter().filter_map(|program| self.versions.own(snapshot, &program.path));
        let listed = |(subject, version)| Listed {
            name: "TypeScript".to_owned(),
            subject,
            command: Ok(format!("version {version}, as the language server")),
            needs_trust: true,
        };
        BTreeMap::from_iter(own.map(|own| (own.folder, own.version))).into_iter().map(listed).collect()
    }

    fn program_folders(&self, snapshot: &Snapshot, folder: &Path) -> Vec<PathBuf> {
        let folders = version::package_folders(folder, snapshot.boundary()).map(|packages| packages.join(".bin"));
        folders.filter(|folder| folder.is_dir()).collect()
    }
}
