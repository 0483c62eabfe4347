//! The life of a host: taking its post, taking in fronts, and knowing when to end.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::broadcast;
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::line::{PATIENCE, READY, TAKEN};
use super::message::Stay;
use super::post::{Post, notices};
use super::socket::Listener;
use super::visit::{self, House};
use crate::guard::Guard;
use crate::workspace::Registry;

/// How often it looks whether anyone could still want it.
const ROUND: Duration = Duration::from_secs(1);
const LOG_LINES_KEPT: usize = 4_096;

/// Takes a host's log, for its fronts to show.
#[derive(Clone)]
pub struct Logs(broadcast::Sender<String>);

impl Default for Logs {
    fn default() -> Self {
        Self(broadcast::Sender::new(LOG_LINES_KEPT))
    }
}

impl Write for Logs {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        drop(self.0.send(String::from_utf8_lossy(line).into_owned()));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Tells whoever started it, in one line, whether it listens. `idle` is how long it waits for a hook or a shell.
pub async fn serve(folder: &Path, key: &str, root: &Path, idle: Duration, logs: Logs, interrupted: impl Future) {
    let listen = |post: Post| Ok((post.listen(key, root)?, post));
    let (word, place) = match Post::take(folder, key).and_then(|post| post.map(listen).transpose()) {
        Ok(Some(place)) => (READY.to_owned(), Some(place)),
        Ok(None) => (TAKEN.to_owned(), None),
        Err(error) => (error.to_string(), None),
    };
    drop(writeln!(io::stdout(), "{word}"));
    let Some((mut listener, post)) = place else { return };
    let folder = folder.to_owned();
    tokio::task::spawn_blocking(move || notices(&folder));

    let (registry, guard) = (Arc::new(Registry::shared()), Arc::new(Guard::lasting()));
    let house = Arc::new(House { registry, guard, logs: logs.0, stopping: Default::default() });
    let mut visits = JoinSet::new();
    tokio::select! {
        () = take_in(&mut listener, &house, &mut visits, idle, || post.stands() && root.exists()) => {}
        () = house.stopping.cancelled() => {}
        _ = interrupted => {}
    }
    // From here on a front starts another host.
    drop((listener, post));
    house.stopping.cancel();
    house.guard.stop();
    // A front that waits for the end learns of it when the process closes its stream.
    std::mem::forget(Vec::from_iter(visits.join_all().await));
    house.registry.close().await;
}

/// Until it is wanted no more.
async fn take_in(
    listener: &mut Listener,
    house: &Arc<House>,
    visits: &mut JoinSet<visit::Ended>,
    idle: Duration,
    is_of_use: impl Fn() -> bool,
) {
    let (first_due, mut wanted_until) = (Instant::now() + PATIENCE, None);
    let mut rounds = tokio::time::interval(ROUND);
    loop {
        let mut leaving = None;
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok(stream) => drop(visits.spawn(visit::receive_front(house.clone(), stream))),
                // Such as for want of descriptors, which asking again at once would not mend.
                Err(_) => drop(rounds.tick().await),
            },
            Some(ended) = visits.join_next() => leaving = ended.ok(),
            _ = rounds.tick() => {}
        }
        let wait =
            leaving.as_ref().and_then(|it| it.stay).map(|it| if it == Stay::Returning { idle } else { Duration::ZERO });
        wanted_until = wanted_until.max(wait.map(|wait| Instant::now() + wait));
        let is_wanted = Instant::now() < wanted_until.unwrap_or(first_due) && is_of_use();
        if house.stopping.is_cancelled() || (visits.is_empty() && !(is_wanted && listener.can_be_reached())) {
            return std::mem::forget(leaving);
        }
    }
}
