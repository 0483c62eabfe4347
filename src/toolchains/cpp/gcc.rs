//! GCC as the judge of what GCC builds. It reviews clang's errors, and every unit whose command has `-Werror`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use futures::{StreamExt, TryStreamExt};
use regex::Regex;
use tokio::time::timeout_at;

use super::builds::Cpp;
use super::command::{GccCommand, installed_driver};
use super::findings;
use super::messages::{self, Message};
use super::sight::is_header;
use super::site::Site;
use super::warnings::{ONLY_CLANGS, is_clangs_own};
use crate::check::{Answer, Finding, Hearing, Judge, Judgement, Side};
use crate::error::Error;
use crate::files::{Draft, Overlays, Snapshot, WorkspacePath, tidied};
use crate::judges::{Stage, parallelism};

pub const NAME: &str = "gcc";

pub struct Gcc<'a> {
    pub first: Box<dyn Judge + 'a>,
    pub cpp: &'a Cpp,
    pub snapshot: &'a Snapshot,
}

/// A file that GCC is to compile.
struct Review<'a> {
    /// Among the files that were asked about.
    index: usize,
    path: &'a WorkspacePath,
    site: Site,
    commands: Vec<GccCommand>,
}

/// `None` where GCC's word does not count.
type Said = Option<Vec<Message>>;

#[async_trait(?Send)]
impl Judge for Gcc<'_> {
    async fn obstacle(&self, path: &WorkspacePath) -> Option<Answer> {
        self.first.obstacle(path).await
    }

    async fn judge(&self, hearing: &Hearing<'_>, side: Side, files: &[WorkspacePath]) -> Result<Vec<Answer>, Error> {
        let mut answers = self.first.judge(hearing, side, files).await?;
        let shown = if side == Side::After { hearing.overlays } else { &hearing.draft.way_back() };
        let review = |(index, (path, answer))| self.review(index, path, answer, (shown, side));
        let reviews = Vec::from_iter(files.iter().zip(&answers).enumerate().filter_map(review));
        let top = |review: &Review| self.snapshot.top_of(review.path);
        for reviews in reviews.chunk_by(|one, other| top(one) == top(other)) {
            let late = |_| Error::Late("GCC was still compiling".to_owned());
            match timeout_at(hearing.deadline, self.hear(hearing, side, reviews)).await.map_err(late).flatten() {
                Ok(all) => {
                    reviews.iter().zip(all).for_each(|(it, said)| self.enter(hearing.draft, it, said, &mut answers))
                }
                // Where clang rejects, that stands.
                Err(error) => {
                    let failure = Answer::from(error);
                    let passed = answers.iter_mut().enumerate().filter(|(_, answer)| !has_errors(answer));
                    let open = passed.filter(|(index, _)| reviews.iter().any(|review| review.index == *index));
                    open.for_each(|(_, answer)| *answer = failure.clone());
                }
            }
        }
        Ok(answers)
    }

    async fn explain(&self, hearing: &Hearing<'_>, errors: &mut [Finding]) {
        self.first.explain(hearing, errors).await;
    }

    fn is_provisional(&self, draft: &Draft) -> bool {
        self.first.is_provisional(draft)
    }
}

