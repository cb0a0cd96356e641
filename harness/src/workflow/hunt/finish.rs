//! Takes a failing kernel to a confirmed find, or to the cause that it repeats.

use super::bench::Bench;
use super::case::Find;
use super::failure::Failure;
use super::shrink::{self, Shrinker};
use super::sift::Sighting;
use super::symptom::Symptom;
use super::{Ground, Hunt};
use crate::model::error::Result;
use crate::sys::memo::locked;

impl Hunt<'_> {
    /// Says whether the failure came to be counted under some cause.
    pub fn finish(&self, ground: &Ground, sighting: Sighting) -> Result<bool> {
        let shrinker = Shrinker {
            dialect: &ground.bench.dialect,
            judge: &|kernels, symptom| ground.bench.first_showing(kernels, symptom),
            deadline: self.last_call,
        };
        let Some(minimal) = shrinker.minimise(sighting)? else { return Ok(false) };
        let failure = Failure::of(&minimal);
        if locked(&self.ledger).count_repeat(&failure, None) {
            return Ok(true);
        }

        let Some(mut find) = presentable(&ground.bench, &minimal, &failure)? else {
            return Ok(false);
        };
        let dating = find.date(&self.other_releases)?;
        if self.count_dated_repeat(&mut locked(&self.ledger), &failure, &dating.extent) {
            return Ok(true);
        }

        for trigger in self.other_triggers(ground, &minimal)? {
            find.widen(trigger);
        }
        let Some(confirmed) = find.confirm(dating)? else { return Ok(false) };
        self.enter(ground, &failure, &find, &confirmed)?;
        Ok(true)
    }
}

/// The find with the fewest threads and the oldest dialect that still show it.
fn presentable<'a>(
    bench: &Bench<'a>,
    minimal: &Sighting,
    failure: &Failure,
) -> Result<Option<Find<'a>>> {
    let mut find = Find {
        bench: bench.clone(),
        kernel: minimal.kernel.clone(),
        symptom: minimal.symptom.clone(),
        trial: None,
        trigger: failure.trigger.clone(),
        other_triggers: Vec::new(),
    };
    if find.symptom == Symptom::WrongCode {
        let Some(trial) = shrink::fewest_threads(bench, minimal)? else { return Ok(None) };
        find.kernel = trial.kernel.clone();
        find.trial = Some(trial);
    }

    for dialect in bench.dialect.older() {
        let older = Bench { dialect, ..bench.clone() };
        if older.first_showing(std::slice::from_ref(&find.kernel), &find.symptom)?.is_some() {
            find.bench = older;
            break;
        }
    }
    Ok(Some(find))
}
