//! What only the preprocessor can tell of a text.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::compiler::{Input, Job, Product, Ran};
use super::{Compilation, Order, Unit, View};
use crate::text::{Source, words_in};
use crate::toolchains::cpp::Unprepared;
use crate::toolchains::cpp::branches::Branches;
use crate::toolchains::cpp::command::Command;
use crate::toolchains::cpp::messages::{Level, Message};

const LIST_MACROS: &[&str] = &["-E", "-dM", "-w"];

/// The state in which the preprocessor ends.
#[derive(Serialize, Deserialize)]
pub struct Preprocessed {
    /// A `#define` line for each.
    pub macros: String,
    /// Those of the expanded text, each once. Empty where only the macros were asked for.
    pub words: String,
    pub read: Vec<PathBuf>,
}

impl View {
    /// What `distil` makes of a job's output and of the files that it read. `None` where the job fails.
    pub(super) async fn distilled<T: Serialize + DeserializeOwned>(
        &self,
        job: &Job<'_>,
        unit: &Unit,
        distil: impl FnOnce(&str, &[PathBuf]) -> T,
    ) -> Result<Option<T>, Unprepared> {
        let Some(clang) = self.clang() else { return Ok(None) };
        let recipe = self.recipe(job, unit, &[]);
        let _turn = self.store.turn(recipe).await;
        if let Some(known) = self.look_up(recipe).next() {
            return Ok(Some(known));
        }
        let (Ran { output: Some(output), read: Some(read), .. }, started) = self.run(clang, job).await? else {
            return Ok(None);
        };
        let product = distil(&String::from_utf8_lossy(&output), &read);
        self.record(recipe, (read, started), product).map(Some)
    }

    /// The lines of `source`, the file's text, that are switched off. Where that cannot be told, all that may be.
    pub async fn switched_off(&self, order: &Order, source: &Source) -> Result<Vec<RangeInclusive<u32>>, Unprepared> {
        let (branches, command) = (Branches::of(source), self.command_for(order));
        let Some(unit) = self.sources.unit_with(&order.file, &command) else { return Ok(Vec::new()) };
        let input = Input::Changed(&order.file, &branches.probed);
        let job = Job::new(&command, input, command.plain_language(), LIST_MACROS);
        let taken = self.distilled(&job, &unit, |macros, _| Branches::taken(macros)).await?;
        Ok(branches.lines_without(&taken.unwrap_or_default()))
    }

    pub async fn preprocess(&self, order: &Order) -> Result<Option<Preprocessed>, Unprepared> {
        let command = self.command_for(order);
        let Some(unit) = self.sources.unit_with(&order.file, &command) else { return Ok(None) };
        let job = Job::new(&command, self.as_input(&unit, &command).0, command.plain_language(), LIST_MACROS);
        self.distilled(&job, &unit, Preprocessed::new).await
    }

    /// After an edit, its check has shown this already: no compilation that lacked a header is stored.
    pub async fn finds_all_headers(&self, order: &Order) -> bool {
        let command = self.command_for(order);
        let was_compiled = self.sources.unit_with(&order.file, &command).is_some_and(|unit| {
            let (_, recipe) = self.job_to_compile((&unit, &command), &[], false);
            self.look_up::<Compilation>(recipe).next().is_some()
        });
        was_compiled || self.preprocess(order).await.is_ok_and(|it| it.is_some())
    }

    /// The error for a header that is not found. It takes a tenth of the time of compiling up to there.
    pub async fn missing_header(&self, order: &Order) -> Result<Option<Message>, Unprepared> {
        let (Some(clang), command) = (self.clang(), self.command_for(order)) else { return Ok(None) };
        let job = Job::new(&command, Input::File(&order.file), command.plain_language(), LIST_MACROS);
        Ok(self
            .run(clang, &job)
            .await?
            .0
            .messages
            .into_iter()
            .find(|message| message.level == Level::Fatal && message.text.contains("file not found")))
    }

    /// Of a unit that is no file. Its headers need not fit together, or be meant for this platform.
    pub async fn preprocess_text(&self, text: &str, command: &Command) -> Result<Option<Preprocessed>, Unprepared> {
        let action = ["-E", "-P", "-dD", "-w", "-Xclang", "-MG"];
        let job = Job {
            product: Product::Printed,
            ..Job::new(command, Input::Text(text), command.plain_language(), &action)
        };
        self.distilled(&job, &Unit::empty(Path::new("")), Preprocessed::new).await
    }

    fn command_for(&self, order: &Order) -> Arc<Command> {
        order.command.clone().unwrap_or_else(|| self.sources.command(&order.file))
    }
}

impl Preprocessed {
    fn new(output: &str, read: &[PathBuf]) -> Self {
        let (mut macros, mut words) = (BTreeMap::new(), BTreeSet::new());
        for line in output.lines() {
            match line.starts_with('#').then(|| words_in(line).take(2).collect::<Vec<_>>()).as_deref() {
                Some(&["define", name]) => drop(macros.insert(name, line)),
                Some(&["undef", name]) => drop(macros.remove(name)),
                _ => words.extend(words_in(line)),
            }
        }
        let (macros, words) = (Vec::from_iter(macros.into_values()).join("\n"), Vec::from_iter(words).join(" "));
        Self { macros, words, read: read.to_vec() }
    }
}
