//! The arguments of each operation, as a step of `edit` and as a tool of its own.

use serde_json::{Map, Value};

use super::call::nearest;
use super::{Arguments, Kind, Param, ToolError};
use crate::ops::{self, Argument, OPERATIONS, Operation, Slot};
use crate::text::parse_patch;
use crate::workspace::{Action, Step};

/// An operation on one file's text, or on more.
#[derive(Clone, Copy)]
pub enum Op {
    Text(&'static Operation),
    Whole(&'static WholeOp),
}

pub struct WholeOp {
    name: &'static str,
    summary: &'static str,
    example: &'static str,
    params: fn() -> Vec<Param>,
    action: fn(&Arguments) -> Result<Action, ToolError>,
}

/// Whose names the arguments go by, in schemas and messages. The other's are aliases.
#[derive(Clone, Copy)]
pub enum Naming {
    OwnTool,
    EditStep,
}

fn file() -> Param {
    Param::file().required()
}

fn text(arguments: &Arguments, name: &str) -> Result<String, ToolError> {
    arguments.required(name).map(str::to_owned)
}

static WHOLE_OPS: &[WholeOp] = &[
    WholeOp {
        name: "create_file",
        summary: "Create a file and its folders. One that exists is replaced only with overwrite.",
        example: r#"{"file":"shop/tax.py","content":"RATE = 3\n"}"#,
        params: || {
            let content = Param::new("content", Kind::Verbatim, "The whole file").required();
            vec![file(), content, Param::boolean("overwrite", "Replace the file if it exists")]
        },
        action: |it| {
            Ok(Action::Create {
                file: text(it, "file")?,
                content: text(it, "content")?,
                overwrites: it.flag("overwrite"),
            })
        },
    },
    WholeOp {
        name: "delete_file",
        summary: "Delete a file, unless another still imports it.",
        example: r#"{"file":"shop/old.py"}"#,
        params: || vec![file()],
        action: |it| Ok(Action::Delete { file: text(it, "file")? }),
    },
    WholeOp {
        name: "move_file",
        summary: "Move or rename a file or a folder, with the imports and includes of it and in it. Never overwrites.",
        example: r#"{"file":"src/a.ts","target":"src/lib/a.ts"}"#,
        params: || vec![file(), Param::text("target", "The new path").or("to").required()],
        action: |it| Ok(Action::Move { file: text(it, "file")?, to: text(it, "target")? }),
    },
    WholeOp {
        name: "move_symbol",
        summary: "Move a definition to another file, with its comment and imports; its users follow. \
                  From a C++ header or interface to a source file, the body moves and a declaration stays. Not for Rust.",
        example: r#"{"file":"shop/price.py","target":"gross","to":"shop/sums.py"}"#,
        params: || {
            let target = Param::text("target", "Path of the symbol").required();
            vec![file(), target, Param::text("to", "The file that it moves to, new or not").required()]
        },
        action: |it| {
            Ok(Action::MoveSymbol { file: text(it, "file")?, target: text(it, "target")?, to: text(it, "to")? })
        },
    },
    WholeOp {
        name: "change_signature",
        summary: "Add, remove and reorder a function's parameters, which are matched by name. Its declarations, \
                  overrides, implementations and calls follow.",
        example: r#"{"file":"price.py","target":"gross","content":"fee: int, net: int, tax: int","arguments":["0"]}"#,
        params: || {
            vec![
                file(),
                Param::text("target", "Path of the function").required(),
                Param::new("content", Kind::Verbatim, "The whole new parameter list").required(),
                Param::list(
                    "arguments",
                    "What callers pass for each new parameter, in order; \"\" leaves it to its default",
                ),
            ]
        },
        action: |it| {
            let arguments = it.items("arguments").iter().filter_map(Value::as_str).map(str::to_owned).collect();
            let (file, target, parameters) = (text(it, "file")?, text(it, "target")?, text(it, "content")?);
            Ok(Action::ChangeSignature { file, target, parameters, arguments })
        },
    },
    WholeOp {
        name: RENAME,
        summary: "",
        example: "",
        params: || {
            let new_name = Param::text("content", "The new name").or("new_name").or("newName").required();
            vec![file(), Param::text("target", "Path of the symbol, or a C++ module").required(), new_name]
        },
        action: |it| {
            Ok(Action::Rename { file: text(it, "file")?, target: text(it, "target")?, new_name: text(it, "content")? })
        },
    },
    WholeOp {
        name: "apply_patch",
        summary: "Apply a unified diff or a `*** Begin Patch`. Hunks are found by their context, whatever their numbers. \
                  It may create, delete and move files.",
        example: r#"{"content":"--- a/a.py\n+++ b/a.py\n@@\n-RATE = 2\n+RATE = 3\n"}"#,
        params: || vec![Param::text("content", "The patch").or("patch").required(), Param::text("file", "Not needed")],
        action: |it| Ok(Action::Patch(parse_patch(it.required("content")?)?)),
    },
];

/// Its tool has arguments of its own.
const RENAME: &str = "rename";

impl Naming {
    fn of(self, argument: &Argument) -> &'static str {
        match self {
            Self::OwnTool => argument.tool_name,
            Self::EditStep => argument.slot.name(),
        }
    }
}

impl Op {
    pub fn all() -> impl Iterator<Item = Self> {
        OPERATIONS.iter().map(Self::Text).chain(WHOLE_OPS.iter().map(Self::Whole))
    }

