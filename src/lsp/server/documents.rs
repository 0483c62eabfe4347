//! What a server should be seeing, what it has been told so far, and the messages that tell it. Nothing here waits.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde_json::json;

use super::inbox::Inbox;
use super::marking::{self, Form};
use super::positions::extra_line_starts;
use crate::files::{Change, Overlays, Stamp, read_source};
use crate::lsp::profile::Method;
use crate::lsp::wire::Connection;
use crate::lsp::{LspError, Profile, uri};
use crate::text::Source;

/// Past this many changed files, one rescan is cheaper than touching each.
const MAX_TOUCHED: usize = 32;

#[derive(Debug)]
pub struct Documents {
    profile: Arc<Profile>,
    connection: Arc<Connection>,
    inbox: Arc<Inbox>,
    wanted: BTreeMap<PathBuf, Source>,
    shown: BTreeMap<PathBuf, Source>,
    untold: BTreeMap<PathBuf, Change>,
    open: HashMap<PathBuf, Document>,
    /// Counts the states of overlays and disk that the server has been shown.
    epoch: u64,
    /// Gives versions, which never repeat, and the order of use.
    clock: i64,
    pub needs_rescan: bool,
    /// Files whose overlay was withdrawn, and that the server has not parsed since.
    pub withdrawn: BTreeSet<PathBuf>,
    /// Files that are never closed to make room.
    pinned: BTreeSet<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Text {
    pub source: Source,
    origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    Overlay,
    /// Without a stamp, only the content can show that the file is unchanged.
    Disk(Option<Stamp>),
}

#[derive(Debug)]
struct Document {
    text: Text,
    form: Form,
    /// When it was opened; `None` while it is only half set up.
    epoch: Option<u64>,
    /// The last version sent asked for no diagnostics.
    quiet: bool,
    /// When the server last had to parse it anew.
    parsed: Option<u64>,
    used: i64,
}

impl Text {
    pub fn blank() -> Self {
        Self { source: Source::new(""), origin: Origin::Overlay }
    }

    fn on_disk(path: &Path) -> Result<Self, LspError> {
        let stamp = Stamp::at(path).filter(|stamp| stamp.settled(SystemTime::now()));
        let unreadable =
            |cause: crate::files::FileError| LspError::Unreadable { path: path.to_owned(), cause: cause.to_string() };
        Ok(Self { source: read_source(path).map_err(unreadable)?, origin: Origin::Disk(stamp) })
    }
}

impl Documents {
    pub fn new(profile: Arc<Profile>, connection: Arc<Connection>, inbox: Arc<Inbox>) -> Self {
        let (wanted, shown, untold, open, withdrawn, pinned) = Default::default();
        Self {
            profile,
            connection,
            inbox,
            wanted,
            shown,
            untold,
            open,
            epoch: 0,
            clock: 0,
            needs_rescan: false,
            withdrawn,
            pinned,
        }
    }

    pub fn show(&mut self, overlays: &Overlays) {
        let deleted = |path: &Path| path.exists().then(|| Source::new(&self.profile.deleted_text));
        let is_new_asset = |path: &Path| self.profile.sees_new_files && !path.exists();
        let readable =
            overlays.iter().filter(|(path, _)| self.profile.language_of(path).is_some() || is_new_asset(path));
        self.wanted =
            readable.filter_map(|(path, text)| Some((path.clone(), text.clone().or_else(|| deleted(path))?))).collect();
    }

    pub fn disk_changed(&mut self, path: &Path, change: Change) {
        let earlier = self.untold.entry(path.to_owned()).or_insert(change);
        if !(*earlier == Change::Created && change == Change::Modified) {
            *earlier = change;
        }
    }

    /// Whether the server's view differs from what it should be.
    pub fn is_behind(&mut self) -> bool {
        self.notice_changed_files();
        self.has_news() || self.needs_rescan || !self.outdated().is_empty() || !self.unopened_overlays().is_empty()
    }

    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn has_news(&self) -> bool {
        self.wanted != self.shown || !self.untold.is_empty()
    }

    /// A server takes an open document's text from dryfit alone, so that cannot be left to a watcher.
    fn notice_changed_files(&mut self) {
        for (path, document) in &mut self.open {
            let Origin::Disk(stamp) = document.text.origin else { continue };
            if stamp.is_some() && stamp == Stamp::at(path) {
                continue;
            }
            match Text::on_disk(path) {
                Ok(text) if text.source == document.text.source => document.text = text,
                now => {
                    document.epoch = None;
                    self.untold.entry(path.clone()).or_insert(if now.is_ok() {
                        Change::Modified
                    } else {
                        Change::Deleted
                    });
                }
            }
        }
    }

