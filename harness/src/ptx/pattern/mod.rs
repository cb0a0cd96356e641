//! Patterns: the few instructions that trigger a bug, and how values flow between them.
//!
//! A pattern reads like PTX, with one instruction on each line:
//!
//! ```text
//! cnot.b32 a, _
//! cvt.sat.u16|s16.int _, a
//! ```
//!
//! docs/hunt.md has the notation. It matches a function that has a different instruction for each line,
//! wherever they stand, such that each name means one value.

mod derive;
mod gist;
mod graph;
mod matching;
#[cfg(test)]
mod tests;
mod text;
mod work;

use super::interpret::Type;
pub use graph::Graph;
use itertools::Itertools;
pub use matching::GaveUp;

/// More numbers than these in one place become `const`.
const MAX_NUMBERS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    lines: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Line {
    /// Names the place of the instruction, for the jumps of other lines.
    label: Option<String>,
    guard: Option<Term>,
    /// The opcode and each modifier, as the words and classes that are accepted.
    parts: Vec<Vec<String>>,
    /// An operand in braces has several terms.
    operands: Vec<Vec<Term>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Term {
    Any,
    Name(String),
    Constant,
    Numbers(Vec<u64>),
    /// A constant from the first number up to the second.
    Between(u64, u64),
    /// A result that the instruction discards.
    Sink,
}

/// The word that stands for all modifiers of this one's kind.
fn class(word: &str) -> Option<&'static str> {
    if let Some(named) = Type::named(word) {
        return match named.format() {
            _ if named == Type::PRED || named.elements > 1 => None,
            Some(_) => Some("float"),
            None => Some("int"),
        };
    }
    match word.strip_suffix(['u', 'i']).unwrap_or(word) {
        "eq" | "ne" | "lt" | "le" | "gt" | "ge" | "num" | "nan" => Some("cmp"),
        "rn" | "rz" | "rm" | "rp" => Some("round"),
        _ => None,
    }
}

impl Term {
    fn widened(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Numbers(own), Self::Numbers(more)) => {
                let all = own.iter().chain(more).copied().unique().collect_vec();
                Some(if all.len() > MAX_NUMBERS { Self::Constant } else { Self::Numbers(all) })
            }
            (Self::Constant, Self::Numbers(_)) | (Self::Numbers(_), Self::Constant) => {
                Some(Self::Constant)
            }
            _ => (self == other).then(|| self.clone()),
        }
    }
}

impl Line {
    /// A line with no operands stands for each instruction that begins with its words.
    fn is_bare(&self) -> bool {
        self.operands.is_empty() && self.guard.is_none()
    }

    fn opcode(&self) -> &str {
        &self.parts[0][0]
    }

    /// The opcode. Saturation makes it another operation.
    fn operation(&self) -> String {
        let saturates = self.parts.get(1).is_some_and(|words| words[0] == "sat");
        if saturates { format!("{}.sat", self.opcode()) } else { self.opcode().to_owned() }
    }

    fn terms(&self) -> impl Iterator<Item = &Term> {
        self.operands.iter().flatten().chain(&self.guard)
    }

    fn widened(&self, other: &Self) -> Option<Self> {
        let lengths = |line: &Self| line.operands.iter().map(Vec::len).collect_vec();
        let same_shape = self.parts.len() == other.parts.len() && lengths(self) == lengths(other);
        if !same_shape || self.guard != other.guard || self.label != other.label {
            return None;
        }

        let mut line = self.clone();
        for (own, more) in line.parts.iter_mut().zip(&other.parts) {
            *own = own.iter().chain(more).unique().cloned().collect();
        }
        for (own, more) in line.operands.iter_mut().flatten().zip(other.operands.iter().flatten()) {
            *own = own.widened(more)?;
        }
        Some(line)
    }

    /// The opcode and the modifiers that change what it does. Only a conversion is told by its types.
    fn kind(&self) -> String {
        let is_conversion = self.opcode() == "cvt";
        let mut words = Vec::new();
        for part in &self.parts {
            match (part[0].as_str(), class(&part[0])) {
                (_, Some(class @ ("int" | "float"))) if is_conversion => words.push(class),
                (_, Some(_)) | ("ftz" | "NaN" | "cc", _) => {}
                ("and" | "or" | "xor", _) if !words.is_empty() => {}
                ("max", _) => words.push("min"),
                ("sub", _) => words.push("add"),
                ("subc", _) => words.push("addc"),
                ("shr", _) => words.push("shl"),
                (word, None) => words.push(word),
            }
        }
        let guard = if self.guard.is_some() { "@" } else { "" };
        format!("{guard}{}", words.join("."))
    }

    /// Whether its first operand is a name that a later line reads.
    fn feeds(&self, later: &Self) -> bool {
        let read = later.operands.iter().skip(1).flatten().chain(&later.guard).collect_vec();
        let mut results = self.operands.first().into_iter().flatten();
        results.any(|result| matches!(result, Term::Name(_)) && read.contains(&result))
    }
}

impl Pattern {
    /// A pattern that matches what either does, if the two differ only in words and numbers.
    pub fn widened(&self, other: &Self) -> Option<Self> {
        if self.lines.len() != other.lines.len() {
            return None;
        }
        let lines = self.lines.iter().zip(&other.lines).map(|(own, more)| own.widened(more));
        Some(Self { lines: lines.collect::<Option<_>>()? })
    }

    /// Each line also takes in the same line of the other, where those two differ only in words and numbers.
    pub fn crossed_with(&self, other: &Self) -> Self {
        let mut pattern = self.clone();
        if self.lines.len() == other.lines.len() {
            for (own, more) in pattern.lines.iter_mut().zip(&other.lines) {
                *own = own.widened(more).unwrap_or_else(|| own.clone());
            }
        }
        pattern
    }