    /// Those whose tools are derived from them.
    pub fn with_tools() -> impl Iterator<Item = Self> {
        Self::all().filter(|op| op.name() != RENAME)
    }

    fn named(name: &str) -> Result<Self, ToolError> {
        Self::all().find(|op| op.name() == name).ok_or_else(|| {
            let nearest = nearest(name, Self::all().map(Self::name));
            ToolError::wrong_call(format!("unknown op `{name}`; the nearest is `{nearest}`"))
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Text(operation) => operation.name,
            Self::Whole(whole) => whole.name,
        }
    }

    pub fn description(self) -> String {
        let (Self::Text(Operation { summary, example, .. }) | Self::Whole(WholeOp { summary, example, .. })) = self;
        format!("{summary} Example: {example}")
    }

    pub fn params(self, naming: Naming) -> Vec<Param> {
        let mut params = match self {
            Self::Text(operation) => {
                [file()].into_iter().chain(operation.arguments.iter().map(|it| param(it, naming))).collect()
            }
            Self::Whole(whole) => (whole.params)(),
        };
        if self.name() == "insert_in_body" {
            params.iter_mut().filter(|param| param.answers_to("position")).for_each(|param| param.required = false);
            params.extend([
                Param::choice("at", &["top", "bottom"], "Give one of position, at, before and after"),
                Param::text("before", "The snippet to insert before"),
                Param::text("after", "The snippet to insert after"),
            ]);
        }
        params
    }

    pub fn step(self, given: &Arguments, naming: Naming) -> Result<Step, ToolError> {
        let action = match self {
            Self::Text(operation) => {
                Action::Edit { file: text(given, "file")?, operation, arguments: text_step(operation, given, naming)? }
            }
            Self::Whole(whole) => (whole.action)(given)?,
        };
        Ok(Step { name: self.name().to_owned(), action })
    }
}

/// One item of `edits`.
pub fn read_step(mut given: Map<String, Value>) -> Result<Step, ToolError> {
    let name = given.shift_remove("op").unwrap_or_default();
    let op = Op::named(name.as_str().ok_or_else(|| ToolError::wrong_call("`op` is missing"))?)?;
    let params = op.params(Naming::EditStep);
    // Some clients fill in every field of the schema, also those that this operation has no use for.
    let is_blank =
        |value: &Value| value.is_null() || value == "" || value == false || value.as_array().is_some_and(Vec::is_empty);
    given.retain(|name, value| !is_blank(value) || params.iter().any(|param| param.answers_to(name)));
    given.retain(|name, value| !(*value == 0 && ["line", "occurrence"].contains(&name.as_str())));
    op.step(&Arguments::read(op.name(), &params, given)?, Naming::EditStep)
}

fn param(argument: &Argument, naming: Naming) -> Param {
    let kind = match argument.slot {
        Slot::IncludeLeadingComments | Slot::All => Kind::Boolean,
        Slot::Line | Slot::Occurrence => Kind::Integer { min: 1, max: u32::MAX.into() },
        _ if !argument.choices.is_empty() => Kind::Choice(argument.choices.to_vec()),
        _ if argument.may_be_empty => Kind::Verbatim,
        _ => Kind::Text,
    };
    let name = naming.of(argument);
    let aliases = argument.step_names().chain([argument.tool_name]).filter(|alias| *alias != name).collect();
    Param { aliases, required: argument.required, ..Param::new(name, kind, argument.description) }
}

fn text_step(operation: &Operation, arguments: &Arguments, naming: Naming) -> Result<ops::Step, ToolError> {
    let name =
        |slot| operation.arguments.iter().find(|argument| argument.slot == slot).map(|argument| naming.of(argument));
    let text = |slot| Some(arguments.text(name(slot)?)?.to_owned());
    let mut step = ops::Step {
        target: text(Slot::Target),
        content: text(Slot::Content),
        snippet: text(Slot::Match),
        key: text(Slot::Key),
        position: text(Slot::Position),
        include_leading_comments: name(Slot::IncludeLeadingComments).and_then(|name| arguments.boolean(name)),
        all: arguments.flag(Slot::All.name()),
        line: arguments.integer(Slot::Line.name()),
        occurrence: arguments.integer(Slot::Occurrence.name()),
    };
    if operation.name == "insert_in_body" {
        let anchors =
            ["at", "before", "after"].into_iter().filter_map(|name| Some((name, arguments.text(name)?.to_owned())));
        match (anchors.collect::<Vec<_>>().as_slice(), &step.position) {
            ([], Some(_)) => {}
            ([("at", end)], None) => step.position = Some(end.clone()),
            ([(side, snippet)], None) => {
                (step.position, step.snippet) = (Some((*side).to_owned()), Some(snippet.clone()))
            }
            _ => {
                return Err(ToolError::wrong_call(
                    "insert_in_body takes exactly one of `position` (top or bottom; before or after, with `match`), \
                     `at`, `before` and `after`",
                ));
            }
        }
    }
    match operation.lacking(&step) {
        Some(blank) => Err(ToolError::wrong_call(format!(
            "{} needs `{}`, which is blank ({})",
            operation.name,
            arguments.spelling(naming.of(blank)),
            blank.description
        ))),
        None => Ok(step),
    }
}
