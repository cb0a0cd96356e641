//! Whether a candidate still fails in the same way, and is still valid.

use super::termination;
use crate::case::{Case, Draft};
use crate::error::{Error, Result};
use crate::failure::Failure;
use crate::files;
use crate::gpu::{Runner, padded_memcheck};
use crate::history::History;
use crate::matrix::Job;
use crate::model::{Outcome, Phase, SkipKind, Version};
use crate::results::Cell;
use crate::session::Session;
use crate::snapshot::Recorded;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

pub struct Prober<'a> {
    pub session: &'a Session,
    pub runner: &'a Runner,
    pub failure: Failure,
    /// The cell that has to keep passing.
    pub control: Option<Job>,
    /// For one command, in seconds: a candidate that takes far longer than the original is no gain.
    pub timeout: f64,
    pub probes: AtomicUsize,
}

impl Prober<'_> {
    fn load(&self, draft: &Draft, dir: &Path) -> Result<Case> {
        let original = &self.failure.job.case;
        let mut case = draft.write(&original.id, dir, &original.project)?;
        case.description.timeout = Some(self.timeout.min(original.timeout().as_secs_f64()));
        Ok(case)
    }

    /// The cell of the failure's phase. A machine that fails ends the reduction.
    fn measure(&self, job: &Job, phase: Phase) -> Result<Option<Cell>> {
        let cells = self
            .session
            .engine(Some(self.runner).filter(|_| phase == Phase::Run))
            .measure(job, &Recorded::default());
        crate::process::check_interrupt()?;
        if let Some(lost) =
            cells.iter().find(|cell| matches!(cell.skip, Some(SkipKind::Machine | SkipKind::NoGpu)))
        {
            return Err(Error::Machine(lost.reason.clone().unwrap_or_default()));
        }
        Ok(cells.into_iter().find(|cell| cell.phase == phase && cell.outcome != Outcome::Skipped))
    }

    /// A control that may not end is not launched. -G keeps the loops that other builds unroll.
    fn passes(&self, job: &Job) -> Result<Option<Cell>> {
        if self.may_not_end(job) {
            return Ok(None);
        }
        Ok(self.measure(job, self.failure.phase)?.filter(|cell| cell.outcome == Outcome::Ok))
    }

    /// Takes the first that passes: the named release; else -G, -O0, a release that is recorded as
    /// good, one that is here, the latest.
    pub fn choose_control(&mut self, good: Option<&Version>) -> Result<()> {
        let (job, toolchain) = (&self.failure.job, &self.session.toolchain);
        if let Some(good) = good {
            let control = job.with_toolkit(good);
            self.passes(&control)?.ok_or_else(|| {
                Error::Input(format!(
                    "{} does not pass on --good {good}, or has a loop there; choose another",
                    job.case.id
                ))
            })?;
            self.control = Some(control);
            return Ok(());
        }
        let history = History::of(&job.case)?;
        let (mut releases, present) = (
            Vec::from_iter(history.toolkits.0.keys().cloned()),
            toolchain.present(job.case.need()),
        );
        releases.extend(
            present
                .iter()
                .cloned()
                .chain(toolchain.resolve(&[crate::toolchain::Spec::Latest]).unwrap_or_default()),
        );
        releases.retain(|version| {
            *version != job.toolkit
                && history.toolkits.is_affected(version) != Some(true)
                && (!toolchain.is_offline() || present.contains(version))
        });
        releases.sort_by_key(|version| {
            (!present.contains(version), std::cmp::Reverse(version.clone()))
        });
        releases.dedup();
        let flavors = ["debug", "ptxas-O0", "release"].map(|part| {
            job.with_flavor(if job.flavor.to_string() == "release" {
                crate::model::Flavor::named(part)
            } else {
                job.flavor.with(part)
            })
        });
        for control in flavors
            .into_iter()
            .filter(|own| own.flavor != job.flavor)
            .chain(releases.iter().take(3).map(|version| job.with_toolkit(version)))
        {
            if self.passes(&control)?.is_some() {
                self.control = Some(control);
                break;
            }
        }
        Ok(())
    }

    /// The failing cell and the control's, if the candidate is one to keep.
    pub fn probe(&self, draft: &Draft) -> Result<Option<Vec<Cell>>> {
        let Some(cells) = self.screen(draft)? else { return Ok(None) };
        Ok(self.is_clean(draft)?.then_some(cells))
    }

    /// The first half of a probe: the failure shows, and the control passes.
    pub fn screen(&self, draft: &Draft) -> Result<Option<Vec<Cell>>> {
        let scratch = files::scratch()?;
        let case = match self.load(draft, scratch.path()) {
            Err(Error::Input(_)) => return Ok(None),
            loaded => loaded?,
        };
        self.probes.fetch_add(1, Ordering::Relaxed);
        let job = self.failure.job.with_case(case.clone());
        if self.may_not_end(&job) {
            return Ok(None);
        }
        let is_same = |cell: &Cell| cell.bug == Some(self.failure.entry.label());
        let Some(failed) = self.measure(&job, self.failure.phase)?.filter(is_same) else {
            return Ok(None);
        };
        let Some(control) = &self.control else { return Ok(Some(vec![failed])) };
        Ok(self.passes(&control.with_case(case))?.map(|passed| vec![failed, passed]))
    }

    /// The second half, for a run: memcheck finds nothing in the control. It takes a GPU for a
    /// second, so only a candidate that is about to be kept gets it.
    pub fn is_clean(&self, draft: &Draft) -> Result<bool> {
        let original = &self.failure.job.case;
        let is_bare_run = self.failure.phase == Phase::Run
            && original.sanitizer.is_none()
            && original.debugger.is_none();
        let Some(control) = self.control.as_ref().filter(|_| is_bare_run) else { return Ok(true) };
        let scratch = files::scratch()?;
        let mut case = self.load(draft, scratch.path())?;
        case.description.sanitizer = Some(padded_memcheck());
        Ok(self.passes(&control.with_case(case))?.is_some())
    }

    /// Whether a probe would launch code that may not end. Further units are not looked into.
    pub fn may_not_end(&self, job: &Job) -> bool {
        let code = || self.session.builder()?.ptx_to_run(job, self.failure.arch());
        let ends = |code: String| termination::ends_for_certain(code.as_bytes());
        self.failure.phase == Phase::Run && !(job.case.units.is_empty() && code().is_some_and(ends))
    }
}
