//! Moving a C or C++ definition. Out of a header or an interface and into a source file, a function leaves its declaration.

mod arrival;
mod includes;
mod meanings;
mod supply;

use std::collections::BTreeMap;
use std::ops::Range;

use super::pieces::{ensure_portable, without};
use super::scene::{Member, Scene};
use crate::error::Error;
use crate::files::{Apart, WorkspacePath};
use crate::navigate::Spot;
use crate::ops::{File, OpError};
use crate::refactor::drafting::Drafting;
use crate::syntax::{Import, Kind, Symbol};
use crate::text::{Splice, take_spliced};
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
    /// The destination must see the source.
    needs_source: bool,
    apart: Vec<Apart>,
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
        let destination = self.destination(source, to, || moving::opening(to, (&source.path, file), &role))?;
        let (roles, around) = ([role, Role::of(to, &destination.parsed)], Surroundings::of(file, symbol));
        let (removed, splices, imports, needs_source, apart) = Default::default();
        let mut plan =
            Move { scene, source, destination, roles, symbol, around, removed, splices, imports, needs_source, apart };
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
        let (files, mut overlays) = (plan.carry_out(&text)?, self.navigator.overlays.clone());
        overlays.extend(files.iter().map(|(path, file)| (path.to_path_buf(), Some(file.source().clone()))));
        plan.ensure_same_meaning(overlays).await?;
        self.draft.unsettled.apart.extend(plan.apart);
        Ok(files)
    }
}

impl Move<'_> {
    fn refusal(&self, reason: &str) -> Error {
        Error::Refused(self.reason(reason))
    }

    fn reason(&self, cause: &str) -> String {
        format!("{}: `{}` cannot move to {}, since {cause}", self.source.path, self.symbol.name, self.destination.path)
    }

    fn stays_exported(&self) -> bool {
        self.around.is_exported && matches!(self.roles[1], Role::Interface(_))
    }

    /// In a header or an interface, a class ends with the members that are defined right below it.
    fn end(&self) -> usize {
        let (file, symbol) = (&*self.source.parsed, self.symbol);
        let is_member =
            |it: &&Symbol| self.roles[0].is_shared() && it.parent == symbol.parent && it.owner == [&*symbol.name];
        let members = file.outline().symbols().iter().filter(is_member);
        members.fold(
            symbol.range.end,
            |end, next| if next.range.start == file.skip_trivia(end) { next.range.end } else { end },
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
        if self.roles[1].is_shared() && self.around.is_internal {
            if moving::has_state(file, symbol) {
                return Err(self.refusal("each unit would get a copy of its state; give it external linkage first"));
            }
            self.around.namespaces.retain(|opening| opening != "namespace");
        }
        let range = file.with_leading_comment(symbol.range.start)..file.skip_trailing_comments(self.end());
        self.removed = Some(range.clone());
        self.supply_needs(false).await?;
        self.supply_users(&range).await?;
        let is_function = symbol.kind.is_callable() && symbol.body.is_some();
        let mut marks = Vec::from_iter(
            (is_function && self.roles[1] == Role::Header).then(|| moving::inlined(file, symbol)).flatten(),
        );
        let is_marked = file.text()[symbol.range.clone()].starts_with("export ");
        match (self.stays_exported() && !self.arrives_in_export(), is_marked) {
            (true, false) => {
                marks.push(Splice { range: symbol.range.start..symbol.range.start, text: "export ".to_owned() })
            }
            (false, true) => marks
                .push(Splice { range: symbol.range.start..symbol.range.start + "export ".len(), text: String::new() }),
            _ => {}
        }
        Ok(format!("{}{}", file.source().indentation_at(range.start), take_spliced(file.text(), range, &mut marks)))
    }

    fn carry_out(&mut self, text: &str) -> Result<Vec<(WorkspacePath, File)>, Error> {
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
                lines.iter().try_fold(file, |file, line| with_line(&file, line)).map_err(|it| failed(path, it))?,
            );
        }
        Ok(files.into_iter().collect())
    }
}

/// An import that the file has already only gains its `export`.
fn with_line(file: &File, line: &str) -> Result<File, OpError> {
    let parsed = file.tree()?;
    let is_plain_form = |it: &&Import| line.strip_prefix("export ") == Some(parsed.text()[it.range.clone()].trim());
    match parsed.imports().iter().find(is_plain_form) {
        Some(plain) => {
            file.spliced([Splice { range: plain.range.start..plain.range.start, text: "export ".to_owned() }])
        }
        None => file.with_import(line),
    }
}
