//! Minimises a kernel that fails. Many candidates share one build, and the smallest that still fails wins.

use super::bench::Bench;
use super::dialect::Dialect;
use super::sift::Sighting;
use super::symptom::Symptom;
use crate::model::error::Result;
use crate::ptx::generate::{Input, Kernel, Purpose, Register, Stage, Trial};
use itertools::Itertools;
use std::time::Instant;
use strum::IntoEnumIterator;

const LARGEST_GROUP: usize = 16;

/// Gives the first of some kernels that shows a symptom.
pub type Judge<'a> = &'a dyn Fn(&[Kernel], &Symptom) -> Result<Option<Sighting>>;

pub struct Shrinker<'a> {
    pub dialect: &'a Dialect,
    pub judge: Judge<'a>,
    pub deadline: Instant,
}

/// The smallest kernel so far that fails.
struct Best {
    sighting: Sighting,
    /// Has the values of its registers, unless it is only built.
    everything: Option<Trial>,
}

impl Best {
    fn new(dialect: &Dialect, sighting: Sighting) -> Result<Self> {
        let everything = dialect.trial(sighting.kernel.storing_everything())?;
        Ok(Self { sighting, everything })
    }

    /// A statement that goes is replaced by a load of the values that it had, so that the rest fails as before.
    fn values_of(&self, register: Register) -> Input {
        match &self.everything {
            Some(trial) => trial.stored(register),
            None => Input::Loaded(vec![0; self.sighting.kernel.threads]),
        }
    }

    /// Wrong code mostly shows in one result alone, and a crash needs no fuel in its loops.
    fn first_cuts(&self) -> Vec<Kernel> {
        let Sighting { kernel, symptom, mismatches } = &self.sighting;
        if *symptom != Symptom::WrongCode {
            return vec![Kernel { purpose: Purpose::Build, ..kernel.clone() }];
        }

        let wrong = mismatches.iter().map(|mismatch| mismatch.output).unique();
        let mut cuts = wrong.map(|output| kernel.with_outputs(vec![output])).collect_vec();
        for cut in &mut cuts {
            cut.tidy(|register| self.values_of(register));
        }
        cuts.sort_by_cached_key(Kernel::size);
        cuts
    }

    fn simplifications(&self, stage: Stage) -> Vec<Kernel> {
        self.sighting.kernel.simplifications(stage, &|register| self.values_of(register))
    }
}

impl Shrinker<'_> {
    /// Gives nothing if the deadline comes first.
    pub fn minimise(&self, sighting: Sighting) -> Result<Option<Sighting>> {
        let mut best = Best::new(self.dialect, sighting)?;
        self.improve(&best.first_cuts(), &mut best)?;

        // A stage is repeated while it helps, and all of them until none does.
        let mut fruitless = 0;
        for stage in Stage::iter().cycle() {
            if Instant::now() > self.deadline {
                return Ok(None);
            }
            if fruitless == Stage::iter().len() {
                break;
            }
            fruitless += 1;
            while self.improve(&best.simplifications(stage), &mut best)? {
                fruitless = 1;
            }
        }
        Ok(Some(best.sighting))
    }

    /// Makes the first of the candidates that fails the best. Says whether one does.
    fn improve(&self, candidates: &[Kernel], best: &mut Best) -> Result<bool> {
        let Some(smaller) = self.first_failing(candidates, &best.sighting.symptom)? else {
            return Ok(false);
        };
        *best = Best::new(self.dialect, smaller)?;
        Ok(true)
    }

    /// The groups grow, since an early candidate often fails, and a crash has to be looked for by halving.
    fn first_failing(
        &self,
        mut candidates: &[Kernel],
        symptom: &Symptom,
    ) -> Result<Option<Sighting>> {
        let mut size = if *symptom == Symptom::WrongCode { LARGEST_GROUP / 2 } else { 1 };
        while !candidates.is_empty() && Instant::now() < self.deadline {
            let (group, rest) = candidates.split_at(size.min(candidates.len()));
            if let Some(found) = (self.judge)(group, symptom)? {
                return Ok(Some(found));
            }
            candidates = rest;
            if !symptom.is_slow() {
                size = LARGEST_GROUP.min(2 * size);
            }
        }
        Ok(None)
    }
}

/// The same wrong code in a few threads, some wrong and some right, or else in a whole warp.
/// Every result of the kernel that it gives is defined, so that a case can state them all.
pub fn fewest_threads(bench: &Bench, sighting: &Sighting) -> Result<Option<Trial>> {
    const EACH: usize = 3;
    let kernel = &sighting.kernel;
    let Some(trial) = bench.dialect.trial(kernel.clone())? else { return Ok(None) };
    let defined = trial.defined_threads();
    let is_wrong = |thread: &usize| sighting.mismatches.iter().any(|own| own.thread == *thread);
    let (wrong, right): (Vec<usize>, Vec<usize>) =
        defined.iter().partition(|thread| is_wrong(thread));
    let Some(&stand_in) = wrong.first().or(right.first()) else { return Ok(None) };

    let inputs_of =
        |thread: &&usize| kernel.inputs.values().map(|own| own.in_thread(**thread)).collect_vec();
    let some =
        |threads: &[usize]| threads.iter().unique_by(inputs_of).take(EACH).copied().collect_vec();
    let few = [some(&right), some(&wrong)].concat();
    let all = (0..kernel.threads).map(|own| if defined.contains(&own) { own } else { stand_in });

    let candidates = [kernel.with_threads(&few), kernel.with_threads(&all.collect_vec())];
    let mut trials = bench.dialect.trials(candidates)?;
    trials.retain(|trial| trial.want.iter().all(Option::is_some));
    for trial in trials {
        if !bench.miscompiled(std::slice::from_ref(&trial))?.is_empty() {
            return Ok(Some(trial));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::super::bench::Ran;
    use super::super::failure::Failure;
    use super::*;
    use crate::ptx::generate::{Catalog, Generator, Numbers};
    use crate::ptx::{Module, interpret};
    use fastrand::Rng;
    use std::time::Duration;

    /// Plays a compiler that takes every signed shift for an unsigned one.
    fn miscompiled(kernel: &Kernel) -> Option<Sighting> {
        let trial = Trial::interpreted(kernel.clone(), "probe").ok()?;
        let module = Module::parse(&trial.listing.text.replace("shr.s32", "shr.u32"));
        let arguments = trial.arguments.iter().map(Numbers::argument).collect_vec();
        let execution = interpret::run(&module, "probe", kernel.threads, &arguments).ok()?;
        let got = execution.buffers[trial.out()?].iter().map(|byte| byte.unwrap_or(0)).collect();
        Ran { trial: &trial, got }.wrong_code()
    }

    #[test]
    fn wrong_code_in_a_long_kernel_comes_down_to_its_instruction() {
        let shrinker = Shrinker {
            dialect: &Dialect::Ptx { version: "8.0".parse().unwrap() },
            judge: &|kernels, _| Ok(kernels.iter().find_map(miscompiled)),
            deadline: Instant::now() + Duration::from_secs(3600),
        };
        let generator = Generator::new(Catalog::ptx(), None);
        let mut random = Rng::with_seed(1);
        let kernels = std::iter::repeat_with(|| generator.kernel(&mut random, Purpose::Run));

        for sighting in kernels.filter_map(|kernel| miscompiled(&kernel)).take(4) {
            assert!(sighting.kernel.steps().len() > 15);
            let minimal = shrinker.minimise(sighting).unwrap().unwrap();
            assert_eq!(Failure::of(&minimal).trigger.unwrap().to_string(), "shr.s32 _, _, _\n");
        }
    }
}
