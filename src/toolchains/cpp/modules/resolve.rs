//! From a file to everything that it imports, with `#if` decided and cycles found.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::FutureExt;
use futures::future::join_all;

use super::compiler::{Input, Job};
use super::memo::Pending;
use super::pcm::Making;
use super::{Import, Imported, Unit, View, products};
use crate::syntax::{DirectiveKind, scan_cxx};
use crate::text::Source;
use crate::toolchains::cpp::command::{Command, FileKind};
use crate::toolchains::cpp::disk::Text;
use crate::toolchains::cpp::{Caveat, Unprepared};

const UNKNOWN_REMEDY: &str = "correct the name, or add its interface to the project and run `cmake` again";

/// Something that can be imported. Importers under two standards cannot share a BMI.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    /// The module's name, or the header's path.
    pub name: String,
    pub origin: Origin,
    pub standard: Option<String>,
    /// A command other than the one that the file has under that standard. No import leads to such a node.
    pub under: Option<Arc<Command>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    Source(PathBuf),
    /// The standard library's own source, which the database does not list.
    Standard(PathBuf),
    Header(PathBuf),
    SystemHeader,
    /// A library's PCM, whose source is not part of the project.
    Prebuilt(PathBuf),
}

pub struct Resolved {
    pub unit: Arc<Unit>,
    pub command: Arc<Command>,
    pub imports: Vec<(Node, Import)>,
}

impl Node {
    /// A file whose module's name is not known yet.
    fn of_file(file: &Path, command: &Command) -> Self {
        let (origin, standard) = (Origin::Source(file.to_owned()), command.standard.clone());
        Self { name: String::new(), origin, standard, under: None }
    }

    pub fn is_header(&self) -> bool {
        matches!(self.origin, Origin::Header(_) | Origin::SystemHeader)
    }

    fn file(&self) -> &Path {
        match &self.origin {
            Origin::Source(file) | Origin::Standard(file) | Origin::Header(file) | Origin::Prebuilt(file) => file,
            Origin::SystemHeader => Path::new(&self.name),
        }
    }
}

impl View {
    /// The file's unit with every `#if` decided, if the preprocessor can do that.
    pub fn decided_unit(self: &Arc<Self>, file: &Path) -> Pending<Arc<Unit>> {
        self.decided(&Node::of_file(file, &self.sources.command(file)))
    }

    pub(super) async fn node_of(self: &Arc<Self>, file: &Path) -> Result<Node, Unprepared> {
        let name = self.decided_unit(file).await?.provides().unwrap_or_default().to_owned();
        Ok(Node { name, ..Node::of_file(file, &self.sources.command(file)) })
    }

    /// The root's own imports, and every node below it, each after those that it imports.
    pub(super) async fn resolve_all(self: &Arc<Self>, root: &Node) -> Result<(Arc<Resolved>, Vec<Node>), Unprepared> {
        let own = self.resolve(root).await?;
        let mut finished: HashMap<Node, bool> = HashMap::from([(root.clone(), false)]);
        let (mut path, mut order) = (vec![(root.clone(), own.clone(), 0)], Vec::new());
        while let Some((node, resolved, next)) = path.last_mut() {
            let Some(below) = resolved.imports.get(*next).map(|(below, _)| below.clone()) else {
                finished.insert(node.clone(), true);
                order.extend(path.pop().map(|(node, ..)| node).filter(|node| node != root));
                continue;
            };
            *next += 1;
            match finished.get(&below) {
                Some(true) => {}
                Some(false) => {
                    let round = path.iter().skip_while(|(node, ..)| *node != below);
                    return Err(self.cycle(round.map(|(_, resolved, next)| &resolved.imports[next - 1]).collect()));
                }
                None => {
                    finished.insert(below.clone(), false);
                    let resolved = self.resolve(&below).await?;
                    path.push((below, resolved, 0));
                }
            }
        }
        Ok((own, order))
    }

