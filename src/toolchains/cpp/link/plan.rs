//! Which objects and libraries make each target, as CMake or Meson wrote it down for Ninja or Make.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::ninja::{Edge, edges};
use super::target::{Input, Kind, Object, Rules, Target};
use crate::check::{Graph, Way};
use crate::files::{read_source, tidied};
use crate::toolchains::cpp::command::{Commands, program_name, split};
use crate::toolchains::cpp::modules::Sources;
use crate::toolchains::cpp::site::Site;

const MAX_NINJA_FILES: usize = 256;
/// CMake's and Meson's, in the order of their link commands.
const FLAGS: [&str; 5] = ["FLAGS", "LINK_FLAGS", "LINK_PATH", "LINK_LIBRARIES", "LINK_ARGS"];

/// A link command, before its words are understood.
struct Step {
    kind: Kind,
    is_cxx: bool,
    directory: PathBuf,
    outputs: Vec<String>,
    words: Vec<String>,
}

/// Those entries that make an object file.
pub fn objects(commands: &Commands) -> Vec<Object> {
    let all = commands.listed().flat_map(|(file, _)| commands.own(file).map(move |command| (file, command)));
    let linked = all.filter(|(_, command)| !command.language.ends_with("-header") && !command.products.is_only_a_bmi);
    linked.map(|(file, command)| Object { source: file.into(), command: command.clone() }).collect()
}

/// One for each source, before or after a draft, that no other includes.
pub fn under_fixed_flags(graphs: [&Graph; 2], sources: &Sources) -> Vec<Object> {
    let units = graphs.into_iter().flat_map(|graph| {
        let is_alone = move |file: &&Arc<Path>| graph.links_to(file).all(|(_, link)| link.way != Way::Text);
        graph.nodes().filter(|file| sources.commands.has_fixed_flags(file)).filter(is_alone)
    });
    BTreeSet::from_iter(units)
        .into_iter()
        .map(|it| Object { source: it.clone(), command: sources.command(it) })
        .collect()
}

/// Empty where the build does not say.
pub fn described(site: &Site, commands: &Commands, objects: &[Object]) -> Vec<Target> {
    let mut steps =
        commands.found.path().and_then(Path::parent).map(|folder| of_ninja(site, folder)).unwrap_or_default();
    if steps.is_empty() {
        steps = of_make(objects);
    }
    let at = |step: &Step, name: &str| tidied(&site.locate(&step.directory, name));
    let made = objects
        .iter()
        .enumerate()
        .filter_map(|(place, it)| Some((it.command.products.object.clone()?, Input::Object(place))));
    let mut known = HashMap::<PathBuf, Input>::from_iter(made);
    for (place, step) in steps.iter().enumerate() {
        known.extend(step.outputs.iter().map(|output| (at(step, output), Input::Target(place))));
    }
    let target = |step: &Step| {
        let name = step.outputs.first().and_then(|it| it.rsplit(['/', '\\']).next()).unwrap_or_default().to_owned();
        let mut target = Target { name, kind: step.kind, directory: step.directory.clone(), ..Target::default() };
        let find =
            |name: &str| known.get(&at(step, name)).cloned().filter(|_| !step.outputs.iter().any(|it| it == name));
        target.read_flags(&step.words, find);
        let commands = || target.objects().map(|object| &objects[object].command);
        let driver =
            commands().find(|it| it.is_cxx() == step.is_cxx).or_else(|| commands().next()).map(|it| it.driver.clone());
        target.driver.insert(0, driver.unwrap_or_default());
        // Only ELF's linkers let a library be completed later, and search each archive once.
        let is_elf = !step.outputs.iter().any(|it| [".exe", ".dll", ".dylib"].iter().any(|end| it.ends_with(end)));
        target.rules.must_resolve |= !is_elf || step.kind == Kind::Program;
        target.rules.searches_back |= !is_elf || cfg!(target_os = "macos");
        target
    };
    let targets = Vec::from_iter(steps.iter().map(target));
    // Such a description is of another build than the database.
    if targets.iter().any(|target| target.objects().next().is_some()) { targets } else { Vec::new() }
}

