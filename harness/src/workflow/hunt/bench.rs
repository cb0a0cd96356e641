//! Builds many generated kernels as one module, and launches them.

use super::dialect::{Dialect, entry_name};
use super::symptom::Symptom;
use super::tally::Tally;
use crate::corpus::Draft;
use crate::model::error::{Error, Result};
use crate::model::launch::{Buffer, Call};
use crate::model::{Arch, CaseId, Flavor, Skip, SkipKind, Version};
use crate::ptx::generate::{Kernel, Trial};
use crate::ptx::interpret::Argument;
use crate::run::Lab;
use crate::run::build::Unkept;
use crate::run::gpu::{Batch, Place, Runner};
use crate::run::matrix::Job;
use crate::sys::process::check_interrupt;
use itertools::Itertools;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A build of generated kernels needs a tenth of this.
pub const MEMORY_MIB: u64 = 2048;
/// Their launches take a millisecond, but may wait for a new context.
const LAUNCH_TIMEOUT: Duration = Duration::from_secs(20);

/// One compiler, for one arch and flavor.
#[derive(Clone)]
pub struct Bench<'a> {
    pub lab: &'a Lab,
    pub gpu: Option<Gpu<'a>>,
    pub tally: &'a Tally,
    pub toolkit: Version,
    pub arch: Arch,
    pub flavor: Flavor,
    pub dialect: Dialect,
}

/// The GPUs that run a bench's arch.
#[derive(Clone)]
pub struct Gpu<'a> {
    pub runner: &'a Runner,
    pub place: Arc<Place>,
}

pub enum Build {
    Module(Vec<u8>),
    Failed(Symptom),
    /// With an ordinary diagnostic. That is the generator's mistake, and no find.
    Rejected(String),
}

/// A kernel, and the buffer of results that the GPU gave for it.
pub struct Ran<'t> {
    pub trial: &'t Trial,
    pub got: Vec<u8>,
}

pub enum Launched<'t> {
    Results(Vec<Ran<'t>>),
    /// The GPU faulted or did not finish.
    Lost(String),
}

/// The error for a cell that could not be measured.
pub fn stopped(skip: Skip) -> Error {
    check_interrupt().err().unwrap_or(match skip.kind {
        SkipKind::Unsupported => Error::Input(skip.reason),
        _ => Error::Machine(skip.reason),
    })
}

impl Bench<'_> {
    pub fn job(&self, draft: &Draft) -> Result<Job> {
        let program = draft.program(&CaseId::new("hunt"), &self.lab.project)?;
        let job =
            Job::new(Arc::new(program), self.toolkit.clone(), self.flavor.clone(), vec![self.arch]);
        Ok(Job { host: self.lab.filters.hosts.first().cloned(), ..job })
    }

    /// `source` is the whole text of a module.
    pub fn compile(&self, source: &str, seconds: f64) -> Result<Unkept> {
        let mut draft = Draft::new("generated kernels");
        draft.set("timeout", seconds);
        draft.set("memory", MEMORY_MIB);
        draft.put(self.dialect.file(), source);
        let job = self.job(&draft)?;
        self.lab.builder()?.build_unkept(&job, self.arch).map_err(stopped)
    }

    pub fn source(&self, kernels: &[Kernel]) -> String {
        let print = |(index, kernel)| self.dialect.print(kernel, &entry_name(index));
        self.dialect.header(self.arch) + &kernels.iter().enumerate().map(print).join("")
    }

    pub fn build_kernels(&self, kernels: &[Kernel]) -> Result<Build> {
        self.build(&self.source(kernels), kernels.len())
    }

    pub fn build_trials(&self, trials: &[Trial]) -> Result<Build> {
        let mut source = self.dialect.header(self.arch);
        source.extend(trials.iter().map(|trial| trial.listing.text.as_str()));
        self.build(&source, trials.len())
    }

    fn build(&self, source: &str, kernels: usize) -> Result<Build> {
        let built = self.compile(source, self.dialect.seconds_to_build(kernels))?;
        let seen = match built.observed {
            Ok(seen) => seen,
            Err(skip) if skip.kind == SkipKind::Unsupported => {
                return Ok(Build::Rejected(skip.reason));
            }
            Err(skip) => return Err(stopped(skip)),
        };
        Ok(match (Symptom::of_build(&seen), built.module) {
            (Some(symptom), _) => Build::Failed(symptom),
            (None, Some(module)) if seen.tool.is_none() => Build::Module(module),
            _ => {
                Build::Rejected(seen.key_message().unwrap_or("the build gave no cubin").to_owned())
            }
        })
    }

    pub fn launch<'t>(&self, module: &[u8], trials: &'t [Trial]) -> Result<Launched<'t>> {
        let Some(Gpu { runner, place }) = &self.gpu else {
            return Ok(Launched::Lost(format!("no GPU runs {}", self.arch)));
        };
        let calls = trials.iter().map(call).collect();
        let start = Instant::now();
        let batch = runner.launch_each(place, module, calls, LAUNCH_TIMEOUT);
        self.tally.count(|counts| counts.launch_seconds += start.elapsed().as_secs_f64());

        match batch.map_err(stopped)? {
            Batch::Lost(why) => Ok(Launched::Lost(why)),
            Batch::Returned(returned) => {
                Ok(Launched::Results(trials.iter().zip(returned).map(Ran::new).collect()))
            }
        }
    }
}

impl<'t> Ran<'t> {
    /// Buffers come before all other parameters, so each has the index of its argument.
    fn new((trial, buffers): (&'t Trial, Vec<Buffer>)) -> Self {
        let out = trial.out().and_then(|out| buffers.into_iter().nth(out));
        Self { trial, got: out.map(|buffer| buffer.bytes).unwrap_or_default() }
    }
}

fn call(trial: &Trial) -> Call {
    let mut call = Call::new(&trial.entry, [1; 3], [trial.kernel.threads as u32, 1, 1]);
    for numbers in &trial.arguments {
        match numbers.argument() {
            Argument::Scalar(bytes) => call.push_value(bytes),
            Argument::Buffer(bytes) => _ = call.push_buffer(bytes),
        }
    }
    call
}