    /// The same error from wherever the cycle is entered, placed on an edited file if it has one.
    fn cycle(&self, mut round: Vec<&(Node, Import)>) -> Unprepared {
        let first = (0..round.len()).min_by_key(|&at| &round[at].0).unwrap_or(0);
        round.rotate_left(first);
        let names: Vec<&str> = round.iter().chain(round.first()).map(|(node, _)| node.name.as_str()).collect();
        let edited = round.iter().find(|(_, import)| self.sources.overlays.contains_key(&import.file));
        let at = edited
            .unwrap_or(&round[0])
            .1
            .fault(format!("import cycle: {}; remove one of these imports", names.join(" -> ")));
        Unprepared::Cycle { place: at.place(&self.sources.site.boundary), at }
    }

    pub(super) fn resolve(self: &Arc<Self>, node: &Node) -> Pending<Arc<Resolved>> {
        let view = self.clone();
        self.resolved.get(node, |node| async move { view.find_imports(&node).await.map(Arc::new) }.boxed())
    }

    async fn find_imports(self: &Arc<Self>, node: &Node) -> Result<Resolved, Unprepared> {
        let (unit, command) = (self.decided(node).await?, self.command_of(node));
        let unit = if self.has_modules { unit } else { Arc::new(unit.without_modules()) };
        let found = join_all(unit.imports.iter().map(|import| self.find(import, &command))).await;
        let mut imports = Vec::new();
        for (import, found) in unit.imports.iter().zip(found) {
            let found = found?;
            // If the compiler does come to an undecided import, it reports that module itself.
            if found.is_empty() && !import.conditional {
                let at = import.fault(format!("module '{}' not found; {UNKNOWN_REMEDY}", import.what));
                return Err(Unprepared::Unknown { place: at.place(&self.sources.site.boundary), at });
            }
            let node = |(name, origin)| Node { name, origin, standard: command.standard.clone(), under: None };
            imports.extend(found.into_iter().map(|found| (node(found), import.clone())));
        }
        Ok(Resolved { unit, command, imports })
    }

    /// What an import needs: nothing if it is unknown, and several for a library's PCM with imports of its own.
    async fn find(self: &Arc<Self>, import: &Import, command: &Command) -> Result<Vec<(String, Origin)>, Unprepared> {
        let name = match &import.what {
            Imported::Module(name) => name,
            Imported::Header { name, angled } => {
                return Ok(match self.sources.find_header(&import.file, (name, *angled), &command.search, true) {
                    Some((file, _)) => vec![(self.sources.site.boundary.show(&file), Origin::Header(file))],
                    // The name goes on a command line.
                    None if *angled && !name.starts_with(['-', '@']) => vec![(name.clone(), Origin::SystemHeader)],
                    None => Vec::new(),
                });
            }
        };
        for file in self.sources.providers(name, &import.file, command) {
            let node = Node::of_file(file, command);
            if self.decided(&node).await?.provides() == Some(name) {
                return Ok(vec![(name.clone(), node.origin)]);
            }
        }
        let is_standard = name == "std" || name == "std.compat";
        if is_standard && let Some(source) = self.standard_source(name, &command.standard).await {
            return Ok(vec![(name.clone(), Origin::Standard(source))]);
        }
        let prebuilt = self.prebuilt(&import.file, command);
        if prebuilt.iter().any(|(other, _)| other == name) {
            return Ok(prebuilt);
        }
        if is_standard && !command.native && !import.conditional {
            let advice = "the standard library that clang sees here has no module sources; use a recent libc++ or \
                          libstdc++, and with CMake set CMAKE_CXX_MODULE_STD";
            let reason = self.sources.commands.problem.as_deref().unwrap_or(advice).to_owned();
            return Err(Unprepared::Unbuilt { module: name.clone(), reason });
        }
        Ok(Vec::new())
    }

