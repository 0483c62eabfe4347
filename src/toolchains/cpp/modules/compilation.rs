//! A unit compiled once for each text. One run gives its errors, its symbols and, for an interface, its BMI.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use futures::FutureExt;
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use tokio::task::block_in_place;

use super::bmi::{ALLOW_HEADER_UNITS, Bmi};
use super::compiler::{Input, Job, Ran};
use super::memo::Pending;
use super::resolve::Node;
use super::view::language_of;
use super::{Unit, View};
use crate::toolchains::cpp::Unprepared;
use crate::toolchains::cpp::command::{Clang, Command};
use crate::toolchains::cpp::messages::{Level, Message};
use crate::toolchains::cpp::symbols::{Symbols, symbols_in};

/// Bitcode has nearly the symbols of an object file, and needs neither the optimiser nor a back end.
const TO_BITCODE: &[&str] = &["-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compilation {
    pub messages: Vec<Message>,
    /// The store's file that lists them. `None` after an error.
    symbols: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Order {
    pub file: PathBuf,
    /// `None` for the file's first.
    pub command: Option<Arc<Command>>,
    /// It makes an object file as the build does, whatever that costs.
    pub is_exact: bool,
}

impl Order {
    pub fn of(file: &Path) -> Self {
        Self { file: file.to_owned(), command: None, is_exact: false }
    }

    pub fn under(file: &Path, command: &Arc<Command>) -> Self {
        Self { command: Some(command.clone()), ..Self::of(file) }
    }
}

pub(super) fn action_for(command: &Command, is_exact: bool) -> &'static [&'static str] {
    if is_exact || command.is_cheap_to_finish() { &["-c"] } else { TO_BITCODE }
}

impl Compilation {
    pub fn has_errors(&self) -> bool {
        self.messages.iter().any(Message::is_error)
    }
}

impl View {
    pub fn compile(self: &Arc<Self>, order: &Order) -> Pending<Arc<Compilation>> {
        let (view, first) = (self.clone(), self.sources.command(&order.file));
        let order = Order { command: order.command.clone().filter(|command| *command != first), ..order.clone() };
        self.compilations.get(&order, |order| {
            async move {
                let compiled = view.carry_out(&order).await;
                // What was not found may be installed at any time.
                if !compiled.as_ref().is_ok_and(|it| it.messages.iter().all(|message| message.level < Level::Fatal)) {
                    view.spend();
                }
                compiled.map(Arc::new)
            }
            .boxed()
        })
    }

    /// `None` for a unit that does not compile.
    pub fn symbols(&self, compilation: &Compilation) -> Option<Symbols> {
        serde_json::from_slice(&self.store.kept(compilation.symbols.as_ref()?)?).ok()
    }

    async fn carry_out(self: &Arc<Self>, order: &Order) -> Result<Compilation, Unprepared> {
        let clang = self.clang().ok_or_else(|| Unprepared::Interrupted("there is no clang".to_owned()))?;
        let node = Node { under: order.command.clone(), ..self.node_of(&order.file).await? };
        let (resolved, below) = self.resolve_all(&node).await?;
        let imports = self.build_all(&below).await?;
        let unit = &resolved.unit;
        if order.command.is_none() && clang.writes_bmi_beside() && self.is_wanted_for_import(unit) {
            // That run's other results are then in the store.
            match self.bmi(&node).await {
                Err(Unprepared::Failed { messages, .. }) => return Ok(Compilation { messages, symbols: None }),
                built => drop(built?),
            }
        }
        let direct = try_join_all(resolved.imports.iter().map(|(import, _)| self.bmi(import))).await?;
        let (mut job, recipe) = self.job_to_compile((unit, &resolved.command), &direct, order.is_exact);
        let _turn = self.store.turn(recipe).await;
        if let Some(known) = self.look_up::<Compilation>(recipe).find(|known| self.holds(known)) {
            return Ok(known);
        }
        job.action.extend(imports.iter().map(|import| import.flag.clone()).chain([ALLOW_HEADER_UNITS.to_owned()]));
        let (ran, started) = self.run_leniently(clang, job).await?;
        block_in_place(|| {
            let compilation = self.compilation_of(&ran)?;
            if let Some(read) = ran.read.filter(|_| ran.messages.iter().all(|it| it.level < Level::Fatal)) {
                self.record(recipe, (read, started), compilation.clone())?;
            }
            Ok(compilation)
        })
    }

    pub(super) fn job_to_compile<'a>(
        &self,
        (unit, command): (&'a Unit, &'a Command),
        imports: &[Arc<Bmi>],
        is_exact: bool,
    ) -> (Job<'a>, blake3::Hash) {
        let (input, language) = self.as_input(unit, command);
        let job = Job::new(command, input, language, action_for(command, is_exact));
        let recipe = self.recipe(&job, unit, &Vec::from_iter(imports.iter().map(|import| import.lineage)));
        (job, recipe)
    }

    /// Says that these files are about to be imported, so that compiling one should give its BMI too.
    pub fn expect_imports(&self, files: impl IntoIterator<Item = PathBuf>) {
        self.expected.lock().extend(files);
    }

    fn is_wanted_for_import(&self, unit: &Unit) -> bool {
        unit.provides().is_some() && self.expected.lock().contains(&unit.file)
    }

    fn holds(&self, compilation: &Compilation) -> bool {
        compilation.symbols.as_ref().is_none_or(|name| self.store.has_kept(name))
    }

    /// A header is included, as its users do it: it is no main file, and is not precompiled.
    pub(super) fn as_input<'a>(&self, unit: &'a Unit, command: &'a Command) -> (Input<'a>, &'a str) {
        match command.language.strip_suffix("-header") {
            Some(language) => (Input::Alone(&unit.file), language),
            None => (Input::File(&unit.file), language_of(unit, command)),
        }
    }

    /// The build's compiler may accept what this one warns of, and others then need the products all the same.
    pub(super) async fn run_leniently(&self, clang: &Clang, mut job: Job<'_>) -> Result<(Ran, SystemTime), Unprepared> {
        let (ran, started) = self.run(clang, &job).await?;
        let only_warns = ran.messages.iter().all(|message| message.warning.is_some() || !message.is_error());
        if ran.output.is_some() || job.command.native || !only_warns {
            return Ok((ran, started));
        }
        job.action.push("-Wno-everything".to_owned());
        Ok((Ran { messages: ran.messages, ..self.run(clang, &job).await?.0 }, started))
    }

    pub(super) fn compilation_of(&self, ran: &Ran) -> Result<Compilation, Unprepared> {
        let symbols = ran.output.as_deref().and_then(symbols_in).map(Symbols::without_the_toolchains);
        let listed = symbols.and_then(|symbols| serde_json::to_vec(&symbols).ok());
        let kept = listed.map(|listed| self.store.keep(&listed)).transpose()?;
        let symbols = kept.and_then(|path| Some(path.file_name()?.to_str()?.to_owned()));
        Ok(Compilation { messages: ran.messages.clone(), symbols })
    }
}
