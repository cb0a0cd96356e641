//! The kinds of work that instructions do, as an optimiser sees them.

use super::{Line, Term, class};
use crate::ptx::type_bits;

/// Alone, these kinds of work are in too many triggers to say anything.
pub const COMMON: [&str; 3] = ["arithmetic", "compare", "logic"];

impl Line {
    fn words(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(|part| part[0].as_str())
    }

    pub(super) fn is_common(&self) -> bool {
        self.work().is_some_and(|kind| COMMON.contains(&kind))
    }

    pub(super) fn has(&self, word: &str) -> bool {
        self.words().any(|own| own == word)
    }

    /// For each of its types, whether that holds floats.
    fn floats(&self) -> Vec<bool> {
        let is_type = |word: &&str| type_bits(word).is_some() || ["int", "float"].contains(word);
        let is_float = |word: &str| class(word.trim_end_matches("x2")).unwrap_or(word) == "float";
        self.words().filter(is_type).map(is_float).collect()
    }

    /// The kind of work that it does. One that only passes a value on does none.
    pub(super) fn work(&self) -> Option<&str> {
        Some(match (self.opcode(), &self.floats()[..]) {
            ("mov" | "bra" | "ld" | "st" | "selp" | "slct", _) => return None,
            ("cvt", [false, false, ..]) if self.has("sat") => "narrow",
            ("cvt", [false, false]) if self.has("s8") => "signed byte",
            ("cvt", [false, false]) => return None,
            ("cvt", [false, true]) => "to integer",
            ("cvt", [true, false]) => "to float",
            ("cvt", [true, true]) if self.has("sat") => "float extreme",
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
            ("mul" | "mad", _) if self.has("wide") => "wide product",
            _ if self.words().any(|word| word.ends_with("x2")) => "packed",
            ("add" | "sub" | "neg" | "mul" | "mad", _) => "arithmetic",
            ("shl" | "shr", _) => self.shift(),
            ("min" | "max", _) => "extreme",
            ("and" | "or" | "xor" | "not", _) => "logic",
            (other, _) => other,
        })
    }

    /// What an optimiser knows of a result is not always told by the kind of work.
    pub(super) fn product(&self) -> Option<&str> {
        match self.work()? {
            "narrow" if self.opcode() == "cvt" => Some("saturate"),
            "narrow" => Some("variable shift"),
            "float sign" | "float extreme" => Some("float"),
            "wide product" | "carry" => Some("arithmetic"),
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
