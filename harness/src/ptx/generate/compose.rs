//! Makes up a kernel at random, statement by statement.

use super::catalog::Place;
use super::form::{Form, Hole, Role};
use super::kernel::{
    Condition, Input, Kernel, Purpose, Register, Shape, Statement, Step, Test, Value, steps,
};
use super::mix::Mix;
use super::values::{self, chance, pick};
use crate::ptx::interpret::WARP;
use fastrand::Rng;
use std::collections::BTreeSet;
use std::sync::Arc;

const MAX_DEPTH: u32 = 2;
const LABELS: u32 = 5;
/// An operand is mostly one of so many of the latest registers.
const FURTHEST_REACH: usize = 8;

pub struct Composer<'a> {
    random: &'a mut Rng,
    mix: Mix<'a>,
    /// Forms that give a predicate, for guards and branches.
    comparisons: &'a [Arc<Form>],
    /// The registers that a statement here may use, the most recently written last.
    visible: Vec<Register>,
    /// How many of them belong to the blocks around this one.
    outer: usize,
    counters: Vec<Register>,
    unread: BTreeSet<Register>,
    /// Bugs often need one constant in two places, or an input that equals it.
    constants: Vec<u64>,
    /// Those of each statement so far, with their widths.
    operands: Vec<Vec<(u32, Value)>>,
    last: Option<Arc<Form>>,
    next_id: u32,
}

impl<'a> Composer<'a> {
    pub fn new(random: &'a mut Rng, mix: Mix<'a>, comparisons: &'a [Arc<Form>]) -> Self {
        Self {
            random,
            mix,
            comparisons,
            visible: Vec::new(),
            outer: 0,
            counters: Vec::new(),
            unread: BTreeSet::new(),
            constants: Vec::new(),
            operands: Vec::new(),
            last: None,
            next_id: 0,
        }
    }

    pub fn kernel(mut self, purpose: Purpose) -> Kernel {
        let mut body = self.block(self.mix.statements, purpose.place(), 0);
        if self.mix.rates.jump > 0 {
            self.add_jumps(&mut body);
        }

        let mut kernel = Kernel::new(purpose, body);
        let written: BTreeSet<Register> = kernel.outputs.drain(..).collect();
        for register in self.visible.clone() {
            let percent = if self.unread.contains(&register) { 95 } else { 10 };
            if written.contains(&register) && self.chance(percent) {
                kernel.outputs.push(register);
            }
        }
        kernel.tidy(|register| self.input(register));
        kernel
    }

    fn chance(&mut self, percent: u32) -> bool {
        chance(self.random, percent)
    }

    fn block(&mut self, length: usize, place: Place, depth: u32) -> Vec<Statement> {
        let rates = self.mix.rates;
        let mut block = Vec::new();
        let mut count = 0;
        while count < length {
            let start = block.len();
            let may_nest = depth < MAX_DEPTH;
            if may_nest && self.chance(rates.branch) {
                self.branch(&mut block, place, depth);
            } else if may_nest && self.chance(rates.repeat) {
                block.push(self.repeat(place, depth));
            } else if may_nest && self.chance(rates.call) {
                block.extend(self.call());
            } else if self.chance(rates.guard) {
                let guard = self.condition(&mut block);
                block.push(self.step(diverged(place), Some(guard)));
            } else {
                block.push(self.step(place, None));
            }
            count += steps(&block[start..]).len().max(1);
        }
        block
    }

    /// The registers that it brings in are not seen after it.
    fn arm(&mut self, place: Place, depth: u32) -> Vec<Statement> {
        let seen = self.visible.clone();
        let outer = std::mem::replace(&mut self.outer, self.next_id as usize);
        let length = self.random.usize(1..6);
        let arm = self.block(length, place, depth);
        self.visible.retain(|register| seen.contains(register));
        self.outer = outer;
        arm
    }

