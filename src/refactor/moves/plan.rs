//! What a symbol's move does to each file, gathered first and then carried out.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::scene::{Member, Scene};
use crate::error::Error;
use crate::files::{Doubt, WorkspacePath};
use crate::navigate::Spot;
use crate::ops::{File, OpError, statement_below};
use crate::syntax::{Parsed, encloses};
use crate::text::Splice;
use crate::toolchains::{Binding, Bound, Importer, Manner, Model, Scopes, Taken, distance};

/// One definition that moves, with its comment.
pub struct Piece {
    pub home: Member,
    pub range: Range<usize>,
    /// Where the definition itself starts, and what must stand before it in its new file.
    pub keyword: (usize, String),
}

/// One file's part.
pub struct Work {
    pub member: Member,
    pub splices: Vec<Splice>,
    /// Each import that goes, with the one that takes its place.
    pub unbound: Vec<(Binding, Option<Binding>)>,
    pub bound: Vec<Binding>,
    pub exported: Vec<String>,
}

pub struct Plan<'a> {
    pub scene: &'a Scene<'a>,
    pub scopes: &'a dyn Scopes,
    pub source: Member,
    /// For a new file, its first lines.
    pub destination: Member,
    pub name: String,
    pub is_type: bool,
    pub pieces: Vec<Piece>,
    pub works: BTreeMap<WorkspacePath, Work>,
    pub doubts: Vec<Doubt>,
    /// The definitions that stay, and that the moving code will import.
    pub shared: Vec<Spot>,
}

impl<'a> Plan<'a> {
    /// With nothing to move yet.
    pub fn new(scene: &'a Scene<'a>, scopes: &'a dyn Scopes, [source, destination]: [Member; 2]) -> Self {
        let (name, is_type, pieces, works, doubts, shared) = Default::default();
        Self { scene, scopes, source, destination, name, is_type, pieces, works, doubts, shared }
    }

    pub fn work(&mut self, member: &Member) -> &mut Work {
        let (splices, unbound, bound, exported) = Default::default();
        self.works.entry(member.path.clone()).or_insert_with(|| Work {
            member: member.clone(),
            splices,
            unbound,
            bound,
            exported,
        })
    }

    pub fn moves(&self, path: &Path, range: &Range<usize>) -> bool {
        self.pieces.iter().any(|piece| *piece.home.path == *path && encloses(&piece.range, range))
    }

    pub fn module_of(&self, member: &Member) -> Arc<Path> {
        self.scopes.module_of(&member.path).into()
    }

    pub fn share_scope(&self, one: &Member, other: &Member) -> bool {
        self.module_of(one) == self.module_of(other) && self.scopes.share_scope(&one.parsed, &other.parsed)
    }

    pub fn condition_of(&self, member: &Member) -> String {
        self.scopes.condition_of(&member.path, &member.parsed)
    }

    /// The destination, and the files that spell the name and share its scope in some build.
    pub fn scope_of_destination(&self, name: &str) -> Vec<Member> {
        let (own, module) = (&self.destination, self.module_of(&self.destination));
        if *module == *own.path {
            return vec![own.clone()];
        }
        let is_beside = |path: &Path| *path != *own.path && *self.scopes.module_of(path) == *module;
        let meets = |other: &Member| {
            let [one, other] = [own, other].map(|it| self.condition_of(it));
            one == other || one.is_empty() || other.is_empty()
        };
        let others = self.scene.spelling(&self.source.path, name, is_beside).into_iter();
        [own.clone()].into_iter().chain(others.filter(|it| self.share_scope(own, it) && meets(it))).collect()
    }

    pub fn bindings<'m>(&'m self, member: &'m Member) -> Vec<Bound<'m>> {
        self.scopes.bindings(&self.scene.importer(member))
    }

