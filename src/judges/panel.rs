//! Which of a project's own judges a draft gets, and whether each may run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::appointment::{Appointer, Appointment, Listed, Need, Occasion};
use super::commands::{self, Proofreader};
use super::mirror_judge::MirrorJudge;
use super::mirrors::Mirrors;
use super::trust::{Grant, SETTINGS, Trust};
use crate::check::{Checker, Judge, OwnJudge, Rank, Reserve};
use crate::files::{Boundary, Draft, Overlays, Snapshot, Texts};
use crate::lsp::Supervisor;
use crate::process::{Launcher, Variables};

pub struct Panel {
    pub trust: Arc<Trust>,
    pub mirrors: Arc<Mirrors>,
    pub supervisor: Arc<Supervisor>,
    pub appointers: Vec<Arc<dyn Appointer>>,
}

#[derive(Default)]
pub struct Convened<'a> {
    pub judges: Vec<OwnJudge<'a>>,
    /// Of those that trust would add.
    pub notes: Vec<String>,
}

/// An appointment, with what it takes to run it.
struct Seat {
    appointment: Appointment,
    top: PathBuf,
    refusal: Option<String>,
    is_trusted: bool,
}

impl Panel {
    /// False where it is plain, with no look at the workspace, that a file of no toolchain has no judge.
    pub fn may_judge(&self, boundary: &Boundary, path: &Path) -> bool {
        let mut folders = path.ancestors().skip(1).take_while(|folder| boundary.folder_of(folder).is_some());
        path.ends_with(SETTINGS)
            || folders.any(|folder| folder.join(SETTINGS).exists())
            || boundary.folder_of(path).is_some_and(|folder| self.trust.holds(folder))
    }

