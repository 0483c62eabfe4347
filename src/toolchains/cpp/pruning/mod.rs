//! The third proof for headers and module interfaces: a plain change reaches only the units that spell an affected name.

mod change;
mod context;
mod library;
mod macros;
mod namesakes;
mod spread;

use std::collections::HashSet;
use std::sync::Arc;

use change::{Change, withdrawn};
use context::Header;
use futures::future::{join_all, try_join_all};
pub use library::Libraries;
use library::Library;
use spread::{InSight, Spreading};

use super::command::Command;
use super::lexicon::{Lexicon, Node};
use super::modules::View;
use crate::check::Standing;
use crate::syntax::{Item, Vocabulary};
use crate::text::Word;

/// Both arrays hold the state before the draft, and that after it.
pub struct Pruning<'a, 'w> {
    pub lexicons: [&'w Lexicon<'a>; 2],
    pub views: [Arc<View>; 2],
    pub libraries: &'w Libraries,
}

/// The units whose commands mean the same.
struct Group<'a> {
    command: Arc<Command>,
    units: Vec<&'a Node>,
}

impl<'a> Pruning<'a, '_> {
    /// The files that must be judged, of those that can see the changed ones. `None` stands for all.
    pub async fn reached(&self, changed: &[&'a Node]) -> Option<HashSet<&'a Node>> {
        let ([before, after], mut reached) = (self.lexicons, self.reached_by_name(changed).await?);
        let gone = Vec::from_iter(changed.iter().map(|file| withdrawn(&before.items(file), &after.items(file))));
        let is_at_risk = |it: Arc<Vocabulary>| gone.iter().any(|names| it.words.has_any(names.iter()));
        // What the build has left out is not worth its cost, unless it uses what the edit takes away.
        reached.retain(|file| {
            after.graph.standing(file) != Some(&Standing::Unbuilt)
                || !self.views[1].sources.is_left_out(file)
                || after.vocabulary(file).is_none_or(is_at_risk)
        });
        Some(reached)
    }

    async fn reached_by_name(&self, changed: &[&'a Node]) -> Option<HashSet<&'a Node>> {
        let [before, lexicon] = self.lexicons;
        let (mut changes, mut reached) = (Vec::new(), HashSet::new());
        for &file in changed.iter().filter(|file| lexicon.graph.links_to(file).next().is_some()) {
            let spelt = before.vocabulary(file).filter(|_| lexicon.texts.has_file(file));
            match spelt.and_then(|spelt| Change::between(&before.items(file), &lexicon.items(file), &spelt.words)) {
                Some(change) => changes.push((file, change)),
                None => reached.extend(lexicon.viewers([file])),
            }
        }
        let viewers = lexicon.viewers(changes.iter().map(|(file, _)| *file));
        let (units, others): (HashSet<_>, HashSet<_>) = viewers.partition(|file| lexicon.is_unit(file));
        // Reach looks at these only if they spell a changed name.
        reached.extend(others);
        if units.is_subset(&reached) {
            return Some(reached);
        }
        let groups = self.groups(&units, &mut reached);
        let libraries = self.libraries_of(&groups).await?;
        let mut seen = lexicon.graph.seen_from(units.iter().copied());
        seen.retain(|file| !lexicon.graph.is_group(file));
        lexicon.read_ahead(seen.iter().copied());
        let files = InSight::from_iter(seen.into_iter().map(|file| (file, lexicon.vocabulary(file))));
        let spread = Spreading::new(lexicon, &files, &libraries).spread(&changes);
        let seeing = lexicon.viewers(spread.opaque.iter().copied()).chain(spread.opaque.iter().copied());
        reached.extend(seeing.chain(spread.spelling).filter(|file| files.contains_key(file)));
        if groups.iter().any(|group| group.command.flags.iter().any(|flag| flag.starts_with("-Werror"))) {
            reached.extend(self.implementers(&changes, &units));
        }
        let mut headers = Vec::new();
        for (&file, origins) in spread.headers.iter().filter(|(file, _)| !spread.opaque.contains(*file)) {
            let header = Header::new(file, lexicon, &files);
            let includers = HashSet::<&Node>::from_iter(lexicon.includers([file]).filter(|it| units.contains(it)));
            let contexts = if includers.is_subset(&reached) { Vec::new() } else { header.other_contexts(origins) };
            reached.extend(contexts.into_iter().filter(|unit| includers.contains(unit)).chain([file]));
            headers.push((header, includers, changes.iter().find(|(its, _)| *its == file).map(|(_, change)| change)));
        }
        let mut trials = Vec::new();
        for (header, includers, change) in &headers {
            for (group, library) in groups.iter().zip(&libraries) {
                let spared = group.units.iter().copied().filter(|it| includers.contains(it) && !reached.contains(it));
                trials.push(self.try_alone(header, *change, (&group.command, library), spared.collect()));
            }
        }
        reached.extend(join_all(trials).await.into_iter().flatten());
        Some(reached)
    }

    /// The units that define members of a class which has lost one. Only there is an unused private field warned of.
    fn implementers(&self, changes: &[(&'a Node, Change)], units: &HashSet<&'a Node>) -> Vec<&'a Node> {
        let lost = changes.iter().flat_map(|(_, change)| &change.old);
        let classes = HashSet::<&str>::from_iter(lost.filter_map(|item| Some(&**item.owners.last()?)));
        let (lexicon, words) = (self.lexicons[1], Vec::from_iter(classes.iter().map(|class| Word::of(class))));
        let is_member = |item: &Item| item.owners.last().is_some_and(|owner| classes.contains(&**owner));
        let implements = |unit: &&Node| {
            lexicon.vocabulary(unit).is_some_and(|it| it.words.has_any(&words))
                && lexicon.items(unit).iter().any(is_member)
        };
        units.iter().copied().filter(implements).collect()
    }

    async fn libraries_of(&self, groups: &[Group<'a>]) -> Option<Vec<Arc<Library>>> {
        let library = async |Group { command, units }: &Group<'a>| {
            self.libraries.of(&self.views[1], command, units, self.lexicons[1]).await.ok_or(())
        };
        try_join_all(groups.iter().map(library)).await.ok()
    }

    /// Those that hold one of the units. Another project's unit has none, and is reached.
    fn groups(&self, units: &HashSet<&'a Node>, reached: &mut HashSet<&'a Node>) -> Vec<Group<'a>> {
        let (lexicon, commands) = (self.lexicons[1], &self.views[1].sources.commands);
        let mut all = Vec::from_iter(lexicon.graph.nodes().filter(|file| lexicon.is_unit(file)));
        all.sort();
        let mut groups = Vec::<Group>::new();
        for unit in all {
            reached.extend((units.contains(unit) && commands.own(unit).next().is_none()).then_some(unit));
            for command in commands.own(unit) {
                let command = Arc::new(command.for_header());
                match groups.iter_mut().find(|group| group.command.meaning() == command.meaning()) {
                    Some(group) => group.units.push(unit),
                    None => groups.push(Group { command, units: vec![unit] }),
                }
            }
        }
        groups.retain(|group| group.units.iter().any(|unit| units.contains(unit) && !reached.contains(unit)));
        groups
    }

    /// Gives the units back unless the header alone stands for them.
    async fn try_alone(
        &self,
        header: &Header<'a, '_>,
        change: Option<&Change>,
        (command, library): (&Arc<Command>, &Library),
        units: Vec<&'a Node>,
    ) -> Vec<&'a Node> {
        let is_spared =
            units.is_empty() || header.stands_alone(self.views.each_ref(), command, library, change).await.is_some();
        if is_spared { Vec::new() } else { units }
    }
}