    /// How `user` spells a module: like the import `like`, else like its own others, else like the source's.
    pub fn specifier(&self, user: &Member, module: &Path, like: Option<(&Member, &Binding)>) -> Result<String, String> {
        let known = self
            .bindings(user)
            .into_iter()
            .find(|it| it.binding.target.as_deref() == Some(module) && !it.binding.module.is_empty());
        if let Some(known) = known {
            return Ok(known.binding.module);
        }
        let first = like.and_then(|(member, it)| {
            Some(Model {
                importer: member.path.to_path_buf(),
                written: it.module.clone(),
                target: it.target.as_deref()?.into(),
            })
        });
        let users = self.scene.graph.links_to(&self.source.path).filter(|(_, link)| link.at.is_some());
        let users = users.map(|(user, link)| Model {
            importer: user.to_path_buf(),
            written: link.written.to_string(),
            target: self.source.path.to_path_buf(),
        });
        let mut others =
            Vec::from_iter([user, &self.source].iter().flat_map(|it| self.scene.importer(it).models()).chain(users));
        let spelt = |models: &[Model]| self.scopes.specifier(&user.path, module, models, self.scene.texts());
        // An import of another package shows nothing of how this one's files name each other.
        others.retain(|model| spelt(std::slice::from_ref(model)).is_ok());
        others.sort_by_key(|model| distance(&model.importer, &model.target) > distance(&user.path, module));
        spelt(&Vec::from_iter(first.into_iter().chain(others)))
    }

    /// Has `user` import a module as a whole, and gives the name by which its code spells that.
    pub fn qualifier(&mut self, user: &Member, module: &Arc<Path>, like: Option<&Binding>) -> Result<String, Error> {
        let is_it = |it: &Binding| {
            it.taken == Taken::Module
                && it.target.as_ref() == Some(module)
                && it.manner == Manner::Plain
                && !it.is_of_types
        };
        let present =
            Vec::from_iter(self.bindings(user).into_iter().filter(|it| it.import.is_top_level()).map(|it| it.binding));
        if let Some(known) = present.iter().chain(&self.work(user).bound).find(|it| is_it(it)) {
            return Ok(known.local.clone());
        }
        let specifier =
            self.specifier(user, module, like.map(|like| (user, like))).map_err(|reason| refusal(user, &reason))?;
        let is_dotted = like.is_some_and(|like| like.local.contains('.')) && !specifier.starts_with('.');
        let usual =
            if is_dotted { specifier.clone() } else { self.scopes.qualifier(&specifier, module, self.scene.texts()) };
        let is_taken = |name: &String| {
            let own = Spot::all_named(&user.path, &user.file(), name)
                .into_iter()
                .filter(|it| !self.moves(&it.path, &it.range));
            let arriving = self.pieces.iter().filter(|_| user.path == self.destination.path).flat_map(|piece| {
                Spot::all_named(&piece.home.path, &piece.home.file(), name)
                    .into_iter()
                    .filter(|it| encloses(&piece.range, &it.range))
            });
            let is_clause = |spot: &Spot| spot.text_before().ends_with("package ");
            own.chain(arriving)
                .any(|it| !is_clause(&it) && it.file.parsed().is_some_and(|file| !file.is_member_name(&it.range)))
        };
        let names = [usual.clone()].into_iter().chain((2..).map(|number| format!("{usual}{number}")));
        let local = names.into_iter().find(|name| !is_taken(name)).unwrap_or(usual);
        let is_of_types = like.is_some_and(|like| like.is_of_types);
        let binding = Binding {
            local: local.clone(),
            taken: Taken::Module,
            module: specifier,
            target: Some(module.clone()),
            manner: Manner::Plain,
            is_of_types,
        };
        if !self.work(user).bound.contains(&binding) {
            self.work(user).bound.push(binding);
        }
        Ok(local)
    }

