//! Builds a job's cells with the compilers, or answers from the cache.

use super::cache::Cache;
use super::executable::outputs;
use super::store::Entry;
use super::tools::Workshop;
use super::{Built, Executable, Hint, Source};
use crate::model::error::Result;
use crate::model::{Arch, Code, HostSpec, Language, Need, Setup, Skip, Spec, Version};
use crate::run::matrix::Job;
use crate::sys::files;
use crate::sys::memo::{Memo, locked};
use crate::sys::parallel::{Slots, Turns};
use crate::sys::process::Command;
use crate::toolchain::compiler::execute::{Executed, Input, execute};
use crate::toolchain::compiler::recipe::{MODULE, PTX, Plan, Recipe};
use crate::toolchain::compiler::{self, diagnose};
use crate::toolchain::{HostCompiler, Toolchain, Toolkit};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Options {
    /// Compilers at a time.
    pub jobs: usize,
    pub cache: bool,
    /// No shortcut: one command for each build, and one process for each run.
    pub plain: bool,
    /// Programs link the shared CUDA runtime, so that many fit into a pack.
    pub shared_runtime: bool,
}

pub struct Builder {
    pub toolchain: Arc<Toolchain>,
    pub(super) options: Options,
    pub(super) cache: Cache,
    compilers: Slots,
    executed: AtomicUsize,
    busy: Mutex<Duration>,
    /// The front ends that are in use, by a digest of what they are given.
    pub(super) front_ends: Turns<String>,
    /// Toolkits that some job needs whole, so that their ptxas is not installed a second time.
    pub(super) whole: Mutex<BTreeSet<Version>>,
    /// By the toolkit's identity, and the compiler that was asked for.
    pub(super) hosts: Memo<(String, Option<HostSpec>), Result<HostCompiler>>,
    /// By the versions of the toolkit and of its ptxas.
    pub(super) hybrids: Memo<(Version, Version), Result<Arc<Toolkit>>>,
}

impl Builder {
    pub fn new(toolchain: Arc<Toolchain>, options: Options) -> Result<Self> {
        let cache = if options.cache {
            Cache::open(&toolchain.home.cache.join("builds"))?
        } else {
            Cache::temporary()?
        };
        Ok(Self {
            toolchain,
            options,
            cache,
            compilers: Slots::new(options.jobs),
            executed: AtomicUsize::new(0),
            busy: Mutex::default(),
            front_ends: Turns::default(),
            whole: Mutex::default(),
            hosts: Memo::default(),
            hybrids: Memo::default(),
        })
    }

    /// How many builds missed the cache.
    pub fn executed(&self) -> usize {
        self.executed.load(Ordering::Relaxed)
    }

    /// How long all compilers together have run since the last call.
    pub fn take_busy_time(&self) -> Duration {
        std::mem::take(&mut locked(&self.busy))
    }

    pub(super) fn execute(
        &self,
        plan: &Plan,
        recipe: &Recipe,
        inputs: &[Input],
    ) -> Result<Executed> {
        let _slot = self.compilers.take();
        let start = Instant::now();
        let executed = execute(plan, recipe, inputs)?;
        *locked(&self.busy) += start.elapsed();
        self.executed.fetch_add(1, Ordering::Relaxed);
        Ok(executed)
    }

    /// Runs the recipe of one cell, and keeps the outputs that are named.
    pub(super) fn build_anew(
        &self,
        plan: &Plan,
        recipe: &Recipe,
        inputs: &[Input],
        arch: Arch,
        keep: &[String],
    ) -> Result<Entry, Skip> {
        let ran = self.execute(plan, recipe, inputs)?;
        let seen = diagnose::observe(plan, &ran, &|| self.check_canary(plan, arch))?;
        let entry = self.cache.entry(seen, &ran, arch, keep)?;
        if let Some(reads) = self.cache.reads(plan, recipe, &ran) {
            self.cache.put(plan, recipe, inputs, &entry, &reads)?;
            if inputs.is_empty() {
                self.keep_front_end(plan, &entry.observation, &ran, arch, &reads)?;
            }
        }
        Ok(entry)
    }

