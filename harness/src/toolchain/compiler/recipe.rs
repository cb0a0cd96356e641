//! The plain commands that define a cell's build verdict.

use super::Compiler;
use crate::model::shell::{quote, shell_line};
use crate::model::{Arch, Program, Setup, Tool};
use crate::sys::process::Limits;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Stands for the folder that takes the outputs, so that a command is the same on every run.
pub const OUT: &str = "@OUT@";
pub const MODULE: &str = "module.cubin";
pub const PTX: &str = "module.ptx";
pub const LTO_IR: &str = "module.ltoir";
pub const EXECUTABLE: &str = "program";

/// The path of the output `name`, for a step's arguments.
pub(super) fn out(name: &str) -> String {
    format!("{OUT}/{name}")
}

/// One command.
#[derive(Clone, Debug)]
pub struct Step {
    pub tool: Tool,
    pub program: PathBuf,
    pub args: Vec<String>,
    /// Whether it hands the case's libraries to a linker.
    pub links: bool,
}

impl Step {
    pub(super) fn new(tool: Tool, program: &Path) -> Self {
        Self { tool, program: program.to_owned(), args: Vec::new(), links: false }
    }

    pub(super) fn add(&mut self, args: impl IntoIterator<Item = impl ToString>) {
        self.args.extend(args.into_iter().map(|arg| arg.to_string()));
    }

    /// For a shell in which `$o` is the output folder.
    pub fn line(&self) -> String {
        let program = self.program.to_string_lossy().into_owned();
        shell_line([&program].into_iter().chain(&self.args)).replace(OUT, "\"$o\"")
    }
}

#[derive(Clone, Debug)]
pub struct Recipe {
    /// None for a program that is in memory only.
    pub dir: Option<PathBuf>,
    pub env: BTreeMap<String, String>,
    pub steps: Vec<Step>,
    pub limits: Limits,
}

impl Recipe {
    /// One line to paste, which leaves the case's folder and the user's shell as they were.
    pub fn command(&self) -> String {
        let mut commands = Vec::new();
        if let Some(dir) = &self.dir {
            commands.push(format!("cd {}", quote(&dir.to_string_lossy())));
        }
        commands.push("o=$(mktemp -d)".to_owned());
        for (name, value) in &self.env {
            commands.push(format!("export {name}={}", quote(value)));
        }
        commands.extend(self.steps.iter().map(Step::line));
        format!("({})", commands.join(" && "))
    }
}

/// Where the tools and the optional libraries are.
#[derive(Clone, Debug, Default)]
pub struct Tools {
    pub nvcc: PathBuf,
    pub ptxas: PathBuf,
    pub nvlink: PathBuf,
    pub host: Option<PathBuf>,
    pub includes: Vec<PathBuf>,
    /// Where the runtime is, for an nvcc that would not find it.
    pub runtime_dir: Option<PathBuf>,
    /// Shared libraries that a program is linked with.
    pub libraries: Vec<PathBuf>,
    /// This executable, which drives NVRTC and nvJitLink, and the libraries that it is to load.
    pub cuprit: PathBuf,
    pub nvrtc: PathBuf,
    pub nvjitlink: PathBuf,
    /// Where clang finds the headers and libdevice.
    pub cuda_path: Option<PathBuf>,
    /// The folders whose headers come with the tools, and not from the user.
    pub own_dirs: Vec<PathBuf>,
    /// Changes when any of the tools does.
    pub identity: String,
    /// The same, but it stays when another release's ptxas is swapped in.
    pub front_end_identity: String,
}

impl Tools {
    /// Whatever is on `PATH`, for commands that run on another machine.
    pub fn by_name() -> Self {
        Self {
            nvcc: "nvcc".into(),
            ptxas: "ptxas".into(),
            nvlink: "nvlink".into(),
            ..Self::default()
        }
    }
}

/// A program in one flavor, with the tools that are to build it.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub program: &'a Program,
    pub setup: &'a Setup,
    pub tools: &'a Tools,
}

impl Plan<'_> {
    pub fn compiler(&self) -> &'static dyn Compiler {
        super::of(self.setup)
    }

    /// The commands of one cell.
    pub fn compile(&self, arch: Arch) -> Vec<Step> {
        self.compiler().steps(self, arch)
    }

    pub fn recipe(&self, steps: Vec<Step>) -> Recipe {
        Recipe {
            dir: self.program.folder.clone(),
            env: self.setup.env.clone(),
            steps,
            limits: Limits::BeforeStart,
        }
    }
}
