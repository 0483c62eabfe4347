//! A hook's event, as all clients have it in common.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::native::NativeEdit;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Occasion {
    /// Without one, nothing is remembered.
    pub session: Option<String>,
    /// When the session first came before any edit, in whichever workspace. `None` if it only comes after them.
    pub began: Option<SystemTime>,
    pub at: SystemTime,
    pub moment: Moment,
    /// The agent has worked in this workspace, and is now in another.
    pub has_left: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Moment {
    /// Also of a session that is taken up again.
    Start,
    /// The user has spoken.
    Prompt,
    /// With the edits that are to be denied if they bring errors.
    Before(Vec<NativeEdit>),
    /// With no edits, for a tool that may have written anything.
    After {
        edits: Vec<NativeEdit>,
        mentions_stash: bool,
    },
    Stop(Repeat),
}

/// Whether this try to stop has been held before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Repeat {
    No,
    Yes,
    /// The client tells only that some try was.
    IfLastWasHeld,
}

impl Moment {
    /// Whether the agent has yet to write whatever this event is about.
    pub fn precedes_writing(&self) -> bool {
        matches!(self, Self::Start | Self::Prompt | Self::Before(_))
    }

    pub fn edits(&self) -> &[NativeEdit] {
        match self {
            Self::Before(edits) | Self::After { edits, .. } => edits,
            Self::Start | Self::Prompt | Self::Stop(_) => &[],
        }
    }
}