    pub fn with_any_constants(&self) -> Self {
        let mut pattern = self.clone();
        for term in pattern.lines.iter_mut().flat_map(|line| &mut line.operands).flatten() {
            if let Term::Numbers(_) = term {
                *term = Term::Constant;
            }
        }
        pattern
    }

    /// The same flow for any types, comparisons, roundings and constants.
    pub fn generalised(&self) -> Self {
        let mut pattern = self.with_any_constants();
        for part in pattern.lines.iter_mut().flat_map(|line| &mut line.parts) {
            *part =
                part.iter().map(|word| class(word).unwrap_or(word).to_owned()).unique().collect();
        }
        pattern
    }

    /// The kinds of its instructions and which feeds which, in no order and without operands.
    /// Triggers of one bug mostly have the same outline.
    pub fn outline(&self) -> Vec<String> {
        self.outline_by(Line::kind)
    }

    /// The outline without any modifiers.
    pub fn rough_outline(&self) -> Vec<String> {
        self.outline_by(|line| line.opcode().to_owned())
    }

    fn outline_by(&self, kind: fn(&Line) -> String) -> Vec<String> {
        let mut outline = self.lines.iter().map(kind).collect_vec();
        for [earlier, later] in self.lines.iter().array_combinations() {
            if earlier.feeds(later) {
                outline.push(format!("{} feeds {}", kind(earlier), kind(later)));
            }
        }
        outline.sort();
        outline
    }

    /// The pattern of any instruction that begins so, as with `cnot` or `cvt.sat`.
    pub fn of_opcode(opcode: &str) -> Self {
        let parts = opcode.split('.').map(|word| vec![word.to_owned()]).collect();
        Self { lines: vec![Line { label: None, guard: None, parts, operands: Vec::new() }] }
    }

    pub fn as_opcode(&self) -> Option<String> {
        match &self.lines[..] {
            [only] if only.is_bare() => Some(only.parts.iter().map(|words| &words[0]).join(".")),
            _ => None,
        }
    }

    /// The opcodes of the instructions that compute on inputs: not on memory, a carry or another line's result.
    pub fn sources(&self) -> Vec<String> {
        let is_source = |line: &&Line| {
            let mut operands = line.operands.iter().skip(1).flatten();
            operands.any(|term| matches!(term, Term::Any | Term::Name(_)))
                && !["ld", "st", "addc", "subc", "madc"].contains(&line.opcode())
                && !self.lines.iter().any(|other| other.feeds(line))
        };
        self.lines.iter().filter(is_source).map(Line::operation).unique().collect()
    }

    /// The opcodes of its instructions, with `sat` where they saturate.
    pub fn operations(&self) -> Vec<String> {
        self.lines.iter().map(Line::operation).unique().collect()
    }

    /// Names its instructions that discard a result, and those whose first two words are rare.
    pub fn oddities(&self, is_rare: impl Fn(&str) -> bool) -> Vec<String> {
        let mut oddities = Vec::new();
        for line in &self.lines {
            let stem = line.parts.iter().take(2).map(|words| &words[0]).join(".");
            if line.terms().contains(&Term::Sink) {
                oddities.push(format!("{} with a sink", line.opcode()));
            } else if is_rare(&stem) {
                oddities.push(stem);
            }
        }
        oddities
    }

    /// Whether both end in one instruction with a constant, and either both need special values of it
    /// or neither does. The work before it may differ, unless it is uncommon in both.
    pub fn ends_like(&self, other: &Self) -> bool {
        let (Some(own), Some(theirs)) = (self.lines.last(), other.lines.last()) else {
            return false;
        };
        let is_special = |line: &Line| {
            line.terms().find_map(|term| match term {
                Term::Numbers(_) | Term::Between(..) => Some(true),
                Term::Constant => Some(false),
                _ => None,
            })
        };
        let overlaps = |(own, theirs): (&Vec<String>, &Vec<String>)| {
            own.iter().any(|word| theirs.contains(word))
        };
        self.lines.len().min(other.lines.len()) > 1
            && own.parts.len() == theirs.parts.len()
            && own.parts.iter().zip(&theirs.parts).all(overlaps)
            && is_special(own).is_some()
            && is_special(own) == is_special(theirs)
            && !self.has_other_makers_than(other)
    }

    /// Whether both are a pair of instructions, and its first line accepts the words of the other's. A
    /// common one, such as `add`, begins too many bugs for that to tell.
    pub fn is_pair_with_producer_of(&self, other: &Self) -> bool {
        let ([own, reader], [theirs, their_reader]) = (&self.lines[..], &other.lines[..]) else {
            return false;
        };
        let accepts = |(own, theirs): (&Vec<String>, &Vec<String>)| own.contains(&theirs[0]);
        !own.is_common()
            && own.feeds(reader)
            && theirs.feeds(their_reader)
            && own.widened(theirs).is_some()
            && own.parts.iter().zip(&theirs.parts).all(accepts)
    }

    pub fn instructions(&self) -> usize {
        self.lines.len()
    }

    /// Such as "cnot.b32 feeds cvt.sat.u16.u32", with the first word of each choice.
    pub fn summary(&self) -> String {
        let mut summary = String::new();
        for (index, line) in self.lines.iter().enumerate() {
            match self.lines[..index].last() {
                Some(earlier) if earlier.feeds(line) => summary.push_str(" feeds "),
                Some(_) => summary.push_str(" and "),
                None => {}
            }
            if line.guard.is_some() {
                summary.push_str("guarded ");
            }
            summary.push_str(&line.parts.iter().map(|part| &part[0]).join("."));
        }
        summary
    }
}
