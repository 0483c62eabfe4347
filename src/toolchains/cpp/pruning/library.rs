//! What the libraries that some units use spell, and which macros they define.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

use crate::check::{Link, To, Way};
use crate::files::read_bytes;
use crate::syntax::{DirectiveKind, Macro, Vocabulary, scan_cxx};
use crate::text::{Word, Words};
use crate::toolchains::cpp::command::Command;
use crate::toolchains::cpp::lexicon::{Lexicon, Node};
use crate::toolchains::cpp::modules::{Preprocessed, View};

const KEPT: usize = 16;

pub struct Library {
    pub words: Words,
    pub macros: HashMap<Word, Macro>,
}

/// The newest first.
#[derive(Default)]
pub struct Libraries(Mutex<VecDeque<(blake3::Hash, Arc<Library>)>>);

impl Libraries {
    /// `None` where they cannot be read, as with a module whose source is not here.
    pub async fn of(
        &self,
        view: &View,
        command: &Command,
        units: &[&Node],
        lexicon: &Lexicon<'_>,
    ) -> Option<Arc<Library>> {
        let mut headers = BTreeSet::new();
        for file in lexicon.graph.seen_from(units.iter().copied()) {
            let links = lexicon.graph.links(file);
            let is_found = |link: &Link| links.iter().any(|it| it.written == link.written && it.target().is_some());
            for link in links.iter().filter(|link| link.to == To::Outside) {
                if link.way == Way::Text {
                    headers.insert(link.written.to_string());
                } else if !is_found(link) {
                    headers.extend(headers_of_module(view, command, link.written.strip_prefix("import ")?).await?);
                }
            }
        }
        // Those of other platforms are among them.
        let include = |header: &String| format!("#if __has_include(\"{header}\")\n#include \"{header}\"\n#endif\n");
        let preprocessed =
            view.preprocess_text(&headers.iter().map(include).collect::<String>(), command).await.ok()??;
        let key = blake3::Hasher::new()
            .update(preprocessed.macros.as_bytes())
            .update(preprocessed.words.as_bytes())
            .finalize();
        let mut kept = self.0.lock();
        let known = kept.iter().position(|(its, _)| *its == key).and_then(|at| kept.remove(at));
        let library = known.map_or_else(|| Arc::new(Library::read(&preprocessed)), |(_, library)| library);
        kept.truncate(KEPT - 1);
        kept.push_front((key, library.clone()));
        Some(library)
    }
}

async fn headers_of_module(view: &View, command: &Command, module: &str) -> Option<Vec<String>> {
    // The other one adds only the global names of headers that this one includes too.
    let standard = ["std", "std.compat"].contains(&module).then_some("std")?;
    let source = read_bytes(&view.standard_source(standard, &command.standard).await?).ok()?;
    let directives = scan_cxx(&String::from_utf8_lossy(&source)).into_iter();
    Some(
        directives
            .filter_map(|it| if let DirectiveKind::Include { header, .. } = it.kind { Some(header) } else { None })
            .collect(),
    )
}

impl Library {
    /// The files' own words count too: a unit may switch on more of them.
    fn read(preprocessed: &Preprocessed) -> Self {
        let spelt = |file: &std::path::PathBuf| {
            Vocabulary::of(&String::from_utf8_lossy(&read_bytes(file).unwrap_or_default())).words
        };
        let mut words: Vec<Words> = preprocessed.read.par_iter().map(spelt).collect();
        let defined = Vocabulary::of(&preprocessed.macros);
        words.extend([Words::of([&*preprocessed.words]), defined.words]);
        Self {
            words: words.iter().flat_map(Words::iter).copied().collect(),
            macros: defined.macros.into_iter().map(|it| (it.name, it)).collect(),
        }
    }
}