    /// The same, unless the cache has it.
    pub(super) fn build_once(
        &self,
        plan: &Plan,
        recipe: &Recipe,
        inputs: &[Input],
        arch: Arch,
        keep: &[String],
    ) -> Result<Entry, Skip> {
        match self.cache.get(plan, recipe, inputs, keep) {
            Some(entry) => Ok(entry),
            None => self.build_anew(plan, recipe, inputs, arch, keep),
        }
    }

    fn build_job(
        &self,
        job: &Job,
        hint: &dyn Fn(Arch) -> Hint,
    ) -> Result<Vec<Result<Built, Skip>>, Skip> {
        let setup = job.program.setup(&job.flavor)?;
        let checked: Vec<_> =
            job.archs.iter().map(|&arch| self.check_expressible(job, &setup, arch)).collect();
        let open: Vec<Arch> = checked.iter().flatten().copied().collect();
        if open.is_empty() || !compiler::of(&setup).builds() {
            let cell = |arch: Result<Arch, Skip>| arch.and_then(|_| self.unbuilt(job, &setup));
            return Ok(checked.into_iter().map(cell).collect());
        }

        let workshop = self.workshop(job)?;
        let plan = workshop.plan();
        let _turn = self.wait_for_front_end(&plan, hint(open[0]));
        let mut entries = self.by_shortcuts(&plan, &open, hint)?;
        let mut cell = |arch| self.build_cell(&workshop, arch, entries.remove(&arch), hint(arch));
        Ok(checked.into_iter().map(|arch| arch.and_then(&mut cell)).collect())
    }

    /// The cells that the cache, another flavor's PTX or a joint run answers. The others get their
    /// plain command.
    fn by_shortcuts(
        &self,
        plan: &Plan,
        archs: &[Arch],
        hint: &dyn Fn(Arch) -> Hint,
    ) -> Result<BTreeMap<Arch, Entry>> {
        let mut entries = BTreeMap::new();
        let mut open = Vec::new();
        for &arch in archs {
            let hint = hint(arch);
            let recipe = plan.recipe(plan.compile(arch));
            if let Some(entry) = self.cache.get(plan, &recipe, &[], &outputs(plan, hint)) {
                entries.insert(arch, entry);
            } else if !hint.likely_fails {
                open.push(arch);
            }
        }

        for &arch in &open {
            if let Some(entry) = self.assemble_kept(plan, arch, hint(arch))? {
                entries.insert(arch, entry);
            }
        }
        open.retain(|arch| !entries.contains_key(arch));
        entries.extend(self.build_jointly(plan, &open, hint)?);
        Ok(entries)
    }

    /// Passes the arch through, unless it is known without a build that the cell cannot be had.
    fn check_expressible(&self, job: &Job, setup: &Setup, arch: Arch) -> Result<Arch, Skip> {
        if let Some(skip) = job.excluded(arch) {
            return Err(skip);
        }
        let compiler = compiler::of(setup);
        compiler.check_arch(&job.program, setup, arch)?;
        if compiler.builds() && !self.toolkit(job, setup)?.archs.contains(&arch) {
            return Err(Skip::unsupported(format!("the toolkit has no {arch}")));
        }
        Ok(arch)
    }

    /// With no build phase, the source itself is what runs.
    fn unbuilt(&self, job: &Job, setup: &Setup) -> Result<Built, Skip> {
        let path = self.cache.keep(&source_of(job, &setup.sources[0])?)?;
        let executable = Executable { path, ..Executable::default() };
        Ok(Built { observation: None, executable: Some(Ok(executable)) })
    }

    fn build_cell(
        &self,
        workshop: &Workshop,
        arch: Arch,
        known: Option<Entry>,
        hint: Hint,
    ) -> Result<Built, Skip> {
        let plan = workshop.plan();
        let recipe = plan.recipe(plan.compile(arch));
        let entry = match known {
            Some(entry) => entry,
            None => self.build_anew(&plan, &recipe, &[], arch, &outputs(&plan, Hint::TO_RUN))?,
        };
        let mut seen = entry.observation.clone();
        seen.command = recipe.command();
        if seen.tool.is_some() {
            return Ok(Built { observation: Some(seen), executable: None });
        }

        seen.over_limit = plan.program.expect.limits.broken_by(&seen.kernels);
        if seen.over_limit.is_none() && seen.kernels_without_figures > 0 {
            return Err(Skip::unsupported("ptxas's report is too long to check the limits"));
        }
        if plan.program.checks(Code::Ptx) {
            seen.ptx = Some(self.ptx_of(workshop, &entry)?);
        }
        if plan.program.checks(Code::Sass) && !plan.setup.settings.jit {
            seen.sass = Some(self.disassemble(&workshop.toolkit, &self.output(&entry, MODULE)?)?);
        }
        let mut built = Built { observation: Some(seen), executable: None };
        if hint.wants_executable && plan.program.runs() {
            built.executable = Some(self.make_executable(workshop, arch, &entry));
        }
        Ok(built)
    }

