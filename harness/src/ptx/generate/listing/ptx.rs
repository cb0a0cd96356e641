//! Writes a generated kernel as PTX.

use super::frame::Code;
use super::{Columns, Listing, Names, Parameter, SCRATCH_BYTES};
use crate::ptx::Operand;
use crate::ptx::generate::form::{Hole, Piece};
use crate::ptx::generate::kernel::{
    Condition, Input, Kernel, Purpose, Register, Shape, Statement, Step, Test, Value,
};
use crate::ptx::generate::live;
use itertools::Itertools;

/// ptxas must keep a volatile counter, so even a loop whose own test is miscompiled ends.
const BURN_FUEL: &str = "ld.volatile.global.u32 word, [fuel_at]; sub.s32 word, word, 1; \
                         st.volatile.global.u32 [fuel_at], word; setp.lt.s32 flag, word, 0; @flag ret";

struct Printer<'a> {
    kernel: &'a Kernel,
    entry: &'a str,
    names: Names,
    /// How many blocks have begun. It numbers their labels.
    blocks: usize,
    code: Code,
    functions: String,
}

/// The first lines of a module.
pub fn header(version: &str, target: &str) -> String {
    format!(".version {version}\n.target {target}\n.address_size 64\n")
}

pub fn print(kernel: &Kernel, entry: &str) -> Listing {
    let mut printer = Printer {
        kernel,
        entry,
        names: Names::new("%"),
        blocks: 0,
        code: Code::default(),
        functions: String::new(),
    };
    printer.read_inputs();
    printer.block(&kernel.body);
    printer.store_outputs();
    printer.finish()
}

/// Memory holds a predicate as 32 bits.
fn declare(register: Register, name: &str) -> String {
    format!(".param .b{} {name}", if register.bits == 1 { 32 } else { register.bits })
}

fn literal(hole: Hole, bits: u64) -> Operand {
    match hole.value.format() {
        Some(_) if hole.bits() == 32 => Operand::F32(bits as u32),
        Some(_) => Operand::F64(bits),
        None => Operand::Int(bits.into()),
    }
}

