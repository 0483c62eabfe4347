//! Moving a C or C++ definition. Out of a header or an interface and into a source file, a function leaves its declaration.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::plan::refusal;
use super::scene::{Member, Scene};
use super::symbol::{ensure_portable, without};
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::navigate::{Found, Spot};
use crate::ops::{File, OpError};
use crate::refactor::drafting::Drafting;
use crate::syntax::{ImportKind, Kind, Symbol, encloses};
use crate::text::{Splice, take_spliced};
use crate::toolchains::Model;
use crate::toolchains::cpp::moving::{self, Role, Surroundings};

struct Move<'a> {
    scene: &'a Scene<'a>,
    source: &'a Member,
    destination: Member,
    /// Of the source, and of the destination.
    roles: [Role; 2],
    symbol: &'a Symbol,
    around: Surroundings,
    /// What leaves the source, and what is changed there.
    removed: Option<Range<usize>>,
    splices: Vec<Splice>,
    /// By file, the lines that it must include or import.
    imports: BTreeMap<WorkspacePath, Vec<String>>,
}

impl Drafting<'_> {
    pub(super) async fn move_among_units(
        &mut self,
        scene: &Scene<'_>,
        source: &Member,
        target: &str,
        to: &WorkspacePath,
    ) -> Result<Vec<(WorkspacePath, File)>, Error> {
        let (file, role) = (&*source.parsed, Role::of(&source.path, &source.parsed));
        let symbol = file.outline().resolve(target).or_else(|cause| {
            let defined = Spot::of_function(&source.path, source.file(), target).ok();
            let defined = defined.and_then(|it| file.outline().symbols().iter().find(|own| own.name_range == it.range));
            defined.ok_or(Error::Target { path: source.path.to_string(), cause })
        })?;
        let is_new = !self.draft.has_file(to);
        let destination = self.destination(source, to, || moving::opening(to, &role))?;
        let (roles, around) = ([role, Role::of(to, &destination.parsed)], Surroundings::of(file, symbol));
        let (removed, splices, imports) = Default::default();
        let mut plan = Move { scene, source, destination, roles, symbol, around, removed, splices, imports };
        ensure_portable(source, &symbol.range)?;
        if let Some(condition) = &plan.around.condition {
            return Err(plan.refusal(&format!("it stands under `{condition}`")));
        } else if file.is_in_doubt(symbol, &symbol.range)
            || !file.declared_with(symbol).is_empty()
            || symbol.kind == Kind::Module
        {
            return Err(plan.refusal(
                "it is not one whole definition: a macro or an #if cuts across it, or it declares several names",
            ));
        }
        let has_body = symbol.kind.is_callable() && symbol.body.is_some();
        let text = if has_body && plan.roles[0].is_shared() && !plan.roles[1].is_shared() {
            plan.outline().await?
        } else {
            plan.take_whole().await?
        };
        if is_new && plan.roles[1] != Role::Header {
            self.draft.notes.push(format!("{to} is new, and the build must list it"));
        }
        plan.carry_out(&text)
    }
}