    fn branch(&mut self, block: &mut Vec<Statement>, place: Place, depth: u32) {
        let shape = Shape::If(self.condition(block));
        let then = self.arm(diverged(place), depth + 1);
        let otherwise =
            if self.chance(40) { self.arm(diverged(place), depth + 1) } else { Vec::new() };
        block.push(Statement::Block { shape, arms: vec![then, otherwise] });
    }

    fn repeat(&mut self, place: Place, depth: u32) -> Statement {
        let trips = if self.chance(65) {
            Value::Constant(self.random.u64(1..6))
        } else {
            Value::Register(self.read(32))
        };
        let counter = self.new_register(32);
        self.counters.push(counter);
        let body = self.arm(diverged(place), depth + 1);
        self.visible.retain(|register| *register != counter);

        let test = pick(self.random, &[Test::Before, Test::After]);
        Statement::Block { shape: Shape::Loop { trips, counter, test }, arms: vec![body] }
    }

    fn call(&mut self) -> Option<Statement> {
        let body = self.arm(Place::Anywhere, MAX_DEPTH);
        let result = *steps(&body).last()?.results.first()?;
        self.touch(result);
        Some(Statement::Block { shape: Shape::Call { result }, arms: vec![body] })
    }

    /// Jumps in any direction, often in runs, so that some blocks hold nothing but a jump.
    fn add_jumps(&mut self, body: &mut Vec<Statement>) {
        let mut at = 0;
        for index in 0..LABELS + self.mix.rates.jump / 3 {
            if index == 0 || self.chance(40) {
                at = self.random.usize(..=body.len());
            }
            let predicate = self.read(1);
            let guard = self.chance(50).then_some(Condition { predicate, negated: false });
            body.insert(at, Statement::Jump { guard, label: self.random.u32(..LABELS) });
            if index < LABELS {
                body.insert(at + self.random.usize(..2), Statement::Label(index));
            }
        }
    }

    fn condition(&mut self, block: &mut Vec<Statement>) -> Condition {
        if self.chance(70)
            && let Some(form) = self.random.choice(self.comparisons)
        {
            let step = self.fill(form.clone(), None);
            let predicate = step.results[0];
            block.push(Statement::Step(step));
            self.unread.remove(&predicate);
            return Condition { predicate, negated: self.random.bool() };
        }
        Condition { predicate: self.read(1), negated: self.random.bool() }
    }

    fn step(&mut self, place: Place, guard: Option<Condition>) -> Statement {
        let form = self.mix.form(self.random, place, self.last.as_deref());
        self.last = Some(form.clone());
        Statement::Step(self.fill(form, guard))
    }

    fn fill(&mut self, form: Arc<Form>, guard: Option<Condition>) -> Step {
        let operands = self.operands_for(&form);
        let widths = form.operands.iter().map(|hole| hole.bits());
        self.operands.push(widths.zip(operands.iter().copied()).collect());

        let mut step = Step { form, choices: Vec::new(), guard, results: Vec::new(), operands };
        for bits in step.form.results.clone() {
            let result = self.result(bits, &step);
            step.results.push(result);
        }
        step.choose(self.random);
        step
    }

    fn operands_for(&mut self, form: &Form) -> Vec<Value> {
        let echoed = self.echoed();
        // One operand is nearly always a register, or most statements would fold to a constant.
        let variable = self.random.usize(..form.operands.len().max(1));
        let mut operands = Vec::new();
        for (index, &hole) in form.operands.iter().enumerate() {
            operands.push(match echoed.get(index) {
                Some(&(bits, value)) if hole.is_plain() && bits == hole.bits() => value,
                _ => self.operand(hole, index == variable),
            });
        }
        operands
    }

    /// Now and then the operands of a recent statement, since an optimiser merges work on equal ones.
    fn echoed(&mut self) -> Vec<(u32, Value)> {
        if self.operands.is_empty() || !self.chance(self.mix.echoes) {
            return Vec::new();
        }
        let back = pick(self.random, &[1, 1, 2, 3]).min(self.operands.len());
        let recent = &self.operands[self.operands.len() - back];
        let is_visible = |(_, value): &&(u32, Value)| {
            value.register().is_none_or(|register| self.visible.contains(&register))
        };
        recent.iter().take_while(is_visible).copied().collect()
    }

