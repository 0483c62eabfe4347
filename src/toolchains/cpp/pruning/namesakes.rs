//! Where a name that a unit spells can come from.

use std::collections::{HashMap, HashSet};

use futures::future::join_all;

use super::macros::{Macros, can_paste};
use super::{Group, Pruning};
use crate::text::Word;
use crate::toolchains::cpp::lexicon::Node;
use crate::toolchains::cpp::modules::Order;

impl<'a> Pruning<'a, '_> {
    pub async fn is_unspelt(&self, files: &'a [Node], name: Word) -> bool {
        let (lexicon, mut foreign) = (self.lexicons[1], HashSet::new());
        let viewers = HashSet::<&Node>::from_iter(lexicon.viewers(files).chain(files));
        let seen = Vec::from_iter(
            lexicon.graph.seen_from(viewers.iter().copied()).into_iter().filter(|it| !lexicon.graph.is_group(it)),
        );
        lexicon.read_ahead(seen.iter().copied());
        if !seen.iter().all(|file| lexicon.vocabulary(file).is_some_and(|it| !it.words.has(name))) {
            return false;
        }
        let groups = self.groups(&viewers, &mut foreign);
        let libraries = self.libraries_of(&groups).await.filter(|all| foreign.is_empty() && !all.is_empty());
        libraries.is_some_and(|all| all.iter().all(|library| !library.words.has(name)))
    }

    /// For each unit that can have the name from nowhere else, the other files in its sight that spell it. No library
    /// does, no macro can paste it together, and no header is missing.
    pub async fn suppliers(&self, units: &'a [Node], name: &str) -> Option<HashMap<&'a Node, Vec<&'a Node>>> {
        let (lexicon, word, mut doubtful) = (self.lexicons[1], Word::of(name), HashSet::new());
        let stands_alone = |unit: &&Node| lexicon.is_unit(unit) && lexicon.graph.links_to(unit).next().is_none();
        let mut units = HashSet::from_iter(units.iter().filter(stands_alone));
        let groups = self.groups(&units, &mut doubtful);
        let libraries = self.libraries_of(&groups).await?;
        for (Group { units, .. }, _) in groups.iter().zip(&libraries).filter(|(_, library)| library.words.has(word)) {
            doubtful.extend(units);
        }
        units.retain(|unit| !doubtful.contains(unit) && groups.iter().any(|group| group.units.contains(unit)));
        let seen = lexicon.graph.seen_from(units.iter().copied());
        lexicon.read_ahead(seen.iter().copied());
        let spelt = HashMap::<_, _>::from_iter(seen.iter().filter_map(|file| Some((*file, lexicon.vocabulary(file)?))));
        let own = spelt.values().flat_map(|vocabulary| &vocabulary.macros);
        let macros = Macros::from_iter(own.chain(libraries.iter().flat_map(|library| library.macros.values())));
        let legible = spelt.iter().filter(|(_, it)| macros.pieces(&it.words).is_none_or(|its| !can_paste(&its, name)));
        let legible = HashSet::<&Node>::from_iter(legible.map(|(file, _)| *file));
        let suppliers_of = async |unit: &'a Node| {
            let sight = lexicon.graph.seen_from([unit]);
            sight.is_subset(&legible).then_some(())?;
            self.views[1].finds_all_headers(&Order::of(unit)).await.then_some(())?;
            Some((unit, sight.into_iter().filter(|file| *file != unit && spelt[file].words.has(word)).collect()))
        };
        Some(join_all(units.into_iter().map(suppliers_of)).await.into_iter().flatten().collect())
    }
}
