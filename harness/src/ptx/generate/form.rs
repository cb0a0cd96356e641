//! A form: the text of a statement, with holes for its results and operands. ptx.txt has the notation.

use crate::ptx::interpret::{Opcode, Operation, Type};
use itertools::Itertools;
use lazy_regex::{regex, regex_replace_all};

const CUDA_FOLLOWS: &str = " => ";

#[derive(Debug)]
pub struct Form {
    /// As ptx.txt would write it, with its alternatives expanded.
    pub text: String,
    /// Its C++, if it is from cuda.txt.
    pub cuda: String,
    pub family: &'static str,
    pub pieces: Vec<Piece>,
    /// The width of the register for each result.
    pub results: Vec<u32>,
    pub operands: Vec<Hole>,
}

#[derive(Debug)]
pub enum Piece {
    Text(String),
    Choice(Vec<String>),
    Result,
    Operand,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hole {
    pub value: Type,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A register or a constant.
    Value,
    /// A constant has to be moved into a register first.
    Register,
    /// Of a shift.
    Count,
    /// The position or length of a bit field. ptxas rejects a constant above 255.
    Field,
    /// The selectors of `prmt`.
    Nibbles,
    /// The truth table of `lop3`, which is never a register.
    Table,
}

/// PTX has no arithmetic on 8-bit registers, so a byte lives in 16 bits.
fn register_bits(value: Type) -> u32 {
    if value.width() == 8 { 16 } else { value.width() }
}

/// `s8` becomes `int8_t`.
fn with_cuda_types(cuda: &str) -> String {
    regex_replace_all!(r"\b(?:s|(u))(8|16|32|64)\b", cuda, "${1}int${2}_t").into_owned()
}

impl Hole {
    fn parse(sigil: &str, name: &str) -> Option<Self> {
        let special = |role| Some(Self { value: Type::U32, role });
        match (sigil, name) {
            ("?", "count") => special(Role::Count),
            ("?", "field") => special(Role::Field),
            ("?", "nibbles") => special(Role::Nibbles),
            ("?", "table") => special(Role::Table),
            ("?", _) => Some(Self { value: Type::named(name)?, role: Role::Value }),
            _ => Some(Self { value: Type::named(name)?, role: Role::Register }),
        }
    }

    pub fn bits(self) -> u32 {
        register_bits(self.value)
    }

    /// Whether any value of its width suits it, unlike a count or a selector.
    pub fn is_plain(self) -> bool {
        matches!(self.role, Role::Value | Role::Register)
    }

    /// Whether PTX can write a constant in this place.
    pub fn takes_literal(self) -> bool {
        let least = if self.value.format().is_some() { 32 } else { 16 };
        self.role != Role::Register && self.value.bits >= least && self.value.elements == 1
    }
}

impl Form {
    /// Gives nothing where a hole names an unknown type.
    pub fn parse(family: &'static str, line: &str) -> Option<Self> {
        let (text, cuda) = line.split_once(CUDA_FOLLOWS).unwrap_or((line, ""));
        let mut form = Self {
            text: text.to_owned(),
            cuda: with_cuda_types(cuda),
            family,
            pieces: Vec::new(),
            results: Vec::new(),
            operands: Vec::new(),
        };
        match form.operation() {
            Some(operation) => form.derive_holes(operation),
            None => form.read_holes()?,
        }
        Some(form)
    }

    /// What a bare mnemonic computes.
    fn operation(&self) -> Option<Operation> {
        let mut parts = self.text.split('.');
        Operation::decode(Opcode::new(parts.next()?, parts), &[])
    }

    fn derive_holes(&mut self, operation: Operation) {
        self.results.push(register_bits(operation.results[0]));
        self.pieces = vec![Piece::Text(format!("{} ", self.text)), Piece::Result];
        for value in operation.operands {
            self.operands.push(Hole { value, role: Role::Value });
            self.pieces.extend([Piece::Text(", ".into()), Piece::Operand]);
        }
    }

    fn read_holes(&mut self) -> Option<()> {
        for token in regex!(r"[=?&][a-z0-9]+|<[^>]*>|[^=?&<]+").find_iter(&self.text) {
            let piece = match token.as_str().split_at(1) {
                ("=", name) => {
                    self.results.push(register_bits(Type::named(name)?));
                    Piece::Result
                }
                (sigil @ ("?" | "&"), name) => {
                    self.operands.push(Hole::parse(sigil, name)?);
                    Piece::Operand
                }
                ("<", choices) => {
                    Piece::Choice(choices.trim_end_matches('>').split('|').map_into().collect())
                }
                _ => Piece::Text(token.as_str().into()),
            };
            self.pieces.push(piece);
        }
        Some(())
    }

    /// Such as `add.cc.u32` and `addc.u32`.
    pub fn mnemonics(&self) -> impl Iterator<Item = &str> {
        self.text.split("; ").filter_map(|instruction| instruction.split(' ').next())
    }

    /// `opcode` may have modifiers, as in `cvt.sat`.
    pub fn has_opcode(&self, opcode: &str) -> bool {
        let mut rests = self.mnemonics().filter_map(|mnemonic| mnemonic.strip_prefix(opcode));
        rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    /// Whether a statement of one form can become one of the other, and keep its registers.
    pub fn fits_as(&self, other: &Self) -> bool {
        let shape = |hole: &Hole| (hole.bits(), hole.role);
        self.results == other.results
            && self.operands.iter().map(shape).eq(other.operands.iter().map(shape))
    }
}

/// One text for each combination of the alternatives in round brackets. Those of C++ are its own.
pub fn expand(line: &str) -> Vec<String> {
    let head = line.split(CUDA_FOLLOWS).next().unwrap_or(line);
    let groups = regex!(r"\(([^)]*)\)").captures_iter(head).map(|group| group.extract::<1>());
    let choices = groups
        .map(|(whole, [inner])| inner.split('|').map(move |choice| (whole, choice)).collect_vec());

    let fill = |combination: Vec<(&str, &str)>| {
        let mut text = line.to_owned();
        for (group, choice) in &combination {
            text = text.replacen(group, choice, 1);
        }
        for (index, (_, choice)) in combination.iter().enumerate() {
            text = text.replace(&format!("\\{}", index + 1), choice);
        }
        text
    };
    choices.multi_cartesian_product().map(fill).collect()
}
