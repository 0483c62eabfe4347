//! A host's side of one front's connection.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{broadcast, mpsc, oneshot};
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::desk::Desk;
use super::line::PATIENCE;
use super::message::{Request, Stay, ToFront, ToHost, receive, send, send_all};
use super::socket::{Input, Output, Stream};
use crate::guard::Guard;
use crate::workspace::{Client, Registry};

const PACE: Duration = Duration::from_millis(100);

/// What all fronts of a host share.
pub struct House {
    pub registry: Arc<Registry>,
    pub guard: Arc<Guard>,
    pub logs: broadcast::Sender<String>,
    pub stopping: CancellationToken,
}

/// The connection closes when this is dropped.
pub struct Ended {
    /// `None` where the front was never served.
    pub stay: Option<Stay>,
    _output: Output,
}

struct Visit {
    house: Arc<House>,
    desk: Desk,
    out: mpsc::UnboundedSender<ToFront>,
    open: Arc<Mutex<HashMap<u64, Open>>>,
}

/// A request under way.
struct Open {
    cancel: CancellationToken,
    /// Set while its commit waits for the front.
    grant: Option<oneshot::Sender<()>>,
}

pub async fn receive_front(house: Arc<House>, stream: Stream) -> Ended {
    let is_equal = stream.is_between_equals();
    let Stream { mut input, mut output, .. } = stream;
    let first = house.stopping.run_until_cancelled(timeout(PATIENCE, receive(&mut input))).await;
    let mut stay = None;
    match first.and_then(Result::ok).flatten() {
        Some(ToHost::Stop) => house.stopping.cancel(),
        Some(ToHost::Hello(..)) if !is_equal => drop(send(&mut output, &ToFront::Refused).await),
        Some(ToHost::Hello(settings, its)) => {
            let desk = Desk::new(Client::new(*settings, house.registry.clone()), house.guard.clone());
            let (out, messages) = mpsc::unbounded_channel();
            let serving = Visit { house, desk, out, open: Arc::default() }.run(input, *stay.insert(its));
            let mut sending = std::pin::pin!(futures::future::maybe_done(send_all(&mut output, messages)));
            tokio::select! {
                () = serving => {}
                () = async { sending.as_mut().await; std::future::pending().await } => {}
            }
            // A front that no longer reads must not keep its host.
            drop(timeout(PATIENCE, sending).await);
        }
        _ => {}
    }
    Ended { stay, _output: output }
}

impl Visit {
    async fn run(self, mut input: Input, stay: Stay) {
        self.tell(ToFront::Welcome);
        let mut logs = self.house.logs.subscribe();
        let listen = async { while receive(&mut input).await.is_some_and(|message| self.heed(message)) {} };
        let pass_on_logs = async {
            loop {
                logs.recv().await.into_iter().for_each(|line| self.tell(ToFront::Log(line)));
            }
        };
        tokio::select! {
            () = listen => {}
            () = pass_on_logs => {}
            () = self.house.stopping.cancelled() => {}
        }
        self.desk.close(stay).await;
        std::iter::from_fn(|| logs.try_recv().ok()).for_each(|line| self.tell(ToFront::Log(line)));
    }

    /// Tells whether the front stays.
    fn heed(&self, message: ToHost) -> bool {
        match message {
            ToHost::Ask(id, request) => self.begin(id, request),
            ToHost::Cancel(id) => self.open.lock().get(&id).into_iter().for_each(|open| open.cancel.cancel()),
            ToHost::Consent(id) => {
                let grant = self.open.lock().get_mut(&id).and_then(|open| open.grant.take());
                grant.map(|grant| grant.send(()));
            }
            ToHost::Hello(..) | ToHost::Bye | ToHost::Stop => return false,
        }
        true
    }

    fn begin(&self, id: u64, request: Request) {
        let (cancel, (consent, mut intentions)) = (self.desk.token(), mpsc::unbounded_channel());
        self.open.lock().insert(id, Open { cancel: cancel.clone(), grant: None });
        let serving = self.desk.serve(request, cancel, Some(consent));
        let (out, open, activity) = (self.out.clone(), self.open.clone(), self.house.registry.activity.clone());
        tokio::spawn(async move {
            let (mut serving, mut ticks) =
                (std::pin::pin!(serving), tokio::time::interval_at(Instant::now() + PACE, PACE));
            let answer = loop {
                tokio::select! {
                    answer = &mut serving => break answer,
                    Some((intention, grant)) = intentions.recv() => {
                        open.lock().entry(id).and_modify(|open| open.grant = Some(grant));
                        drop(out.send(ToFront::Intends(id, intention)));
                    }
                    _ = ticks.tick() => drop(out.send(ToFront::Busy(activity.progress()))),
                }
            };
            open.lock().remove(&id);
            drop(out.send(ToFront::Answer(id, answer)));
        });
    }

    fn tell(&self, message: ToFront) {
        drop(self.out.send(message));
    }
}
