//! A front's side of its connection to a host, which it starts where there is none.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tracing::level_filters::LevelFilter;

use super::identity::{self, PROGRAM};
use super::message::{Request, Stay, ToFront, ToHost, receive, send, send_all};
use super::socket::{self, Input, Stream};
use crate::activity::Activity;
use crate::files::{Boundary, Home, Intention, Stamp};
use crate::process::{kill, start_detached};
use crate::workspace::Settings;

/// How long one side waits for what the other does at once.
pub const PATIENCE: Duration = Duration::from_secs(10);
/// A host speaks ten times a second while it has a request. One that is silent for so many seconds hangs.
const SILENT_SECONDS: u32 = 30;
/// While another front's host is starting.
const PAUSE: Duration = Duration::from_millis(5);
/// From a kill to the closing of its socket.
const DYING: Duration = Duration::from_secs(1);

/// What a new host says.
pub const READY: &str = "ready";
pub const TAKEN: &str = "taken";

pub struct Line {
    out: mpsc::UnboundedSender<ToHost>,
    /// For each open request, where its messages go.
    waiting: Mutex<HashMap<u64, mpsc::UnboundedSender<ToFront>>>,
    last_id: AtomicU64,
    heard: AtomicU64,
    ended: CancellationToken,
    host: u32,
}

/// The host ended before it answered. Without an intention, it has written nothing.
pub struct Cut(pub Option<Intention>);

impl Line {
    pub async fn open(settings: &Settings, stay: Stay, activity: &Activity) -> io::Result<Arc<Self>> {
        let root = settings.admission.first_root().map_err(io::Error::other)?;
        let boundary = Boundary::new(root, &settings.allowed).and_then(|it| it.without(&settings.home));
        let boundary = boundary.map_err(io::Error::other)?;
        let Stream { input, mut output, peer } = timeout(PATIENCE, reach(settings, stay, &boundary)).await??;
        let ((out, messages), (waiting, last_id, heard, ended)) = (mpsc::unbounded_channel(), Default::default());
        let line = Arc::new(Self { out, waiting, last_id, heard, ended, host: peer });
        let (reader, activity) = (line.clone(), activity.clone());
        tokio::spawn(
            line.ended.clone().run_until_cancelled_owned(async move { send_all(&mut output, messages).await }),
        );
        tokio::spawn(async move { reader.listen(input, &activity).await });
        Ok(line)
    }

    pub fn has_ended(&self) -> bool {
        self.ended.is_cancelled()
    }

    /// `before_commit` runs before the host may write.
    pub async fn ask(
        &self,
        request: Request,
        cancel: &CancellationToken,
        before_commit: impl Fn(),
    ) -> Result<Value, Cut> {
        let (id, (sender, mut messages)) = (self.last_id.fetch_add(1, Ordering::Relaxed), mpsc::unbounded_channel());
        self.waiting.lock().insert(id, sender);
        self.tell(ToHost::Ask(id, request));
        let (mut intention, mut is_cancelled) = (None, false);
        let mut silence = std::pin::pin!(self.silence());
        loop {
            tokio::select! {
                biased;
                () = cancel.cancelled(), if !is_cancelled => {
                    is_cancelled = true;
                    self.tell(ToHost::Cancel(id));
                }
                Some(message) = messages.recv() => match message {
                    ToFront::Answer(_, answer) => return Ok(answer),
                    ToFront::Intends(_, announced) => {
                        intention = Some(announced);
                        before_commit();
                        self.tell(ToHost::Consent(id));
                    }
                    _ => {}
                },
                () = self.ended.cancelled() => return Err(Cut(intention)),
                () = &mut silence => {
                    kill(self.host);
                    silence.set(self.silence());
                }
            }
        }
    }

    /// Returns once the host has let go of all that was this front's, or has ended.
    pub async fn close(&self) {
        self.tell(ToHost::Bye);
        drop(timeout(PATIENCE, self.ended.cancelled()).await);
    }

    /// Counts single seconds, so that the time for which this process itself was suspended counts as one.
    async fn silence(&self) {
        let mut silent = 0;
        while silent < SILENT_SECONDS {
            let heard = self.heard.load(Ordering::Relaxed);
            tokio::time::sleep(Duration::from_secs(1)).await;
            silent = if self.heard.load(Ordering::Relaxed) == heard { silent + 1 } else { 0 };
        }
    }

    async fn listen(&self, mut input: Input, activity: &Activity) {
        while let Some(message) = receive(&mut input).await {
            self.heard.fetch_add(1, Ordering::Relaxed);
            match message {
                ToFront::Answer(id, _) => drop(self.waiting.lock().remove(&id).map(|asker| asker.send(message))),
                ToFront::Intends(id, _) => drop(self.waiting.lock().get(&id).map(|asker| asker.send(message))),
                ToFront::Busy(progress) => activity.relay(progress),
                ToFront::Log(line) if LevelFilter::current() >= LevelFilter::WARN => {
                    drop(io::stderr().write_all(line.as_bytes()));
                }
                _ => {}
            }
        }
        self.ended.cancel();
    }

    fn tell(&self, message: ToHost) {
        drop(self.out.send(message));
    }
}

async fn reach(settings: &Settings, stay: Stay, boundary: &Boundary) -> io::Result<Stream> {
    let (folder, key) = (settings.home.hosts(), identity::key(settings, boundary)?);
    let (address, hello) = (socket::address(&folder, &key), ToHost::Hello(Box::new(settings.clone()), stay));
    serde_json::to_writer(io::sink(), &hello)?;
    loop {
        match socket::connect(&address).await {
            Ok(mut stream) => match greet(&mut stream, &hello).await {
                Some(ToFront::Welcome) => return Ok(stream),
                Some(_) => return Err(io::Error::other("the shared process has other rights than this one")),
                None => tokio::time::sleep(PAUSE).await,
            },
            Err(error) if socket::is_nobody_listening(&error) => start_host(settings, &key, boundary.root()).await?,
            Err(error) => return Err(error),
        }
    }
}

/// `None` where the host was just ending.
async fn greet(stream: &mut Stream, hello: &ToHost) -> Option<ToFront> {
    // The greeting holds this process's variables, which may be secret. One that is dying has no rights to compare.
    if !stream.is_between_equals() {
        return timeout(DYING, receive(&mut stream.input)).await.unwrap_or(Some(ToFront::Refused));
    }
    send(&mut stream.output, hello).await.ok()?;
    receive(&mut stream.input).await
}

async fn start_host(settings: &Settings, key: &str, root: &Path) -> io::Result<()> {
    let unchanged = PROGRAM.as_ref().filter(|(program, stamp)| Stamp::at(program) == Some(*stamp));
    let (program, _) = unchanged.ok_or_else(|| io::Error::other("this dryfit's program has been replaced"))?;
    settings.home.make_private().map_err(io::Error::other)?;
    let mut command = tokio::process::Command::new(program);
    command.args(["--log", &identity::log_level().to_string(), "host", key]).arg(settings.home.hosts()).arg(root);
    command.envs(Home::named().map(|home| ("DRYFIT_HOME", home)));
    // A folder in which a process stands cannot be unmounted, nor deleted on Windows.
    command.current_dir(program.ancestors().last().unwrap_or(program));
    match start_detached(command).await?.as_str() {
        READY => Ok(()),
        TAKEN => {
            tokio::time::sleep(PAUSE).await;
            Ok(())
        }
        cause => Err(io::Error::other(format!("the shared process did not start: {cause}"))),
    }
}
