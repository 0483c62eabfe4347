//! The symbols of each object, before and after a draft: remembered, read from the build, or compiled at need.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::future::join_all;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::built::Built;
use super::foreign::Files;
use super::target::Object;
use crate::check::{Edit, Link, Side};
use crate::files::{Premise, Stamp};
use crate::toolchains::cpp::Unprepared;
use crate::toolchains::cpp::command::Command;
use crate::toolchains::cpp::modules::{Order, View};
use crate::toolchains::cpp::symbols::Symbols;

/// The states before and after the last two drafts, either of which the disk may hold next.
const STATES_KEPT: usize = 4;

/// A source, and the object file that is made of it.
type Key = (Arc<Path>, Option<PathBuf>);

/// The build's object of a unit that a check skipped looks out of date afterwards, but has the same symbols.
#[derive(Default)]
pub struct Remembered(Mutex<VecDeque<(Premise, HashMap<Key, Origin>)>>);

#[derive(Clone)]
enum Origin {
    Compiled(Arc<Symbols>),
    Built(PathBuf, Stamp),
}

#[derive(Clone, Default)]
struct Slot {
    origin: Option<Origin>,
    symbols: Option<Arc<Symbols>>,
    /// The compiler was asked.
    was_tried: bool,
    /// These are the very symbols that the build's own flags give.
    is_exact: bool,
}

pub struct Tables<'a> {
    pub objects: &'a [Object],
    /// The objects whose sources were judged. All others are the same on both sides.
    pub changed: BTreeSet<usize>,
    edit: &'a Edit<'a>,
    views: [Arc<View>; 2],
    built: &'a Built<'a>,
    files: &'a Files,
    before: Vec<Slot>,
    after: HashMap<usize, Slot>,
}

