//! A BMI for each node: from the store, copied from the build, or built.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use futures::FutureExt;
use futures::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::task::block_in_place;

use super::compilation::action_for;
use super::compiler::{Input, Job, Product};
use super::memo::Pending;
use super::pcm::Making;
use super::products::{self, Freshness};
use super::resolve::{Node, Origin, Resolved};
use super::{Effort, View};
use crate::files::Stamp;
use crate::toolchains::cpp::command::Clang;
use crate::toolchains::cpp::{Caveat, Unprepared};

/// Without the embedded files, clangd drops every error that has a note in a module whose source is overlaid.
const EMBED: &[&str] = &["-Xclang", "-fmodules-embed-all-files"];
/// Leaves out the bodies that importers cannot see. A header unit has none.
const REDUCE: &[&str] = &["-Xclang", "-emit-reduced-module-interface"];
/// clang checks the files of a header unit against the times that it recorded, and an overlaid one has no fixed time.
const UNDATED: &[&str] = &["-Xclang", "-fno-pch-timestamp"];

pub(super) const ALLOW_HEADER_UNITS: &str = "-Wno-experimental-header-units";

pub struct Bmi {
    /// The `-fmodule-file=` that names it.
    pub flag: String,
    pub caveats: Vec<Caveat>,
    stored: Stored,
    /// A hash of its content and that of all it imports. A PCM is only sound with the very PCMs that it was built with.
    pub(super) lineage: blake3::Hash,
    imports: Vec<Arc<Bmi>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Stored {
    name: String,
    size: u64,
    /// The build's file, if this is a copy of it.
    original: Option<(PathBuf, Stamp)>,
}

impl View {
    /// Builds in parallel wherever the order allows. `nodes` has each node after those that it imports.
    pub(super) async fn build_all(self: &Arc<Self>, nodes: &[Node]) -> Result<Vec<Arc<Bmi>>, Unprepared> {
        let pending: Vec<_> = nodes.iter().map(|node| self.bmi(node)).collect();
        let is_slow = self.effort == Effort::Build && pending.iter().any(|bmi| bmi.peek().is_none());
        let phase = is_slow.then(|| self.activity.begin("building modules", nodes.len()));
        let counted = pending.into_iter().map(|bmi| bmi.inspect(|_| phase.iter().for_each(|phase| phase.advance(1))));
        join_all(counted.collect::<Vec<_>>()).await.into_iter().collect()
    }

    /// Builds a unit's own BMI, if it has one, and those that it imports.
    pub async fn build_own(self: &Arc<Self>, file: &Path) -> Result<(), Unprepared> {
        let built = async {
            let node = self.node_of(file).await?;
            let (resolved, mut nodes) = self.resolve_all(&node).await?;
            nodes.extend(resolved.unit.provides().map(|_| node));
            self.build_all(&nodes).await.map(drop)
        };
        built.await.inspect_err(|_| self.spend())
    }

    /// No cycle may lie below the node.
    pub(super) fn bmi(self: &Arc<Self>, node: &Node) -> Pending<Arc<Bmi>> {
        let view = self.clone();
        self.bmis.get(node, |node| async move { view.obtain(&node).await.map(Arc::new) }.boxed())
    }

