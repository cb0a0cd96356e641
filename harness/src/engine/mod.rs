//! Schedules cells on CPUs and GPUs. Every workflow observes a cell through [`Engine::measure`].

mod cell;
mod runs;

use crate::build::{Built, Hint, Source};
use crate::case::{CaseId, Share};
use crate::error::Result;
use crate::gpu::{Runner, Sightings};
use crate::matrix::Job;
use crate::memo::{Memo, locked};
use crate::model::{Arch, Outcome, Phase, Skip, Tool};
use crate::parallel;
use crate::results::Cell;
use crate::snapshot::Recorded;
use crate::verdict::judge;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

pub struct Engine<'a> {
    pub source: &'a dyn Source,
    /// Without one, cases are only built.
    pub runner: Option<&'a Runner>,
    pub jobs: usize,
    /// Replaces each case's own `repeat`.
    pub repeat: Option<u32>,
    pub first_seed: u32,
    /// One process for each run.
    pub plain: bool,
    /// A shortcut's surprise stands without a plain process, for a caller that confirms what it keeps.
    pub hasty: bool,
    /// Whether a crash gets a backtrace, and a stray access a memcheck run.
    pub investigate: bool,
    investigated: Mutex<BTreeSet<(CaseId, usize)>>,
    confirmed: Sightings,
}

impl<'a> Engine<'a> {
    pub fn new(source: &'a dyn Source, runner: Option<&'a Runner>, jobs: usize) -> Self {
        Self {
            source,
            runner,
            jobs,
            repeat: None,
            first_seed: 1,
            plain: false,
            hasty: false,
            investigate: false,
            investigated: Mutex::default(),
            confirmed: Sightings::default(),
        }
    }

    /// Measures every job, with its workaround where it shows the bug, and compares it with its
    /// rows. `done` is told of each job. The snapshots must be readable.
    pub fn run(&self, mut jobs: Vec<Job>, done: &(dyn Fn(&Job) + Sync)) -> Result<Vec<Cell>> {
        // Toolkit by toolkit, so that installs overlap builds; the slowest first; last those that stop a GPU's other work.
        jobs.sort_by_cached_key(|job| {
            (
                job.case.share() == Share::Whole && self.has_gpu(),
                job.toolkit.clone(),
                Reverse(job.cost()),
            )
        });
        self.source.expect(&jobs);
        let (cells, snapshots) = (Mutex::new(Vec::new()), Memo::default());
        // More threads than compilers, so that those that wait for a GPU or an install leave no CPU idle.
        let threads = self.jobs + 1 + self.runner.map_or(0, Runner::lanes);
        std::thread::scope(|scope| {
            scope.spawn(|| self.source.prefetch(&jobs));
            parallel::for_each(jobs.len(), threads, |index| {
                let job = &jobs[index];
                let recorded = snapshots.get(job.case.id.clone(), || {
                    Arc::new(Recorded::of(&job.case).unwrap_or_default())
                });
                let mut measured = self.measure(job, &recorded);
                measured.extend(self.measure_workaround(job, &measured, &recorded));
                for cell in &mut measured {
                    cell.compare_with(recorded.rows(cell.phase));
                }
                locked(&cells).extend(measured);
                done(job);
            });
        });
        crate::process::check_interrupt()?;
        Ok(std::mem::take(&mut locked(&cells)))
    }

    fn has_gpu(&self) -> bool {
        self.runner.is_some_and(|runner| runner.lanes() > 0)
    }

    /// Builds and runs one job's cells, and judges them. `recorded` only saves work.
    pub fn measure(&self, job: &Job, recorded: &Recorded) -> Vec<Cell> {
        let runner = self.runner.filter(|_| job.case.runs());
        let places = |arch| runner.map_or_else(Vec::new, |runner| runner.places(job, arch));
        let fails_on_host =
            job.case.bug.iter().any(|entry| entry.tool.is_some_and(Tool::is_host_side));
        let hint = |arch| Hint {
            wants_program: places(arch).iter().any(|place| place.devices.is_ok()),
            likely_fails: !fails_on_host
                && recorded.build.get(&job.key(arch)).is_some_and(|row| row.outcome != Outcome::Ok),
        };
        let mut cells = Vec::new();
        for (&arch, built) in job.archs.iter().zip(self.source.build(job, &hint)) {
            let (observed, program) = match built {
                Ok(Built { observation, program }) => (observation.map(Ok), program),
                Err(skip) => (Some(Err(skip.clone())), Some(Err(skip))),
            };
            let mut program =
                program.unwrap_or_else(|| Err(Skip::unsupported("there is no program to run")));
            if let Some(observed) = observed {
                let verdict = judge(&job.case, Phase::Build, &observed);
                if matches!(verdict.outcome, Outcome::Bug | Outcome::Unexpected) {
                    program = Err(Skip::unsupported("its build is not ok"));
                }
                cells.push(cell::cell(job, job.key(arch), Phase::Build, &observed, verdict));
            }
            for (runner, mut place) in runner
                .into_iter()
                .flat_map(|runner| places(arch).into_iter().map(move |place| (runner, place)))
            {
                // A cell that no machine could run is no lost coverage.
                if let Some(skip) = job.excluded(arch) {
                    place.devices = Err(skip);
                }
                cells.push(self.run_cell(runner, job, arch, &place, &program, &recorded.run));
            }
        }
        cells
    }

    /// Repeats the cells that show the bug with the case's workaround.
    fn measure_workaround(&self, job: &Job, base: &[Cell], recorded: &Recorded) -> Vec<Cell> {
        let affected = |arch: Arch| {
            base.iter().filter(move |cell| cell.key.arch == arch && cell.outcome.shows_bug())
        };
        let archs: Vec<_> =
            job.archs.iter().copied().filter(|&arch| affected(arch).next().is_some()).collect();
        if archs.is_empty() || !job.case.has_checkable_workaround() || job.flavor.is_workaround() {
            return Vec::new();
        }
        let mut cells = self
            .measure(&job.with_flavor(job.flavor.with_workaround()).with_archs(archs), recorded);
        cells.retain(|cell| {
            let same_place = |bug: &Cell| {
                (cell.phase, cell.key.gpu, &cell.key.driver)
                    == (bug.phase, bug.key.gpu, &bug.key.driver)
            };
            let spoils_the_run = cell.phase == Phase::Build && cell.outcome != Outcome::Ok;
            spoils_the_run
                || affected(cell.key.arch).any(|bug| bug.phase == Phase::Build || same_place(bug))
        });
        cells
    }
}
