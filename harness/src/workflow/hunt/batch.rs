//! One batch of a hunt: makes up its kernels, builds them as one module, and runs them if it can.

use super::bench::{Build, Launched, Ran};
use super::sift::Sighting;
use super::symptom::Symptom;
use super::{Ground, Hunt, journal};
use crate::model::error::{Error, Result};
use crate::ptx::generate::{self, Kernel, Purpose};
use crate::ptx::pattern::Pattern;
use crate::sys::files;
use crate::sys::memo::locked;
use fastrand::Rng;
use std::time::Instant;

/// The start of ptxas is then a small part of its time.
const KERNELS: usize = 48;
/// With a GPU, one batch in so many has the odd kernels that can only be built. They are
/// few, since a machine without a GPU can hunt those as well.
const BUILT_ONLY_EVERY: u64 = 30;
/// An opcode that is steered around as a whole may have other bugs, so one batch in so many has it.
const WITH_ALL_OPCODES_EVERY: u64 = 8;
/// Lost batches are told of, and their modules kept, up to this number.
const MOST_LOSSES_KEPT: u64 = 10;
/// A hunt ends once it has lost more batches than this, and more than it has checked.
const MOST_LOSSES: u64 = 20;

struct Batch<'a> {
    ground: &'a Ground<'a>,
    number: u64,
    random: Rng,
    /// The triggers of the bugs that the hunt has met often enough.
    avoided: Vec<Pattern>,
}

impl Batch<'_> {
    fn kernels(&mut self, purpose: Purpose) -> Vec<Kernel> {
        let mut kernels = Vec::new();
        for _ in 0..KERNELS {
            let mut own = self.random.fork();
            let mut kernel = self.ground.generator.kernel(&mut own, purpose);
            generate::steer_around_opcodes(&mut own, &mut kernel, &self.avoided);
            kernels.push(kernel);
        }
        kernels
    }

    fn steered(&mut self, kernels: impl IntoIterator<Item = Kernel>) -> Vec<Kernel> {
        let steer = |kernel| generate::steer(&mut self.random.fork(), kernel, &self.avoided);
        kernels.into_iter().filter_map(steer).collect()
    }

    /// Those of the miscompiled kernels that are still wrong without the avoided triggers.
    fn unexplained(&mut self, wrong: Vec<Sighting>) -> Result<Vec<Sighting>> {
        if self.avoided.is_empty() {
            return Ok(wrong);
        }
        let kernels = self.steered(wrong.into_iter().map(|sighting| sighting.kernel));
        self.ground.bench.all_showing(&kernels, &Symptom::WrongCode)
    }
}

