//! Random values that favour the boundaries at which compilers go wrong.

use super::form::{Hole, Role};
use crate::ptx::interpret::{Format, Rounding};
use fastrand::Rng;

pub fn pick<T: Copy>(random: &mut Rng, among: &[T]) -> T {
    among[random.usize(..among.len())]
}

pub fn chance(random: &mut Rng, percent: u32) -> bool {
    random.u32(..100) < percent
}

pub fn cut(value: u64, bits: u32) -> u64 {
    value & (u64::MAX >> (64 - bits))
}

/// The bits of a register, whose use is not known.
pub fn any(random: &mut Rng, bits: u32) -> u64 {
    if bits == 1 {
        return random.bool().into();
    }
    let value = match random.u32(..100) {
        0..22 => pick(random, &[0, 0, 1, 1, -1, -1, 2, -2i64]) as u64,
        22..36 => random.i64(-9..70) as u64,
        36..60 => {
            let edge = pick(random, &[7, 8, 15, 16, 23, 24, 31, 32, 63, bits - 1, bits - 1]);
            near_power(random, edge % bits)
        }
        60..70 => {
            let exponent = random.u32(..bits);
            near_power(random, exponent)
        }
        70..82 => {
            let format = match bits {
                16 => pick(random, &[Format::F16, Format::BF16]),
                32 => Format::F32,
                _ => Format::F64,
            };
            float(random, format)
        }
        _ => random.u64(..),
    };
    cut(value, bits)
}

fn near_power(random: &mut Rng, exponent: u32) -> u64 {
    let power = pick(random, &[1i64, 1, -1]) << exponent;
    power.wrapping_add(pick(random, &[-1, -1, 0, 0, 0, 1])) as u64
}

fn float(random: &mut Rng, format: Format) -> u64 {
    let magnitude = match random.u32(..10) {
        0..4 => pick(random, &[0.0, 0.0, 1.0, 1.0, 1.0, 0.5, 2.0, f64::INFINITY]),
        4..7 => pick(random, &[1.5, 2.5, 3.0, 127.5, 255.5, 257.0, 32768.0, 65504.0, 2147483648.0]),
        7 => 2f64.powi(random.i32(-150..130)),
        _ => random.f64() * 999.0,
    };
    let value = if random.bool() { -magnitude } else { magnitude };
    format.encode(value, Rounding::Nearest).unwrap_or_default()
}

/// Zero, one, minus one, or an end of the operand's range.
pub fn landmark(random: &mut Rng, hole: Hole) -> u64 {
    if let Some(format) = hole.value.format() {
        let value = pick(random, &[0.0, -0.0, 1.0, 1.0, -1.0]);
        return format.encode(value, Rounding::Nearest).unwrap_or_default();
    }
    let sign = 1 << (hole.bits() - 1);
    pick(random, &[0, 0, 0, 1, 1, u64::MAX, u64::MAX, sign, sign - 1])
}

/// A constant that suits an operand.
pub fn for_hole(random: &mut Rng, hole: Hole) -> u64 {
    match (hole.role, hole.value.format()) {
        (Role::Table, _) => random.u64(..256),
        (Role::Nibbles, _) => random.u64(..) & pick(random, &[0x7777, 0xffff]),
        (Role::Count, _) if chance(random, 8) => any(random, 32),
        (Role::Count | Role::Field, _) if random.bool() => random.u64(..32),
        (Role::Count | Role::Field, _) => {
            pick(random, &[0, 1, 7, 8, 15, 16, 16, 24, 31, 32, 32, 33, 48, 63, 64, 64, 65, 255])
        }
        (_, Some(format)) if chance(random, 85) => {
            let low = float(random, format);
            if hole.value.elements == 2 { (float(random, format) << 16) | low } else { low }
        }
        _ => any(random, hole.bits()),
    }
}
