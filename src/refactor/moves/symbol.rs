//! Moving a definition to another file, with what it needs and with its users.

use super::pieces::definitions;
use super::plan::{Plan, refusal};
use super::scene::{Member, Scene};
use crate::error::{Error, tree_of};
use crate::files::WorkspacePath;
use crate::ops::File;
use crate::refactor::drafting::Drafting;
use crate::text::Source;
use crate::toolchains::Scopes;

impl Drafting<'_> {
    pub async fn move_symbol(&mut self, path: &WorkspacePath, target: &str, to: &WorkspacePath) -> Result<(), Error> {
        let source =
            Member { path: path.clone(), parsed: tree_of(path, &self.draft.open_existing(self.reader(), path)?)? };
        let Some(mover) = self.movers.iter().find(|mover| mover.owns(path)) else {
            let language = source.parsed.language().name;
            return Err(refusal(
                &source,
                &format!("no server or toolchain moves a symbol of {language}; use delete_symbol and add_top_level"),
            ));
        };
        if to == path || !mover.owns(to) {
            return Err(refusal(&source, &format!("`to` must be another file of its language, which {to} is not")));
        }
        self.navigator.server(path).await?;
        self.draft.ensure_no_publishing(self.navigator.boundary(), path, to)?;
        let scene = Scene::new(self.navigator, &**mover, path).await?;
        let is_new = !self.draft.has_file(to);
        let files = match mover.scopes() {
            Some(scopes) => self.move_among_scopes(&scene, scopes, &source, target, to).await?,
            None => self.move_among_units(&scene, &source, target, to).await?,
        };
        let first = self.draft.source_of(path);
        for (changed, mut file) in files {
            if is_new && changed == *to {
                file = File::new(to, Source::new(source.parsed.source().with_line_ends(file.source().text())));
            }
            let change = self.draft.put(self.reader(), &changed, file)?;
            change.source = change.source.take().or(first.clone().filter(|_| change.before.is_none()));
            self.draft.unsettled.rewritten.insert(changed);
        }
        let left = self.draft.read(self.reader(), path)?;
        if left.parsed().is_some_and(|it| it.outline().symbols().is_empty() && it.imports().is_empty()) {
            self.draft.notes.push(format!("{path} defines nothing any more"));
        }
        self.draft.unsettled.arrivals.insert(to.clone());
        Ok(())
    }

    /// The file, or a new one that has the source's licence and this `opening`.
    pub(super) fn destination(
        &mut self,
        source: &Member,
        to: &WorkspacePath,
        opening: impl FnOnce() -> Result<String, String>,
    ) -> Result<Member, Error> {
        let file = if self.draft.has_file(to) {
            self.draft.open_existing(self.reader(), to)?
        } else {
            let opening = opening().map_err(|reason| refusal(source, &reason))?;
            let gap = if opening.is_empty() { "\n" } else { "\n\n" };
            let licence = source.parsed.licence().map(|licence| licence.replace('\r', "") + gap).unwrap_or_default();
            File::new(to, Source::new(licence + &opening))
        };
        Ok(Member { path: to.clone(), parsed: tree_of(to, &file)? })
    }

    async fn move_among_scopes(
        &mut self,
        scene: &Scene<'_>,
        scopes: &dyn Scopes,
        source: &Member,
        target: &str,
        to: &WorkspacePath,
    ) -> Result<Vec<(WorkspacePath, File)>, Error> {
        let symbols = definitions(source, target)?;
        let destination = self.destination(source, to, || scopes.opening(&scene.importer(source), to))?;
        let is_type = symbols.iter().all(|it| scopes.is_only_for_types(&source.parsed, it));
        let name = symbols[0].name.clone();
        let mut plan = Plan { name, is_type, ..Plan::new(scene, scopes, [source.clone(), destination]) };
        plan.gather(&symbols)?;
        plan.supply_needs().await?;
        plan.mend_users().await?;
        for (path, work) in plan.works.iter().filter(|_| scopes.exports_by_spelling()) {
            let private = work.exported.iter().filter(|name| scopes.exported_as(&work.member.parsed, name).is_none());
            self.draft.unsettled.private.extend(private.map(|name| (path.clone(), name.clone())));
        }
        self.report_on(&plan, &source.spot(symbols[0].name_range.clone()));
        plan.carry_out()
    }
}
