//! `dryfit grammar`: the one place where dryfit downloads anything.

use std::error::Error;
use std::path::Path;

use clap::Subcommand;
use tree_sitter_language_pack as remote;

use super::terminal::{print, remark, with_progress};
use crate::files::{Home, create_private_folder};
use crate::syntax::{Language, pack};
use crate::workspace::Client;

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

#[derive(Subcommand)]
pub enum Command {
    /// Download grammars from the releases of tree-sitter-language-pack
    Add {
        /// A language, such as lua, or a file in it, such as init.lua
        #[arg(required = true, value_name = "LANGUAGE")]
        languages: Vec<String>,
    },
    /// List the grammars that were added
    List,
    /// Delete grammars that were added
    Remove {
        #[arg(required = true, value_name = "LANGUAGE")]
        languages: Vec<String>,
    },
}

pub async fn run(command: Command, client: &Client) -> Outcome {
    let home = &client.settings.home;
    remote::configure(&remote::PackConfig { cache_dir: Some(home.downloads()), ..Default::default() })?;
    match command {
        Command::Add { languages } => {
            for name in languages.iter().map(|given| name_of(given)).collect::<Result<Vec<_>, _>>()? {
                let _phase = client.registry.activity.begin(format!("downloading {name}"), 0);
                let (home, wanted) = (home.clone(), name.to_owned());
                with_progress(&client.registry.activity, tokio::task::spawn_blocking(move || add(&home, &wanted)))
                    .await??;
                print(format!("added {name}; a dryfit that is running must be restarted to use it"));
            }
        }
        Command::List => list(&home.grammars()),
        Command::Remove { languages } => {
            for given in &languages {
                let name = name_of(given)?;
                let library = pack::library(&home.grammars(), name);
                if !library.exists() {
                    return Err(format!("{name} was not added; `dryfit grammar list` shows what was").into());
                }
                std::fs::remove_file(&library).map_err(|error| format!("{}: {error}", library.display()))?;
            }
        }
    }
    Ok(())
}

fn name_of(given: &str) -> Result<&str, String> {
    let by_file = || pack::name_for(Path::new(given)).or_else(|| remote::detect_language_from_extension(given));
    let is_name = remote::has_language(given) && !given.contains(['/', '\\', '.']);
    let name = is_name.then_some(given).or_else(by_file);
    match name {
        Some(name) if Language::named(name).is_some() => Err(format!("{name} is built in, and needs no download")),
        Some(name) => Ok(name),
        None => {
            Err(format!("no grammar is named `{given}`; give the name of a file in the language, such as init.lua"))
        }
    }
}

fn add(home: &Home, name: &str) -> Outcome {
    remote::download(&[name]).map_err(|error| format!("{name} was not downloaded: {error}"))?;
    let (downloaded, folder) = (remote::cache_dir()?, home.grammars());
    pack::load(Path::new(&downloaded), name)?;
    // Writing over a library would crash a dryfit that has it loaded.
    create_private_folder(&folder)?;
    home.make_private()?;
    let copy = tempfile::NamedTempFile::new_in(&folder)?;
    std::fs::copy(pack::library(Path::new(&downloaded), name), &copy)?;
    copy.persist(pack::library(&folder, name))?;
    Ok(())
}

fn list(folder: &Path) {
    let names = pack::installed(folder);
    if names.is_empty() {
        remark(format_args!("{} holds no grammar; `dryfit grammar add lua` adds one", folder.display()));
    }
    for name in names {
        match pack::load(folder, &name) {
            Ok(_) => print(name),
            Err(error) => print(format!("{name}: unusable ({error}); add it again")),
        }
    }
}
