//! The link: whether an edit leaves a symbol that is used and defined nowhere, or defined twice. No linker is run.

mod built;
mod foreign;
mod inquiry;
mod leads;
mod linker;
mod ninja;
mod plan;
mod report;
mod suspects;
mod tables;
mod target;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use built::{Built, Records};
use foreign::Files;
use inquiry::Inquiry;
use leads::Leads;
use parking_lot::Mutex;
use report::Report;
use suspects::{Fault, Suspects, Trouble};
use tables::{Remembered, Tables};
use target::{Object, Target, linked_by, reaches};

use super::command::Commands;
use super::lexicon::Lexicon;
use super::modules::{Sources, View};
use super::outcome::Unprepared;
use super::symbols::Name;
use crate::check::{Assembly, Edit, Side, Soundness};

const UNCOMPILED: &str =
    "the link was not checked for a unit that clang does not compile, though the build's compiler may";

type Targets = Arc<Vec<Target>>;

/// What a project's checks of the link keep for later ones.
#[derive(Default)]
pub struct Linking {
    records: Records,
    files: Files,
    remembered: Remembered,
    /// With the commands that they were read beside.
    targets: Mutex<Option<(Arc<Commands>, Targets)>>,
}

/// Each array holds the state before the draft, and that after it.
pub struct Question<'a> {
    pub edit: &'a Edit<'a>,
    pub lexicons: &'a [Lexicon<'a>; 2],
    pub views: [Arc<View>; 2],
    pub judged: HashSet<&'a Path>,
    /// A build file has changed since the build was configured.
    pub is_outdated: bool,
}

impl Linking {
    /// What shows that the build's own clang compiles the file as it is on disk, under each of its commands.
    pub fn soundness(&self, Sources { site, commands, .. }: &Sources, edit: &Edit<'_>, file: &Path) -> Soundness {
        let built = Built::new(site, commands, edit, &self.records);
        let own = Vec::from_iter(commands.own(file));
        match () {
            () if own.is_empty() || !own.iter().all(|command| command.native) => Soundness::Unknown,
            () if own.iter().all(|command| built.current(file, command).is_some()) => Soundness::Built,
            () if self.remembered.has(edit, file, &own) => Soundness::Remembered,
            () => Soundness::Unknown,
        }
    }

    pub async fn check(&self, question: Question<'_>) -> Result<Assembly, Unprepared> {
        let Sources { site, commands, .. } = &question.views[0].sources;
        let (mut objects, built) = (plan::objects(commands), Built::new(site, commands, question.edit, &self.records));
        objects.extend(plan::under_fixed_flags(question.edit.graphs, &question.views[1].sources));
        let changed =
            BTreeSet::from_iter((0..objects.len()).filter(|it| question.judged.contains(&*objects[*it].source)));
        let state = (question.edit, question.views.clone());
        let mut tables = Tables::new(&objects, changed.clone(), state, (&built, &self.files, &self.remembered));
        tables.fetch(changed.iter().copied(), Side::After).await?;
        let leads = Leads::new(question.lexicons);
        let mut assembly = self.examine(&question, &mut tables, &leads).await?;
        let uncompiled =
            changed.iter().filter(|it| objects[**it].command.is_foreign && tables.get(**it, Side::After).is_none());
        assembly.gaps.extend(uncompiled.map(|object| (UNCOMPILED.to_owned(), objects[*object].source.to_path_buf())));
        tables.remember(&self.remembered);
        Ok(assembly)
    }

    async fn examine<'a>(
        &self,
        question: &Question<'a>,
        tables: &mut Tables<'a>,
        leads: &Leads<'a>,
    ) -> Result<Assembly, Unprepared> {
        let (changed, all) = (tables.changed.clone(), 0..tables.objects.len());
        tables.read(changed.iter().copied());
        let open = |tables: &Tables, side| {
            all.clone().filter(|it| tables.is_open(*it, side) && changed.contains(it) == (side == Side::Before)).count()
        };
        // Where most units have changed and none was built, the rest is less work than their earlier selves.
        let mut is_rest_less = false;
        if open(tables, Side::Before) > 1 {
            tables.read(all.clone());
            is_rest_less = open(tables, Side::After) < open(tables, Side::Before);
        }
        if !is_rest_less {
            tables.fetch(changed.iter().copied(), Side::Before).await?;
            if Suspects::of(tables).is_empty() {
                return Ok(Assembly::default());
            }
        }
        tables.read(all.clone());
        let sources = &question.views[0].sources;
        let targets = self.targets(sources, tables.objects, leads);
        let (reaches, mut provided) = (reaches(&targets), HashMap::new());
        for target in (0..targets.len()).filter(|it| changed.iter().any(|object| reaches[*it].contains(object))) {
            let linked = Vec::from_iter(linked_by(&targets, target).into_iter().map(|it| &targets[it]));
            provided.insert(target, self.files.provided(&sources.site, &linked).await);
        }
        let mut inquiry =
            Inquiry { tables, targets: &targets, leads, reaches, provided, renames: &question.edit.draft.renames };
        if is_rest_less {
            inquiry.tables.fetch(all, Side::After).await?;
            if inquiry.is_all_well() {
                return Ok(Assembly::default());
            }
            inquiry.tables.fetch(changed, Side::Before).await?;
        }
        loop {
            let suspects = Suspects::of(inquiry.tables);
            let faults = inquiry.faults(&suspects).await?;
            // Nothing is held against an edit on symbols that an optimiser or another compiler could give otherwise.
            let users = BTreeSet::from_iter(faults.iter().flat_map(|fault| fault.trouble.objects()).copied());
            let definers = |fault: &Fault| match fault.trouble {
                Trouble::Twice(both) => both.into(),
                _ => inquiry.objects_of(leads.likely_definers(&Name::of(&fault.symbol))),
            };
            let definers = BTreeSet::from_iter(faults.iter().flat_map(definers));
            if !inquiry.tables.refine(&users, &definers).await? {
                let (edit, view, is_outdated) = (question.edit, &question.views[1], question.is_outdated);
                return Ok(Report { inquiry: &inquiry, suspects: &suspects, edit, view, is_outdated }.of(faults).await);
            }
        }
    }

    fn targets(&self, Sources { site, commands, .. }: &Sources, objects: &[Object], leads: &Leads) -> Targets {
        let mut kept = self.targets.lock();
        let known = kept.take().filter(|(then, _)| Arc::ptr_eq(then, commands));
        let (_, described) = kept
            .insert(known.unwrap_or_else(|| (commands.clone(), Arc::new(plan::described(site, commands, objects)))));
        if described.is_empty() {
            let clang = commands.toolchain.clang.as_ref().map(|clang| site.launcher.to_guest(&clang.program));
            let driver = |it: &Object| {
                clang.clone().filter(|_| commands.has_fixed_flags(&it.source)).unwrap_or(it.command.driver.clone())
            };
            Arc::new(plan::guessed(objects, |it| leads.has_main(&it.source), driver))
        } else {
            described.clone()
        }
    }
}