    async fn obtain(self: &Arc<Self>, node: &Node) -> Result<Bmi, Unprepared> {
        let resolved = self.resolve(node).await?;
        let imports: Vec<_> = resolved.imports.iter().map(|(import, _)| self.bmi(import)).collect();
        let imports = join_all(imports).await.into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut caveats = Vec::from_iter(resolved.command.caveats.iter().filter(|it| it.weakens()).cloned());
        let stored = match (&node.origin, self.clang()) {
            (Origin::Prebuilt(pcm), _) => self.copy_as_it_is(node, pcm)?,
            (_, Some(clang)) => self.find_or_build(node, &resolved, &imports, clang).await?,
            (_, None) => {
                let pcm = products::build_output(&self.sources, &resolved.unit, &resolved.command);
                let pcm = pcm.filter(|pcm| pcm.is_file());
                let pcm = pcm.ok_or_else(|| self.unbuilt(node, "the build has made no PCM of it"))?;
                if products::freshness(&self.sources, &resolved.unit, &resolved.command, pcm) == Freshness::Stale {
                    caveats.push(Caveat::Stale { module: node.name.clone() });
                }
                self.copy_as_it_is(node, pcm)?
            }
        };
        let path = self.store.bmi(&stored.name, stored.size).ok_or(Unprepared::Outdated)?;
        let name = if node.is_header() { String::new() } else { format!("{}=", node.name) };
        let flag = format!("-fmodule-file={name}{}", self.sources.site.launcher.to_guest(&path));
        let mut lineage = blake3::Hasher::new();
        lineage.update(stored.name.as_bytes());
        for import in &imports {
            lineage.update(import.lineage.as_bytes());
        }
        Ok(Bmi { flag, caveats, stored, lineage: lineage.finalize(), imports })
    }

    fn find_stored(&self, recipe: blake3::Hash) -> Option<Stored> {
        self.look_up::<Stored>(recipe).find(|stored| self.store.bmi(&stored.name, stored.size).is_some())
    }

    async fn find_or_build(
        &self,
        node: &Node,
        resolved: &Resolved,
        imports: &[Arc<Bmi>],
        clang: &Clang,
    ) -> Result<Stored, Unprepared> {
        let (input, language) = match &node.origin {
            Origin::SystemHeader => (Input::Named(&node.name), "c++-system-header"),
            Origin::Header(file) => (Input::File(file), "c++-user-header"),
            _ => (Input::File(&resolved.unit.file), "c++-module"),
        };
        let has_bmi_beside = matches!(node.origin, Origin::Source(_)) && clang.writes_bmi_beside();
        let action = match has_bmi_beside {
            true => [action_for(&resolved.command, false), &["-fmodules-reduced-bmi"], EMBED].concat(),
            false => [&["--precompile"][..], EMBED, if node.is_header() { UNDATED } else { REDUCE }].concat(),
        };
        let product = if has_bmi_beside { Product::FileAndBmi } else { Product::File };
        let mut job = Job { product, ..Job::new(&resolved.command, input, language, &action) };
        let lineages: Vec<_> = imports.iter().map(|import| import.lineage).collect();
        let recipe = self.recipe(&job, &resolved.unit, &lineages);
        if self.effort == Effort::LookUp {
            return self.find_stored(recipe).ok_or(Unprepared::Building);
        }
        let _turn = self.store.turn(recipe).await;
        if let Some(stored) = self.find_stored(recipe) {
            return Ok(stored);
        }
        let below = all_below(imports);
        if let Some(stored) = block_in_place(|| self.adopt(recipe, resolved, &below))? {
            return Ok(stored);
        }
        job.action.extend(below.into_keys().chain([ALLOW_HEADER_UNITS]).map(String::from));
        let (ran, started) = self.run_leniently(clang, job).await?;
        let bmi = if has_bmi_beside { &ran.bmi_beside } else { &ran.output };
        let Some((bmi, read)) = bmi.as_ref().zip(ran.read.clone()) else {
            return Err(Unprepared::failed(&node.name, &self.sources.site.boundary, ran.messages));
        };
        block_in_place(|| {
            if has_bmi_beside {
                let (_, plain) = self.job_to_compile((&resolved.unit, &resolved.command), imports, false);
                self.record(plain, (read.clone(), started), self.compilation_of(&ran)?)?;
            }
            let stored = Stored { name: self.store.add(bmi, true)?, size: bmi.len() as u64, original: None };
            self.record(recipe, (read, started), stored)
        })
    }

