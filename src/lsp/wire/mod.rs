//! JSON-RPC with one server process, in host paths. async-lsp does the protocol; this adds cancellation and a watchdog.

mod filter;
mod health;
mod translate;

use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_lsp::router::Router;
use async_lsp::{AnyNotification, AnyRequest, ErrorCode, LspService, MainLoop, ResponseError, ServerSocket};
use futures::TryStreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::sync::{SetOnce, oneshot};
use tokio_util::compat::TokioAsyncWriteCompatExt;
use tower_service::Service;

use filter::Inbound;
use health::Condition;
pub use health::{Ending, Expectation, Health};

use super::profile::Limits;
use super::{Launcher, LspError};
use crate::process::Child;

/// A server must refuse an unknown `$/` request, and that shows it to be alive.
pub const PING: &str = "$/dryfit/ping";

/// How long a server may take to leave by itself, and to finish its last words.
const GRACE: Duration = Duration::from_millis(300);
/// How long the end of a server's input may take to stop it in a guest.
const GUEST_GRACE: Duration = Duration::from_secs(2);

/// Answers what a server asks and tells on its own.
pub trait Listener: Send + Sync + 'static {
    /// `None` for a method that dryfit does not offer.
    fn request(&self, method: &str, params: Value) -> Option<Value>;
    fn notification(&self, method: &str, params: Value);
}

#[derive(Debug)]
pub struct Connection {
    name: String,
    pub launcher: Launcher,
    /// With the id of the next request: async-lsp counts from 0, and does not tell.
    socket: Mutex<(ServerSocket, i32)>,
    pub health: Health,
    /// Set once the handshake is done.
    pub capabilities: SetOnce<Value>,
    /// Set once the process has ended or been killed.
    gone: SetOnce<()>,
}

impl Connection {
    /// Returns the connection, and the task that serves it until the process is gone.
    pub fn open(
        name: &str,
        child: Child,
        launcher: &Launcher,
        limits: Limits,
        listener: Arc<impl Listener>,
    ) -> (Arc<Self>, impl Future<Output = Ending> + Send + 'static) {
        let (main_loop, socket) = MainLoop::new_client(|_| router(listener, launcher.clone()));
        let (name, launcher) = (name.to_owned(), launcher.clone());
        let connection = Arc::new(Self {
            name,
            launcher,
            socket: Mutex::new((socket, 0)),
            health: Health::new(),
            capabilities: SetOnce::new(),
            gone: SetOnce::new(),
        });
        (connection.clone(), connection.serve(main_loop, child, limits))
    }

    async fn serve(self: Arc<Self>, main_loop: MainLoop<Router<Launcher>>, child: Child, limits: Limits) -> Ending {
        let Child { stdin, stdout, stderr, mut family } = child;
        // Unbounded, since the main loop reads nothing while it writes, and a server may do the same.
        let (messages, inbound) = unbounded();
        let readers = futures::future::join(
            tokio::spawn(self.clone().read_messages(stdout, messages)),
            tokio::spawn(self.clone().read_log(stderr)),
        );
        let mut protocol = Box::pin(main_loop.run(inbound.into_async_read(), stdin.compat_write()));
        let ending = tokio::select! {
            ending = self.watch(&limits) => ending,
            ending = self.health.ended() => ending,
            status = family.wait() => exited(status),
            broken = &mut protocol => match (tokio::time::timeout(GRACE, family.wait()).await, broken) {
                (Ok(status), _) => exited(status),
                (_, Err(error)) => Ending::Failed(format!("broke the protocol ({error})")),
                (_, Ok(())) => Ending::Failed("closed its output".to_owned()),
            },
        };
        // This closes the input. A wsl.exe or docker that is killed at once might not pass that on.
        drop(protocol);
        if self.launcher.place().is_some() {
            drop(tokio::time::timeout(GUEST_GRACE, family.wait()).await);
        }
        drop((family, self.gone.set(())));
        if matches!(ending, Ending::Failed(_)) {
            drop(tokio::time::timeout(GRACE, readers).await);
        }
        self.health.end(ending);
        self.health.ended().await
    }

    async fn read_messages(
        self: Arc<Self>,
        stdout: impl AsyncRead + Unpin,
        messages: UnboundedSender<io::Result<Vec<u8>>>,
    ) {
        let mut stdout = BufReader::with_capacity(1 << 16, stdout);
        while let Ok(Some(inbound)) = filter::read(&mut stdout).await {
            match inbound {
                Inbound::Message(message) => {
                    self.health.heard();
                    drop(messages.unbounded_send(Ok(message)));
                }
                Inbound::Noise(text) => self.health.said(&String::from_utf8_lossy(&text)),
            }
        }
    }

    async fn read_log(self: Arc<Self>, stderr: impl AsyncRead + Unpin) {
        let mut lines = BufReader::new(stderr).split(b'\n');
        while let Ok(Some(line)) = lines.next_segment().await {
            self.health.said(&String::from_utf8_lossy(&line));
        }
    }

