//! The gist of a trigger: which kinds of work feed which, whatever lies between them.
//!
//! An optimiser rewrites many instructions into one, and looks through copies. So `neg`, a subtraction
//! from zero and a product with -1 meet the same bug, and so does a value that was packed on its way.

use super::{Line, Pattern, Term, class};
use crate::ptx::type_bits;
use std::collections::BTreeSet;

#[derive(Debug, Default, PartialEq)]
pub struct Gist<'a> {
    kinds: BTreeSet<&'a str>,
    /// The kind that makes a value, and the kind whose result depends on it. A guard counts as a maker.
    flows: BTreeSet<(&'a str, &'a str)>,
}

impl Gist<'_> {
    /// Whether the other does all that this one does. One kind of work alone is in too many triggers,
    /// so it explains only its equal.
    pub fn explains(&self, other: &Self) -> bool {
        if self.flows.is_empty() { self == other } else { self.flows.is_subset(&other.flows) }
    }

    /// Whether it is one kind of work alone, which the other does too.
    pub fn is_a_step_of(&self, other: &Self) -> bool {
        self.flows.is_empty() && self.kinds.is_subset(&other.kinds)
    }
}

impl Pattern {
    pub fn gist(&self) -> Gist<'_> {
        let mut gist = Gist::default();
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
    fn words(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(|part| part[0].as_str())
    }

    fn has(&self, word: &str) -> bool {
        self.words().any(|own| own == word)
    }

    /// For each of its types, whether that holds floats.
    fn floats(&self) -> Vec<bool> {
        let is_type = |word: &&str| type_bits(word).is_some() || ["int", "float"].contains(word);
        let is_float = |word: &str| class(word.trim_end_matches("x2")).unwrap_or(word) == "float";
        self.words().filter(is_type).map(is_float).collect()
    }

    /// The kind of work that it does. One that only passes a value on does none.
    fn work(&self) -> Option<&str> {
        Some(match (self.opcode(), &self.floats()[..]) {
            ("mov" | "bra" | "ld" | "st" | "selp" | "slct", _) => return None,
            ("cvt", [false, false]) if self.has("sat") => "narrow",
            ("cvt", [false, false]) => return None,
            ("cvt", [false, true]) => "to integer",
            ("cvt", [true, false]) => "to float",
            ("set" | "setp", _) => "compare",
            ("testp", _) => "classify",
            ("neg" | "abs" | "copysign", [true, ..]) => "float sign",
            ("min" | "max", [true, ..]) => "float extreme",
            (_, [true, ..]) => "float",
            _ if self.has("pred") => "predicate",
            (video, _) if video.starts_with('v') && video != "vote" => "video",
            _ if self.has("sat") => "saturate",
            ("addc" | "subc" | "madc", _) => "carry",
            ("mul" | "mad", _) if self.has("hi") => "high product",
            _ if self.words().any(|word| word.ends_with("x2")) => "packed",
            ("add" | "sub" | "neg" | "mul" | "mad", _) => "arithmetic",
            ("shl" | "shr", _) => self.shift(),
            ("min" | "max", _) => "extreme",
            ("and" | "or" | "xor" | "not", _) => "logic",
            (other, _) => other,
        })
    }

    /// What an optimiser knows of a result is not always told by the kind of work.
    fn product(&self) -> Option<&str> {
        match self.work()? {
            "narrow" if self.opcode() == "cvt" => Some("saturate"),
            "narrow" => Some("variable shift"),
            "compare" if self.opcode() == "set" => Some("mask"),
            kind => Some(kind),
        }
    }

    fn shift(&self) -> &str {
        let bits = self.words().find_map(type_bits).unwrap_or(32).into();
        match self.terms().nth(2) {
            Some(Term::Numbers(counts)) if counts[0] >= bits => "shift out",
            Some(&Term::Between(least, _)) if least >= bits => "shift out",
            // ptxas first narrows the count of a 16-bit shift, with saturation.
            Some(Term::Name(_)) if bits == 16 => "narrow",
            Some(Term::Any | Term::Name(_)) => "variable shift",
            _ => "shift",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explains(short: &str, long: &str) -> bool {
        let pattern = |text: &str| text.replace("; ", "\n").parse::<Pattern>().unwrap();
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
        assert!(!explains("shl.b16 _, _, 0x10000", "mul.lo.u64 a, _, 3; shl.b64 _, a, 64"));
    }
}