impl Hunt<'_> {
    /// The kernels of a batch follow from the seed and its number, less what is steered around.
    pub fn batch(&self, number: u64) -> Result<()> {
        let mut random = Rng::with_seed(Rng::with_seed(self.seed).u64(..) ^ number).fork();
        let ground = &self.grounds[random.usize(..self.grounds.len())];
        let runs = ground.bench.gpu.is_some() && random.u64(..BUILT_ONLY_EVERY) != 0;
        let purpose = if runs { Purpose::Run } else { Purpose::Build };

        let mut avoided = locked(&self.ledger).avoided();
        if random.u64(..WITH_ALL_OPCODES_EVERY) == 0 {
            avoided.retain(|pattern| pattern.as_opcode().is_none());
        }
        let mut batch = Batch { ground, number, random, avoided };
        let kernels = batch.kernels(purpose);

        let sightings = match purpose {
            Purpose::Run => self.build_and_run(&mut batch, kernels)?,
            Purpose::Build => self.build(&mut batch, kernels)?,
        };
        self.finish_all(ground, sightings)
    }

    /// Once the time is up, only the first is still finished.
    fn finish_all(&self, ground: &Ground, sightings: Vec<Sighting>) -> Result<()> {
        let start = Instant::now();
        for (index, sighting) in sightings.into_iter().enumerate() {
            let has_time = index == 0 || Instant::now() < self.end;
            if !(has_time && self.finish(ground, sighting)?) {
                self.tally.count(|counts| counts.unfinished += 1);
            }
        }
        self.tally.count(|counts| counts.finishing_seconds += start.elapsed().as_secs_f64());
        Ok(())
    }

    fn build(&self, batch: &mut Batch, kernels: Vec<Kernel>) -> Result<Vec<Sighting>> {
        let kernels = batch.steered(kernels);
        match batch.ground.bench.build_kernels(&kernels)? {
            Build::Module(_) => self.count(kernels.iter()),
            Build::Failed(symptom) => return self.isolate(batch.ground, &kernels, &symptom),
            Build::Rejected(why) => self.lose(batch, &kernels, &why)?,
        }
        Ok(Vec::new())
    }

    /// Few of these kernels fail, and looking for triggers is slow. So only those that fail are steered.
    fn build_and_run(&self, batch: &mut Batch, kernels: Vec<Kernel>) -> Result<Vec<Sighting>> {
        let bench = &batch.ground.bench;
        let mut trials = bench.dialect.trials(kernels)?;
        let mut built = bench.build_trials(&trials)?;
        if matches!(built, Build::Failed(_)) && !batch.avoided.is_empty() {
            let steered = batch.steered(trials.into_iter().map(|trial| trial.kernel));
            trials = bench.dialect.trials(steered)?;
            built = bench.build_trials(&trials)?;
        }
        let kernels = || trials.iter().map(|trial| trial.kernel.clone()).collect::<Vec<_>>();

        let why = match built {
            Build::Failed(symptom) => return self.isolate(batch.ground, &kernels(), &symptom),
            Build::Rejected(why) => why,
            Build::Module(module) => match bench.launch(&module, &trials)? {
                Launched::Lost(why) => why,
                Launched::Results(results) => {
                    self.count(trials.iter().map(|trial| &trial.kernel));
                    self.tally.count(|counts| counts.programs_run += trials.len() as u64);
                    return batch.unexplained(results.iter().filter_map(Ran::wrong_code).collect());
                }
            },
        };
        self.lose(batch, &kernels(), &why)?;
        Ok(Vec::new())
    }

    /// Finds the kernel that made a module fail. The others of the module go unchecked.
    fn isolate(
        &self,
        ground: &Ground,
        kernels: &[Kernel],
        symptom: &Symptom,
    ) -> Result<Vec<Sighting>> {
        let found = ground.bench.first_showing_in_halves(kernels, symptom)?;
        match &found {
            Some(sighting) => self.count([&sighting.kernel].into_iter()),
            None => self.tally.count(|counts| counts.unfinished += 1),
        }
        Ok(Vec::from_iter(found))
    }

    fn count<'k>(&self, kernels: impl Iterator<Item = &'k Kernel>) {
        for kernel in kernels {
            let statements = kernel.steps().len() as u64;
            self.tally.count(|counts| {
                counts.programs += 1;
                counts.statements += statements;
            });
        }
    }

    /// A module that faults is not run again, since a GPU may be shared.
    fn lose(&self, batch: &Batch, kernels: &[Kernel], why: &str) -> Result<()> {
        let Batch { ground, number, .. } = batch;
        self.tally.count(|counts| counts.lost_batches += 1);
        let counts = self.tally.counts();

        if counts.lost_batches <= MOST_LOSSES_KEPT {
            let path = journal::folder(&self.options.out)
                .join(format!("lost-{number}-{}", ground.bench.dialect.file()));
            files::write(&path, ground.bench.source(kernels))?;
            self.lab.notify(&format!("lost a batch, kept as {}: {why}", path.display()));
        }
        if counts.lost_batches > MOST_LOSSES.max(counts.programs / KERNELS as u64) {
            return Err(Error::Machine(format!(
                "most batches are lost, the last because of this: {why}\n`cuprit doctor` checks the machine"
            )));
        }
        Ok(())
    }
}
