//! The run phase of one cell: its repeats, the confirmation of a surprise, and the search for a fault's cause.

use super::{Engine, cell};
use crate::build::{Hint, Program};
use crate::gpu::{Place, Runner, Task, padded_memcheck};
use crate::matrix::Job;
use crate::memo::locked;
use crate::model::{Arch, CudaError, Finding, Observed, Outcome, Phase, RowKey, Rows, Skip, Tool};
use crate::parallel;
use crate::results::Cell;
use crate::verdict::{Verdict, judge};
use std::sync::Mutex;

impl Engine<'_> {
    pub(super) fn run_cell(
        &self,
        runner: &Runner,
        job: &Job,
        arch: Arch,
        place: &Place,
        program: &Result<Program, Skip>,
        rows: &Rows,
    ) -> Cell {
        let key = RowKey { gpu: place.gpu, driver: place.driver.clone(), ..job.key(arch) };
        let ready = place.devices.as_ref().and(program.as_ref()).map_err(Skip::clone);
        let (program, setup) =
            match ready.and_then(|program| Ok((program, job.case.setup(&job.flavor)?))) {
                Ok(ready) => ready,
                Err(skip) => {
                    let skipped = Err(skip);
                    return cell::cell(
                        job,
                        key,
                        Phase::Run,
                        &skipped,
                        judge(&job.case, Phase::Run, &skipped),
                    );
                }
            };
        let task = Task { case: &job.case, setup: &setup, program, place, seed: self.first_seed };
        let recorded = rows.get(&key).map_or(Outcome::Ok, |row| row.outcome);
        let (verdict, mut observed, seed) = self.repeat(runner, task, recorded);
        let task = Task { seed, ..task };
        if let Some(seen) =
            observed.as_mut().ok().filter(|_| job.case.has_host() && !program.command.is_empty())
        {
            seen.command = runner.command(task);
        }
        let mut cell = cell::cell(job, key, Phase::Run, &observed, verdict);
        if let Some(detail) =
            cell.detail.as_mut().filter(|_| self.investigate && cell.outcome != Outcome::Ok)
        {
            // Each takes seconds, and the other cells of the case would tell the same.
            let is_first =
                || locked(&self.investigated).insert((job.case.id.clone(), place.target));
            let is_stray = detail.cuda_error.is_some_and(CudaError::is_bad_access)
                && detail.findings.is_empty()
                && runner.targets[place.target].refuses_faults(&job.case).is_none();
            if cell.tool == Some(Tool::Program) && cell.signal.is_some() && is_first() {
                detail.backtrace = runner.backtrace(task);
            } else if cell.outcome == Outcome::Unexpected && is_stray && is_first() {
                detail.findings = self.memcheck(runner, job, arch, task).unwrap_or_default();
            }
        }
        cell
    }

    fn once(&self, runner: &Runner, task: Task, recorded: Outcome) -> (Verdict, Observed) {
        let judged = |mut observed: Observed| {
            observed.iter_mut().for_each(|seen| seen.jit = task.setup.settings.jit);
            (judge(task.case, Phase::Run, &observed), observed)
        };
        if self.plain {
            return judged(runner.observe(task));
        }
        judged(runner.observe_quickly(task, &self.confirmed, |observed| {
            let outcome = judged(observed.clone()).0.outcome;
            self.hasty || outcome == recorded || recorded == Outcome::Flaky && outcome.is_recorded()
        }))
    }

    /// The verdict over all repeats, with the observation that says most and its seed.
    fn repeat(&self, runner: &Runner, task: Task, recorded: Outcome) -> (Verdict, Observed, u32) {
        let once = |index: usize| {
            let seed = task.seed + index as u32;
            let (verdict, observed) = self.once(runner, Task { seed, ..task }, recorded);
            (verdict, observed, seed)
        };
        let first = once(0);
        let more = if first.0.outcome == Outcome::Skipped {
            0
        } else {
            self.repeat.or(task.case.repeat).unwrap_or(1) - 1
        };
        let all = Mutex::new((first.0.outcome, first));
        parallel::for_each(more as usize, runner.lanes().max(1), |index| {
            let (verdict, observed, seed) = once(index + 1);
            let (worst, kept) = &mut *locked(&all);
            let weight = |outcome| {
                [Outcome::Ok, Outcome::Bug, Outcome::Skipped, Outcome::Unexpected]
                    .iter()
                    .position(|o| *o == outcome)
            };
            if (weight(verdict.outcome), kept.2) > (weight(*worst), seed) {
                (*worst, kept.1, kept.2) = (verdict.outcome, observed, seed);
            }
            kept.0 = kept.0.clone().and(verdict);
        });
        all.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner).1
    }

    /// The findings of memcheck, on a build with line numbers where the source can give one.
    fn memcheck(
        &self,
        runner: &Runner,
        job: &Job,
        arch: Arch,
        task: Task,
    ) -> Result<Vec<Finding>, Skip> {
        let flavor = job.flavor.without_workaround().with("lineinfo");
        let flavor = if job.flavor.is_workaround() { flavor.with_workaround() } else { flavor };
        let built = self.source.build(&job.with_flavor(flavor).with_archs(vec![arch]), &|_| Hint {
            wants_program: true,
            likely_fails: false,
        });
        let program = built.into_iter().next().and_then(|built| built.ok()?.program?.ok());
        let task = Task { program: program.as_ref().unwrap_or(task.program), ..task };
        Ok(runner.sanitize(task, &padded_memcheck())?.findings)
    }
}
