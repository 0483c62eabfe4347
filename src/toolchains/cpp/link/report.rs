//! What a fault of the link counts for: an error only where the build would surely fail.

use std::collections::HashSet;
use std::path::Path;

use super::inquiry::Inquiry;
use super::suspects::{Fault, Suspects, Trouble};
use crate::check::{Assembly, Edit, Finding, Side};
use crate::toolchains::cpp::modules::{Order, View};
use crate::toolchains::cpp::symbols::{Name, Symbols};

pub struct Report<'a, 'w> {
    pub inquiry: &'w Inquiry<'a, 'w>,
    pub suspects: &'w Suspects,
    pub edit: &'w Edit<'a>,
    /// With the draft.
    pub view: &'w std::sync::Arc<View>,
    /// A build file has changed since the build was configured.
    pub is_outdated: bool,
}

/// Why a fault is not certain.
enum Doubt {
    /// There is none after all.
    Void,
    /// The reason, and the file to name if it is not the unit.
    Gap(String, Option<std::path::PathBuf>),
}

impl Report<'_, '_> {
    /// Each symbol once, by its gravest fault.
    pub async fn of(&self, mut faults: Vec<Fault>) -> Assembly {
        faults.sort_by_key(|fault| (fault.target.is_none(), fault.trouble.clone()));
        let (mut assembly, mut told) = (Assembly::default(), HashSet::new());
        for fault in &faults {
            let unit = self.source(fault.trouble.objects()[0]);
            // A constructor has two symbols.
            let name = Name::of(&fault.symbol).to_string();
            match self.doubt(fault).await {
                _ if told.contains(&name) => {}
                Some(Doubt::Void) => {}
                Some(Doubt::Gap(reason, file)) => assembly.gaps.push((reason, file.unwrap_or_else(|| unit.to_owned()))),
                None => {
                    assembly.findings.extend(self.finding(fault));
                    told.insert(name);
                }
            }
        }
        assembly
    }

    fn source(&self, object: usize) -> &Path {
        &self.inquiry.tables.objects[object].source
    }

    fn show(&self, object: usize) -> String {
        self.edit.texts[1].snapshot.boundary().show(self.source(object))
    }

