//! Which of the build's object files are current, by its own record of what each was made from. They are only read.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::ninja::Dependencies;
use crate::check::{Edit, Graph, Link, Way};
use crate::files::{Stamp, tidied};
use crate::toolchains::cpp::command::{Command, Commands};
use crate::toolchains::cpp::modules::prerequisites;
use crate::toolchains::cpp::site::Site;

/// Ninja's record for each build folder, as it was last read.
#[derive(Default)]
pub struct Records(Mutex<HashMap<PathBuf, (Stamp, Arc<Record>)>>);

#[derive(Default)]
struct Record {
    paths: Vec<Arc<Path>>,
    inputs: HashMap<PathBuf, Vec<usize>>,
}

/// For the state before a draft, during one check.
pub struct Built<'a> {
    site: &'a Site,
    commands: &'a Commands,
    graph: &'a Graph,
    record: Arc<Record>,
    /// When each file last changed. `None` for one that is gone.
    times: RefCell<HashMap<Arc<Path>, Option<i64>>>,
    /// The same for a module's interface with all that went into it.
    interfaces: RefCell<HashMap<Arc<Path>, Option<i64>>>,
}

impl Records {
    fn of(&self, site: &Site, folder: &Path) -> Option<Arc<Record>> {
        let (path, mut known) = (folder.join(".ninja_deps"), self.0.lock());
        let stamp = Stamp::at(&path)?;
        if known.get(folder).is_none_or(|(then, _)| *then != stamp) {
            let Dependencies { paths, inputs } = Dependencies::read(&std::fs::read(&path).ok()?)?;
            let output = |place: usize| Some(tidied(&site.locate(folder, paths.get(place)?)));
            let inputs = inputs.into_iter().filter_map(|(place, inputs)| Some((output(place)?, inputs))).collect();
            let paths = paths.iter().map(|path| site.real(&site.locate(folder, path)).into()).collect();
            known.insert(folder.to_owned(), (stamp, Arc::new(Record { paths, inputs })));
        }
        known.get(folder).map(|(_, record)| record.clone())
    }
}

impl<'a> Built<'a> {
    pub fn new(site: &'a Site, commands: &'a Commands, edit: &Edit<'a>, records: &Records) -> Self {
        let record =
            commands.found.path().and_then(|database| records.of(site, database.parent()?)).unwrap_or_default();
        // No time tells whether the build has seen what such a file held.
        let overwritten = edit.draft.paths().filter(|_| edit.draft.is_written).map(|path| (Arc::from(&**path), None));
        Self {
            site,
            commands,
            graph: edit.graphs[0],
            record,
            times: RefCell::new(overwritten.collect()),
            interfaces: RefCell::default(),
        }
    }

    /// The object file that the command made of the source as it is now.
    pub fn current<'c>(&self, source: &Path, command: &'c Command) -> Option<(&'c Path, Stamp)> {
        let object = command.products.object.as_deref()?;
        let stamp = Stamp::at(object).filter(|stamp| stamp.modified <= stamp.changed)?;
        (self.newest_input(source, command)? < stamp.modified).then_some((object, stamp))
    }

    fn newest_input(&self, source: &Path, command: &Command) -> Option<i64> {
        let inputs = self.inputs(command).filter(|inputs| inputs.iter().any(|input| **input == *source))?;
        let mut newest = self.commands.changed(source);
        for input in &inputs {
            newest = newest.max(self.time(input)?);
            // No such record holds the modules that a unit imports, nor a header that has come to hide another.
            for (link, other) in self.graph.links(input).iter().filter_map(|link| Some((link, Link::target(link)?))) {
                newest = newest.max(match link.way {
                    Way::Import => self.interface(other)?,
                    _ if link.at.is_some() => self.time(other)?,
                    _ => 0,
                });
            }
        }
        Some(newest)
    }

    /// Make's are in a file beside the object.
    fn inputs(&self, command: &Command) -> Option<Vec<Arc<Path>>> {
        let object = command.products.object.as_ref()?;
        if let Some(places) = self.record.inputs.get(object) {
            return Some(places.iter().map(|place| self.record.paths[*place].clone()).collect());
        }
        let rule =
            std::fs::read(object.with_added_extension("d")).or_else(|_| std::fs::read(object.with_extension("d")));
        let named = prerequisites(&String::from_utf8_lossy(&rule.ok()?));
        Some(named.iter().map(|name| self.site.real(&self.site.locate(&command.directory, name)).into()).collect())
    }

    fn time(&self, file: &Arc<Path>) -> Option<i64> {
        let read = || Stamp::at(file).map(|stamp| stamp.changed.max(stamp.modified));
        *self.times.borrow_mut().entry(file.clone()).or_insert_with(read)
    }

    fn interface(&self, file: &Arc<Path>) -> Option<i64> {
        if let Some(known) = self.interfaces.borrow().get(file) {
            return *known;
        }
        // An import cycle has no time.
        self.interfaces.borrow_mut().insert(file.clone(), None);
        let compiled = self.commands.own(file).find(|command| !command.products.is_only_a_bmi);
        let newest = compiled.map_or_else(|| self.time(file), |command| self.newest_input(file, command));
        self.interfaces.borrow_mut().insert(file.clone(), newest);
        newest
    }
}
