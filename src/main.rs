//! dryfit checks an agent's edit with a language server before it is written.
//! `docs/architecture.md` is the map of this crate.

mod activity;
mod budget;
mod check;
mod cli;
mod error;
mod files;
#[cfg(test)]
mod fuzz;
mod guard;
mod hooks;
mod index;
mod judges;
mod locks;
mod lsp;
mod mcp;
mod navigate;
mod ops;
mod process;
mod refactor;
mod sharing;
mod syntax;
mod text;
mod toolchains;
mod tools;
mod workspace;

use std::process::ExitCode;

/// tree-sitter recurses on deeply nested code. Only the pages that are used take memory.
const STACK_BYTES: usize = 64 << 20;

fn main() -> std::io::Result<ExitCode> {
    syntax::use_own_allocator();
    let cli = cli::Cli::read();
    // Tools run on blocking threads; the workers only move messages.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        // The queue bounds the calls. A second bound here would let them starve the work that they wait for.
        .max_blocking_threads(1 << 16)
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()?;
    let code = runtime.block_on(cli.run());
    // A read of standard input, or the indexing of a large tree, would otherwise hold up the exit.
    runtime.shutdown_background();
    Ok(code)
}