    /// The PCMs that a command can reach and whose sources are not the project's. The PCM of a module that was renamed
    /// or deleted is still in the build folder, and is none of them.
    fn prebuilt(&self, importer: &Path, command: &Command) -> Vec<(String, Origin)> {
        let in_folders = command.products.folders.iter().flat_map(|folder| folder.read_dir().into_iter().flatten());
        let in_folders = in_folders.flatten().filter_map(|entry| {
            Some((entry.file_name().to_str()?.strip_suffix(".pcm")?.replace('-', ":"), entry.path()))
        });
        let is_ours = |source: &PathBuf| {
            let is_source = FileKind::of(source).is_some_and(|kind| !kind.is_header());
            self.sources.is_listed(source) || (is_source && self.sources.site.holds(source))
        };
        let is_foreign = |(name, pcm): &(String, PathBuf)| {
            let inputs = Making::read(pcm).map(|making| products::inputs(&self.sources, command, &making));
            self.sources.providers(name, importer, command).is_empty()
                && inputs.is_some_and(|it| !it.iter().any(is_ours))
        };
        let reachable = command.products.imports.clone().into_iter().chain(in_folders);
        reachable.filter(is_foreign).map(|(name, pcm)| (name, Origin::Prebuilt(pcm))).collect()
    }

    pub async fn standard_source(&self, name: &str, standard: &Option<String>) -> Option<PathBuf> {
        self.clang()?.standard_module(&self.sources.site, &self.library_command(standard).all_flags(), name).await
    }

    fn command_of(&self, node: &Node) -> Arc<Command> {
        if let Some(command) = &node.under {
            return command.clone();
        }
        let file = match &node.origin {
            Origin::Source(file) | Origin::Header(file) => file,
            Origin::SystemHeader | Origin::Prebuilt(_) => return Arc::new(self.library_command(&node.standard)),
            Origin::Standard(file) => {
                let mut command = self.library_command(&node.standard);
                let folder = self.sources.site.launcher.to_guest(file.parent().unwrap_or(file));
                command.flags.extend(["-isystem".to_owned(), folder]);
                return Arc::new(command);
            }
        };
        let fitting = self.sources.commands.own(file).find(|command| command.standard == node.standard);
        let command = fitting.cloned().unwrap_or_else(|| self.sources.command(file));
        if command.standard == node.standard {
            return command;
        }
        Arc::new(Command { standard: node.standard.clone(), native: false, ..Command::clone(&command) })
    }

    /// For the standard library: one command for all importers under a standard, since they must share its BMI.
    fn library_command(&self, standard: &Option<String>) -> Command {
        let commands = &self.sources.commands;
        let model = commands.listed().find(|(_, command)| command.standard == *standard).map(|(file, _)| file);
        let mut command = commands.borrow(&self.sources.site.boundary.root().join("std.cppm"), model, true);
        command.flags.push("-w".to_owned());
        command.caveats.retain(Caveat::weakens);
        Command { standard: standard.clone(), ..command }
    }

    fn decided(self: &Arc<Self>, node: &Node) -> Pending<Arc<Unit>> {
        let (view, nameless) = (self.clone(), Node { name: String::new(), ..node.clone() });
        let key = if node.origin == Origin::SystemHeader { node } else { &nameless };
        self.units.get(key, |node| async move { view.decide(&node).await.map(Arc::new) }.boxed())
    }

    async fn decide(&self, node: &Node) -> Result<Unit, Unprepared> {
        let (file, command) = (node.file(), self.command_of(node));
        let has_text = !matches!(node.origin, Origin::SystemHeader | Origin::Prebuilt(_));
        let unit = has_text.then(|| self.sources.unit_with(file, &command)).flatten();
        let unit = unit.unwrap_or_else(|| Unit::empty(file));
        if !unit.doubtful || !self.has_modules {
            return Ok(unit);
        }
        let job = Job::new(&command, Input::File(file), "c++", &["-E", "-P", "-w"]);
        // It also fails when it reaches a header unit, whose macros it cannot know before that is built.
        let lines = self.distilled(&job, &unit, |output, _| module_lines(output)).await?;
        Ok(lines.map(|lines| unit.decided_by(&Text::of(&Source::new(lines)))).unwrap_or(unit))
    }
}

fn module_lines(text: &str) -> String {
    let directives = scan_cxx(text).into_iter().filter(|line| !matches!(line.kind, DirectiveKind::Include { .. }));
    directives.map(|directive| format!("{}\n", &text[directive.range])).collect()
}