impl<'a> Tables<'a> {
    pub fn new(
        objects: &'a [Object],
        changed: BTreeSet<usize>,
        (edit, views): (&'a Edit<'a>, [Arc<View>; 2]),
        (built, files, remembered): (&'a Built<'a>, &'a Files, &Remembered),
    ) -> Self {
        let mut recalled = remembered.recall(edit, |_| true);
        let before = objects.iter().map(|it| Slot { origin: recalled.remove(&key(it)), ..Slot::default() }).collect();
        Self { objects, changed, edit, views, built, files, before, after: HashMap::new() }
    }

    fn slot(&self, object: usize, side: Side) -> Option<&Slot> {
        if self.has_own(object, side) { self.after.get(&object) } else { Some(&self.before[object]) }
    }

    fn has_own(&self, object: usize, side: Side) -> bool {
        side == Side::After && self.changed.contains(&object)
    }

    pub fn get(&self, object: usize, side: Side) -> Option<&Symbols> {
        self.slot(object, side)?.symbols.as_deref()
    }

    pub fn all(&self, side: Side) -> Vec<Option<&Symbols>> {
        (0..self.objects.len()).map(|object| self.get(object, side)).collect()
    }

    /// Whether only compiling can tell its symbols, and that has not been tried.
    pub fn is_open(&self, object: usize, side: Side) -> bool {
        self.slot(object, side).is_none_or(|slot| slot.symbols.is_none() && !slot.was_tried)
    }

    pub fn is_rough(&self, object: usize, side: Side) -> bool {
        self.slot(object, side).is_some_and(|slot| slot.symbols.is_some() && !slot.is_exact)
    }

    /// Takes what can be had of these objects' earlier symbols with no compiler.
    pub fn read(&mut self, objects: impl IntoIterator<Item = usize>) {
        let unread = BTreeSet::from_iter(objects.into_iter().filter(|it| self.is_open(*it, Side::Before)));
        unread.iter().for_each(|object| self.locate(*object));
        let files = self.files;
        self.before.par_iter_mut().enumerate().filter(|(it, _)| unread.contains(it)).for_each(|(_, slot)| {
            slot.symbols = match &slot.origin {
                Some(Origin::Compiled(symbols)) => Some(symbols.clone()),
                Some(Origin::Built(path, stamp)) => files.symbols(path).filter(|_| Stamp::at(path) == Some(*stamp)),
                None => None,
            };
        });
    }

    fn locate(&mut self, object: usize) {
        let Object { source, command } = &self.objects[object];
        if let Some((path, stamp)) = self.built.current(source, command) {
            // Another compiler may spell a symbol otherwise than the one that compiles the draft.
            let origin = Some(Origin::Built(path.to_owned(), stamp));
            self.before[object] = Slot { origin, is_exact: command.native, ..Slot::default() };
        }
    }

    /// Compiles those that are not known. Tells whether there were any.
    pub async fn fetch(&mut self, objects: impl IntoIterator<Item = usize>, side: Side) -> Result<bool, Unprepared> {
        let objects = BTreeSet::from_iter(objects);
        let shared = Vec::from_iter(objects.iter().copied().filter(|it| !self.has_own(*it, side)));
        self.read(shared);
        let open = Vec::from_iter(objects.into_iter().filter(|it| self.is_open(*it, side)));
        self.compile(&open, side, false).await.map(|()| !open.is_empty())
    }

    /// Compiles them as the build would. Tells whether any needed that.
    pub async fn refine(&mut self, users: &BTreeSet<usize>, definers: &BTreeSet<usize>) -> Result<bool, Unprepared> {
        // What the build's own object needs is needed, whichever compiler made it.
        let is_built =
            |it: &usize| !self.changed.contains(it) && matches!(self.before[*it].origin, Some(Origin::Built(..)));
        let objects = BTreeSet::from_iter(users.iter().filter(|it| !is_built(it)).chain(definers).copied());
        let mut was_needed = false;
        for side in [Side::After, Side::Before] {
            let rough = Vec::from_iter(objects.iter().copied().filter(|it| self.is_rough(*it, side)));
            self.compile(&rough, side, true).await?;
            was_needed |= !rough.is_empty();
        }
        Ok(was_needed)
    }

    async fn compile(&mut self, objects: &[usize], side: Side, is_exact: bool) -> Result<(), Unprepared> {
        let compile = async |&object: &usize| {
            let (Object { source, command }, state) = (&self.objects[object], usize::from(self.has_own(object, side)));
            let (view, is_exact) = (&self.views[state], is_exact || command.is_cheap_to_finish());
            if !self.edit.texts[state].has_file(source) {
                // One that the build has yet to generate is not known.
                let is_drafted = self.edit.texts[1].overlays.contains_key(&**source);
                return Ok(Slot {
                    symbols: is_drafted.then(Arc::default),
                    was_tried: true,
                    is_exact: true,
                    origin: None,
                });
            }
            let order = Order { is_exact: is_exact && !command.is_cheap_to_finish(), ..Order::under(source, command) };
            let symbols = match view.compile(&order).await {
                Ok(compilation) => view.symbols(&compilation).map(Arc::new),
                Err(late @ (Unprepared::Building | Unprepared::Outdated)) => return Err(late),
                Err(_) => None,
            };
            // Where only the back end fails, the rough symbols are the best there are.
            let symbols = symbols.or_else(|| self.slot(object, side)?.symbols.clone());
            Ok(Slot { origin: symbols.clone().map(Origin::Compiled), symbols, was_tried: true, is_exact })
        };
        for (&object, slot) in objects.iter().zip(join_all(objects.iter().map(compile)).await) {
            if self.has_own(object, side) {
                self.after.insert(object, slot?);
            } else {
                self.before[object] = slot?;
            }
        }
        Ok(())
    }

    pub fn remember(mut self, remembered: &Remembered) {
        let [before, after] = self.edit.texts;
        let viewers = self.edit.graphs[0].viewers(after.overlays.keys().map(PathBuf::as_path), Link::is_followed);
        let viewers = HashSet::<&Arc<Path>>::from_iter(viewers.into_iter().map(|viewer| viewer.file));
        for object in (0..self.objects.len()).filter(|it| viewers.contains(&self.objects[*it].source)) {
            if self.before[object].origin.is_none() {
                self.locate(object);
            }
        }
        let mut states = remembered.0.lock();
        for (side, texts) in [(Side::Before, before), (Side::After, after)] {
            let known = |(place, object)| Some((key(object), self.slot(place, side)?.origin.clone()?));
            states.truncate(STATES_KEPT - 1);
            states.push_front((
                texts.snapshot.premise(texts.overlays),
                self.objects.iter().enumerate().filter_map(known).collect(),
            ));
        }
    }
}

fn key(object: &Object) -> Key {
    (object.source.clone(), object.command.products.object.clone())
}

impl Remembered {
    pub fn has(&self, edit: &Edit<'_>, source: &Path, commands: &[&Arc<Command>]) -> bool {
        let recalled = self.recall(edit, |key| *key.0 == *source);
        commands.iter().all(|command| recalled.contains_key(&(source.into(), command.products.object.clone())))
    }

    /// What still holds before the draft.
    fn recall(&self, edit: &Edit<'_>, is_wanted: impl Fn(&Key) -> bool) -> HashMap<Key, Origin> {
        let (texts, graph, mut recalled) = (edit.texts[0], edit.graphs[0], HashMap::new());
        for (premise, known) in self.0.lock().iter().rev().filter(|(_, known)| known.keys().any(&is_wanted)) {
            let Some(moved) = texts.snapshot.moved_since(premise, texts.overlays) else { continue };
            // Today's graph cannot tell who saw a file that is gone.
            if moved.iter().all(|path| path.is_file()) {
                let viewers = graph.viewers(moved.iter().map(PathBuf::as_path), Link::is_followed);
                let outdated = HashSet::<&Path>::from_iter(
                    viewers.iter().map(|it| &**it.file).chain(moved.iter().map(PathBuf::as_path)),
                );
                recalled.extend(
                    known
                        .iter()
                        .filter(|(key, _)| is_wanted(key) && !outdated.contains(&*key.0))
                        .map(|(key, it)| (key.clone(), it.clone())),
                );
            }
        }
        recalled
    }
}
