//! The file that an operation works on. Every change goes through here, and is checked for what it took along.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::{File, OpError, Outcome, block_scalars};
use crate::syntax::{self, Blocks, Intent, Parsed, Symbol, encloses};
use crate::text::{Source, Splice, TextEdit, with_line_feeds};

pub struct Editor {
    operation: &'static str,
    outcome: Outcome,
    /// While planning, one change inside a symbol is noted and not made. The operation must need no other.
    plans: Option<Vec<Plan>>,
    /// What the operation means to do to the values of a data file.
    intent: Intent,
    /// Where there are block scalars, an operation makes no other.
    last_edit: Option<TextEdit>,
}

pub struct Plan {
    pub symbol: Symbol,
    pub edit: TextEdit,
}

const UNPLANNABLE: &str = "the operation needs to see its own change";

/// What an edit may do to the symbols that it does not overwrite.
enum Admission {
    /// Those in this range are its own business. The others keep their places.
    Within(Range<usize>),
    /// It may wrap them in something new.
    Anywhere,
}

pub fn splice(range: Range<usize>, text: impl Into<String>) -> Splice {
    Splice { range, text: text.into() }
}

pub fn refuse<T>(reason: impl Into<String>) -> Result<T, OpError> {
    Err(OpError::Refused(reason.into()))
}

/// Refuses where `part` of the symbol may not be what the parser took it for.
pub fn ensure_bounds(file: &Parsed, symbol: &Symbol, part: &Range<usize>) -> Result<(), OpError> {
    if file.is_in_doubt(symbol, part) { Err(OpError::InDoubt(file.outline().target(symbol))) } else { Ok(()) }
}

/// The same symbol in a later version of its file, provided that nothing before it has changed.
pub fn find_again<'f>(file: &'f Parsed, symbol: &Symbol) -> Option<&'f Symbol> {
    file.outline().targets().find(|later| later.range.start == symbol.range.start && later.name == symbol.name)
}

impl Editor {
    pub fn new(operation: &'static str, file: File) -> Self {
        let outcome = Outcome { file, notes: Vec::new(), lost: Vec::new(), matches: None };
        Self { operation, outcome, plans: None, intent: Intent::KeepValues, last_edit: None }
    }

    pub fn planning(operation: &'static str, file: File) -> Self {
        Self { plans: Some(Vec::new()), ..Self::new(operation, file) }
    }

    /// The one change that was noted, with the notes.
    pub fn into_plan(self) -> Option<(Plan, Vec<String>)> {
        let [plan] = self.plans?.try_into().ok()?;
        Some((plan, self.outcome.notes))
    }

    pub fn finish(self) -> Outcome {
        self.outcome
    }

    pub fn source(&self) -> &Source {
        self.outcome.file.source()
    }

    /// The file as it is now.
    pub fn file(&self) -> Result<Arc<Parsed>, OpError> {
        if self.plans.as_ref().is_some_and(|plans| !plans.is_empty()) {
            return refuse(UNPLANNABLE);
        }
        Ok(self.outcome.file.tree()?.clone())
    }

    /// The file, if the operation has a meaning in its language.
    pub fn file_if(
        &self,
        applies: impl Fn(&syntax::Conventions) -> bool,
        instead: &'static str,
    ) -> Result<Arc<Parsed>, OpError> {
        let file = self.file()?;
        if applies(&file.language().conventions) {
            return Ok(file);
        }
        Err(OpError::Meaningless { operation: self.operation, language: file.language().name, instead })
    }

    /// The file, if it holds code rather than data.
    pub fn code(&self) -> Result<Arc<Parsed>, OpError> {
        self.file_if(|language| !language.data, "use replace_value, add_key, delete_key or replace_text")
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.outcome.notes.push(note.into());
    }

    pub fn lose(&mut self, target: String) {
        self.outcome.lost.push(target);
    }

    pub fn count_matches(&mut self, count: usize) {
        self.outcome.matches = Some(count);
    }

    pub fn intend(&mut self, intent: Intent) {
        self.intent = intent;
    }

    /// Ends an operation on a data file: refuses unless its real parser sees the intended change, and no other.
    pub fn keep_other_values(&mut self, before: &Parsed, content: &str) -> Result<(), OpError> {
        let (Some(edit), after) = (self.last_edit.take(), self.file()?) else { return Ok(()) };
        let content = block_scalars::as_placed(content, &edit, &after);
        if before.language().conventions.blocks == Blocks::Indented {
            self.apply(block_scalars::repairs(before, &edit, &after, &content))?;
        }
        Ok(self.intent.verify(before, &*self.file()?, &content)?)
    }

    /// The texts may have any line ends, and get the file's.
    pub fn apply(&mut self, splices: impl IntoIterator<Item = Splice>) -> Result<(), OpError> {
        self.change(self.spell(splices)?, &Admission::Within(0..0))
    }