    /// Makes the wanted overlays the shown ones, and tells the server what changed on disk.
    pub fn advance(&mut self) {
        if !self.has_news() {
            return;
        }
        self.epoch += 1;
        let before = std::mem::replace(&mut self.shown, self.wanted.clone());
        let unwritten = |overlays: &BTreeMap<PathBuf, Source>| -> BTreeSet<PathBuf> {
            overlays.keys().filter(|path| !path.exists()).cloned().collect()
        };
        for path in unwritten(&before).symmetric_difference(&unwritten(&self.shown)) {
            // A server remembers the imports that it could not resolve, and the files that it could not embed.
            self.needs_rescan |= self.profile.rescan.is_some();
            if self.profile.language_of(path).is_none() {
                before.keys().for_each(|overlaid| self.close(overlaid));
            }
        }
        if self.profile.diagnostics.method == Method::Push {
            let withdrawn = before.into_iter().filter(|(path, source)| read_source(path).ok().as_ref() != Some(source));
            self.withdrawn.extend(withdrawn.map(|(path, _)| path));
        }
        let changes = std::mem::take(&mut self.untold);
        if !changes.is_empty() {
            self.tell(&changes);
        }
    }

    fn tell(&mut self, changes: &BTreeMap<PathBuf, Change>) {
        let number = |change: &Change| match change {
            Change::Created => 1,
            Change::Modified => 2,
            Change::Deleted => 3,
        };
        let events: Vec<_> =
            changes.iter().map(|(path, change)| json!({ "uri": uri(path), "type": number(change) })).collect();
        self.connection.notify("workspace/didChangeWatchedFiles", json!({ "changes": events }));
        if self.profile.knows_closed_files() {
            self.pin_backdated(changes);
        }
        let is_unread =
            |path: &&PathBuf| self.profile.touch_changed_files && self.profile.judges(path) && !self.is_open(path);
        let unread: Vec<_> = changes.keys().filter(is_unread).collect();
        let only_few_edits = unread.len() <= MAX_TOUCHED && changes.values().all(|&change| change == Change::Modified);
        self.needs_rescan |= self.profile.rescan.is_some() && !only_few_edits;
        if !self.needs_rescan {
            for path in unread {
                self.open_as_changed(path, Text::on_disk(path).unwrap_or_else(|_| Text::blank()), Form::Plain);
                self.close(path);
            }
        }
    }

    /// Opens the file as it is, for good.
    pub fn pin(&mut self, path: &Path) -> Result<(), LspError> {
        if !self.is_open(path) {
            self.open(path, self.text(path)?, Form::Plain);
        }
        self.pinned.insert(path.to_owned());
        Ok(())
    }

    /// gopls rereads a file only if its time has changed, and `cp -p` can leave that as it was.
    fn pin_backdated(&mut self, changes: &BTreeMap<PathBuf, Change>) {
        for (path, change) in changes {
            self.pinned.remove(path);
            if *change == Change::Modified
                && self.profile.language_of(path).is_some()
                && Stamp::at(path).is_some_and(|stamp| stamp.is_backdated())
            {
                self.pin(path).ok();
            }
        }
    }

    /// The open documents that stand in for something other than they should, or did so when they were parsed.
    pub fn outdated(&self) -> Vec<PathBuf> {
        let is_outdated = |path: &Path, document: &Document| match document.text.origin {
            Origin::Overlay => document.epoch != Some(self.epoch),
            Origin::Disk(_) => document.epoch.is_none() || self.is_overlaid(path),
        };
        self.open.iter().filter(|(path, document)| is_outdated(path, document)).map(|(path, _)| path.clone()).collect()
    }

    pub fn unopened_overlays(&self) -> Vec<PathBuf> {
        self.shown.keys().filter(|path| !self.is_open(path)).cloned().collect()
    }

    pub fn is_overlaid(&self, path: &Path) -> bool {
        self.shown.contains_key(path)
    }

    pub fn has_overlays(&self) -> bool {
        !self.shown.is_empty()
    }

    pub fn is_open(&self, path: &Path) -> bool {
        self.open.contains_key(path)
    }

    /// Whether the file was opened in this form since anything last changed. Asking counts as a use.
    pub fn is_current(&mut self, path: &Path, form: Form) -> bool {
        self.clock += 1;
        let Some(document) = self.open.get_mut(path) else { return false };
        document.used = self.clock;
        document.form == form && document.epoch == Some(self.epoch)
    }

    pub fn is_unparsed(&self, path: &Path) -> bool {
        self.open.get(path).is_some_and(|document| document.quiet)
    }

    /// Whether the file's own parse is as new as all else that the server has been shown.
    pub fn is_freshly_parsed(&self, path: &Path) -> bool {
        self.open.get(path).is_some_and(|document| document.parsed == Some(self.epoch))
    }

    pub fn count(&self) -> usize {
        self.open.len()
    }

    /// What the server should see in the file.
    pub fn text(&self, path: &Path) -> Result<Text, LspError> {
        match (self.shown.get(path), self.open.get(path)) {
            (Some(source), _) => Ok(Text { source: source.clone(), origin: Origin::Overlay }),
            (None, Some(Document { text, epoch: Some(_), .. })) if text.origin != Origin::Overlay => Ok(text.clone()),
            (None, _) => Text::on_disk(path),
        }
    }