    fn operand(&mut self, hole: Hole, should_vary: bool) -> Value {
        let percent = match hole.role {
            Role::Table => 100,
            Role::Count | Role::Field | Role::Nibbles => 80,
            _ if hole.bits() == 1 => 0,
            _ if should_vary => 4,
            _ => self.mix.constants,
        };
        if self.chance(percent) {
            Value::Constant(self.constant(hole))
        } else {
            Value::Register(self.read(hole.bits()))
        }
    }

    fn constant(&mut self, hole: Hole) -> u64 {
        if !hole.is_plain() {
            return values::for_hole(self.random, hole);
        }
        let theirs = self.mix.likeness.and_then(|like| self.random.choice(&like.constants));
        let value = match (theirs, self.random.choice(&self.constants)) {
            (Some(&theirs), _) if chance(self.random, 50) => theirs,
            (_, Some(&earlier)) if chance(self.random, 15) => earlier,
            _ if chance(self.random, self.mix.landmarks) => values::landmark(self.random, hole),
            _ => values::for_hole(self.random, hole),
        };
        self.constants.push(value);
        values::cut(value, hole.bits())
    }

    /// Mostly a recent result, and now and then a new input, which keeps values from wearing out.
    /// A result that nothing reads has to be stored, which costs the compiler as much as a statement.
    fn read(&mut self, bits: u32) -> Register {
        let latest_first = || self.visible.iter().rev().copied().filter(|own| own.bits == bits);
        let unread = latest_first().find(|own| self.unread.contains(own));
        let candidates: Vec<_> = latest_first().take(FURTHEST_REACH).collect();
        let register = if let Some(unread) = unread
            && self.chance(35)
        {
            unread
        } else if candidates.is_empty() || self.chance(17) {
            let input = self.new_register(bits);
            let recent = self.visible.len().saturating_sub(4);
            self.visible[recent..].rotate_right(1);
            input
        } else {
            let reach = pick(self.random, &[1, 1, 1, 2, 2, 3, 4, FURTHEST_REACH]);
            pick(self.random, &candidates[..reach.min(candidates.len())])
        };
        self.unread.remove(&register);
        register
    }

    /// In a block or under a guard, a result matters most when it replaces a value from outside.
    fn result(&mut self, bits: u32, step: &Step) -> Register {
        let is_outer = |own: &Register| step.guard.is_some() || (own.id as usize) < self.outer;
        let is_free = |own: &Register| !self.counters.contains(own) && !step.results.contains(own);
        let replaceable = self
            .visible
            .iter()
            .rev()
            .filter(|own| own.bits == bits && is_outer(own) && is_free(own));
        let replaceable: Vec<_> = replaceable.take(3).copied().collect();

        let result = match self.random.choice(replaceable) {
            Some(outer) if step.guard.is_some() || self.chance(65) => outer,
            _ => self.new_register(bits),
        };
        self.touch(result);
        result
    }

    fn touch(&mut self, written: Register) {
        self.visible.retain(|register| *register != written);
        self.visible.push(written);
        self.unread.insert(written);
    }

    fn new_register(&mut self, bits: u32) -> Register {
        let register = Register { id: self.next_id, bits };
        self.next_id += 1;
        self.visible.push(register);
        register
    }

    fn input(&mut self, register: Register) -> Input {
        if register.bits == 32 && self.chance(6) {
            return Input::ThreadIndex;
        }
        if self.chance(self.mix.uniforms) {
            return Input::Uniform(self.input_value(register.bits));
        }
        Input::Loaded((0..WARP).map(|_| self.input_value(register.bits)).collect())
    }

    fn input_value(&mut self, bits: u32) -> u64 {
        match self.random.choice(&self.constants) {
            Some(&constant) if chance(self.random, 20) => values::cut(constant, bits),
            _ => values::any(self.random, bits),
        }
    }
}

/// The place inside a branch or under a guard.
fn diverged(place: Place) -> Place {
    if place == Place::Converged { Place::Entry } else { place }
}