impl Gcc<'_> {
    fn review<'p>(
        &self,
        index: usize,
        path: &'p WorkspacePath,
        answer: &Answer,
        (shown, side): (&Overlays, Side),
    ) -> Option<Review<'p>> {
        let is_ours = matches!(answer, Answer::Judged(_)) && (self.cpp.judges(path) || self.cpp.lists(path));
        let build = self.cpp.opened_for(path).filter(|build| is_ours && build.commands().toolchain.has_gcc())?;
        let sources = &build.view(shown).sources;
        let lender = if sources.commands.own(path).next().is_some() { path } else { sources.lender(path)? };
        let commands = sources.commands.for_gcc(path, lender);
        let is_wanted =
            has_errors(answer) || (side == Side::After && commands.iter().any(GccCommand::fails_on_warnings));
        let uses_modules = || sources.unit(path).is_some_and(|unit| unit.uses_modules());
        (is_wanted && !commands.is_empty() && !uses_modules()).then(|| Review {
            index,
            path,
            site: sources.site.clone(),
            commands,
        })
    }

    /// Its errors count only in a file that it compiles without the draft.
    async fn hear(&self, hearing: &Hearing<'_>, side: Side, reviews: &[Review<'_>]) -> Result<Vec<Said>, Error> {
        let (draft, all) = (hearing.draft, Vec::from_iter(reviews));
        let overlays = if side == Side::After { draft.overlays() } else { draft.originals() };
        let mut said = self.compile_all(hearing, &overlays, &all).await?;
        let has_failed = |said: &Said| said.as_ref().is_some_and(|messages| messages.iter().any(Message::is_error));
        let is_old = |review: &Review| side == Side::Before || draft.earlier_path(review.path) == Some(review.path);
        let doubtful = Vec::from_iter((0..all.len()).filter(|at| has_failed(&said[*at]) && is_old(all[*at])));
        let before = match side {
            Side::After => {
                self.compile_all(hearing, &draft.originals(), &Vec::from_iter(doubtful.iter().map(|at| all[*at])))
                    .await?
            }
            Side::Before => vec![None; doubtful.len()],
        };
        doubtful
            .into_iter()
            .zip(before)
            .filter(|(_, old)| old.is_none() || has_failed(old))
            .for_each(|(at, _)| said[at] = None);
        Ok(said)
    }

    async fn compile_all(
        &self,
        hearing: &Hearing<'_>,
        overlays: &Overlays,
        reviews: &[&Review<'_>],
    ) -> Result<Vec<Said>, Error> {
        let Some(Review { path, site, .. }) = reviews.first() else { return Ok(Vec::new()) };
        let top = self.snapshot.top_of(path);
        let mirror = self.cpp.mirrors.showing(&top, &site.launcher, overlays, hearing.deadline).await?;
        let (stage, _phase) = (Stage::new(&mirror), self.cpp.activity.begin("running GCC", 0));
        let under_each = async |review: &&Review<'_>| {
            let mut all = Some(Vec::new());
            for command in &review.commands {
                all = all.zip(compile(&stage, review, command).await?).map(|(all, more)| [all, more].concat());
            }
            Ok(all)
        };
        futures::stream::iter(reviews).map(under_each).buffered(parallelism()).try_collect().await
    }

    /// Where both object to a line, clang's words stay: they come with fixes.
    fn enter(&self, draft: &Draft, Review { index, path, .. }: &Review<'_>, said: Said, answers: &mut [Answer]) {
        let (Answer::Judged(clangs), Some(said)) = (&answers[*index], said) else { return };
        let errors = Vec::from_iter(said.into_iter().filter(Message::is_error));
        let file = (!errors.is_empty()).then(|| draft.read(&self.snapshot.reader, path).ok()).flatten();
        let mut own =
            file.map(|file| findings::in_file(self.snapshot.boundary(), (path, &file), &errors)).unwrap_or_default();
        let line = |finding: &Finding| finding.range.start.line;
        let reviewed = |finding: &Finding| match () {
            () if !finding.is_error() => finding.clone(),
            () if is_clangs_own(finding) => finding.clone().lightened(ONLY_CLANGS),
            () if own.iter().any(|its| line(its) == line(finding)) => finding.clone(),
            () => Finding {
                fatal: false,
                ..finding.clone().lightened("GCC, which builds the file, does not object here")
            },
        };
        let mut findings = Vec::from_iter(clangs.findings.iter().map(reviewed));
        own.retain(|its| !findings.iter().any(|kept| kept.is_error() && line(kept) == line(its)));
        findings.extend(own);
        findings.sort_by_key(|finding| finding.range.start);
        answers[*index] =
            Answer::Judged(Arc::new(Judgement { judge: NAME.to_owned(), findings, ..Judgement::clone(clangs) }));
    }
}

fn has_errors(answer: &Answer) -> bool {
    matches!(answer, Answer::Judged(judgement) if judgement.errors().next().is_some())
}

async fn compile(
    stage: &Stage<'_>,
    Review { path, site, .. }: &Review<'_>,
    command: &GccCommand,
) -> Result<Said, Error> {
    let Some(gcc) = installed_driver(site, &command.driver).await else { return Ok(None) };
    let (named, nothing) = (|place: &Path| site.launcher.to_guest(&stage.copy_or_original(place)), site.nothing());
    // After any header, GCC loads no precompiled one. `-H` lists those that it reads.
    let mut words = Vec::from_iter(["-include", nothing, "-H", "-fno-diagnostics-show-caret"].map(String::from));
    words.extend(
        command.flags.iter().flat_map(|(flag, place)| [flag.clone()].into_iter().chain(place.as_deref().map(named))),
    );
    // Many warnings come only while code is made.
    let action: &[&str] = if command.fails_on_warnings() { &["-S", "-o", nothing] } else { &["-fsyntax-only"] };
    words.extend(action.iter().chain(&["-x", &command.language]).map(|&word| word.to_owned()));
    if is_header(path) {
        let unit = stage.products("gcc", Path::new("")).join(blake3::hash(named(path).as_bytes()).to_hex().as_str());
        let text = format!("#include \"{}\"\ntypedef int dryfit_unit_is_not_empty;\n", named(path));
        std::fs::write(&unit, text).map_err(|cause| Error::Refused(format!("{}: {cause}", unit.display())))?;
        words.push(site.launcher.to_guest(&unit));
    } else {
        words.push(named(path));
    }
    let directory = Some(stage.copy_or_original(&command.directory)).filter(|folder| folder.is_dir());
    let directory = directory.unwrap_or_else(|| stage.mirror.tree.clone());
    let ended = stage.run(site.launcher.command(gcc, words, &directory).env("LC_ALL", "C")).await?;
    let place = |named: &str| tidied(&site.locate(&directory, named));
    // A file that the build generated may name the user's own by its whole path.
    let read = ended.stderr.lines().filter(|line| line.starts_with('.')).filter_map(|line| line.split_once(". "));
    let has_strayed = read.into_iter().any(|(_, named)| stage.mirror.holds(&place(named)));
    let locate = |named: &str| -> PathBuf { site.real(&stage.mirror.original_of(&place(named))) };
    let mut said = messages::read(&as_clang_prints(&ended.stderr), locate);
    said.iter_mut().for_each(|message| message.text = stage.mapped_back(&message.text));
    let is_understood = ended.status.success() || said.iter().any(|it| it.is_error() && it.place.is_some());
    Ok((is_understood && !has_strayed).then_some(said))
}

/// GCC names the ways to a place, by includes and by templates, in other words.
fn as_clang_prints(printed: &str) -> String {
    static WAY: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(?m)^(?:In file included| +) from (.+?:\d+)(?::\d+)?[,:]\r?$|^(.+?:\d+):\d+:   required from here";
        Regex::new(pattern).expect("a valid pattern")
    });
    WAY.replace_all(printed, "In file included from $1$2:").into_owned()
}