    /// The plain text of a document that the server has in its marked form.
    pub fn marked(&self, path: &Path) -> Option<&Source> {
        self.open.get(path).filter(|document| document.form == Form::Marked).map(|document| &document.text.source)
    }

    fn render(&self, source: &Source, form: Form) -> String {
        let mut text = marking::render(source, form, &self.profile.diagnostics);
        // clangd ends a line at a lone CR in its answers, but not in questions.
        for start in Vec::from_iter(extra_line_starts(&text, &self.profile)) {
            if text[..start].ends_with('\r') {
                text.replace_range(start - 1..start, "\n");
            }
        }
        text
    }

    pub fn open(&mut self, path: &Path, text: Text, form: Form) {
        let rendered = self.render(&text.source, form);
        let version = self.record(path, text, form, true);
        let language = self.profile.language_of(path).unwrap_or("plaintext");
        let mut params = json!({ "textDocument": { "uri": uri(path), "languageId": language, "version": version } });
        params["textDocument"]["text"] = rendered.into();
        self.connection.notify("textDocument/didOpen", params);
    }

    /// Of a file that it has read from disk before, pyright tells the importers only on a change, not on an opening.
    fn open_as_changed(&mut self, path: &Path, text: Text, form: Form) {
        self.open(path, Text::on_disk(path).unwrap_or_else(|_| text.clone()), Form::Plain);
        self.change(path, text, form, true);
    }

    pub fn change(&mut self, path: &Path, text: Text, form: Form, want_diagnostics: bool) {
        // typescript-language-server finds the old text's end by LSP's line ends, and tsserver reads that by its own.
        let is_miscounted = |old: &str| self.profile.line_ends.iter().any(|&end| end != '\r' && old.contains(end));
        if self.open.get(path).is_some_and(|old| is_miscounted(old.text.source.text())) {
            self.close(path);
            return self.open(path, text, form);
        }
        let rendered = self.render(&text.source, form);
        let version = self.record(path, text, form, want_diagnostics);
        let mut params = json!({ "textDocument": { "uri": uri(path), "version": version }, "contentChanges": [{}] });
        params["contentChanges"][0]["text"] = rendered.into();
        if self.profile.diagnostics.method == Method::Push {
            params["wantDiagnostics"] = want_diagnostics.into();
        }
        self.connection.notify("textDocument/didChange", params);
    }

    /// Brings the document to this text with as few messages as it takes, perhaps none.
    pub fn update(&mut self, path: &Path, text: Text, form: Form) {
        let document = match self.open.get(path) {
            Some(document) => document,
            None if text.origin == Origin::Overlay => return self.open_as_changed(path, text, form),
            None => return self.open(path, text, form),
        };
        let recipe = &self.profile.diagnostics;
        let same_form = document.form == form || (recipe.marker.is_none() && recipe.canary.is_none());
        if same_form && document.text.source.text() == text.source.text() {
            self.record(path, text, form, false);
        } else {
            self.change(path, text, form, true);
        }
    }

    fn record(&mut self, path: &Path, text: Text, form: Form, want_diagnostics: bool) -> i64 {
        self.clock += 1;
        if want_diagnostics && self.profile.diagnostics.method == Method::Push {
            self.inbox.expect(path, self.clock, self.connection.health.owe());
            self.withdrawn.remove(path);
        }
        let (epoch, old) = (Some(self.epoch), self.open.get(path));
        let is_parsed = want_diagnostics && (old.is_some() || form == Form::Marked);
        let parsed = if is_parsed { epoch } else { old.and_then(|old| old.parsed) };
        self.open.insert(
            path.to_owned(),
            Document { text, form, epoch, quiet: !want_diagnostics, parsed, used: self.clock },
        );
        self.clock
    }

    /// Marks a document as one that must be set up again, should the caller be cancelled before it is done.
    pub fn distrust(&mut self, path: &Path) {
        self.open.get_mut(path).into_iter().for_each(|document| document.epoch = None);
    }

    pub fn close(&mut self, path: &Path) {
        if self.open.remove(path).is_some() {
            self.inbox.take(path);
            self.connection.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri(path) } }));
        }
    }

    /// Closes the least recently used documents past the profile's bound. Overlays are neither counted nor closed.
    pub fn evict(&mut self, in_use: impl Fn(&Path) -> bool) {
        let mut plain: Vec<_> =
            self.open.iter().filter(|(path, _)| !self.is_overlaid(path) && !self.pinned.contains(*path)).collect();
        let excess = plain.len().saturating_sub(self.profile.limits.open_documents);
        plain.sort_by_key(|(_, document)| document.used);
        let idle = plain.into_iter().map(|(path, _)| path).filter(|path| !in_use(path) && !self.inbox.is_awaited(path));
        for path in idle.take(excess).cloned().collect::<Vec<_>>() {
            self.close(&path);
        }
    }
}
