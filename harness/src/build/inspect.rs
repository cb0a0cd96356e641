//! Looks inside a build, for the workflows that need more than its verdict.

use super::execute::Executed;
use super::recipe::{MODULE, PTX, Plan, Step};
use super::{Builder, wanted};
use crate::error::Result;
use crate::files;
use crate::matrix::Job;
use crate::model::{Arch, Skip};
use std::collections::BTreeSet;
use std::path::PathBuf;

impl Builder {
    fn with_plan<T>(&self, job: &Job, work: impl FnOnce(&Plan) -> Result<T>) -> Result<T, Skip> {
        let setup = job.case.setup(&job.flavor)?;
        let tools = self.tools(job, &setup, &*self.toolkit(job, &setup)?)?;
        Ok(work(&Plan { case: &job.case, setup: &setup, tools: &tools })?)
    }

    fn run_steps(
        &self,
        job: &Job,
        steps: impl FnOnce(&Plan) -> Vec<Step>,
    ) -> Result<Executed, Skip> {
        self.with_plan(job, |plan| Ok(self.run(plan, &plan.recipe(steps(plan)), &[])?.0))
    }

    /// The PTX of a cell that builds. The build is cached, so that running the cell does not repeat it.
    pub fn ptx_to_run(&self, job: &Job, arch: Arch) -> Option<String> {
        if job.case.is_ptx() {
            return self.ptx(job, arch);
        }
        let build = |plan: &Plan| {
            let keep = [wanted(plan, true), vec![PTX.into()]].concat();
            self.cached(plan, &plan.recipe(plan.compile(&[arch])), arch, &[], &keep)
        };
        let path = self.output(&self.with_plan(job, build).ok()?, PTX).ok()?;
        Some(files::decode(&files::read(&path).ok()?))
    }

    /// The PTX of one cell, even where ptxas then fails.
    pub fn ptx(&self, job: &Job, arch: Arch) -> Option<String> {
        let read = |path: PathBuf| files::read(&path).ok().map(|bytes| files::decode(&bytes));
        if job.case.is_ptx() {
            return read(job.case.dir.join(&job.case.setup(&job.flavor).ok()?.sources[0]));
        }
        read(self.run_steps(job, |plan| plan.compile(&[arch])).ok()?.file(PTX, arch)?)
    }

    pub fn sass(&self, job: &Job, arch: Arch) -> Option<String> {
        let ran = self.run_steps(job, |plan| plan.compile(&[arch])).ok()?;
        let toolkit = self.toolkit(job, &job.case.setup(&job.flavor).ok()?).ok()?;
        self.disassemble(&toolkit, &ran.file(MODULE, arch)?).ok()
    }

    /// Every header that the host side or the device side reads, or the preprocessor's complaint.
    /// A whole build would not do, since it may crash before the second side.
    pub fn headers(&self, job: &Job) -> Result<Result<BTreeSet<PathBuf>, String>, Skip> {
        let known = self.toolkit(job, &job.case.setup(&job.flavor)?)?;
        let archs: Vec<_> =
            job.archs.iter().copied().filter(|arch| known.archs.contains(arch)).collect();
        let ran = self.run_steps(job, |plan| vec![plan.preprocess(&archs)])?;
        Ok(match ran.ending.tool {
            None => ran
                .headers()
                .ok_or("only gcc lists the headers; name one with --host-compiler".into()),
            Some(_) => Err(ran.ending.output),
        })
    }
}
