//! The causes that a hunt has met, which tell a new failure from a repeated one and steer the generator.

use super::cause::Cause;
use super::failure::{Extent, Failure};
use crate::ptx::pattern::{Graph, Pattern};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Ledger {
    pub causes: Vec<Cause>,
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
mod tests {
    use super::super::cause::HITS_TO_GENERALISE;
    use super::super::cause::tests::{cause, failure};
    use super::*;

    fn extent(levels: &[u8]) -> Extent {
        Extent { levels: levels.to_vec(), ..Extent::default() }
    }

    fn ledger_with(first: &Failure) -> Ledger {
        let triggers = Vec::from_iter(first.trigger.clone());
        let cause = Cause { extent: extent(&[2, 3]), triggers, ..cause("first", "") };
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
