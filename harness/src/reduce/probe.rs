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
use tempfile::TempDir;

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

/// A candidate that has passed [`Prober::screen`]. Its folder stays, and with it its cached builds.
pub struct Screened {
    case: Case,
    cells: Vec<Cell>,
    _dir: TempDir,
}

impl Prober<'_> {
    fn load(&self, draft: &Draft, dir: &Path) -> Result<Case> {
        let original = &self.failure.job.case;
        let mut case = draft.write(&original.id, dir, &original.project)?;
        case.description.timeout = Some(self.timeout.min(original.timeout().as_secs_f64()));
        Ok(case)
    }

    /// The cell of the failure's phase. Code that may not end is not launched, and a machine that
    /// fails ends the reduction.
    fn measure(&self, job: &Job, hasty: bool) -> Result<Option<Cell>> {
        if self.may_not_end(job) {
            return Ok(None);
        }
        let phase = self.failure.phase;
        let mut engine = self.session.engine(Some(self.runner).filter(|_| phase == Phase::Run));
        engine.hasty = hasty;
        let cells = engine.measure(job, &Recorded::default());
        crate::process::check_interrupt()?;
        if let Some(lost) =
            cells.iter().find(|cell| matches!(cell.skip, Some(SkipKind::Machine | SkipKind::NoGpu)))
        {
            return Err(Error::Machine(lost.reason.clone().unwrap_or_default()));
        }
        Ok(cells.into_iter().find(|cell| cell.phase == phase && cell.outcome != Outcome::Skipped))
    }

    fn passes(&self, job: &Job) -> Result<bool> {
        Ok(self.measure(job, false)?.is_some_and(|cell| cell.outcome == Outcome::Ok))
    }

    /// Takes the first that passes: the named release; else -G, -O0, a release that is recorded as
    /// good, one that is here, the latest.
    pub fn choose_control(&mut self, good: Option<&Version>) -> Result<()> {
        let (job, toolchain) = (&self.failure.job, &self.session.toolchain);
        if let Some(good) = good {
            let control = job.with_toolkit(good);
            if !self.passes(&control)? {
                return Err(Error::Input(format!(
                    "{} does not pass on --good {good}, or has a loop there; choose another",
                    job.case.id
                )));
            }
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
            if self.passes(&control)? {
                self.control = Some(control);
                break;
            }
        }
        Ok(())
    }

    /// The failing cell and the control's, if the candidate is one to keep.
    pub fn probe(&self, draft: &Draft) -> Result<Option<Vec<Cell>>> {
        self.screen(draft)?.map_or(Ok(None), |screened| self.confirm(screened))
    }

    /// The cheap half of a probe: the failure shows, and the control passes.
    pub fn screen(&self, draft: &Draft) -> Result<Option<Screened>> {
        let dir = files::scratch()?;
        let case = match self.load(draft, dir.path()) {
            Err(Error::Input(_)) => return Ok(None),
            loaded => loaded?,
        };
        self.probes.fetch_add(1, Ordering::Relaxed);
        let mut checks = vec![(self.failure.job.with_case(case.clone()), true)];
        checks.extend(self.control.iter().map(|control| (control.with_case(case.clone()), false)));
        // Most cuts end a crash, but give a wrong result in any build.
        if self.failure.phase == Phase::Run {
            checks.reverse();
        }
        let mut cells = Vec::new();
        for (job, should_fail) in checks {
            let is_right = |cell: &Cell| match should_fail {
                true => self.is_same_failure(cell),
                false => cell.outcome == Outcome::Ok,
            };
            let Some(cell) = self.measure(&job, true)?.filter(is_right) else { return Ok(None) };
            cells.push(cell);
        }
        Ok(Some(Screened { case, cells, _dir: dir }))
    }

    /// The half that takes a GPU for a second or two: a run fails in a process of its own, and
    /// memcheck finds nothing in the control.
    pub fn confirm(&self, screened: Screened) -> Result<Option<Vec<Cell>>> {
        let Screened { mut case, cells, _dir } = screened;
        let is_bare = case.sanitizer.is_none() && case.debugger.is_none();
        if self.failure.phase == Phase::Build || !is_bare {
            return Ok(Some(cells));
        }
        let again = self.measure(&self.failure.job.with_case(case.clone()), false)?;
        if !again.is_some_and(|cell| self.is_same_failure(&cell)) {
            return Ok(None);
        }
        case.description.sanitizer = Some(padded_memcheck());
        let Some(control) = &self.control else { return Ok(Some(cells)) };
        Ok(self.passes(&control.with_case(case))?.then_some(cells))
    }

    fn is_same_failure(&self, cell: &Cell) -> bool {
        cell.bug == Some(self.failure.entry.label())
    }

    /// Whether a probe would launch code that may not end. Further units are not looked into.
    pub fn may_not_end(&self, job: &Job) -> bool {
        let code = || self.session.builder()?.ptx_to_run(job, self.failure.arch());
        let ends = |code: String| termination::ends_for_certain(code.as_bytes());
        self.failure.phase == Phase::Run && !(job.case.units.is_empty() && code().is_some_and(ends))
    }
}