    /// Lets `user`, in which the name stands bare at these `spots`, reach it in `home`.
    pub fn reach(
        &mut self,
        user: &Member,
        spots: &[Spot],
        home: &Member,
        (exported, is_type): (&str, bool),
    ) -> Result<(), Error> {
        let (module, Some(first)) = (self.module_of(home), spots.first()) else { return Ok(()) };
        if self.scopes.takes_names() {
            let specifier = self.specifier(user, &module, None).map_err(|reason| refusal(user, &reason))?;
            let (local, taken) = (first.name().to_owned(), Taken::Name(exported.to_owned()));
            self.work(user).bound.push(Binding {
                local,
                taken,
                module: specifier,
                target: Some(module),
                manner: Manner::Plain,
                is_of_types: is_type,
            });
            return Ok(());
        }
        let qualifier = self.qualifier(user, &module, None)?;
        spots.iter().for_each(|spot| self.replace(spot, spot.range.start..spot.range.start, format!("{qualifier}.")));
        Ok(())
    }

    /// In the spot's file.
    pub fn replace(&mut self, spot: &Spot, range: Range<usize>, text: String) {
        if let Some(parsed) = spot.file.parsed().cloned() {
            self.work(&Member { path: spot.path.clone(), parsed }).splices.push(Splice { range, text });
        }
    }

    /// The file with its imports changed and its names exported.
    pub fn finished(&self, work: &Work, mut file: File) -> Result<File, Error> {
        let failed = |cause: OpError| Error::Operation { path: work.member.path.to_string(), cause };
        let style = if work.member.parsed.imports().is_empty() { &self.source.parsed } else { &work.member.parsed };
        for (old, new) in &work.unbound {
            file = self.rebound(&work.member, file, (old, new.as_ref()), style).map_err(failed)?;
        }
        // Those for a type checker stand below the others.
        for binding in [false, true].iter().flat_map(|late| work.bound.iter().filter(|it| it.is_of_types == *late)) {
            file = self.scopes.bind(&file, binding, style).map_err(failed)?;
        }
        for name in &work.exported {
            if self.scopes.exported_as(file.tree().map_err(|it| failed(it.into()))?, name).is_none() {
                file = self.scopes.export(&file, name, style).map_err(|reason| refusal(&work.member, &reason))?;
            }
        }
        self.scopes.tidied(file).map_err(failed)
    }

    /// One that stands apart from the file's first imports, or has a comment, keeps its place.
    fn rebound(
        &self,
        member: &Member,
        file: File,
        (old, new): (&Binding, Option<&Binding>),
        style: &Parsed,
    ) -> Result<File, OpError> {
        let parsed = file.tree()?.clone();
        let all = self.scopes.bindings(&Importer { file: &parsed, ..self.scene.importer(member) });
        let is_alike = |it: &&Bound<'_>| {
            (&it.binding.module, &it.binding.taken, it.binding.manner) == (&old.module, &old.taken, old.manner)
        };
        let Some(bound) = all.iter().find(|it| it.binding == *old).or_else(|| all.iter().find(is_alike)) else {
            return Ok(file);
        };
        let statement = &bound.import.range;
        let is_below_code =
            parsed.outline().members(None).iter().any(|it| it.range.end < statement.start && it.body.is_some());
        let stays = !bound.import.is_top_level()
            || is_below_code
            || !parsed.source().ends_line(statement.end)
            || old.manner == Manner::Reexport;
        let is_alone = all.iter().filter(|other| other.import.range == *statement).count() == 1;
        match new {
            None => file.spliced(self.scopes.unbind(&parsed, bound)),
            Some(new) if !stays => self.scopes.bind(&file.spliced(self.scopes.unbind(&parsed, bound))?, new, style),
            Some(new) if is_alone => {
                file.spliced([Splice { range: statement.clone(), text: self.scopes.statement(new, style) }])
            }
            Some(new) => {
                let below = statement_below(&parsed, statement, &self.scopes.statement(new, style));
                file.spliced(self.scopes.unbind(&parsed, bound).into_iter().chain([below]))
            }
        }
    }
}

pub fn refusal(member: &Member, reason: &str) -> Error {
    Error::Refused(format!("{}: {reason}", member.path))
}