impl Move<'_> {
    fn refusal(&self, reason: &str) -> Error {
        refusal(
            self.source,
            &format!("`{}` cannot move to {}, since {reason}", self.symbol.name, self.destination.path),
        )
    }

    /// Gives the definition for the source file.
    async fn outline(&mut self) -> Result<String, Error> {
        let (file, symbol) = (&*self.source.parsed, self.symbol);
        let outlined = moving::outlined(file, symbol, &self.around)
            .map_err(|it| self.refusal(&format!("{it}, and its users need its body")))?;
        if let Some(module) = self.roles[0].module().filter(|module| self.roles[1].module() != Some(module)) {
            return Err(self.refusal(&format!("that is no unit of the module {module}")));
        }
        let is_declaration = |other: &&Symbol| {
            other.body.is_none() && other.kind.is_callable() && file.declare_one_function(symbol, other)
        };
        let declarations = Vec::from_iter(file.outline().symbols().iter().filter(is_declaration));
        for declaration in &declarations {
            self.splices.extend(moving::without_inline(file, declaration, declaration.kind == Kind::Method));
        }
        let is_declared = !symbol.owner.is_empty()
            || declarations.iter().any(|it| it.range.start < symbol.range.start && it.parent == symbol.parent);
        let comment = file.with_leading_comment(symbol.range.start)..symbol.range.start;
        if is_declared {
            self.removed = Some(comment.start..symbol.range.end);
        } else {
            self.splices.push(Splice { range: symbol.range.clone(), text: outlined.declaration });
        }
        self.supply_needs(true).await?;
        let above = if is_declared {
            &file.text()[file.source().line_start(comment.start)..file.source().line_start(comment.end)]
        } else {
            ""
        };
        Ok(format!("{above}{}", outlined.definition))
    }

    async fn take_whole(&mut self) -> Result<String, Error> {
        let (file, symbol) = (&*self.source.parsed, self.symbol);
        if let Some(class) = self.around.classes.last() {
            return Err(self.refusal(&format!(
                "it is a member of `{class}`, and only a body can leave its class, for a source file"
            )));
        } else if let Some(parent) = file.outline().parent(symbol).filter(|parent| parent.kind != Kind::Module) {
            return Err(self.refusal(&format!("it lies inside `{}`", parent.name)));
        }
        let range = file.with_leading_comment(symbol.range.start)..file.skip_trailing_comments(symbol.range.end);
        self.removed = Some(range.clone());
        self.supply_needs(false).await?;
        self.supply_users(&range).await?;
        let is_function = symbol.kind.is_callable() && symbol.body.is_some();
        let mut marks = Vec::from_iter(
            (is_function && self.roles[1] == Role::Header).then(|| moving::inlined(file, symbol)).flatten(),
        );
        let is_marked = file.text()[symbol.range.clone()].starts_with("export ");
        match (self.around.is_exported && matches!(self.roles[1], Role::Interface(_)), is_marked) {
            (true, false) => {
                marks.push(Splice { range: symbol.range.start..symbol.range.start, text: "export ".to_owned() })
            }
            (false, true) => marks
                .push(Splice { range: symbol.range.start..symbol.range.start + "export ".len(), text: String::new() }),
            _ => {}
        }
        Ok(format!("{}{}", file.source().indentation_at(range.start), take_spliced(file.text(), range, &mut marks)))
    }

    /// Has the destination include or import what declares the names of the moving code.
    async fn supply_needs(&mut self, needs_source: bool) -> Result<(), Error> {
        let (source, navigator, range) = (self.source, self.scene.navigator, &self.symbol.range);
        let (mut homes, mut needs_source) = (BTreeSet::<PathBuf>::new(), needs_source);
        for spot in source.parsed.identifiers().filter(|it| encloses(range, it)).map(|it| source.spot(it)) {
            let sites =
                Found::from_server(navigator.ask(&spot.path, "textDocument/declaration", spot.params()).await?).sites;
            let is_outside = |site: &&crate::navigate::Site| {
                navigator.spot_at(site).is_none_or(|it| it.path != source.path || !encloses(range, &it.range))
            };
            let is_own = |site: &crate::navigate::Site| {
                navigator.spot_at(site).is_some_and(|it| {
                    it.declared().is_some_and(|it| it.kind == Kind::Module) || it.line().starts_with("using ")
                })
            };
            for site in sites.iter().filter(is_outside).filter(|site| !is_own(site)) {
                if site.path != *source.path {
                    homes.insert(site.path.clone());
                } else if spot.name() == self.symbol.name && self.symbol.owner.is_empty() {
                    // Its own earlier declaration is none that it needs.
                } else if self.roles[0].is_shared() {
                    needs_source = true;
                } else {
                    return Err(self.refusal(&format!(
                        "it uses `{}`, which only {} declares; move that to a header first",
                        spot.name(),
                        navigator.place(site)
                    )));
                }
            }
        }
        let destination = self.destination.clone();
        if needs_source {
            self.supply(&destination, source, &self.roles[0].clone(), false)?;
        }
        // A header's includes come with it. Those of a module's global fragment do not.
        if !needs_source || self.roles[0] != Role::Header {
            let lines = self.imports_giving(&homes);
            self.imports.entry(destination.path).or_default().extend(lines);
        }
        Ok(())
    }

    /// Those through which the source sees one of `homes`. Where none can be told to, all of them.
    fn imports_giving(&self, homes: &BTreeSet<PathBuf>) -> Vec<String> {
        let (importer, graph) = (self.scene.importer(self.source), &self.scene.graph);
        let own: Arc<Path> = self.destination.path.to_path_buf().into();
        let seen = self.included_by(&own);
        let missing = Vec::from_iter(homes.iter().filter(|home| !seen.contains(home.as_path())));
        let is_import = |it: &&crate::syntax::Import| !it.nested && !it.conditional;
        let lines = Vec::from_iter(importer.file.imports().iter().filter(is_import).map(|import| {
            let written = if import.kind == ImportKind::Include {
                import.module.clone()
            } else {
                format!("import {}", import.module)
            };
            let target = importer.target_of(&written).or_else(|| {
                graph
                    .links(importer.path)
                    .iter()
                    .find(|it| it.written.ends_with(&written) && import.kind != ImportKind::Include)?
                    .target()
                    .cloned()
            });
            let gives = |home: &Path| {
                home.ends_with(&import.module)
                    || target.iter().any(|it| graph.seen_from([it]).iter().any(|seen| ***seen == *home))
            };
            (import, Vec::from_iter(missing.iter().map(|home| gives(home))), target)
        }));
        let is_unexplained = (0..missing.len()).any(|home| lines.iter().all(|(_, gives, _)| !gives[home]));
        let is_same_module = self.roles[0].module().is_some() && self.roles[0].module() == self.roles[1].module();
        let mut wanted = Vec::new();
        for (index, (import, gives, target)) in lines.iter().enumerate() {
            let is_first_to_give =
                (0..missing.len()).any(|home| gives[home] && lines[..index].iter().all(|it| !it.1[home]));
            let is_there = target.as_ref().is_some_and(|it| seen.contains(&**it))
                || import.kind != ImportKind::Include
                    && is_same_module
                    && self.roles[0].is_shared()
                    && !self.roles[1].is_shared();
            if (is_first_to_give || is_unexplained) && !is_there {
                let written = importer.file.text()[import.range.clone()].trim_start_matches("export ");
                let line =
                    match target.as_ref().filter(|_| written.contains('"') && importer.path.parent() != own.parent()) {
                        Some(header) => moving::include_of(&own, header, &self.models()),
                        None => written.to_owned(),
                    };
                wanted.push(line);
            }
        }
        wanted
    }

    /// The file, and those whose text it compiles.
    fn included_by<'s>(&'s self, file: &'s Arc<Path>) -> HashSet<&'s Path> {
        let (mut seen, mut pending) = (HashSet::from([&**file]), vec![&**file]);
        while let Some(next) = pending.pop() {
            let included =
                self.scene.graph.links(next).iter().filter(|link| link.at.is_some()).filter_map(|link| link.target());
            pending.extend(included.map(|it| &**it).filter(|it| seen.insert(it)));
        }
        seen
    }

    fn models(&self) -> Vec<Model> {
        let users = self.scene.graph.links_to(&self.source.path).filter(|(_, link)| link.at.is_some());
        let users = users.map(|(user, it)| Model {
            importer: user.to_path_buf(),
            written: it.written.to_string(),
            target: self.source.path.to_path_buf(),
        });
        [&self.destination, self.source].iter().flat_map(|it| self.scene.importer(it).models()).chain(users).collect()
    }

    /// Lets `user` see what a header or an interface declares.
    fn supply(&mut self, user: &Member, provider: &Member, role: &Role, passes_on: bool) -> Result<(), Error> {
        let own = Role::of(&user.path, &user.parsed);
        let line = match role {
            Role::Header if self.included_by(&user.path.to_path_buf().into()).contains(&*provider.path) => {
                return Ok(());
            }
            Role::Header => moving::include_of(&user.path, &provider.path, &self.models()),
            Role::Interface(name) if own == Role::Source(Some(name.clone())) => return Ok(()),
            Role::Interface(name) if own.module() == role.module() && name.contains(':') => {
                format!("import {};", &name[name.find(':').unwrap_or(0)..])
            }
            Role::Interface(_) => format!("import {};", role.module().unwrap_or_default()),
            Role::Source(_) => {
                return Err(self.refusal(&format!("{} uses it, and cannot see into a source file", user.path)));
            }
        };
        let passes_on = passes_on && matches!((&own, role), (Role::Interface(_), Role::Interface(_)));
        self.imports.entry(user.path.clone()).or_default().push(if passes_on {
            format!("export {line}")
        } else {
            line
        });
        Ok(())
    }

    async fn supply_users(&mut self, range: &Range<usize>) -> Result<(), Error> {
        let (source, destination, symbol) = (self.source, self.destination.clone(), self.symbol);
        let uses = self.scene.navigator.cpp_uses(&source.spot(symbol.name_range.clone())).await?;
        if uses.unasked > 0 {
            return Err(Error::Late(
                "the time limit left files unsearched, and nothing was moved; send the call again".to_owned(),
            ));
        }
        let spots = uses
            .spots
            .into_iter()
            .chain(uses.unresolved)
            .filter(|it| it.path != source.path || !encloses(range, &it.range));
        let spots = Vec::from_iter(spots.filter(|it| it.path != destination.path));
        let is_declared =
            |spot: &Spot| spot.declared().is_some_and(|it| it.name == symbol.name && !symbol.kind.is_type());
        if !self.roles[1].is_shared()
            && !self.around.is_internal
            && !self.around.is_template
            && !self.roles[0].is_shared()
            && !symbol.kind.is_type()
        {
            // The linker finds it, for each file that has a declaration.
            let is_used = spots.iter().any(|it| it.path == source.path) && symbol.owner.is_empty();
            if is_used && !spots.iter().any(is_declared) {
                if !symbol.kind.is_callable() {
                    return Err(self.refusal(&format!("{} uses it, and no header declares it", source.path)));
                }
                self.removed = None;
                self.splices.push(Splice {
                    range: range.clone(),
                    text: moving::declaration_of(&source.parsed, symbol, Vec::new()),
                });
            }
            return Ok(());
        }
        let mut users = BTreeSet::from_iter(spots.iter().filter(|it| !is_declared(it)).map(|it| it.path.clone()));
        let keeps_export = self.around.is_exported && matches!(self.roles[1], Role::Interface(_));
        if users.remove(&source.path) || keeps_export {
            self.supply(source, &destination, &self.roles[1].clone(), self.around.is_exported)?;
            users.retain(|_| !self.roles[0].is_shared());
        }
        for path in users {
            let node: Arc<Path> = path.to_path_buf().into();
            let sees_source = self.scene.graph.seen_from([&node]).iter().any(|it| ***it == *source.path);
            if sees_source || !self.roles[0].is_shared() {
                self.supply(&self.scene.member(&path)?, &destination, &self.roles[1].clone(), false)?;
            }
        }
        Ok(())
    }

    fn carry_out(mut self, text: &str) -> Result<Vec<(WorkspacePath, File)>, Error> {
        let failed = |path: &WorkspacePath, cause: OpError| Error::Operation { path: path.to_string(), cause };
        let left = without(self.source, std::mem::take(&mut self.splices), Vec::from_iter(self.removed.take()));
        let mut files = BTreeMap::from([
            (self.source.path.clone(), left.map_err(|it| failed(&self.source.path, it))?),
            (self.destination.path.clone(), self.arrived(text).map_err(|it| failed(&self.destination.path, it))?),
        ]);
        for (path, lines) in &self.imports {
            let file = files.remove(path).map_or_else(|| self.scene.navigator.read(path), Ok)?;
            files.insert(
                path.clone(),
                lines.iter().try_fold(file, |file, line| file.with_import(line)).map_err(|it| failed(path, it))?,
            );
        }
        Ok(files.into_iter().collect())
    }

    /// In the last block of its namespace, or in a new one. A definition that no header declares goes above its first use.
    fn arrived(&self, text: &str) -> Result<File, OpError> {
        let (file, parsed, is_shared) = (self.destination.file(), &*self.destination.parsed, self.roles[1].is_shared());
        let is_wanted = |line: &str| !is_shared && !parsed.text().contains(line);
        let (outline, path) = (parsed.outline(), self.around.namespace_path());
        let is_use = |range: &Range<usize>| {
            parsed.text()[range.clone()] == self.symbol.name
                && self.symbol.owner.is_empty()
                && self.around.classes.is_empty()
        };
        let user = parsed.identifiers().filter(is_use).find_map(|range| {
            std::iter::successors(outline.enclosing(range.start), |it| outline.parent(it))
                .take_while(|it| it.kind != Kind::Module)
                .last()
        });
        let user = user.filter(|_| is_shared || !self.symbol.kind.is_callable() || self.around.is_internal);
        let path_of = |symbol: Option<&Symbol>| Some(symbol.map(|it| outline.path(it)).unwrap_or_default());
        let has_usings = self.around.usings.iter().any(|(_, line)| is_wanted(line));
        let is_home = |it: &&Symbol| {
            it.kind == Kind::Module && path_of(Some(it)) == path && Surroundings::of(parsed, it).condition.is_none()
        };
        match (user, outline.symbols().iter().rfind(is_home).filter(|_| !has_usings)) {
            (Some(user), _) if path_of(outline.parent(user)) == path => {
                file.with_definition_before(user.range.start, text)
            }
            (Some(user), _) => file.with_definition_before(
                parsed.top_level_statement(user.range.clone()).start,
                &self.wrapped(text, is_wanted),
            ),
            (None, Some(block)) => file.with_definition(Some(&outline.target(block)), text),
            (None, None) => file.with_definition(None, &self.wrapped(text, is_wanted)),
        }
    }

    fn wrapped(&self, text: &str, is_wanted: impl Fn(&str) -> bool) -> String {
        self.around.wrapped(&crate::ops::fitted_definition(&self.source.parsed, &self.around.margin, text), is_wanted)
    }
}
