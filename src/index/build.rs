//! Carrying out a plan: several threads parse, and the calling one writes.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::sync_channel;

use super::IndexError;
use super::extract::{Content, Record};
use super::plan::{Job, Plan};
use super::store::Writer;
use crate::activity::Activity;

/// A tree takes some forty times the bytes of its text, so files larger than this are parsed one at a time.
const LARGE_FILE_BYTES: u64 = 512 << 10;

/// More would only wait for the one writer, each with a tree in memory.
const MAX_PARSERS: usize = 8;

/// Symbols and identifiers a transaction. It bounds both the memory that waits and the time that readers do.
const BATCH_ROWS: usize = 150_000;

/// Fewer files than this are done before anyone could read of them.
const ANNOUNCED_FROM: usize = 20;

/// Gives the number of files that were parsed.
pub fn carry_out(plan: &Plan, writer: &Writer, activity: &Activity) -> Result<usize, IndexError> {
    let phase = (plan.jobs.len() >= ANNOUNCED_FROM).then(|| activity.begin("indexing", plan.jobs.len()));
    let (large, small): (Vec<&Job>, Vec<&Job>) = plan.jobs.iter().partition(|job| job.size > LARGE_FILE_BYTES);
    let parsers = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_PARSERS).min(plan.jobs.len());
    let next = AtomicUsize::new(0);
    // Threads of their own, not rayon's: a scan or a query must not queue behind a whole build.
    std::thread::scope(|scope| {
        let (sender, records) = sync_channel(512);
        for parser in 0..parsers {
            let own = if parser == 0 { large.as_slice() } else { &[] };
            let shared = std::iter::from_fn(|| small.get(next.fetch_add(1, Ordering::Relaxed)));
            let sender = sender.clone();
            scope.spawn(move || own.iter().chain(shared).try_for_each(|job| sender.send(Record::of(job)).ok()));
        }
        drop(sender);

        let mut removed: Vec<_> = plan.removed.iter().map(|(_, row)| row.id).collect();
        let (mut batch, mut rows, mut parsed) = (Vec::new(), 0, 0);
        for record in records {
            if let Content::Parsed(facts) = &record.content {
                rows += facts.symbols.len() + facts.token_count;
                parsed += 1;
            }
            batch.push(record);
            phase.iter().for_each(|phase| phase.advance(1));
            if rows >= BATCH_ROWS {
                writer.apply(&mut std::mem::take(&mut batch), &std::mem::take(&mut removed))?;
                rows = 0;
            }
        }
        writer.apply(&mut batch, &removed)?;
        Ok(parsed)
    })
}
