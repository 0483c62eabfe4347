//! Go, as the `go` command and gopls read it.

mod compiling;
mod declarations;
mod directives;
mod embeds;
mod graph;
mod header;
mod installation;
mod modules;
pub mod moving;
mod objections;
mod shadows;
mod testing;

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use header::Header;
use installation::Installation;
use tokio::time::Instant;

use crate::check::{Declaration, Finding, Graph, Judgement, Suspect, Toolchain, Weight};
use crate::error::Error;
use crate::files::{Draft, FileChange, PerFile, Reader, Snapshot, Texts};
use crate::judges::{Appointer, Appointment, Indent, Kinship, Occasion, Question, Setup};
use crate::lsp::{Launch, Manner, Profile, Project, Severity, Supervisor};
use crate::syntax::Parsed;
use crate::text::Source;

pub const FOREIGN: &[&str] = &["s", "templ"];

const PROFILE: &str = "gopls";
/// gopls only warns of these, and the compiler refuses them.
const UNFIT_FOR_EMBEDDING: &str = "declarations following go:embed directives must";

pub struct Go {
    supervisor: Arc<Supervisor>,
    headers: PerFile<Header>,
    installation: Installation,
}

impl Go {
    pub fn new(supervisor: Arc<Supervisor>) -> Self {
        Self { headers: PerFile::default(), installation: Installation::new(supervisor.clone()), supervisor }
    }
}

#[async_trait(?Send)]
impl Toolchain for Go {
    fn owns(&self, path: &Path) -> bool {
        objections::is_go(path)
    }

    fn may_read(&self, path: &Path) -> bool {
        compiling::is_setting(path)
    }

    fn foreign_extensions(&self) -> &'static [&'static str] {
        FOREIGN
    }

    async fn graph(&self, texts: Texts<'_>) -> Result<Graph, Error> {
        Ok(graph::build(texts, &texts.files(|path| self.owns(path)), &self.headers))
    }

    fn links_alike(&self, _: &Path, before: &Source, after: &Source) -> bool {
        let [before, after] = [before, after].map(|source| Header::of(source.text()).imports);
        before.iter().map(|it| (&it.path, it.is_dot)).eq(after.iter().map(|it| (&it.path, it.is_dot)))
    }

    fn declarations(&self, _: &Path, file: &Parsed) -> Option<Vec<Declaration>> {
        (!file.has_error()).then(|| declarations::of(file))
    }

    fn changes_settings(&self, path: &Path, _: &FileChange) -> bool {
        self.may_read(path)
    }

    fn weigh(&self, suspect: &Suspect<'_>) -> Weight {
        match suspect.error.message.strip_prefix("undefined: C.").filter(|_| suspect.is_written) {
            Some(name) => {
                Weight::Blind(format!("gopls knows no C name that the package has not used yet, such as {name}"))
            }
            None => Weight::Rejects,
        }
    }

    fn objections(&self, reader: &Reader, draft: &Draft) -> Vec<Finding> {
        [objections::errors(reader, draft), embeds::lost(reader, draft)].concat()
    }
}

#[async_trait(?Send)]
impl Setup for Go {
    fn serves(&self, profile: &Profile) -> bool {
        profile.name == PROFILE
    }

    /// gopls does not notice when a module that it lacked is downloaded.
    async fn launch(&self, _: &Snapshot, project: &Project, _: Instant) -> Result<Launch, Error> {
        Ok(Launch { inputs: self.installation.absent_modules(project).await, ..Launch::default() })
    }

    fn only_format(&self) -> Option<Indent> {
        Some(Indent { columns: 8, has_spaces: false })
    }

    fn kinship(&self) -> Kinship {
        Kinship::ByImplementation
    }

    /// Only files for different platforms can, or else a test of another package.
    fn share_names(&self, one: &Path, other: &Path) -> bool {
        one.parent() == other.parent() && graph::is_test(one) == graph::is_test(other)
    }

    fn member_access(&self, type_name: &str) -> Option<String> {
        Some(format!("var _ = new({type_name})."))
    }

    async fn judge(&self, question: &Question<'_>) -> Result<Judgement, Error> {
        let (boundary, project) = (question.snapshot.boundary(), question.server.project());
        let fitness = self.installation.fitness(project, boundary, question.path).await;
        let outdated = fitness.map_err(Error::Unjudgeable)?;
        let mut judgement = question.diagnose(Manner::default()).await?;
        // Only a file that its own text takes out of the build is known not to be in it.
        if let Some(reason) = judgement.declined.take_if(|_| !Header::of(question.source.text()).is_constrained) {
            return Err(Error::Unjudgeable(outdated.unwrap_or(reason)));
        }
        for finding in judgement.findings.iter_mut().filter(|it| it.message.starts_with(UNFIT_FOR_EMBEDDING)) {
            finding.severity = Severity::Error;
        }
        if let Some(outdated) = outdated {
            let lighten = |it: Finding| {
                if it.is_error() { Finding { fatal: false, ..it.lightened("perhaps wrongly") } } else { it }
            };
            judgement.findings = judgement.findings.into_iter().map(lighten).collect();
            judgement.caveats.push(outdated);
        }
        Ok(judgement)
    }
}

#[async_trait(?Send)]
impl Appointer for Go {
    async fn appoint(&self, occasion: &Occasion<'_>) -> Vec<Appointment> {
        compiling::appoint(occasion, self.supervisor.profiles().named(PROFILE))
    }
}
