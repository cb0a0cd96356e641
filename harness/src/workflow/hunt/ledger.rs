//! The causes that a hunt has met, which tell a new failure from a repeated one and steer the generator.

use super::sift::Sighting;
use super::symptom::Symptom;
use crate::model::{CaseId, Version};
use crate::ptx::Module;
use crate::ptx::generate::{Kernel, Purpose, ptx};
use crate::ptx::pattern::{Graph, Pattern};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// The optimisation levels of ptxas.
pub const LEVELS: RangeInclusive<u8> = 0..=3;
/// Steering takes a trigger out of all kernels, and with it any other bug that needs those instructions.
/// So a rare bug is left alone, and only a frequent one is avoided for every type and constant.
const HITS_TO_STEER: u32 = 2;
const HITS_TO_GENERALISE: u32 = 5;
/// For one cause. It keeps the ledger from growing with the hits.
const MAX_TRIGGERS: usize = 100;

/// Where a failure shows, and where it does not.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    /// The optimisation levels of ptxas that have it.
    pub levels: Vec<u8>,
    /// Whether each release that could build the kernel has it.
    pub releases: BTreeMap<Version, bool>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Cause {
    pub symptom: Symptom,
    pub extent: Extent,
    /// The pattern of its case, and then those of later hits. A long kernel has none.
    pub triggers: Vec<Pattern>,
    pub hits: u32,
    /// None for a bug that the reference release has too.
    pub case: Option<CaseId>,
    pub known_as: Option<CaseId>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Ledger {
    pub causes: Vec<Cause>,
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
        self.levels.contains(&0) == other.levels.contains(&0) && self.has_releases_of(other)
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

impl Cause {
    pub fn hit(&mut self, failure: &Failure) {
        self.hits += 1;
        if let Some(trigger) = &failure.trigger
            && !self.triggers.iter().any(|own| own.is_in(&failure.module))
            && self.triggers.len() < MAX_TRIGGERS
        {
            self.triggers.push(trigger.clone());
        }
    }

    /// Gives the case that it no longer needs.
    pub fn take_in(&mut self, other: Self) -> Option<CaseId> {
        let room = MAX_TRIGGERS.saturating_sub(self.triggers.len());
        self.hits += other.hits;
        self.triggers.extend(other.triggers.into_iter().take(room));
        other.case
    }

    /// The instructions of its case's pattern.
    pub fn length(&self) -> usize {
        self.triggers.first().map_or(0, Pattern::instructions)
    }

    /// It is a known bug, or stands for a whole opcode.
    pub fn is_settled(&self) -> bool {
        self.known_as.is_some() || self.triggers.iter().any(|own| own.as_opcode().is_some())
    }

    /// Whether another form of it would make a better case than the one it has.
    pub fn gives_way_to(&self, trigger: &Pattern) -> bool {
        !self.is_settled() && trigger.instructions() < self.length()
    }

    /// Whether a trigger of wrong code, widened by its variations, is another form of it.
    pub fn has_form(&self, trigger: &Pattern, extent: &Extent) -> bool {
        self.is_like(trigger, extent) || self.explains(trigger, extent)
    }

    fn is_like(&self, trigger: &Pattern, extent: &Extent) -> bool {
        self.symptom == Symptom::WrongCode
            && extent.agrees_with(&self.extent)
            && self
                .triggers
                .first()
                .is_some_and(|own| own.ends_like(trigger) || own.begins_like(trigger))
    }

    /// Whether a trigger of wrong code has its extent, and the gist of one of its triggers that is no longer.
    pub fn explains(&self, trigger: &Pattern, extent: &Extent) -> bool {
        if self.symptom != Symptom::WrongCode || !extent.agrees_with(&self.extent) {
            return false;
        }
        // Without the optimiser, an instruction that is wrong alone is wrong beside any other.
        let is_unoptimised = extent.levels.contains(&0);
        let gist = trigger.gist();
        let is_no_longer = |own: &&Pattern| own.instructions() <= trigger.instructions();
        let mut gists = self.triggers.iter().filter(is_no_longer).map(Pattern::gist);
        gists.any(|own| own.explains(&gist) || (is_unoptimised && own.is_a_step_of(&gist)))
    }

    fn resembles(&self, failure: &Failure) -> bool {
        if self.triggers.is_empty() {
            return failure.resembles(None);
        }
        self.triggers.iter().any(|trigger| failure.resembles(Some(trigger)))
    }

    fn avoided(&self) -> Vec<Pattern> {
        if self.hits < HITS_TO_STEER {
            return Vec::new();
        }
        if self.hits < HITS_TO_GENERALISE {
            return self.triggers.clone();
        }
        // One instruction of any type would be a whole family.
        let broaden = |trigger: &Pattern| match trigger.instructions() {
            1 => trigger.with_any_constants(),
            _ => trigger.generalised(),
        };
        self.triggers.iter().map(broaden).collect()
    }
}

impl Ledger {
    /// The cause whose pattern is in the kernel. With the failure's extent, also one that it
    /// resembles and that shows at the same levels and releases.
    pub fn cause_of(&mut self, failure: &Failure, extent: Option<&Extent>) -> Option<&mut Cause> {
        let graphs = failure.module.functions().map(Graph::of).collect_vec();
        // A whole opcode says too little without the extent.
        let is_in_kernel = |own: &Pattern| {
            own.as_opcode().is_none() && graphs.iter().any(|graph| own.find(graph).is_some())
        };
        self.causes.iter_mut().find(|cause| {
            let has_extent = extent.is_some_and(|own| own.agrees_with(&cause.extent));
            let is_alike =
                has_extent && cause.symptom == failure.symptom && cause.resembles(failure);
            let is_of_its_kind = cause.symptom.kind() == failure.symptom.kind();
            is_alike || (is_of_its_kind && cause.triggers.iter().any(is_in_kernel))
        })
    }

    /// Counts the failure under its cause. Says whether it has one.
    pub fn count_repeat(&mut self, failure: &Failure, extent: Option<&Extent>) -> bool {
        let Some(cause) = self.cause_of(failure, extent) else { return false };
        cause.hit(failure);
        true
    }

    /// A cause that was put down to a whole opcode of the kernel, and that has this extent.
    pub fn cause_by_opcode(&mut self, failure: &Failure, extent: &Extent) -> Option<&mut Cause> {
        let is_in_kernel = |own: &Pattern| own.as_opcode().is_some() && own.is_in(&failure.module);
        self.causes.iter_mut().find(|cause| {
            cause.symptom == failure.symptom
                && extent.agrees_with(&cause.extent)
                && cause.triggers.iter().any(is_in_kernel)
        })
    }

    /// A cause that explains this wrong code, and whose case is no longer.
    pub fn cause_by_gist(&mut self, failure: &Failure, extent: &Extent) -> Option<&mut Cause> {
        let trigger = failure.trigger.as_ref()?;
        self.causes.iter_mut().find(|cause| {
            cause.symptom == failure.symptom
                && !cause.gives_way_to(trigger)
                && cause.explains(trigger, extent)
        })
    }

    /// The patterns that the generator is to stay away from.
    pub fn avoided(&self) -> Vec<Pattern> {
        self.causes.iter().flat_map(Cause::avoided).collect()
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn failure(code: &str) -> Failure {
        Failure::new(Symptom::WrongCode, &format!(".entry k() {{ .reg .b32 x, y, z; {code} }}"))
    }

    fn extent(levels: &[u8]) -> Extent {
        Extent { levels: levels.to_vec(), releases: BTreeMap::new() }
    }

    fn ledger_with(first: &Failure) -> Ledger {
        let cause = Cause {
            symptom: Symptom::WrongCode,
            extent: extent(&[2, 3]),
            triggers: Vec::from_iter(first.trigger.clone()),
            hits: 1,
            case: None,
            known_as: None,
        };
        Ledger { causes: vec![cause] }
    }

    #[test]
    fn other_types_and_constants_are_one_cause_only_at_the_same_levels() {
        let mut ledger = ledger_with(&failure("neg.s32 y, x; min.s32 z, y, 5;"));
        let sibling = failure("neg.s32 y, x; max.u32 z, y, 9;");
        assert!(ledger.cause_of(&sibling, Some(&extent(&[2, 3]))).is_some());
        assert!(ledger.cause_of(&sibling, Some(&extent(&[0, 1, 2, 3]))).is_none());
        assert!(
            ledger
                .cause_of(&failure("not.b32 y, x; min.s32 z, y, 5;"), Some(&extent(&[2, 3])))
                .is_none()
        );
    }

    #[test]
    fn the_gist_of_a_later_hit_takes_in_its_other_spellings() {
        let mut ledger = ledger_with(&failure("bfe.s32 y, x, 0, 8; cvt.rn.f32.u32 z, y;"));
        let shifted = failure("bfe.s32 y, x, 0, 8; shl.b16 z, x, y;");
        assert!(ledger.cause_by_gist(&shifted, &extent(&[2, 3])).is_none());

        ledger.causes[0].hit(&failure("bfe.s32 y, x, 8, 8; cvt.sat.s16.u32 z, y;"));
        assert!(ledger.cause_by_gist(&shifted, &extent(&[2, 3])).is_some());
        assert!(ledger.cause_by_gist(&shifted, &extent(&[3])).is_none());
    }

    #[test]
    fn one_instruction_explains_a_longer_kernel_only_without_the_optimiser() {
        let longer = failure("not.b16 y, x; shr.s16 z, y, 0x1000000;");
        let mut ledger = ledger_with(&failure("shl.b16 y, x, 0x10000;"));
        assert!(ledger.cause_by_gist(&longer, &extent(&[2, 3])).is_none());

        ledger.causes[0].extent = extent(&[0, 1, 2, 3]);
        assert!(ledger.cause_by_gist(&longer, &extent(&[0, 1, 2, 3])).is_some());
    }

    #[test]
    fn a_cause_that_takes_in_others_keeps_a_bounded_number_of_triggers() {
        let mut cause = ledger_with(&failure("neg.s32 y, x;")).causes.remove(0);
        for _ in 0..10 {
            cause.take_in(cause.clone());
        }
        assert_eq!((cause.hits, cause.triggers.len()), (1024, MAX_TRIGGERS));
    }

    #[test]
    fn steering_begins_at_the_second_hit_and_widens_with_more() {
        let first = failure("neg.s32 y, x; min.s32 z, y, 5;");
        let mut ledger = ledger_with(&first);
        let mut avoided = Vec::new();
        for _ in 0..HITS_TO_GENERALISE {
            avoided.push(ledger.avoided().iter().map(Pattern::to_string).collect::<String>());
            ledger.causes[0].hit(&first);
        }
        avoided.dedup();
        assert_eq!(
            avoided,
            ["", "neg.s32 a, _\nmin.s32 _, a, 5\n", "neg.int a, _\nmin.int _, a, const\n"]
        );
    }
}
