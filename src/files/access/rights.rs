//! Whom a mode and a POSIX ACL let in. Windows has neither, and lets everyone pass through folders.

use std::io;

use super::{Access, Owner, not_kept};

const POSIX_ACL: &str = "system.posix_acl_access";

const READ: u32 = 4;
const WRITE: u32 = 2;
const ENTER: u32 = 1;

/// An entry of a POSIX ACL: its tag, its rights, and the user or group that it names.
type Entry = (u16, u32, u32);

const OWNING_GROUP: u16 = 4;

impl Access {
    /// As Linux stores it: a version in four bytes, then eight for each entry.
    fn acl(&self) -> impl Iterator<Item = Entry> {
        let bytes = self.extended.get(POSIX_ACL).and_then(|bytes| bytes.get(4..)).unwrap_or_default();
        let entry = |&[a, b, rights, _, c, d, e, f]: &[u8; 8]| {
            (u16::from_le_bytes([a, b]), u32::from(rights), u32::from_le_bytes([c, d, e, f]))
        };
        bytes.as_chunks().0.iter().map(entry)
    }

    /// Those of the owner, the group and the others. With an ACL, the mode holds only a bound on the group's.
    fn rights(&self) -> [u32; 3] {
        let [owner, bound, others] = [6, 3, 0].map(|shift| (self.mode.unwrap_or(0o777) >> shift) & 7);
        let group = self.acl().find(|(tag, ..)| *tag == OWNING_GROUP).map_or(bound, |(_, rights, _)| rights & bound);
        [owner, group, others]
    }

    /// Fails where its owner would lose by being just one of the group, or a program would run as someone else.
    pub(super) fn without_its_owner(&self) -> io::Result<Owner> {
        let [owner, group, _] = self.rights();
        let would_lose = owner & !group & (READ | WRITE) != 0 && self.user != Some(0);
        if would_lose || self.mode.is_some_and(|mode| mode & 0o4000 != 0) {
            return Err(not_kept("owner", "it is someone else's, whose rights go beyond the group's"));
        }
        Ok(Owner::Lost)
    }

    /// Whom, apart from the owner, it keeps from having any of these rights.
    fn barrier(&self, rights: u32) -> Barrier {
        let [_, group, others] = self.rights();
        let named = |has: bool| self.acl().filter(move |entry| is_named(entry) && (entry.1 & rights != 0) == has);
        let who = |(tag, _, id): Entry| (tag, id);
        let team = self.group.map(|id| (NAMED_GROUP, id));
        if others & rights == 0 {
            Barrier::AllBut(named(true).map(who).chain(team.filter(|_| group & rights != 0)).collect())
        } else {
            Barrier::Just(named(false).map(who).chain(team.filter(|_| group & rights == 0)).collect())
        }
    }
}

const NAMED_USER: u16 = 2;
const NAMED_GROUP: u16 = 8;

fn is_named((tag, ..): &Entry) -> bool {
    [NAMED_USER, NAMED_GROUP].contains(tag)
}

/// The users and groups that are kept out.
enum Barrier {
    AllBut(Vec<(u16, u32)>),
    Just(Vec<(u16, u32)>),
}

impl Barrier {
    fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::AllBut(mine), Self::AllBut(theirs)) => mine.iter().all(|who| theirs.contains(who)),
            (Self::AllBut(mine), Self::Just(theirs)) => mine.is_empty() || theirs.is_empty(),
            (Self::Just(mine), Self::Just(theirs)) => theirs.iter().all(|who| mine.contains(who)),
            (Self::Just(_), Self::AllBut(_)) => false,
        }
    }
}

/// Whether `folder` keeps out someone whom neither the file itself nor one of the `kept` folders does.
pub(super) fn is_needed_guard(folder: &Access, file: &Access, kept: &[Access]) -> bool {
    let (lost, others) = (folder.barrier(ENTER), kept.iter().map(|folder| folder.barrier(ENTER)));
    !others.chain([file.barrier(READ | WRITE), Barrier::Just(Vec::new())]).any(|barrier| barrier.covers(&lost))
}
