//! The gist of a trigger: which kinds of work feed which, whatever lies between them.
//!
//! An optimiser rewrites many instructions into one, and looks through copies. So `neg`, a subtraction
//! from zero and a product with -1 meet the same bug, and so does a value that was packed on its way.

use super::work::COMMON;
use super::{Line, Pattern, Term};
use itertools::Itertools;
use std::collections::BTreeSet;

#[derive(Debug, Default, PartialEq)]
struct Gist<'a> {
    kinds: BTreeSet<&'a str>,
    /// The kind that makes a value, and the kind whose result depends on it. A guard counts as a maker.
    flows: BTreeSet<(&'a str, &'a str)>,
    /// Whether it needs two instructions that read one value.
    shares_value: bool,
}

impl Gist<'_> {
    /// Whether the other does all that this one does. Without any flow, it explains only its equal.
    fn explains(&self, other: &Self) -> bool {
        if self.flows.is_empty() {
            return self == other && self.is_telling();
        }
        self.flows.is_subset(&other.flows) && (other.shares_value || !self.shares_value)
    }

    /// Whether it is one kind of work alone, which the other does too.
    fn is_a_step_of(&self, other: &Self) -> bool {
        self.flows.is_empty() && self.is_telling() && self.kinds.is_subset(&other.kinds)
    }

    fn is_telling(&self) -> bool {
        self.kinds.iter().any(|kind| !COMMON.contains(kind))
    }
}

impl Pattern {
    /// Whether it has the gist of one of these that is no longer. Without the optimiser, an instruction
    /// that is wrong alone is wrong beside any other too.
    pub fn is_explained_by(&self, others: &[Self], is_unoptimised: bool) -> bool {
        let own = self.gist();
        let no_longer = others.iter().filter(|other| other.instructions() <= self.instructions());
        let mut gists = no_longer.map(Self::gist);
        gists.any(|gist| gist.explains(&own) || (is_unoptimised && gist.is_a_step_of(&own)))
    }

    fn gist(&self) -> Gist<'_> {
        let mut gist = Gist { shares_value: self.shares_value(), ..Gist::default() };
        for (line, earlier) in self.lines.iter().zip(self.ancestors()) {
            let Some(kind) = line.work() else { continue };
            let makers = earlier.into_iter().filter_map(|index| self.lines[index].product());
            gist.flows.extend(makers.map(|maker| (maker, kind)));
            if line.guard.is_some() {
                gist.flows.insert(("guard", kind));
            }
            gist.kinds.insert(kind);
        }
        if gist.kinds.is_empty() {
            gist.kinds.extend(self.lines.last().map(Line::opcode));
        }
        gist
    }

    /// Whether both are chains of three instructions, which begin with the same uncommon work and
    /// differ only in the last.
    pub fn begins_like(&self, other: &Self) -> bool {
        let own = self.start_of_chain();
        own.is_some() && own == other.start_of_chain()
    }

    fn start_of_chain(&self) -> Option<[&str; 2]> {
        let [first, second, third] = &self.lines[..] else { return None };
        if !first.feeds(second) || !second.feeds(third) || first.is_common() {
            return None;
        }
        Some([first.work()?, second.work()?])
    }

    /// Whether both lead up to their last instruction with uncommon work, and with none of the same.
    pub(super) fn has_other_makers_than(&self, other: &Self) -> bool {
        let (own, theirs) = (self.uncommon_makers(), other.uncommon_makers());
        !own.is_empty() && !theirs.is_empty() && own.is_disjoint(&theirs)
    }

    fn uncommon_makers(&self) -> BTreeSet<&str> {
        let products = self.lines.iter().dropping_back(1).filter_map(Line::product);
        products.filter(|kind| !COMMON.contains(kind)).collect()
    }

    fn shares_value(&self) -> bool {
        !self.lines.iter().flat_map(|line| line.names_read().unique()).all_unique()
    }

    /// For each line, the earlier lines on which its result depends.
    fn ancestors(&self) -> Vec<BTreeSet<usize>> {
        let mut all: Vec<BTreeSet<usize>> = Vec::new();
        for (at, line) in self.lines.iter().enumerate() {
            let earlier = &self.lines[..at];
            let mut own = BTreeSet::new();
            for (index, other) in earlier.iter().enumerate() {
                if other.feeds(line) {
                    own.insert(index);
                    own.extend(&all[index]);
                }
            }
            if line.work() == Some("carry")
                && let Some(setter) = earlier.iter().rposition(|other| other.has("cc"))
            {
                own.extend(&all[setter]);
            }
            all.push(own);
        }
        all
    }
}

