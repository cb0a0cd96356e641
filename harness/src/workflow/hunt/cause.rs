//! One bug as a hunt knows it: the forms that it has been met in, and which others they stand for.

use super::failure::{Extent, Failure};
use super::symptom::Symptom;
use crate::model::CaseId;
use crate::ptx::pattern::Pattern;
use serde::{Deserialize, Serialize};

/// Steering takes a trigger out of all kernels, and with it any other bug that needs those instructions.
/// So a rare bug is left alone, and only a frequent one is avoided for every type and constant.
const HITS_TO_STEER: u32 = 2;
pub const HITS_TO_GENERALISE: u32 = 5;
/// For one cause. It keeps the ledger from growing with the hits.
const MAX_TRIGGERS: usize = 100;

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
        let is_alike = |own: &Pattern| own.ends_like(trigger) || own.begins_like(trigger);
        (self.is_wrong_code_in(extent) && self.triggers.first().is_some_and(is_alike))
            || self.explains(trigger, extent)
    }

    /// Whether a trigger of wrong code has its extent, and the gist of one of its triggers that is no longer.
    pub fn explains(&self, trigger: &Pattern, extent: &Extent) -> bool {
        self.is_wrong_code_in(extent)
            && trigger.is_explained_by(&self.triggers, extent.is_unoptimised())
    }

    fn is_wrong_code_in(&self, extent: &Extent) -> bool {
        self.symptom == Symptom::WrongCode && extent.agrees_with(&self.extent)
    }

    pub fn resembles(&self, failure: &Failure) -> bool {
        if self.triggers.is_empty() {
            return failure.resembles(None);
        }
        self.triggers.iter().any(|trigger| failure.resembles(Some(trigger)))
    }

    pub fn avoided(&self) -> Vec<Pattern> {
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

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn failure(code: &str) -> Failure {
        Failure::new(Symptom::WrongCode, &format!(".entry k() {{ .reg .b32 x, y, z; {code} }}"))
    }

    pub fn cause(name: &str, code: &str) -> Cause {
        Cause {
            symptom: Symptom::WrongCode,
            extent: Extent::default(),
            triggers: Vec::from_iter(failure(code).trigger),
            hits: 1,
            case: Some(CaseId::new(name)),
            known_as: None,
        }
    }

    #[test]
    fn a_cause_that_takes_in_others_keeps_a_bounded_number_of_triggers() {
        let mut cause = cause("only", "neg.s32 y, x;");
        for _ in 0..10 {
            cause.take_in(cause.clone());
        }
        assert_eq!((cause.hits, cause.triggers.len()), (1024, MAX_TRIGGERS));
    }
}
