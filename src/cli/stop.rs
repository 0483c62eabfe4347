//! `dryfit stop`.

use std::path::Path;
use std::process::ExitCode;

use super::terminal::{print, print_error};
use crate::files::canonical;
use crate::sharing;
use crate::workspace::Settings;

pub async fn run(settings: &Settings) -> std::io::Result<ExitCode> {
    let folder =
        settings.admission.first_root().map_or_else(|_| canonical(Path::new(".")), |root| Ok(root.to_owned()))?;
    let stopped = sharing::stop(&settings.home, &folder).await;
    if stopped.is_empty() {
        print(format!("No shared process runs for {}.", folder.display()));
    }
    for (root, outcome) in &stopped {
        match outcome {
            Ok(()) => print(format!("Stopped the shared process of {}.", root.display())),
            Err(cause) => {
                print_error(format!("the shared process of {} could not be reached: {cause}", root.display()))
            }
        }
    }
    Ok(if stopped.iter().all(|(_, outcome)| outcome.is_ok()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
