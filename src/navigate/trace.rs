//! The uses that a server's own search leaves out: in other projects, in files that settings exclude, and of the members
//! that must share the name. Each other identifier of that spelling is traced to its definition, or found to have none.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use futures::StreamExt;

use super::audience::Audience;
use super::found::Site;
use super::navigator::Navigator;
use super::place::Spot;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::index::is_searched;
use crate::judges::parallelism;
use crate::text::Source;

#[derive(Default)]
pub struct Trace {
    pub uses: Vec<Spot>,
    /// Namesakes that may be uses: on an untyped value, say, or in code that is switched off.
    pub unresolved: Vec<Spot>,
    pub caveats: Vec<String>,
}

/// A namesake with its definitions. `None` where its file's server would not say.
type Traced = (Spot, Option<Vec<Site>>);

/// The files that can see a definition. `None` where that is not known.
pub(super) struct Viewers(Option<HashSet<PathBuf>>);

impl Navigator<'_> {
    /// `origin` is a definition. The namesakes that are not `known` are traced, up to `limit` of them.
    pub async fn trace(&self, origin: &Spot, is_known: impl Fn(&Spot) -> bool, limit: usize) -> Result<Trace, Error> {
        let (mut trace, mut namesakes) = (Trace::default(), self.rivals(origin, is_known, limit).await?);
        if namesakes.is_empty() {
            return Ok(trace);
        } else if namesakes.len() > limit {
            namesakes.truncate(limit);
            trace.caveats.push(format!(
                "only {limit} other places of that name were looked into; a dry run of rename takes all"
            ));
        }
        let traced = self.definitions_of_each(namesakes, &mut trace.caveats).await?;
        let others = traced.iter().flat_map(|(_, sites)| sites.iter().flatten());
        let family = self.family(origin, &HashSet::from_iter(others)).await?;
        let twins = traced.iter().map(|(namesake, _)| namesake).filter(|it| self.is_twin(it, &family.members));
        let homes: HashSet<_> = family.members.iter().chain(twins).map(Spot::site).collect();
        let audience = origin.audience();
        for (namesake, definitions) in traced {
            match definitions {
                Some(sites) if sites.iter().any(|site| homes.contains(site)) => trace.uses.push(namesake),
                _ if homes.contains(&namesake.site()) => trace.uses.push(namesake),
                Some(sites) if sites.contains(&namesake.site()) && may_fit_unsaid(origin, &namesake) => {
                    trace.unresolved.push(namesake);
                }
                Some(sites) if !sites.is_empty() || !audience.suspects(&namesake) => {}
                _ => trace.unresolved.push(namesake),
            }
        }
        trace.unresolved.extend(family.doubtful.into_iter().filter(|member| !homes.contains(&member.site())));
        Ok(trace)
    }

    /// The namesakes that could be uses, by where they stand and how they are written. It stops once past `limit`.
    async fn rivals(&self, origin: &Spot, is_known: impl Fn(&Spot) -> bool, limit: usize) -> Result<Vec<Spot>, Error> {
        let (mut namesakes, audience, own) = (Vec::new(), origin.audience(), self.project(&origin.path)?);
        let files = self.files_in_reach(origin, &audience);
        if files.iter().all(|path| self.spots_named(path, origin.name()).iter().all(&is_known)) {
            return Ok(namesakes);
        }
        let viewers = if files.len() > 1 { self.viewers_of(origin, &files).await? } else { Viewers(None) };
        let is_beside = |path: &WorkspacePath| {
            let entry = self.snapshot.listing().files.get(&**path);
            self.project(path).is_ok_and(|project| project == own)
                && entry.is_none_or(|it| is_searched(it, self.boundary()))
        };
        for path in files.iter().filter(|path| viewers.include(path) || is_beside(path)) {
            let spots = self.spots_named(path, origin.name()).into_iter();
            namesakes.extend(spots.filter(|spot| !is_known(spot) && audience.admits(origin, spot, &viewers)));
            if namesakes.len() > limit {
                break;
            }
        }
        Ok(namesakes)
    }

    /// Another file can name a parameter only as an argument's label, and a local not at all.
    fn files_in_reach(&self, origin: &Spot, audience: &Audience) -> Vec<WorkspacePath> {
        let Audience::Local { is_parameter, .. } = audience else { return self.files_naming(origin) };
        let mut files = if *is_parameter { self.files_naming(origin) } else { vec![origin.path.clone()] };
        let has_label =
            |text: Source| ["=", " ="].iter().any(|sign| text.text().contains(&format!("{}{sign}", origin.name())));
        files.retain(|path| *path == origin.path || self.text_of(path).is_some_and(has_label));
        files
    }

    /// `files` are those that spell the name.
    pub(super) async fn viewers_of(&self, origin: &Spot, files: &[WorkspacePath]) -> Result<Viewers, Error> {
        let graph = self.checker.graph(&self.snapshot, &self.overlays, &origin.path).await?;
        let mut homes = vec![origin.path.to_path_buf()];
        homes.extend(files.iter().filter(|file| self.share_names(&origin.path, file)).map(|file| file.to_path_buf()));
        // A prototype in a header is as good as its definition.
        homes.extend(self.ask_definition(origin).await?.sites.into_iter().map(|site| site.path));
        Ok(Viewers(graph.map(|graph| {
            let viewers = graph.viewers(homes.iter().map(PathBuf::as_path), |_| true);
            viewers.iter().map(|viewer| viewer.file.to_path_buf()).chain(homes.iter().cloned()).collect()
        })))
    }

    /// A project that does not load takes nothing from the answer, and is named among the `caveats`.
    async fn definitions_of_each(&self, spots: Vec<Spot>, caveats: &mut Vec<String>) -> Result<Vec<Traced>, Error> {
        let phase = self.search.activity.begin("resolving names", spots.len());
        let answers = futures::stream::iter(&spots).map(|spot| self.ask_definition(spot)).buffered(parallelism());
        let answers: Vec<_> = answers.inspect(|_| phase.advance(1)).collect().await;
        let mut traced = Vec::new();
        for (spot, answer) in spots.into_iter().zip(answers) {
            match answer {
                Ok(found) => traced.push((spot, Some(found.sites))),
                Err(error) if error.is_late() => return Err(error),
                Err(error) => {
                    caveats.push(format!("{} holds the name and was not searched: {error}", spot.path));
                    traced.push((spot, None));
                }
            }
        }
        caveats.dedup();
        Ok(traced)
    }

    /// Whether it declares the same thing for another configuration, as a stub or another platform's file does.
    fn is_twin(&self, namesake: &Spot, family: &[Spot]) -> bool {
        let path_of = |spot: &Spot| Some(spot.file.parsed()?.outline().path(spot.declared()?));
        let shares_names = |member: &&Spot| self.share_names(&member.path, &namesake.path);
        path_of(namesake)
            .is_some_and(|own| family.iter().filter(shares_names).any(|it| path_of(it).as_ref() == Some(&own)))
    }

    fn share_names(&self, one: &Path, other: &Path) -> bool {
        self.setup_of(one).is_some_and(|setup| setup.share_names(one, other))
    }
}

