//! Whether any call is waiting for the compilers. Work that nobody waits for gives way to other programs.

use std::time::Duration;

use tokio::sync::watch;

/// A call does not wait without a break: it weighs one answer before it asks for the next.
const PAUSE: Duration = Duration::from_millis(250);

#[derive(Clone, Default)]
pub struct Demand(watch::Sender<usize>);

pub struct Waiting<'a>(&'a Demand);

impl Demand {
    pub fn begin(&self) -> Waiting<'_> {
        self.0.send_modify(|calls| *calls += 1);
        Waiting(self)
    }

    pub async fn end(&self) {
        let mut calls = self.0.subscribe();
        while calls.wait_for(|calls| *calls == 0).await.is_ok() {
            if tokio::time::timeout(PAUSE, calls.changed()).await.is_err() {
                return;
            }
        }
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|calls| *calls -= 1);
    }
}
