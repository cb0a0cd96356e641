//! Hunts for compiler bugs with generated kernels, and writes each distinct one as a case.

mod batch;
mod bench;
mod breadth;
mod case;
mod cause;
mod dialect;
mod enter;
mod failure;
mod finish;
mod fold;
mod ground;
mod host;
mod journal;
mod known;
mod ledger;
mod measure;
mod quarry;
mod report;
pub mod self_check;
mod shrink;
mod sift;
mod symptom;
mod tally;
pub mod text;

use crate::corpus::Case;
use crate::model::error::{Error, Result};
use crate::model::{Shard, Spec, Version};
use crate::run::Lab;
use crate::sys::memo::locked;
use crate::sys::process::check_interrupt;
use crate::sys::{files, parallel};
pub use dialect::Lang;
use ground::{Ground, Site};
use itertools::Itertools;
use journal::Journal;
use known::Shelf;
use ledger::Ledger;
use quarry::Quarry;
use report::Report;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};
use tally::Tally;

/// How long after its time a hunt may go on minimising the failures that it has begun with.
const GRACE: Duration = Duration::from_secs(300);
const BETWEEN_REPORTS: Duration = Duration::from_secs(10);

pub struct Options {
    pub out: PathBuf,
    pub time: Duration,
    pub lang: Lang,
    /// Without one, that of the hunt that is resumed, or else a random one.
    pub seed: Option<u64>,
    pub resume: bool,
    pub shard: Option<Shard>,
    pub like: Option<PathBuf>,
    /// Bugs that this release has too are left out.
    pub reference: Option<Spec>,
}

struct Hunt<'a> {
    lab: &'a Lab,
    options: &'a Options,
    quarry: Quarry,
    seed: u64,
    grounds: Vec<Ground<'a>>,
    other_releases: Vec<Version>,
    corpus: Shelf,
    /// The cases in the output folder.
    written: Mutex<Shelf>,
    ledger: Mutex<Ledger>,
    tally: &'a Tally,
    batches: AtomicU64,
    end: Instant,
    /// When minimising stops too.
    last_call: Instant,
    last_saved: Mutex<Instant>,
    stopped: OnceLock<Error>,
}

/// `corpus` holds the bugs that are known.
pub fn hunt(lab: &Lab, corpus: &[Arc<Case>], options: &Options) -> Result<Report> {
    let runner = lab.runner()?;
    let journal = open_journal(options, Quarry::new(lab, &runner, options)?)?;
    let quarry = journal.quarry;

    let tally = Tally::default();
    let site = Site { lab, runner: &runner, tally: &tally };
    let grounds = site.grounds(&quarry, options.like.as_deref())?;
    tally.count(|counts| *counts = journal.counts);

    let corpus = Shelf::new(&quarry.toolkit, corpus);
    let mut written = Shelf::new(&quarry.toolkit, &[]);
    written.catch_up(&options.out, &lab.project)?;
    files::create_dir(&journal::folder(&options.out)).map_err(Error::into_input)?;

    let start = Instant::now();
    let hunt = Hunt {
        lab,
        options,
        other_releases: quarry.other_releases(lab),
        quarry,
        seed: journal.seed,
        grounds,
        corpus,
        written: Mutex::new(written),
        ledger: Mutex::new(journal.ledger),
        tally: &tally,
        batches: AtomicU64::new(journal.batches),
        end: start + options.time,
        last_call: start + options.time + GRACE,
        last_saved: Mutex::new(start),
        stopped: OnceLock::new(),
    };
    hunt.run()
}

fn open_journal(options: &Options, quarry: Quarry) -> Result<Journal> {
    if options.resume
        && let Some(journal) = Journal::read(&options.out, &quarry, options.seed)?
    {
        return Ok(journal);
    }
    Ok(Journal::new(quarry, options.seed.unwrap_or_else(|| fastrand::u32(..).into())))
}

impl Hunt<'_> {
    fn run(&self) -> Result<Report> {
        self.announce();
        // The builds that set the hunt up are no part of its time.
        self.lab.builder()?.take_busy_time();
        let threads = self.lab.options.jobs;
        parallel::for_each(threads, threads, |_| self.work());

        let journal = self.save(&mut locked(&self.last_saved))?;
        Ok(Report::of(journal, self.stopped.get().cloned()))
    }

    fn announce(&self) {
        let runs = self.grounds.iter().any(|ground| ground.bench.gpu.is_some());
        let bugs = if runs {
            "wrong code, crashes and hangs"
        } else {
            "crashes and hangs (wrong code needs a GPU)"
        };
        let Quarry { toolkit, archs, .. } = &self.quarry;
        let archs = archs.iter().join(", ");
        self.lab
            .notify(&format!("hunting {toolkit} on {archs} for {bugs}, with seed {}", self.seed));
    }

    /// Each thread finishes at least one batch, however short the time.
    fn work(&self) {
        loop {
            let start = Instant::now();
            let done = self.batch(self.next_batch());
            self.tally.count(|counts| counts.thread_seconds += start.elapsed().as_secs_f64());

            if let Err(error) = check_interrupt().and(done).and_then(|()| self.report_progress()) {
                self.stopped.get_or_init(|| error);
            }
            if Instant::now() >= self.end || self.stopped.get().is_some() {
                return;
            }
        }
    }

    /// Shards take the batches in turn.
    fn next_batch(&self) -> u64 {
        let Shard { index, count } = self.quarry.shard.unwrap_or(Shard { index: 1, count: 1 });
        self.batches.fetch_add(1, Ordering::Relaxed) * u64::from(count) + u64::from(index - 1)
    }

    fn report_progress(&self) -> Result<()> {
        let mut last_saved = locked(&self.last_saved);
        if last_saved.elapsed() >= BETWEEN_REPORTS {
            let journal = self.save(&mut last_saved)?;
            self.lab.notify(&text::progress(&Report::of(journal, None)));
        }
        Ok(())
    }

    /// Counts the time since the last call, and writes the journal.
    fn save(&self, last_saved: &mut Instant) -> Result<Journal> {
        let in_compilers = self.lab.builder()?.take_busy_time();
        self.tally.count(|counts| {
            counts.seconds += last_saved.elapsed().as_secs_f64();
            counts.compiler_seconds += in_compilers.as_secs_f64();
        });
        *last_saved = Instant::now();

        let mut journal = Journal::new(self.quarry.clone(), self.seed);
        journal.batches = self.batches.load(Ordering::Relaxed);
        journal.counts = self.tally.counts();
        journal.ledger = locked(&self.ledger).clone();
        journal.write(&self.options.out)?;
        Ok(journal)
    }
}