    /// Copies the build's PCM if it is provably what dryfit would build. One stale PCM gives wrong answers.
    fn adopt(
        &self,
        recipe: blake3::Hash,
        Resolved { unit, command, .. }: &Resolved,
        below: &BTreeMap<&str, &Bmi>,
    ) -> Result<Option<Stored>, Unprepared> {
        let started = SystemTime::now();
        let Some((pcm, built)) = command.products.output.as_ref().and_then(|pcm| Some((pcm, Stamp::at(pcm)?))) else {
            return Ok(None);
        };
        let was_built_with = |import: &&Bmi| {
            import.stored.original.as_ref().is_some_and(|(path, stamp)| {
                let is_mapped = command.products.imports.values().any(|mapped| mapped == path)
                    || command.products.folders.iter().any(|folder| path.starts_with(folder));
                is_mapped && stamp.changed < built.modified && Stamp::at(path) == Some(*stamp)
            })
        };
        let proof = || products::proven_inputs(&self.sources, unit, command, (pcm, built));
        let Some(read) = below.values().all(was_built_with).then(proof).flatten() else { return Ok(None) };
        let Some(stored) = self.copy(pcm, built)? else { return Ok(None) };
        self.record(recipe, (read, started), stored).map(Some)
    }

    /// `None` if the build is writing the file.
    fn copy(&self, pcm: &Path, stamp: Stamp) -> Result<Option<Stored>, Unprepared> {
        let Some(bytes) = std::fs::read(pcm).ok().filter(|_| Stamp::at(pcm) == Some(stamp)) else { return Ok(None) };
        let (name, original) = (self.store.add(&bytes, false)?, Some((pcm.to_owned(), stamp)));
        Ok(Some(Stored { name, size: stamp.size, original }))
    }

    /// For a PCM that dryfit cannot build: there is no clang to do it with, or no source.
    fn copy_as_it_is(&self, node: &Node, pcm: &Path) -> Result<Stored, Unprepared> {
        // The build may write another at any time, which changes no source.
        self.spend();
        let stamp = Stamp::at(pcm).ok_or(Unprepared::Outdated)?;
        let version = self.sources.commands.toolchain.clangd_version.as_deref().unwrap_or_default();
        let recipe = blake3::hash(format!("{version} {} {stamp:?}", pcm.display()).as_bytes());
        if let Some(stored) = self.find_stored(recipe) {
            return Ok(stored);
        }
        if !Making::read(pcm).is_some_and(|making| making.is_by(version)) {
            let pcm = self.sources.site.boundary.show(pcm);
            return Err(self.unbuilt(node, &format!("clangd cannot read {pcm}, which another compiler made")));
        }
        if self.effort == Effort::LookUp {
            return Err(Unprepared::Building);
        }
        let stored = block_in_place(|| self.copy(pcm, stamp))?.ok_or(Unprepared::Outdated)?;
        self.record(recipe, (Vec::new(), SystemTime::now()), stored)
    }

    fn unbuilt(&self, node: &Node, cause: &str) -> Unprepared {
        let version = self.sources.commands.toolchain.clangd_version.as_deref().unwrap_or("of clangd's version");
        let remedy = match node.origin {
            Origin::Prebuilt(_) => format!("build it with clang {version}"),
            _ => format!("install clang++ {version} so that dryfit can build it, or run `cmake --build` with that one"),
        };
        Unprepared::Unbuilt { module: node.name.clone(), reason: format!("{cause}; {remedy}") }
    }
}

/// The BMIs and all that they import, by their flags.
fn all_below(imports: &[Arc<Bmi>]) -> BTreeMap<&str, &Bmi> {
    let (mut below, mut pending) = (BTreeMap::new(), Vec::from_iter(imports));
    while let Some(bmi) = pending.pop() {
        if below.insert(bmi.flag.as_str(), &**bmi).is_none() {
            pending.extend(&bmi.imports);
        }
    }
    below
}
