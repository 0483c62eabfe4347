//! The front for agents' hooks: one event in, in any client's shape, and one answer out in that client's.

mod event;
mod place;
mod reply;
mod trail;

use std::path::PathBuf;
use std::time::SystemTime;

use event::Event;
pub use reply::Reply;
use trail::Trail;

use crate::files::Admission;
use crate::guard::{Moment, Occasion};
use crate::judges::Grant;
use crate::sharing::{Backend, Stay};
use crate::workspace::Settings;

/// `blocks`: an edit that would bring errors is denied.
pub async fn answer(input: &str, blocks: bool, settings: &Settings) -> Reply {
    let event = match Event::read(input, blocks) {
        Ok(event) => event,
        Err(fault) => return Reply::fault(&fault),
    };
    let Some(moment) = event.moment.clone() else { return Reply::silence(event.agent) };
    let (at, mut trail) = (SystemTime::now(), Trail::load(&settings.home, event.session.as_deref()));
    let roots = place::workspaces(&event, &settings.admission, &trail.roots);
    trail.extend(&roots, moment.precedes_writing().then_some(at));
    let is_of_whole_session = matches!(moment, Moment::Prompt | Moment::Stop(_));
    let left = trail.roots.iter().filter(|root| is_of_whole_session && !roots.contains(*root) && root.is_dir());
    let occasion = Occasion { session: event.session.clone(), began: trail.began, at, moment, has_left: false };
    let attend = async |root: &PathBuf| {
        let (admission, grant) =
            (Admission::new(Some(root), &settings.allowed), settings.grant.as_ref().map(|_| Grant::as_of_now(root)));
        let backend = Backend::new(Settings { admission, grant, ..settings.clone() }, Stay::Returning);
        let word = backend.guard(Occasion { has_left: !roots.contains(root), ..occasion.clone() }).await;
        backend.close().await;
        let is_elsewhere = event.folder.as_ref().is_some_and(|folder| folder != root);
        word.map(|word| {
            word.map(|word| if is_elsewhere { format!("{word}\nPaths start in {}.", root.display()) } else { word })
        })
    };
    let words = futures::future::join_all(roots.iter().chain(left).map(attend)).await;
    match (Vec::from_iter(words.iter().flatten().flatten().cloned()), words.into_iter().find_map(Result::err)) {
        (said, _) if !said.is_empty() => Reply::telling(event.agent, &occasion.moment, said.join("\n")),
        (_, Some(fault)) => Reply::fault(&fault),
        (_, None) => Reply::silence(event.agent),
    }
}
