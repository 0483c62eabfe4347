//! The names that a file's code looks up at its top level.

use std::collections::HashSet;
use std::ops::Range;

use futures::{StreamExt, TryStreamExt};

use super::plan::Plan;
use super::scene::Member;
use crate::error::Error;
use crate::judges::parallelism;
use crate::navigate::Spot;
use crate::syntax::{Kind, encloses, is_word};
use crate::text::{offset_in, words_in};

/// A name that is looked up at the top level of its file, with the definitions that its server gives.
pub struct Free {
    pub spot: Spot,
    pub definitions: Vec<Spot>,
    /// A library or the language defines it.
    pub is_foreign: bool,
}

impl Plan<'_> {
    /// Those outside the imports for which `is_wanted` holds.
    pub async fn free_names(
        &self,
        member: &Member,
        is_wanted: impl Fn(&str, &Range<usize>) -> bool,
    ) -> Result<Vec<Free>, Error> {
        let (file, navigator) = (&*member.parsed, self.scene.navigator);
        let (text, identifiers) = (file.text(), HashSet::<Range<usize>>::from_iter(file.identifiers()));
        let in_text = words_in(text).map(|word| offset_in(text, word)..offset_in(text, word) + word.len());
        let in_text = in_text
            .filter(|it| !identifiers.contains(it) && !text[..it.start].ends_with(|it| is_word(it) || it == '.'));
        let wanted = file.identifiers().chain(in_text).filter(|range| is_wanted(&text[range.clone()], range));
        let may_be_free = |range: &Range<usize>| match identifiers.contains(range) {
            true => !file.is_member_name(range) && file.import_at(range.start).is_none(),
            false => self.scopes.may_name_in_text(file, range.start),
        };
        let resolve = async |range: Range<usize>| {
            let spot = member.spot(range);
            let sites = navigator.definitions_if_any(&spot).await?;
            let definitions = Vec::from_iter(sites.iter().filter_map(|site| navigator.spot_at(site)));
            let statement = file.top_level_statement(spot.range.clone());
            let is_inner = |other: &Spot| match other.declared() {
                Some(symbol) if symbol.parent.is_none() && symbol.owner.is_empty() => false,
                Some(symbol) if symbol.kind == Kind::Field && other.name() == spot.name() => {
                    !self.scopes.takes_names() || other.path == spot.path && encloses(&statement, &other.range)
                }
                _ => other.path == spot.path && encloses(&statement, &other.range),
            };
            let is_meant = identifiers.contains(&spot.range)
                || !sites.is_empty()
                || self.scopes.is_in_export_list(file, spot.range.start);
            let is_foreign_field = spot.is_label() && !self.scopes.takes_names() && !sites.is_empty();
            let is_local = (!definitions.is_empty() || is_foreign_field) && definitions.iter().all(is_inner);
            let is_foreign = sites.iter().any(|site| !navigator.is_own_code(&site.path));
            Ok::<_, Error>((is_meant && !is_local).then_some(Free { spot, definitions, is_foreign }))
        };
        let found: Vec<_> = futures::stream::iter(wanted.filter(may_be_free))
            .map(resolve)
            .buffered(parallelism())
            .try_collect()
            .await?;
        Ok(found.into_iter().flatten().collect())
    }

    /// The uses of a top-level name in the code that stays.
    pub async fn staying_uses(&self, member: &Member, name: &str) -> Result<Vec<Spot>, Error> {
        let found = self.free_names(member, |word, range| word == name && !self.moves(&member.path, range)).await?;
        Ok(found.into_iter().map(|free| free.spot).collect())
    }
}