/// A program for each unit with a `main`, which takes what it needs of the other units.
pub fn guessed(
    objects: &[Object],
    has_main: impl Fn(&Object) -> bool,
    driver: impl Fn(&Object) -> String,
) -> Vec<Target> {
    let (mains, others): (Vec<_>, Vec<_>) = (0..objects.len()).partition(|place| has_main(&objects[*place]));
    let rules = Rules { must_resolve: true, searches_back: true, is_guessed: true, ..Rules::default() };
    let inputs = others.into_iter().map(Input::Object).collect();
    let rest = Target { name: "the build".to_owned(), kind: Kind::Archive, inputs, rules, ..Target::default() };
    let program = |&main: &usize| Target {
        name: format!("the program of {}", objects[main].source.file_name().unwrap_or_default().display()),
        inputs: vec![Input::Object(main), Input::Target(0)],
        directory: objects[main].command.directory.clone(),
        driver: vec![driver(&objects[main])],
        // Each of several programs may have its own definition.
        rules: Rules { allows_duplicates: mains.len() > 1, ..rules },
        ..Target::default()
    };
    std::iter::once(rest).chain(mains.iter().map(program)).collect()
}

fn of_ninja(site: &Site, folder: &Path) -> Vec<Step> {
    let (mut steps, mut pending) = (Vec::new(), vec!["build.ninja".to_owned()]);
    for _ in 0..MAX_NINJA_FILES {
        let Some(name) = pending.pop() else { break };
        let Ok(text) = std::fs::read(site.locate(folder, &name)) else { continue };
        let (found, included) = edges(&String::from_utf8_lossy(&text), |rule| rule.contains("_LINKER"));
        steps.extend(found.into_iter().map(|edge| of_edge(folder, edge)));
        pending.extend(included);
    }
    steps
}

fn of_edge(folder: &Path, Edge { rule, outputs, inputs, variables }: Edge) -> Step {
    let is_windows = inputs.iter().any(|input| input.ends_with(".obj") && input.contains('\\'));
    let flags = FLAGS.iter().filter_map(|name| split(variables.get(*name)?, is_windows)).flatten();
    let (words, tool) = (Vec::from_iter(inputs.into_iter().chain(flags)), rule.split("__").next().unwrap_or_default());
    let kind = match () {
        () if tool.contains("STATIC_") => Kind::Archive,
        () if tool.contains("_LIBRARY_") || words.iter().any(|word| word == "-shared") => Kind::Shared,
        () => Kind::Program,
    };
    Step {
        kind,
        is_cxx: tool.starts_with("CXX") || tool.starts_with("cpp"),
        directory: folder.to_owned(),
        outputs,
        words,
    }
}

/// For Make, CMake writes each target's command into a file beside its objects.
fn of_make(objects: &[Object]) -> Vec<Step> {
    let script = |object: &Object| {
        let folders = object.command.products.object.as_ref()?.ancestors();
        let folder = folders.into_iter().find(|folder| folder.extension().is_some_and(|it| it == "dir"))?;
        Some((folder.join("link.txt"), object.command.directory.clone()))
    };
    let step = |(script, directory): (PathBuf, PathBuf)| {
        let words = split(read_source(&script).ok()?.text().lines().next()?, false)?;
        let (tool, words) = words.split_first()?;
        let is_archive = program_name(tool).split('-').any(|part| part == "ar");
        let output = if is_archive { words.get(1) } else { words.iter().skip_while(|word| *word != "-o").nth(1) }?;
        let is_shared = words.iter().any(|word| word == "-shared" || word == "-dynamiclib");
        let kind = if is_archive {
            Kind::Archive
        } else if is_shared {
            Kind::Shared
        } else {
            Kind::Program
        };
        let unfolded = words.iter().filter(|word| *word != output && *word != "-o").flat_map(|word| {
            let listed =
                word.strip_prefix('@').and_then(|name| split(read_source(&directory.join(name)).ok()?.text(), false));
            listed.unwrap_or_else(|| vec![word.clone()])
        });
        let (words, is_cxx) = (unfolded.collect(), tool.contains("++"));
        Some(Step { kind, is_cxx, directory, outputs: vec![output.clone()], words })
    };
    BTreeMap::from_iter(objects.iter().filter_map(script)).into_iter().filter_map(step).collect()
}