    async fn doubt(&self, fault: &Fault) -> Option<Doubt> {
        let (Inquiry { tables, targets, leads, .. }, name) = (self.inquiry, Name::of(&fault.symbol));
        let gap = |reason: String| Some(Doubt::Gap(reason, None));
        let (was_lost, target) = (self.suspects.lost.contains_key(&fault.symbol), fault.target.map(|it| &targets[it]));
        let user = match fault.trouble {
            Trouble::Unreadable(_) => {
                return gap("the link was not checked against a unit that does not compile here".to_owned());
            }
            Trouble::OutOfOrder(_) => {
                return gap(format!(
                    "{name} is defined in a library that is linked before its user, which GNU ld refuses"
                ));
            }
            Trouble::Twice(_) if self.is_outdated && target.is_some() => {
                return gap(format!("{name} is defined twice, unless the changed build files keep the two apart"));
            }
            Trouble::Twice(_) => return None,
            Trouble::Undefined(user) => user,
        };
        // The build still lists a deleted source, and the reply says so.
        if name.own() == "main"
            && self
                .suspects
                .lost
                .get("main")
                .into_iter()
                .flatten()
                .any(|it| !self.edit.texts[1].has_file(self.source(*it)))
        {
            return Some(Doubt::Void);
        }
        // An older source that the build leaves out, such as another platform's, is not where a definition has gone.
        for unlisted in
            leads.unlisted_definers(&name).into_iter().filter(|file| !was_lost || !self.view.sources.is_left_out(file))
        {
            let symbols = self.view.compile(&Order::of(unlisted)).await.ok().and_then(|it| self.view.symbols(&it));
            if symbols.is_some_and(|symbols| symbols.defined.contains_key(&fault.symbol)) {
                let reason = "a definition lies only in a source that the build lacks; configure it again with that";
                return Some(Doubt::Gap(reason.to_owned(), Some(unlisted.to_path_buf())));
            }
        }
        let (place, target) = fault.target.zip(target)?;
        let (provided, is_ours) = (&self.inquiry.provided[&place], was_lost || leads.is_ours_with_its_owner(&name));
        let is_unread =
            |object: &usize| self.inquiry.reaches[place].contains(object) && tables.get(*object, Side::After).is_none();
        let is_textless = |object: &usize| !self.edit.texts[1].has_file(self.source(*object));
        let mut unread =
            self.inquiry.possible_definers(&name).into_iter().chain((0..tables.objects.len()).filter(is_textless));
        let could_lie_in = |what: &str| gap(format!("no definition of {name} was found; it could lie in {what}"));
        let may_be_the_runtimes =
            provided.lacks_runtime && !fault.symbol.starts_with("_Z") && !fault.symbol.starts_with('?');
        match () {
            () if !is_ours && (target.rules.is_guessed || provided.lacks_runtime) => Some(Doubt::Void),
            () if target.rules.is_guessed && !was_lost => {
                could_lie_in("a library, since the build does not say what it links")
            }
            () if may_be_the_runtimes => could_lie_in("the compiler's own libraries, which cannot be read"),
            () if !provided.unreadable.is_empty() => {
                could_lie_in(&format!("{}, which cannot be read", provided.unreadable.join(" or ")))
            }
            () if tables.objects[user].command.is_foreign && name.is_arithmetic() => {
                gap(format!("{name} needs the maths library, unless the compiler works it out; link that with -lm"))
            }
            () if self.is_outdated => could_lie_in("what the changed build files add; configure again"),
            () if target.rules.drops_unused && name.own() != "main" => {
                gap(format!("{name} is used and defined nowhere; the link fails unless it drops that use as dead code"))
            }
            () if tables.get(user, Side::Before).is_none() => {
                gap(format!("{name} is defined nowhere, and used by a unit that did not compile before"))
            }
            () => could_lie_in(&format!("{}, which does not compile here", self.show(unread.find(is_unread)?))),
        }
    }

    fn finding(&self, fault: &Fault) -> Option<Finding> {
        let (name, objects) = (Name::of(&fault.symbol), fault.trouble.objects());
        let target = fault.target.map(|target| &self.inquiry.targets[target].name);
        let message = match (&fault.trouble, target) {
            (Trouble::Twice([first, second]), _) => {
                format!("multiple definition of {name}: {} and {} each have one", self.show(*first), self.show(*second))
            }
            (_, Some(target)) => format!("undefined reference to {name}: nothing that {target} links defines it"),
            (_, None) => format!("undefined reference to {name}: no unit defines it"),
        };
        let mut defined = self.inquiry.tables.all(Side::After).into_iter().flatten().flat_map(Symbols::strong);
        let has_namesake =
            objects.len() == 1 && defined.any(|it| *it != fault.symbol && Name::of(it).path == name.path);
        let message =
            if has_namesake { format!("{message}; a namesake has other parameters or linkage") } else { message };
        let (texts, is_twice) = (self.edit.texts[1], objects.len() > 1);
        let units = || objects.iter().map(|object| &self.inquiry.tables.objects[*object].source);
        let mut places = Vec::from_iter(
            units().filter_map(|unit| self.inquiry.leads.place(unit, &name, is_twice)).map(|(it, at)| (&**it, at)),
        );
        places.sort_by_key(|(file, _)| !texts.overlays.contains_key(*file));
        places.extend(units().map(|unit| &**unit).chain(texts.overlays.keys().map(|it| &**it)).map(|file| (file, 0)));
        let finding = places.into_iter().find_map(|(file, at)| {
            let path = texts.snapshot.boundary().resolve(file).ok()?;
            let file = self.edit.draft.read(&texts.snapshot.reader, &path).ok()?;
            Some(Finding { code: Some("link".to_owned()), ..Finding::error(&path, &file, at..at, &message) })
        })?;
        Some(if target.is_some() { finding } else { finding.lightened("no link fails by this yet") })
    }
}