    pub(super) fn ptx_of(&self, workshop: &Workshop, entry: &Entry) -> Result<String, Skip> {
        let bytes = match workshop.job.program.language() {
            Language::Ptx => source_of(workshop.job, &workshop.setup.sources[0])?,
            Language::Cuda => files::read(&self.output(entry, PTX)?)?,
        };
        Ok(files::decode(&bytes))
    }

    pub(super) fn output(&self, entry: &Entry, name: &str) -> Result<PathBuf, Skip> {
        let missing = || Skip::unsupported(format!("the build gives no {name} in this flavor"));
        self.cache.output(entry, name).ok_or_else(missing)
    }

    pub(super) fn disassemble(&self, toolkit: &Toolkit, module: &Path) -> Result<String> {
        let tool = self.toolchain.disassembler(toolkit)?;
        self.cache.text_from(&tool, module, || {
            let _slot = self.compilers.take();
            let scratch = files::scratch()?;
            let listing = scratch.path().join("sass");
            // Through a file, since captured output is capped and a check must see all of it.
            let script = Command::new("/bin/sh").args(["-c", "exec \"$0\" -c \"$1\" >\"$2\""]);
            script.args([&tool, module, &listing]).read()?;
            Ok(files::decode(&files::read(&listing)?))
        })
    }

    fn check_tools(&self, job: &Job, arch: Arch) -> Result<(), Skip> {
        let setup = job.program.setup(&job.flavor)?;
        self.check_expressible(job, &setup, arch)?;
        let compiler = compiler::of(&setup);
        if !compiler.builds() {
            return Ok(());
        }
        if !job.program.matrix.host_compiler.is_empty() {
            self.workshop(job)?;
        }
        compiler.check_toolkit(&job.program, &setup, &*self.toolkit(job, &setup)?)
    }
}

/// A source is among the program's files, unless its path leads out of the folder.
pub(super) fn source_of(job: &Job, name: &str) -> Result<Vec<u8>> {
    match job.program.file(name) {
        Some(bytes) => Ok(bytes.to_vec()),
        None => files::read(&job.program.folder.clone().unwrap_or_default().join(name)),
    }
}

impl Source for Builder {
    fn build(&self, job: &Job, hint: &dyn Fn(Arch) -> Hint) -> Vec<Result<Built, Skip>> {
        self.build_job(job, hint).unwrap_or_else(|skip| vec![Err(skip); job.archs.len()])
    }

    fn foresee(&self, job: &Job, arch: Arch) -> Option<Skip> {
        self.check_tools(job, arch).err()
    }

    fn resolve(&self, toolkit: &Version) -> Result<Version, Skip> {
        Ok(self.toolchain.resolve(&[Spec::Version(toolkit.clone())])?.remove(0))
    }

    fn expect(&self, jobs: &[Job]) {
        for job in jobs {
            if job.program.setup(&job.flavor).is_ok_and(|setup| setup.need() == Need::Whole) {
                locked(&self.whole).insert(job.toolkit.clone());
            }
        }
    }

    fn prefetch(&self, jobs: &[Job]) {
        let mut fetched = BTreeSet::new();
        for job in jobs {
            if !fetched.contains(&job.toolkit)
                && job.archs.iter().any(|&arch| job.excluded(arch).is_none())
                && let Ok(setup) = job.program.setup(&job.flavor)
                && compiler::of(&setup).builds()
            {
                // A failure is remembered, and each cell reports it.
                let _ = self.toolkit(job, &setup);
                fetched.insert(&job.toolkit);
            }
        }
    }
}
