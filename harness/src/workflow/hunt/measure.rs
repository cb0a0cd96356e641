//! Measures a find as a case, through the engine that `cuprit run` uses.

use super::case::{Find, Workaround, level_flavor};
use super::failure::{Extent, LEVELS};
use crate::corpus::Draft;
use crate::model::error::Result;
use crate::model::results::Cell;
use crate::model::{Outcome, Version};
use crate::run::engine::{Method, Shortcuts};
use crate::run::matrix::Job;

/// The cells of a find on each release, and what they say.
pub struct Dating {
    pub extent: Extent,
    pub cells: Vec<Cell>,
}

/// A case that showed its bug in a new process.
pub struct Confirmed {
    pub extent: Extent,
    pub workaround: Option<Workaround>,
    /// On each release, and with the workaround.
    pub cells: Vec<Cell>,
}

/// Whether the cells show the bug, or pass. Gives nothing if one was skipped, or failed in another way.
fn shows_bug(cells: &[Cell]) -> Option<bool> {
    let outcomes: Vec<Outcome> = cells.iter().map(|cell| cell.outcome).collect();
    if outcomes.contains(&Outcome::Bug) {
        return Some(true);
    }
    let passes = !outcomes.is_empty() && outcomes.iter().all(|outcome| *outcome == Outcome::Ok);
    passes.then_some(false)
}

impl Find<'_> {
    fn measure(&self, job: &Job, method: Method) -> Result<Vec<Cell>> {
        let runner = self.bench.gpu.as_ref().map(|gpu| gpu.runner);
        self.bench.lab.engine(runner, method).measure(job)
    }

    /// Tries it at each optimisation level of the hunted release, and on each of the other releases.
    pub fn date(&self, others: &[Version]) -> Result<Dating> {
        let method = Method { shortcuts: Shortcuts::Unconfirmed, ..self.bench.lab.method() };
        let job = self.bench.job(&self.draft(None))?;
        let mut dating = Dating { extent: Extent::default(), cells: Vec::new() };

        for level in LEVELS {
            let cells =
                self.measure(&job.with_flavor(job.flavor.with(level_flavor(level))), method)?;
            if shows_bug(&cells) != Some(false) {
                dating.extent.levels.push(level);
            }
        }
        for release in others {
            let cells = self.measure(&job.with_toolkit(release), method)?;
            if let Some(has) = shows_bug(&cells) {
                dating.extent.releases.insert(release.clone(), has);
                dating.cells.extend(cells);
            }
        }
        dating.extent.releases.insert(job.toolkit, true);
        Ok(dating)
    }

    /// Takes no shortcut. A workaround is kept only if its own cells pass.
    pub fn confirm(&self, dating: Dating) -> Result<Option<Confirmed>> {
        let Dating { extent, mut cells } = dating;
        let workaround = extent.good_level().map_or(Workaround::HiddenOperands, Workaround::Level);
        let measured = self.measure_plainly(&self.draft(Some(&workaround)))?;
        let (worked_around, plain): (Vec<_>, Vec<_>) =
            measured.into_iter().partition(|cell| cell.key.flavor.is_workaround());

        if shows_bug(&plain) != Some(true) {
            return Ok(None);
        }
        cells.extend(plain);
        if shows_bug(&worked_around) != Some(false) {
            return Ok(Some(Confirmed { extent, workaround: None, cells }));
        }
        cells.extend(worked_around);
        Ok(Some(Confirmed { extent, workaround: Some(workaround), cells }))
    }

    fn measure_plainly(&self, draft: &Draft) -> Result<Vec<Cell>> {
        let method = Method { shortcuts: Shortcuts::Off, ..self.bench.lab.method() };
        self.measure(&self.bench.job(draft)?, method)
    }
}