    async fn watch(&self, limits: &Limits) -> Ending {
        let interval = limits.silence.min(limits.answer).min(limits.idle) / 8;
        loop {
            tokio::time::sleep(interval).await;
            match self.health.examine(limits) {
                Condition::Well => {}
                // Nothing may follow `initialize` before its answer.
                Condition::Quiet if !self.capabilities.initialized() => {}
                Condition::Quiet => drop(self.send(PING, json!({}))),
                Condition::Ended(ending) => return ending,
            }
        }
    }

    pub fn notify(&self, method: &str, mut params: Value) {
        translate::to_guest(&mut params, &self.launcher);
        // async-lsp's messages have no constructor.
        let mut notification: AnyNotification =
            serde_json::from_value(json!({ "method": method })).expect("it has a method");
        notification.params = params;
        // A closed connection shows in the answer that the caller waits for next.
        drop(LspService::notify(&mut self.socket.lock().0, notification));
    }

    fn send(&self, method: &str, mut params: Value) -> (i32, <ServerSocket as Service<AnyRequest>>::Future) {
        translate::to_guest(&mut params, &self.launcher);
        let mut request: AnyRequest =
            serde_json::from_value(json!({ "id": 0, "method": method })).expect("it has both");
        request.params = params;
        let (socket, next) = &mut *self.socket.lock();
        *next += 1;
        (*next - 1, socket.call(request))
    }

    /// Dropping the future cancels the request. The server still owes its answer, or the refusal.
    async fn exchange(self: &Arc<Self>, method: &str, params: Value) -> Option<Result<Value, ResponseError>> {
        let expectation = self.health.owe();
        let (id, mut response) = self.send(method, params);
        let (mut caller, answer) = oneshot::channel();
        let connection = self.clone();
        tokio::spawn(async move {
            tokio::select! {
                response = &mut response => drop((expectation, caller.send(response))),
                () = caller.closed() => {
                    connection.notify("$/cancelRequest", json!({ "id": id }));
                    drop((response.await, expectation));
                }
            }
        });
        // This is how async-lsp answers for a connection that has closed.
        answer
            .await
            .ok()
            .filter(|answer| !answer.as_ref().is_err_and(|error| error.message == "forwarding service stopped"))
    }

    /// Has no deadline of its own: the caller drops it.
    pub async fn request(self: &Arc<Self>, method: &str, params: Value) -> Result<Value, LspError> {
        let (server, asked) = (|| self.name.clone(), Instant::now());
        loop {
            let error = match self.exchange(method, params.clone()).await {
                None => return Err(self.lost().await),
                Some(Err(error)) => error,
                Some(Ok(mut result)) => {
                    tracing::debug!("{} answered {method} in {} µs", self.name, asked.elapsed().as_micros());
                    translate::to_host(&mut result, &self.launcher);
                    return Ok(result);
                }
            };
            match error.code {
                // Another document changed meanwhile, and the server asks to be asked again.
                ErrorCode::CONTENT_MODIFIED | ErrorCode::SERVER_CANCELLED | ErrorCode::REQUEST_CANCELLED => {
                    tokio::time::sleep(Duration::from_millis(5)).await;
                }
                ErrorCode::METHOD_NOT_FOUND => {
                    return Err(LspError::Unsupported { server: server(), method: method.to_owned() });
                }
                _ => return Err(LspError::Refused { server: server(), message: error.message }),
            }
        }
    }

    /// Waits for the process to end, and says how it did.
    pub async fn lost(&self) -> LspError {
        self.error_for(self.health.ended().await)
    }

    pub fn error_for(&self, ending: Ending) -> LspError {
        let (cause, stderr) = match ending {
            Ending::Stopped(why) => (format!("was stopped: {why}"), String::new()),
            Ending::Failed(cause) => (cause, self.health.last_words()),
        };
        LspError::Crashed { server: self.name.clone(), cause, stderr }
    }

    /// Asks the server to save what it keeps, then ends it.
    pub async fn stop(self: &Arc<Self>, why: &'static str) {
        drop(tokio::time::timeout(GRACE, self.request("shutdown", Value::Null)).await);
        self.notify("exit", Value::Null);
        self.health.end(Ending::Stopped(why));
        drop(tokio::time::timeout(GUEST_GRACE, self.gone.wait()).await);
    }
}

fn exited(status: io::Result<std::process::ExitStatus>) -> Ending {
    Ending::Failed(status.map_or_else(|error| format!("was lost ({error})"), |status| format!("ended ({status})")))
}

fn router(listener: Arc<impl Listener>, launcher: Launcher) -> Router<Launcher> {
    let mut router = Router::new(launcher);
    let told = listener.clone();
    router.unhandled_notification(move |launcher, mut notification| {
        translate::to_host(&mut notification.params, launcher);
        told.notification(&notification.method, notification.params);
        ControlFlow::Continue(())
    });
    router.unhandled_request(move |launcher, mut request| {
        translate::to_host(&mut request.params, launcher);
        let mut answer = listener.request(&request.method, request.params);
        answer.iter_mut().for_each(|answer| translate::to_guest(answer, launcher));
        std::future::ready(answer.ok_or_else(|| ResponseError::new(ErrorCode::METHOD_NOT_FOUND, request.method)))
    });
    router
}