impl Printer<'_> {
    fn guard(&mut self, condition: Option<Condition>) -> String {
        let Some(Condition { predicate, negated }) = condition else { return String::new() };
        format!("@{}{} ", if negated { "!" } else { "" }, self.names.of(predicate))
    }

    fn load(&mut self, space: &str, register: Register, address: &str) {
        let name = self.names.of(register);
        self.code.emit(&match register.bits {
            1 => format!("ld.{space}.b32 word, [{address}]; setp.ne.u32 {name}, word, 0"),
            bits => format!("ld.{space}.b{bits} {name}, [{address}]"),
        });
    }

    fn store(&mut self, space: &str, register: Register, address: &str) {
        let name = self.names.of(register);
        self.code.emit(&match register.bits {
            1 => format!("selp.u32 word, 1, 0, {name}; st.{space}.b32 [{address}], word"),
            bits => format!("st.{space}.b{bits} [{address}], {name}"),
        });
    }

    fn column(&self, base: &str, columns: &Columns, index: usize) -> String {
        match index * columns.slot_bytes * self.kernel.threads {
            0 => base.to_owned(),
            offset => format!("{base}+{offset}"),
        }
    }

    fn read_inputs(&mut self) {
        let columns = Columns::loaded(self.kernel);
        for (index, &register) in columns.registers.iter().enumerate() {
            self.load("global", register, &self.column("in_at", &columns, index));
        }
        for (&register, input) in &self.kernel.inputs {
            match input {
                Input::Uniform(_) => {
                    let parameter = Parameter::Uniform(register).name(&mut self.names);
                    self.load("param", register, &parameter);
                }
                Input::ThreadIndex => {
                    self.code.emit(&format!("mov.u32 {}, %tid.x", self.names.of(register)));
                }
                Input::Loaded(_) => {}
            }
        }
    }

    fn store_outputs(&mut self) {
        let columns = Columns::stored(self.kernel);
        for (index, &register) in columns.registers.iter().enumerate() {
            self.store("global", register, &self.column("out_at", &columns, index));
        }
    }

    fn block(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::Step(step) => self.step(step),
                Statement::Label(label) => self.code.label(&format!("HOP{label}")),
                Statement::Jump { guard, label } => {
                    let guard = self.guard(*guard);
                    self.code.emit(&format!("{guard}bra HOP{label}"));
                }
                Statement::Block { shape, arms } => self.nested(*shape, arms),
            }
        }
    }

    fn nested(&mut self, shape: Shape, arms: &[Vec<Statement>]) {
        self.blocks += 1;
        match shape {
            Shape::If(condition) => self.branch(condition, &arms[0], &arms[1]),
            Shape::Loop { trips, counter, test } => self.repeat(trips, counter, test, &arms[0]),
            Shape::Call { result } => self.call(result, &arms[0]),
        }
    }

    fn step(&mut self, step: &Step) {
        let holes = step.form.operands.iter().zip(&step.operands);
        let operands = holes.map(|(&hole, &value)| self.operand(hole, value)).collect_vec();
        let mut operands = operands.into_iter();
        let mut results = step.results.iter();
        let mut choices = step.choices.iter();

        let mut text = String::new();
        for piece in &step.form.pieces {
            match piece {
                Piece::Text(fixed) => text.push_str(fixed),
                Piece::Choice(among) => {
                    text.push_str(&among[choices.next().unwrap_or(&0) % among.len()]);
                }
                Piece::Result => text.extend(results.next().map(|&own| self.names.of(own))),
                Piece::Operand => text.extend(operands.next()),
            }
        }

        let guard = self.guard(step.guard);
        self.code.emit_guarded(&guard, &text);
    }

    fn operand(&mut self, hole: Hole, value: Value) -> String {
        match value {
            Value::Register(register) => self.names.of(register),
            Value::Constant(bits) if hole.takes_literal() => literal(hole, bits).to_string(),
            Value::Constant(bits) => {
                let name = self.names.unused(hole.bits());
                let constant = Operand::Int(bits.into());
                self.code.emit(&format!("mov.b{} {name}, {constant}", hole.bits()));
                name
            }
        }
    }

    fn branch(&mut self, condition: Condition, then: &[Statement], otherwise: &[Statement]) {
        let number = self.blocks;
        let unless = self.guard(Some(Condition { negated: !condition.negated, ..condition }));
        if otherwise.is_empty() {
            self.code.emit(&format!("{unless}bra END{number}"));
            self.block(then);
        } else {
            self.code.emit(&format!("{unless}bra ELSE{number}"));
            self.block(then);
            self.code.emit(&format!("bra END{number}"));
            self.code.label(&format!("ELSE{number}"));
            self.block(otherwise);
        }
        self.code.label(&format!("END{number}"));
    }

    fn repeat(&mut self, trips: Value, counter: Register, test: Test, body: &[Statement]) {
        let number = self.blocks;
        let counter = self.names.of(counter);
        self.code.emit(&match trips {
            Value::Constant(trips) => format!("mov.b32 {counter}, {}", trips & 7),
            Value::Register(trips) => format!("and.b32 {counter}, {}, 7", self.names.of(trips)),
        });

        self.code.label(&format!("AGAIN{number}"));
        if self.kernel.purpose == Purpose::Run {
            self.code.emit(BURN_FUEL);
        }
        if test == Test::Before {
            self.code.emit(&format!("setp.eq.u32 flag, {counter}, 0; @flag bra END{number}"));
        }
        self.code.emit(&format!("sub.s32 {counter}, {counter}, 1"));
        self.block(body);

        if test == Test::Before {
            self.code.emit(&format!("bra AGAIN{number}"));
            self.code.label(&format!("END{number}"));
        } else {
            self.code.emit(&format!("setp.gt.s32 flag, {counter}, 0; @flag bra AGAIN{number}"));
        }
    }

    fn call(&mut self, result: Register, body: &[Statement]) {
        let name = format!("{}_part{}", self.entry, self.blocks);
        let slots = (0..).map(|index| format!("arg{index}"));
        let passed = live::parameters(body, result).into_iter().zip(slots).collect_vec();
        self.define(&name, &passed, result, body);

        self.code.lines.push("{".into());
        for (register, slot) in &passed {
            self.code.emit(&declare(*register, slot));
        }
        self.code.emit(&declare(result, "result"));
        for (register, slot) in &passed {
            self.store("param", *register, slot);
        }
        let slots = passed.iter().map(|(_, slot)| slot).join(", ");
        self.code.emit(&format!("call (result), {name}, ({slots})"));
        self.load("param", result, "result");
        self.code.lines.push("}".into());
    }

    fn define(
        &mut self,
        name: &str,
        passed: &[(Register, String)],
        result: Register,
        body: &[Statement],
    ) {
        let callers = std::mem::take(&mut self.code);
        for (register, slot) in passed {
            self.load("param", *register, slot);
        }
        self.block(body);
        self.store("param", result, "result");
        let code = std::mem::replace(&mut self.code, callers);

        let declared = passed.iter().map(|(register, slot)| declare(*register, slot)).join(", ");
        let signature = format!(".func ({}) {name}({declared})", declare(result, "result"));
        self.functions += &code.into_function(&signature, &self.names);
    }

    fn finish(mut self) -> Listing {
        let body = std::mem::take(&mut self.code);
        let mut parameters = self.address_buffers(&body);
        parameters.extend(Parameter::uniforms(self.kernel));
        self.code.lines.extend(body.lines);

        let mut declared = parameters.iter().map(|&parameter| {
            let name = parameter.name(&mut self.names);
            match parameter {
                Parameter::Uniform(register) => declare(register, &name),
                _ => format!(".param .u64 {name}"),
            }
        });
        let signature = format!(".visible .entry {}({})", self.entry, declared.join(", "));
        let text = self.functions + &self.code.into_function(&signature, &self.names);
        Listing { text, parameters, names: self.names }
    }

    /// Points a register at this thread's part of each buffer that the body uses, and gives those.
    fn address_buffers(&mut self, body: &Code) -> Vec<Parameter> {
        let mentioned = body.mentions();
        let mut used = Vec::new();
        for buffer in Parameter::BUFFERS {
            let name = buffer.name(&mut self.names);
            let at = format!("{name}_at");
            if !mentioned.contains(at.as_str()) {
                continue;
            }

            let stride = match buffer {
                Parameter::In => Columns::loaded(self.kernel).slot_bytes,
                Parameter::Out => Columns::stored(self.kernel).slot_bytes,
                Parameter::Scratch => SCRATCH_BYTES,
                _ => 4,
            };
            self.code.emit(&format!(
                ".reg .b64 {at}; ld.param.u64 {at}, [{name}]; cvta.to.global.u64 {at}, {at}; \
                 mad.wide.u32 {at}, lane, {stride}, {at}"
            ));
            used.push(buffer);
        }
        used
    }
}
