//! How far the BMIs of the user's own build can be trusted. They are only ever read.

use std::path::{Path, PathBuf};

use super::pcm::{Input, Making};
use super::{Sources, Unit};
use crate::files::Stamp;
use crate::toolchains::cpp::command::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    Unbuilt,
    /// Its source, a header or a BMI that it imports is newer.
    Stale,
    Fresh,
}

/// Where the build writes a unit's BMI. GCC's mapper lists that among the imports.
pub(super) fn build_output<'a>(sources: &'a Sources, unit: &Unit, command: &'a Command) -> Option<&'a PathBuf> {
    let name = unit.provides().filter(|_| sources.is_listed(&unit.file))?;
    let own = command.products.output.as_ref().or_else(|| command.products.imports.get(name));
    own.or_else(|| sources.commands.listed().find_map(|(_, importer)| importer.products.imports.get(name)))
}

pub fn freshness_of_build(sources: &Sources, unit: &Unit) -> Freshness {
    let command = sources.command(&unit.file);
    build_output(sources, unit, &command).map_or(Freshness::Unbuilt, |bmi| freshness(sources, unit, &command, bmi))
}

/// By modification times, as the build itself judges, so that building always ends the staleness.
pub(super) fn freshness(sources: &Sources, unit: &Unit, command: &Command, bmi: &Path) -> Freshness {
    let Some(built) = Stamp::at(bmi) else { return Freshness::Unbuilt };
    let is_newer = |path: &PathBuf| Stamp::at(path).is_some_and(|stamp| stamp.modified > built.modified);
    let is_changed = |path: &PathBuf| is_newer(path) || sources.overlays.contains_key(path);
    // The scanner's headers include some that the compiler skipped, which no build would ever catch up with.
    let was_read = |header: &PathBuf| Making::read(bmi).is_none_or(|it| inputs(sources, command, &it).contains(header));
    let stale = is_changed(&unit.file)
        || command.products.imports.values().any(is_newer)
        || unit.headers.iter().any(|header| is_changed(header) && was_read(header));
    if stale { Freshness::Stale } else { Freshness::Fresh }
}

/// The files that a PCM was made from, if clangd can read it and they provably are as they were then.
pub(super) fn proven_inputs(
    sources: &Sources,
    unit: &Unit,
    command: &Command,
    (pcm, built): (&Path, Stamp),
) -> Option<Vec<PathBuf>> {
    let older = |path: &PathBuf| {
        Stamp::at(path).filter(|stamp| stamp.changed < built.modified && !sources.overlays.contains_key(path))
    };
    // A header that came later may hide one that was read.
    let plausible = command.native
        && built.modified <= built.changed
        && sources.commands.changed(&unit.file) < built.modified
        && unit.headers.iter().chain([&unit.file]).all(|path| older(path).is_some());
    let version = sources.commands.toolchain.clangd_version.as_ref().filter(|_| plausible)?;
    let making = Making::read(pcm).filter(|making| making.is_by(version))?;
    let paths = inputs(sources, command, &making);
    let is_unchanged = |(path, input): (&PathBuf, &Input)| {
        let seconds = |stamp: Stamp| stamp.modified.unsigned_abs() / 1_000_000_000;
        older(path).is_some_and(|stamp| stamp.size == input.size && [0, seconds(stamp)].contains(&input.modified))
    };
    (paths.contains(&unit.file) && paths.iter().zip(&making.inputs).all(is_unchanged)).then_some(paths)
}

pub(super) fn inputs(sources: &Sources, command: &Command, making: &Making) -> Vec<PathBuf> {
    let site = &sources.site;
    making.inputs.iter().map(|input| site.real(&site.locate(&command.directory, &input.path))).collect()
}