impl Viewers {
    pub(super) fn include(&self, file: &Path) -> bool {
        self.0.as_ref().is_none_or(|files| files.contains(file))
    }
}

impl Audience {
    /// Whether a namesake that stands there, and is written so, could be a use.
    pub(super) fn admits(&self, origin: &Spot, namesake: &Spot, viewers: &Viewers) -> bool {
        match self {
            Self::Member => {
                let may_declare = namesake.text_after().starts_with('(') || namesake.audience() == Self::Member;
                namesake.is_qualified() || namesake.is_label() || may_declare
            }
            Self::TopLevel => namesake.is_qualified() || viewers.include(&namesake.path),
            Self::Local { is_parameter, .. } if namesake.is_label() => {
                *is_parameter && namesake.text_after().trim_start().starts_with('=') && viewers.include(&namesake.path)
            }
            Self::Local { function, .. } => {
                namesake.path == origin.path && function.contains(&namesake.range.start) && !namesake.is_qualified()
            }
        }
    }

    /// Whether a namesake that means nothing known could be a use. A label that nothing declares may be passed on to a
    /// parameter or a field, unless it only makes a key.
    fn suspects(&self, namesake: &Spot) -> bool {
        let callee = || Some(namesake.at(namesake.file.parsed()?.open_call(namesake.range.start)?.callee));
        let makes_key = || callee().is_some_and(|callee| ["dict", "format"].contains(&callee.name()));
        match self {
            _ if namesake.is_label() => *self != Self::TopLevel && !makes_key(),
            Self::Member => namesake.is_qualified() || namesake.audience() == Self::Member,
            Self::TopLevel | Self::Local { .. } => true,
        }
    }
}

/// Whether a value could fit the one's type by the other, unsaid, and with no error once it no longer does: through an
/// optional property, or an interface that has no name.
fn may_fit_unsaid(origin: &Spot, other: &Spot) -> bool {
    let is_optional =
        |member: &Spot| member.text_after().strip_prefix('?').is_some_and(|it| it.starts_with([':', '(']));
    let is_in_nameless_interface = || {
        let opening = other.text_before().rfind(['{', '}']).map_or("", |at| &other.text_before()[..=at]);
        opening.strip_suffix('{').is_some_and(|it| it.trim_end().ends_with("interface")) && other.owner().is_none()
    };
    (is_optional(origin) && !is_optional(other))
        || (is_optional(other) && origin.is_label())
        || is_in_nameless_interface()
}
