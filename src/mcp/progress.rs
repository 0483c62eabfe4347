//! Progress notifications for a call that asked for them.

use std::convert::Infallible;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::time::{Instant, MissedTickBehavior};

use crate::activity::Activity;

/// Quick calls report nothing, and a busy one a few times a second at most.
const PACE: Duration = Duration::from_millis(200);
const HEARTBEAT: Duration = Duration::from_secs(3);

/// Reports each new phase, and a heartbeat between them, until it is dropped.
pub async fn report(context: &RequestContext<RoleServer>, activity: &Activity) -> Infallible {
    let Some(token) = context.meta.get_progress_token() else { return std::future::pending().await };
    let mut ticks = tokio::time::interval_at(Instant::now() + PACE, PACE);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let (mut last_message, mut last_sent, mut count) = (String::new(), Instant::now(), 0.0);
    loop {
        ticks.tick().await;
        let message = activity.progress().map_or("working".to_owned(), |progress| progress.to_string());
        if message != last_message || last_sent.elapsed() >= HEARTBEAT {
            // The protocol wants a value that always grows, which the counts of successive phases do not.
            count += 1.0;
            let progress = ProgressNotificationParam::new(token.clone(), count).with_message(message.clone());
            if let Err(error) = context.peer.notify_progress(progress).await {
                tracing::debug!("progress was not sent: {error}");
            }
            (last_message, last_sent) = (message, Instant::now());
        }
    }
}
