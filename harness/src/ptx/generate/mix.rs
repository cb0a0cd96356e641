//! What one kernel is made of. Each draws a mix of its own: a few families meet each other far more
//! often in one kernel than all of them would.

use super::catalog::{Catalog, Family, Place};
use super::form::Form;
use super::kernel::Purpose;
use super::like::Likeness;
use super::values::{chance, pick};
use fastrand::Rng;
use std::sync::Arc;

/// How often something happens, in percent of the statements.
#[derive(Clone, Copy, Default)]
pub struct Rates {
    pub guard: u32,
    pub branch: u32,
    pub repeat: u32,
    pub call: u32,
    pub jump: u32,
}

pub struct Mix<'a> {
    pub statements: usize,
    pub rates: Rates,
    /// The percentage of operands that are constants.
    pub constants: u32,
    /// The percentage of constants that are one of the few that every optimiser has rules for.
    pub landmarks: u32,
    /// The percentage of statements that take the operands of a recent one.
    pub echoes: u32,
    /// The percentage of inputs that are parameters.
    pub uniforms: u32,
    pub likeness: Option<&'a Likeness>,
    /// The width of register that statements should work on. Without one they follow the last result.
    width: Option<u32>,
    families: Vec<&'a Family>,
}

impl<'a> Mix<'a> {
    pub fn draw(
        random: &mut Rng,
        catalog: &'a Catalog,
        likeness: Option<&'a Likeness>,
        purpose: Purpose,
    ) -> Self {
        let allowed = catalog.families.iter().filter(|family| family.place <= purpose.place());
        let tickets: Vec<&Family> =
            allowed.flat_map(|family| vec![family; family.weight]).collect();
        let mut families: Vec<_> =
            (0..pick(random, &[4, 6, 9, 14, 30])).map(|_| pick(random, &tickets)).collect();
        // Some family has to be allowed inside every block.
        let unbound = tickets.iter().filter(|family| family.place == Place::Anywhere);
        families.extend(random.choice(unbound.copied().collect::<Vec<_>>()));

        // A long kernel costs the compiler less for each statement, but a crash in it is dearer to minimise.
        let length = match purpose {
            Purpose::Run => 60..200,
            Purpose::Build => 30..110,
        };
        Self {
            statements: random.usize(length),
            rates: likeness.map_or_else(|| Rates::draw(random, purpose), |like| like.rates),
            constants: pick(random, &[15, 30, 45, 60]),
            landmarks: pick(random, &[0, 0, 25, 60]),
            echoes: pick(random, &[0, 0, 8, 20]),
            uniforms: pick(random, &[0, 0, 0, 20, 100]),
            likeness,
            width: pick(random, &[Some(16), Some(32), Some(32), Some(64), None, None, None]),
            families,
        }
    }

    /// A form that is allowed in this place, and likely to take the result of the last one.
    pub fn form(&self, random: &mut Rng, place: Place, last: Option<&Form>) -> Arc<Form> {
        if let Some(likeness) = self.likeness
            && let Some(form) = likeness.form(random, place, last)
        {
            return form;
        }

        let allowed: Vec<_> = self.families.iter().filter(|family| family.place <= place).collect();
        let family = pick(random, &allowed);
        let follows = last.and_then(|form| form.results.last().copied());
        let wanted = if chance(random, 75) { self.width.or(follows) } else { follows };

        let mut draw = || {
            let line = &family.lines[random.usize(..family.lines.len())];
            &line[random.usize(..line.len())]
        };
        let takes_wanted =
            |form: &&Arc<Form>| form.operands.iter().any(|hole| Some(hole.bits()) == wanted);
        [draw(), draw(), draw()].into_iter().find(takes_wanted).unwrap_or_else(draw).clone()
    }
}

impl Rates {
    fn draw(random: &mut Rng, purpose: Purpose) -> Self {
        let mut rate =
            |often, rates: &[u32]| if chance(random, often) { pick(random, rates) } else { 0 };
        match purpose {
            Purpose::Run => Self {
                guard: rate(20, &[5, 25]),
                branch: rate(30, &[4, 15]),
                repeat: rate(12, &[2, 4]),
                call: rate(5, &[3]),
                jump: 0,
            },
            Purpose::Build => Self {
                guard: rate(60, &[10, 40]),
                branch: rate(50, &[4, 15]),
                repeat: rate(35, &[2, 6]),
                call: rate(10, &[3]),
                jump: rate(30, &[5, 30]),
            },
        }
    }
}