    /// `variables` are the caller's.
    pub async fn convene<'a>(
        &'a self,
        snapshot: &'a Snapshot,
        checker: &Checker,
        draft: &Draft,
        variables: &Variables,
    ) -> Convened<'a> {
        let (mut convened, boundary) = (Convened::default(), snapshot.boundary());
        for path in draft.paths().filter(|path| ***path == *snapshot.top_of(path).join(SETTINGS)) {
            let (name, subject, own) = (SETTINGS.to_owned(), path.clone(), path.clone());
            let (judge, covers) = (Box::new(Proofreader), Box::new(move |path: &Path| *path == *own));
            let (rank, files) = (Rank::After, Vec::new());
            convened.judges.push(OwnJudge {
                judge,
                name,
                subject,
                rank,
                covers,
                files,
                is_eager: false,
                reserve: None,
            });
        }
        for seat in self.seats(snapshot, checker, draft).await {
            let Ok(subject) = boundary.resolve(&seat.appointment.subject) else { continue };
            if let Some(refusal) = seat.refusal.as_ref().filter(|_| seat.appointment.need == Need::TrustToImprove) {
                let name = &seat.appointment.name;
                convened.notes.push(format!("the project's own checker is {name}, which was not run; {refusal}"));
                continue;
            }
            let program = match &seat.refusal {
                Some(refusal) => Err(format!("{} was not run; {refusal}", seat.appointment.name)),
                None => self.program(&seat.appointment).await,
            };
            let Seat { appointment: Appointment { name, rank, covers, is_eager, procedure, .. }, top, .. } = seat;
            // Nothing else knows what a declared judge reads.
            let listed = (matches!(rank, Rank::After) && program.is_ok()).then(|| snapshot.listing().files.values());
            let listed = listed.into_iter().flatten().filter(|entry| !entry.ignored && covers(&entry.path));
            let files = listed.map(|entry| boundary.listed(&entry.path)).collect();
            let judge = |name: &str, procedure| {
                Box::new(MirrorJudge {
                    name: name.to_owned(),
                    subject: subject.clone(),
                    top: top.clone(),
                    program: program.clone(),
                    procedure,
                    appointers: if seat.is_trusted { &self.appointers } else { &[] },
                    variables: variables.clone(),
                    mirrors: &self.mirrors,
                    snapshot,
                    reports: Default::default(),
                })
            };
            let reserve = procedure.reserve().map(|(name, other)| Reserve { judge: judge(&name, other), name });
            let judge = judge(&name, procedure);
            convened.judges.push(OwnJudge { judge, name, subject, rank, covers, files, is_eager, reserve });
        }
        convened
    }

    /// The server's judge, with the toolchains' reviewers behind it.
    pub fn reviewed<'a>(&'a self, first: impl Judge + 'a, snapshot: &'a Snapshot) -> Box<dyn Judge + 'a> {
        self.appointers.iter().fold(Box::new(first), |judge, appointer| appointer.reviewer(judge, snapshot))
    }

    /// Those of the root, as they are with trust. Runs none of them.
    pub async fn list(&self, snapshot: &Snapshot, checker: &Checker) -> Vec<Listed> {
        let (root, disk) = (snapshot.boundary().root(), Overlays::new());
        let files = snapshot.listing().files.values().filter(|entry| !entry.ignored).map(|entry| &*entry.path);
        let files = BTreeSet::from_iter(files.filter(|path| snapshot.top_of(path) == root));
        let worktree = snapshot.worktree_of(root);
        let texts = [Texts { snapshot, overlays: &disk, worktree: worktree.as_deref() }; 2];
        let (touched, grants) = (Vec::from_iter(files), self.trust.grants(root).unwrap_or_default());
        let occasion = Occasion { top: root, texts, touched, draft: None, is_trusted: true, checker };
        let mut listed = Vec::new();
        for appointment in self.appointments(&occasion, &grants).await {
            let command = self.program(&appointment).await.map(|(launcher, program)| {
                let program = launcher.to_guest(&program);
                let words = std::iter::once(&program).chain(appointment.procedure.arguments());
                let plain = |word: &&String| !word.is_empty() && word.chars().all(|it| it.is_ascii_graphic());
                let shown = words.map(|word| if plain(&word) { word.clone() } else { format!("{word:?}") });
                Vec::from_iter(shown).join(" ")
            });
            let Appointment { name, subject, need, .. } = appointment;
            listed.push(Listed { name, subject, command, needs_trust: need != Need::Nothing });
        }
        for appointer in &self.appointers {
            listed.extend(appointer.others(&occasion).await);
        }
        listed
    }

    async fn program(&self, appointment: &Appointment) -> Result<(Launcher, PathBuf), String> {
        let launcher = self.supervisor.launcher_for(&appointment.sample).await.map_err(|error| error.to_string())?;
        let program = appointment.procedure.program(&launcher).await?;
        Ok((launcher, program))
    }

    /// The built-in ones come first, as they are the quicker.
    async fn appointments(&self, occasion: &Occasion<'_>, grants: &[Grant]) -> Vec<Appointment> {
        let (mut appointments, snapshot) = (Vec::new(), occasion.texts[1].snapshot);
        for appointer in &self.appointers {
            appointments.extend(appointer.appoint(occasion).await);
        }
        let folders = || self.appointers.iter().flat_map(|it| it.program_folders(snapshot, occasion.top)).collect();
        appointments.extend(commands::appoint(occasion, grants, folders));
        appointments
    }

    async fn seats(&self, snapshot: &Snapshot, checker: &Checker, draft: &Draft) -> Vec<Seat> {
        let mut by_top: BTreeMap<PathBuf, Vec<&Path>> = BTreeMap::new();
        draft.paths().for_each(|path| by_top.entry(snapshot.top_of(path)).or_default().push(path));
        let sides = [draft.originals(), draft.overlays()];
        let mut seats = Vec::new();
        for (top, touched) in by_top {
            let (worktree, grants) = (snapshot.worktree_of(&top), self.trust.grants(&top));
            let texts = sides.each_ref().map(|overlays| Texts { snapshot, overlays, worktree: worktree.as_deref() });
            let occasion =
                Occasion { top: &top, texts, touched, draft: Some(draft), is_trusted: grants.is_ok(), checker };
            let appointments = self.appointments(&occasion, grants.as_deref().unwrap_or_default()).await;
            seats.extend(appointments.into_iter().map(|appointment| {
                let refusal = grants.clone().err().filter(|_| appointment.need != Need::Nothing);
                Seat { appointment, top: top.clone(), refusal, is_trusted: grants.is_ok() }
            }));
        }
        seats
    }
}