impl Line {
    fn names_read(&self) -> impl Iterator<Item = &String> {
        self.operands.iter().skip(1).flatten().filter_map(|term| match term {
            Term::Name(name) => Some(name),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(text: &str) -> Pattern {
        text.replace("; ", "\n").parse().unwrap()
    }

    fn explains(short: &str, long: &str) -> bool {
        pattern(short).gist().explains(&pattern(long).gist())
    }

    #[test]
    fn other_spellings_and_copies_on_the_way_have_the_same_gist() {
        let negated = "sub.s32 a, 0, _; cvt.sat.u16.s32 _, a";
        assert!(explains(negated, "mul.lo.s32 a, 0xffffffff, _; cvt.sat.s8.s32 _, a"));
        assert!(explains(negated, "neg.s32 a, _; mov.b64 b, {a, _}; cvt.sat.u8.s64 _, b"));
        assert!(explains(
            "add.u32 a, _, const; add.sat.s32 _, a, const",
            "sub.cc.u32 a, 2, _; subc.u32 _, _, _; sub.sat.s32 _, a, 9"
        ));
        assert!(explains(
            "cvt.sat.u32.s32 a, _; min.f32 _, a, const",
            "add.sat.s32 a, _, _; cvt.u16.u32 b, a; max.f16 _, b, const"
        ));
        assert!(explains(negated, "sub.u32 a, 0, _; shl.b16 _, _, a"));
        assert!(explains(
            "@_ testp.finite.f32 _, _",
            "sub.s32 a, a, 1; @b testp.subnormal.f32 b, a"
        ));
    }

    #[test]
    fn chains_begin_alike_only_with_uncommon_work() {
        let begin_alike = |first: &str| {
            let compared = pattern(&format!("{first}; neg.s32 b, a; setp.gt.s32 _, b, const"));
            compared.begins_like(&pattern(&format!("{first}; sub.s32 b, 0, a; max.s32 _, b, 1")))
        };
        assert!(begin_alike("abs.s32 a, _"));
        assert!(!begin_alike("add.s32 a, _, _"));
        assert!(!begin_alike("abs.s32 _, _"));
    }

    #[test]
    fn two_uncommon_makers_tell_triggers_apart_that_end_alike() {
        let clamp = pattern("min.f32 a, _, const; max.f32 _, a, 0");
        assert!(!clamp.ends_like(&pattern("add.sat.s32 a, _, _; max.f32 _, a, 0")));
        assert!(clamp.ends_like(&pattern("add.f32 a, _, _; max.f32 _, a, 0")));
        assert!(clamp.ends_like(&pattern("add.s32 a, _, _; max.f32 _, a, 0")));
    }

    #[test]
    fn other_work_and_other_flows_have_another() {
        let negated = "sub.s32 a, 0, _; cvt.sat.u16.s32 _, a";
        assert!(!explains(negated, "bfe.s32 a, _, 16, 16; cvt.sat.s32.u32 _, a"));
        assert!(!explains(negated, "sub.s32 _, 0, _; cvt.sat.u16.s32 _, _"));
        assert!(!explains(
            "mul.hi.u32 a, _, _; sub.cc.u32 _, a, _; subc.u32 _, _, _",
            "abs.s64 a, _; sub.cc.s64 _, _, a; subc.s64 _, _, _"
        ));
        assert!(!explains(
            "cvt.s64.u32 a, _; shl.b64 _, a, 7",
            "selp.b64 a, 1, 2, _; shl.b64 _, a, 64"
        ));
        assert!(!explains(negated, "sub.u32 a, 0, _; shl.b16 _, a, _"));
        assert!(!explains("@_ set.ge.f32.u32 _, _, _", "@_ testp.finite.f32 _, _"));
        assert!(!explains("abs.f32 a, _; abs.f16x2 _, a", "min.f64 a, _, const; max.f64 _, a, 0"));
        assert!(!explains("or.b32 _, _, 0xffffffff", "or.b16 a, 0xffff, _; cvt.u32.u16 _, a"));
        assert!(!explains(
            "sub.sat.s32 a, _, x; add.u32 _, a, x",
            "cvt.sat.u32.s64 a, _; add.u32 _, a, _"
        ));
        assert!(!explains(
            "shr.u64 a, _, const; sub.s64 _, _, a",
            "shr.s64 a, _, 14; cvt.s8.u64 b, a; mad.wide.u16 _, b, _, _"
        ));
        assert!(!explains("shl.b16 _, _, 0x10000", "mul.lo.u64 a, _, 3; shl.b64 _, a, 64"));
    }
}
