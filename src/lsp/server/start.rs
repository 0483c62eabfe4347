//! From a profile to a server that has been through the handshake.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::Server;
use super::documents::Documents;
use super::inbox::Inbox;
use crate::activity::Activity;
use crate::lsp::installation::Installation;
use crate::lsp::variables::Variables;
use crate::lsp::wire::{Connection, Ending};
use crate::lsp::{Launch, LspError, Project, uri};

impl Server {
    /// Returns at once. The handshake goes on by itself, so a caller who cannot wait for it loses nothing.
    pub(in crate::lsp) fn start(
        project: &Project,
        installation: &Installation,
        launch: &Launch,
        variables: Variables,
        activity: &Activity,
    ) -> Result<Arc<Self>, LspError> {
        let Project { profile, root } = project;
        let Installation { launcher, program, .. } = installation;
        let args = profile.args.iter().flat_map(|arg| variables.expand(arg)).chain(launch.extra_args.iter().cloned());
        let env =
            profile.env.iter().filter_map(|(name, value)| Some((name, variables.expand(value).into_iter().next()?)));
        let child = env
            .fold(launcher.command(program, args, root), |command, (name, value)| command.env(name, value))
            .spawn()?;
        let pid = child.family.id();

        let folders = json!([{ "uri": uri(root), "name": root.file_name().unwrap_or_default().to_string_lossy() }]);
        let inbox = Arc::new(Inbox::new(variables.fill(&profile.settings), folders.clone(), profile.clone()));
        let (connection, serving) = Connection::open(&profile.name, child, launcher, profile.limits, inbox.clone());
        let server = Arc::new(Self {
            pid,
            project: project.clone(),
            documents: Mutex::new(Documents::new(profile.clone(), connection.clone(), inbox.clone())),
            connection,
            inbox,
            has_answered: Default::default(),
            view: Default::default(),
            files: Default::default(),
            spoiling: Mutex::default(),
            turns: Semaphore::new(profile.limits.open_documents.clamp(1, 1024)),
            configured: Default::default(),
            excluded: Default::default(),
            standing: Default::default(),
            strays: Default::default(),
            configurations: Default::default(),
        });

        let (name, log, connection) = (profile.name.clone(), activity.clone(), server.connection.clone());
        log.event(format!("{name} started in {}", root.display()));
        let params = json!({
            // pyright quits when it cannot see this process, as from inside WSL.
            "processId": null,
            "clientInfo": { "name": "dryfit", "version": env!("CARGO_PKG_VERSION") },
            "rootUri": uri(root),
            "workspaceFolders": folders,
            "initializationOptions": variables.fill(&profile.initialization_options),
            "capabilities": serde_json::from_str::<Value>(include_str!("capabilities.json")).expect("it is embedded"),
        });
        tokio::spawn(async move { log.event(connection.error_for(serving.await).to_string()) });
        let (starting, phase) = (server.clone(), activity.begin(format!("starting {name}"), 0));
        tokio::spawn(async move {
            starting.shake_hands(params).await;
            drop(phase);
        });
        Ok(server)
    }

    async fn shake_hands(&self, params: Value) {
        match self.connection.request("initialize", params).await {
            Ok(result) => {
                self.connection.notify("initialized", json!({}));
                drop(self.connection.capabilities.set(result["capabilities"].clone()));
            }
            Err(LspError::Refused { message, .. }) => {
                self.connection.health.end(Ending::Failed(format!("refused to start: {message}")));
            }
            Err(_) => self.connection.health.end(Ending::Failed("is not a language server".to_owned())),
        }
    }
}
