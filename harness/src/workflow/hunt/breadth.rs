//! Finds out how wide a bug is, so that its other forms are not taken for other bugs.

use super::failure::Failure;
use super::sift::Sighting;
use super::symptom::Symptom;
use super::{Ground, Hunt};
use crate::model::error::Result;
use crate::ptx::generate::Kernel;
use crate::ptx::pattern::Pattern;
use crate::sys::memo::locked;
use fastrand::Rng;
use itertools::Itertools;

/// A kernel with more steps is not varied, since each variation has to be built.
const MOST_STEPS_TO_VARY: usize = 6;
const MOST_STEPS_TO_SUBSTITUTE: usize = 3;
/// A few forms of each family are tried first. Where so many families fail with all of those, the
/// bug hardly depends on that step, and every form is tried.
const FORMS_TO_SAMPLE: usize = 2;
const FAMILIES_THAT_MAKE_A_STEP_LOOSE: usize = 2;
const FORMS_OF_OWN_FAMILY: usize = 12;
const KERNELS_IN_A_MODULE: usize = 200;

impl Hunt<'_> {
    /// The trigger of each like kernel that fails too, and not for a cause that is known.
    pub fn other_triggers(&self, ground: &Ground, minimal: &Sighting) -> Result<Vec<Pattern>> {
        let Sighting { kernel, symptom, .. } = minimal;
        let steps = kernel.steps().len();
        if symptom.is_slow() || steps > MOST_STEPS_TO_VARY {
            return Ok(Vec::new());
        }
        let catalog = &ground.generator.catalog;
        let mut random = Rng::with_seed(1);
        let mut failures =
            self.new_failures(ground, &kernel.variations(&mut random, catalog), symptom)?;

        // A crash takes a build for each kernel, which is too dear for so many.
        if *symptom == Symptom::WrongCode && steps <= MOST_STEPS_TO_SUBSTITUTE {
            for index in 0..steps {
                let families = kernel.substitutions(index, &mut random, catalog);
                let is_loose = self.is_loose(ground, &families, &mut random)?;
                let mut kernels = families.concat();
                if !is_loose {
                    let family =
                        |kernel: &Kernel| kernel.steps().get(index).map(|step| step.form.family);
                    kernels.retain(|other| family(other) == family(kernel));
                    kernels = random.choose_multiple(kernels, FORMS_OF_OWN_FAMILY);
                }
                failures.extend(self.new_failures(ground, &kernels, symptom)?);
            }
        }
        Ok(failures.into_iter().filter_map(|failure| failure.trigger).collect())
    }

    /// `families` has the kernels that each family gives in the place of one step.
    fn is_loose(
        &self,
        ground: &Ground,
        families: &[Vec<Kernel>],
        random: &mut Rng,
    ) -> Result<bool> {
        let sample = |kernels: &Vec<Kernel>| {
            random.choose_multiple(kernels.iter().cloned(), FORMS_TO_SAMPLE)
        };
        let samples = families.iter().map(sample).collect_vec();
        let failures = self.new_failures(ground, &samples.concat(), &Symptom::WrongCode)?;

        let fails = |kernel: &Kernel| {
            let trigger = Failure::of_kernel(kernel, Symptom::WrongCode).trigger;
            failures.iter().any(|failure| failure.trigger == trigger)
        };
        let failing_families = samples.iter().filter(|kernels| kernels.iter().all(fails)).count();
        Ok(failing_families >= FAMILIES_THAT_MAKE_A_STEP_LOOSE)
    }

    fn new_failures(
        &self,
        ground: &Ground,
        kernels: &[Kernel],
        symptom: &Symptom,
    ) -> Result<Vec<Failure>> {
        let mut failures = Vec::new();
        for module in kernels.chunks(KERNELS_IN_A_MODULE) {
            failures.extend(ground.bench.all_showing(module, symptom)?.iter().map(Failure::of));
        }
        failures.retain(|failure| locked(&self.ledger).cause_of(failure, None).is_none());
        Ok(failures)
    }
}