    pub fn apply_freely(&mut self, splices: impl IntoIterator<Item = Splice>) -> Result<(), OpError> {
        self.change(self.spell(splices)?, &Admission::Anywhere)
    }

    pub fn would_parse(&self, splice: &Splice) -> bool {
        let Some(before) = self.outcome.file.parsed() else { return true };
        let edit = TextEdit::replace(splice.range.clone(), &splice.text);
        before.edited(&edit).is_ok_and(|after| syntax::gate(Some(before), &after).is_empty())
    }

    /// Refuses content that parses, but ends the symbol early and goes on outside it.
    pub fn apply_inside(&mut self, symbol: &Symbol, splices: impl IntoIterator<Item = Splice>) -> Result<(), OpError> {
        let (before, edit) = (self.file()?, self.spell(splices)?);
        if let Some(plans) = &mut self.plans {
            plans.extend((!edit.is_empty()).then(|| Plan { symbol: symbol.clone(), edit }));
            return Ok(());
        }
        self.change(edit, &Admission::Within(symbol.range.start + 1..symbol.range.end))?;
        let after = self.file()?;
        let end = (symbol.range.end + after.text().len()).saturating_sub(before.text().len());
        let escapes = find_again(&after, symbol).is_some_and(|later| after.skip_trivia(later.range.end) < end);
        if escapes && syntax::gate(Some(&before), &after).is_empty() {
            let target = before.outline().target(symbol);
            return refuse(format!("the content does not stay inside `{target}`; check its indentation and brackets"));
        }
        Ok(())
    }

    fn spell(&self, splices: impl IntoIterator<Item = Splice>) -> Result<TextEdit, OpError> {
        let source = self.source();
        let changes =
            |splice: &Splice| with_line_feeds(&source.text()[splice.range.clone()]) != with_line_feeds(&splice.text);
        let spelled = splices.into_iter().filter(changes).map(|splice| source.spell(splice));
        TextEdit::new(spelled.collect()).or_else(|overlap| refuse(format!("{overlap}; use replace_text")))
    }

    fn change(&mut self, edit: TextEdit, reach: &Admission) -> Result<(), OpError> {
        if edit.is_empty() {
            return Ok(());
        }
        if self.plans.is_some() {
            return refuse(UNPLANNABLE);
        }
        // With the old outline at hand, the new one is an update of it.
        self.outcome.file.parsed().map(|before| before.outline());
        let edited = self.outcome.file.edited(&edit)?;
        if let Some((before, after)) = self.outcome.file.parsed().zip(edited.parsed())
            && !after.is_beyond_grammar()
        {
            self.outcome.lost.extend(lost(before, after, &edit, reach));
        }
        self.outcome.file = edited;
        self.last_edit = Some(edit);
        Ok(())
    }
}

/// The outermost symbols whose names the edit left standing, but which are no longer what they were.
fn lost(before: &Parsed, after: &Parsed, edit: &TextEdit, reach: &Admission) -> Vec<String> {
    let (old, new) = (before.outline(), after.outline());
    let is_named = |symbol: &&Symbol| !symbol.is_element();
    let survivors: HashMap<usize, &Symbol> =
        new.targets().filter(is_named).map(|own| (own.name_range.start, own)).collect();
    let place = |symbol: &Symbol| {
        let name = &symbol.name_range;
        let is_edited = edit.splices().iter().any(|splice| match reach {
            Admission::Within(_) => splice.range.start < name.end && name.start < splice.range.end,
            Admission::Anywhere => syntax::touches(&splice.range, &(symbol.range.start..name.end)),
        });
        edit.map(name.start).filter(|_| !is_edited && !symbol.is_element())
    };
    let is_lost = |symbol: &Symbol| match (place(symbol).map(|at| survivors.get(&at)), reach) {
        (None, _) => false,
        (Some(_), Admission::Within(own)) if encloses(own, &symbol.name_range) => false,
        // A variable that is wrapped in a function is still there.
        (Some(survivor), Admission::Anywhere) => {
            survivor.is_none() && (!symbol.kind.is_value() || before.language().is_data())
        }
        (Some(None), _) => true,
        (Some(Some(survivor)), _) => match (old.parent(symbol), new.parent(survivor)) {
            (Some(was), Some(is)) => place(was).is_some_and(|at| at != is.name_range.start),
            (was, is) => was.is_some() != is.is_some(),
        },
    };
    let outermost = old.symbols().iter().filter(|symbol| is_lost(symbol) && !old.parent(symbol).is_some_and(is_lost));
    // What the parser made of broken code says nothing of the edit.
    outermost.filter(|symbol| !before.is_near_error(symbol)).map(|symbol| old.target(symbol)).collect()
}
