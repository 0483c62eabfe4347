//! What the steps of an `edit` call ask for, and which files that concerns.

use std::collections::{BTreeSet, HashMap};

use super::shared::Workspace;
use crate::files::{Draft, Glob, WorkspacePath, read_source};
use crate::ops::{self, Operation};
use crate::text::{FilePatch, PatchEffect};

pub const MAX_STEPS: usize = 1_000;

pub struct Step {
    /// Its `op`.
    pub name: String,
    pub action: Action,
}

pub enum Action {
    Edit {
        file: String,
        operation: &'static Operation,
        arguments: ops::Step,
    },
    Create {
        file: String,
        content: String,
        overwrites: bool,
    },
    Delete {
        file: String,
    },
    Move {
        file: String,
        to: String,
    },
    Patch(Vec<FilePatch>),
    Rename {
        file: String,
        target: String,
        new_name: String,
    },
    ChangeSignature {
        file: String,
        target: String,
        parameters: String,
        arguments: Vec<String>,
    },
    MoveSymbol {
        file: String,
        target: String,
        to: String,
    },
    /// Its arguments are wrong, for this reason. The other steps are still taken.
    Wrong(String),
}

impl Action {
    /// The files, folders and globs that it names.
    pub(super) fn paths(&self) -> Vec<&String> {
        match self {
            Self::Move { file, to } | Self::MoveSymbol { file, to, .. } => vec![file, to],
            Self::Edit { file, .. }
            | Self::Create { file, .. }
            | Self::Delete { file }
            | Self::Rename { file, .. }
            | Self::ChangeSignature { file, .. } => vec![file],
            Self::Patch(files) => {
                let to = files
                    .iter()
                    .filter_map(|it| if let PatchEffect::Move { to } = &it.effect { Some(to) } else { None });
                files.iter().map(|patch| &patch.file).chain(to).collect()
            }
            Self::Wrong(_) => Vec::new(),
        }
    }
}

/// Steps, with what must be reserved for them.
pub struct Batch {
    pub(super) steps: Vec<Step>,
    /// By a step's index: the files on disk in which its glob may find something.
    pub(super) globbed: HashMap<usize, Vec<WorkspacePath>>,
    pub(super) files: Vec<WorkspacePath>,
}

impl Batch {
    /// A step whose path is refused says so in its turn.
    pub fn new(workspace: &Workspace, steps: Vec<Step>) -> Self {
        let boundary = &workspace.boundary;
        let names = BTreeSet::from_iter(steps.iter().flat_map(|step| step.action.paths()));
        let mut files = Vec::from_iter(names.into_iter().filter_map(|name| boundary.resolve(name).ok()));
        let mut globbed = HashMap::new();
        for (index, step) in steps.iter().enumerate() {
            match &step.action {
                Action::Move { file, .. } => {
                    let below =
                        boundary.resolve(file).ok().and_then(|it| Draft::default().files_below(boundary, &it).ok());
                    files.extend(below.into_iter().flatten());
                }
                Action::Edit { file, operation, arguments } if operation.takes_all(arguments) => {
                    let Ok(Some(glob)) = Glob::new(boundary, file) else { continue };
                    let may_match =
                        |path: &_| read_source(path).is_ok_and(|it| operation.may_match(arguments, it.text()));
                    let found = glob.files(&workspace.search.inventory, may_match);
                    let found = Vec::from_iter(found.iter().filter_map(|path| boundary.resolve(path).ok()));
                    files.extend(found.iter().cloned());
                    globbed.insert(index, found);
                }
                _ => {}
            }
        }
        Self { steps, globbed, files }
    }

    /// Whether a step may ask a server, whatever the check does.
    pub(super) fn asks_servers(&self) -> bool {
        let asks = |step: &Step| {
            matches!(step.action, Action::Rename { .. } | Action::ChangeSignature { .. } | Action::MoveSymbol { .. })
        };
        self.steps.iter().any(asks)
    }
}
