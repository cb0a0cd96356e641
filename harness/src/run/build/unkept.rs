//! Builds that are used once, and so stay out of the cache.

use super::Builder;
use crate::model::{Arch, Observed, Skip};
use crate::run::matrix::Job;
use crate::sys::files;
use crate::sys::process::Limits;
use crate::toolchain::compiler::diagnose;
use crate::toolchain::compiler::recipe::{MODULE, PTX, Recipe};

pub struct Unkept {
    pub observed: Observed,
    /// What the compiler printed, even where the cell is a skip.
    pub output: String,
    pub module: Option<Vec<u8>>,
    /// Where the compiler made it on its way.
    pub ptx: Option<String>,
}

impl Builder {
    /// It takes the quickest way to start a compiler, so a failure has to be confirmed as a cell.
    pub fn build_unkept(&self, job: &Job, arch: Arch) -> Result<Unkept, Skip> {
        let workshop = self.workshop(job)?;
        let plan = workshop.plan();
        let recipe = Recipe { limits: Limits::AfterStart, ..plan.recipe(plan.compile(arch)) };
        let ran = self.execute(&plan, &recipe, &[])?;
        let read = |name| ran.file(name, arch).map(|path| files::read(&path)).transpose();
        Ok(Unkept {
            observed: diagnose::observe(&plan, &ran, &|| self.check_canary(&plan, arch)),
            module: read(MODULE)?,
            ptx: read(PTX)?.map(|bytes| files::decode(&bytes)),
            output: ran.ending.output,
        })
    }
}
