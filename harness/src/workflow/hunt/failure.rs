//! A minimal kernel that fails, and the levels and releases at which it does.

use super::sift::Sighting;
use super::symptom::Symptom;
use crate::model::Version;
use crate::ptx::Module;
use crate::ptx::generate::{Kernel, Purpose, ptx};
use crate::ptx::pattern::Pattern;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// The optimisation levels of ptxas.
pub const LEVELS: RangeInclusive<u8> = 0..=3;

/// Where a failure shows, and where it does not.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    /// The optimisation levels of ptxas that have it.
    pub levels: Vec<u8>,
    /// Whether each release that could build the kernel has it.
    pub releases: BTreeMap<Version, bool>,
}

/// A minimal kernel that fails.
pub struct Failure {
    pub symptom: Symptom,
    pub module: Module,
    pub trigger: Option<Pattern>,
}

impl Extent {
    pub fn takes_in(&self, release: &Version) -> bool {
        self.releases.get(release) == Some(&true)
    }

    /// The highest optimisation level that does not have it.
    pub fn good_level(&self) -> Option<u8> {
        LEVELS.rev().find(|level| !self.levels.contains(level))
    }

    /// Whether it shows without the optimiser too.
    pub fn is_unoptimised(&self) -> bool {
        self.levels.contains(&0)
    }

    /// Whether a release that was tried lacks it, and a later one has it.
    pub fn is_regression(&self) -> bool {
        self.releases.values().tuple_windows().any(|(earlier, later)| !earlier && *later)
    }

    /// Releases that only one of the two was tried on do not count.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.levels == other.levels && self.has_releases_of(other)
    }

    /// A higher level sees through more code, so one crash may need it in one kernel and not in
    /// another. Only whether the optimiser is needed at all tells them apart.
    pub fn agrees_roughly_with(&self, other: &Self) -> bool {
        self.is_unoptimised() == other.is_unoptimised() && self.has_releases_of(other)
    }

    fn has_releases_of(&self, other: &Self) -> bool {
        let agrees = |(release, has)| other.releases.get(release).is_none_or(|own| own == has);
        self.releases.iter().all(agrees)
    }
}

impl Failure {
    pub fn new(symptom: Symptom, ptx: &str) -> Self {
        let module = Module::parse(ptx);
        Self { symptom, trigger: Pattern::derive(&module), module }
    }

    /// The generator's forms have their names in the notation of PTX, whatever the language. The
    /// fuel of loops is no part of a trigger.
    pub fn of_kernel(kernel: &Kernel, symptom: Symptom) -> Self {
        let kernel = Kernel { purpose: Purpose::Build, ..kernel.clone() };
        Self::new(symptom, &ptx::print(&kernel, "probe").text)
    }

    pub fn of(sighting: &Sighting) -> Self {
        Self::of_kernel(&sighting.kernel, sighting.symptom.clone())
    }

    /// Whether it is this trigger, but for types, constants and modifiers that change little.
    pub fn resembles(&self, pattern: Option<&Pattern>) -> bool {
        let is_instance = |pattern: &Pattern| {
            self.trigger.as_ref().is_some_and(|own| own.instructions() == pattern.instructions())
                && pattern.generalised().is_in(&self.module)
        };
        // A result that one reader gets wrong is mostly got wrong by others, for the same reason.
        let shares_producer = |pattern: &Pattern| {
            self.trigger.as_ref().is_some_and(|own| pattern.is_pair_with_producer_of(own))
        };
        self.has_outline_of(pattern)
            || pattern.is_some_and(is_instance)
            || pattern.is_some_and(shares_producer)
    }

    /// Modifiers count only for wrong code, which has no signature to tell its causes apart.
    fn has_outline_of(&self, pattern: Option<&Pattern>) -> bool {
        let outline = match self.symptom {
            Symptom::WrongCode => Pattern::outline,
            Symptom::Stops { .. } => Pattern::rough_outline,
        };
        self.trigger.as_ref().map(outline) == pattern.map(outline)
    }
}
