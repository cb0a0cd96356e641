//! Runs a recipe in a scratch folder, and finds what it left there.

use super::recipe::{MODULE, OUT, PTX, Plan, Recipe};
use crate::model::error::Result;
use crate::model::{Arch, Status, Tool};
use crate::sys::files;
use crate::sys::process::{Command, Finished};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use tempfile::TempDir;

/// The file in which the preprocessor lists what it read.
pub(super) const HEADERS: &str = "headers.d";
/// How far `..` can lead out of a folder that is entered through a copy.
const LINKED_ANCESTORS: usize = 4;

/// How a recipe ended, not yet interpreted.
#[derive(Clone, Debug, Default)]
pub struct Ending {
    pub status: Status,
    /// The tool that stopped.
    pub tool: Option<Tool>,
    pub output: String,
    pub trace: Trace,
}

/// What nvcc told of its inner steps.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// The preprocessor's commands, as shell text.
    pub preprocessors: Vec<String>,
    /// Then the list of headers is incomplete.
    pub stopped_in_preprocessor: bool,
    /// Whether some of the output came from a step that is repeated for each arch.
    pub device_side_spoke: bool,
}

impl Ending {
    pub(super) fn of(tool: Tool, finished: Finished) -> Self {
        let tool = if finished.succeeded() { None } else { Some(tool) };
        Self { status: finished.status, tool, output: finished.output, trace: Trace::default() }
    }

    fn followed_by(mut self, next: Self) -> Self {
        self.trace.preprocessors.extend(next.trace.preprocessors);
        self.trace.stopped_in_preprocessor = next.trace.stopped_in_preprocessor;
        self.trace.device_side_spoke |= next.trace.device_side_spoke;
        Self { output: self.output + &next.output, trace: self.trace, ..next }
    }
}

/// An earlier build's output, which a recipe finds in its own output folder.
pub struct Input {
    pub name: String,
    pub path: PathBuf,
}

pub struct Executed {
    pub ending: Ending,
    pub out: TempDir,
    /// Where the commands ran.
    pub dir: PathBuf,
    pub start: SystemTime,
    steps: usize,
}

pub fn execute(plan: &Plan, recipe: &Recipe, inputs: &[Input]) -> Result<Executed> {
    let start = SystemTime::now();
    let out = files::scratch()?;
    for input in inputs {
        files::symlink(&input.path, &out.path().join(&input.name))?;
    }
    let dir = working_dir(plan, out.path())?;

    let out_text = out.path().to_string_lossy();
    let mut ending = Ending::default();
    for (index, step) in recipe.steps.iter().enumerate() {
        let command = Command::new(&step.program)
            .args(step.args.iter().map(|arg| arg.replace(OUT, &out_text)))
            .env("TMPDIR", out.path())
            .envs(&recipe.env)
            .dir(&dir)
            .timeout(plan.program.timeout())
            .compiler_limit(plan.program.memory_mib())
            .limits(recipe.limits);
        let finished = plan.compiler().watch(command, out.path(), index)?.run()?;
        ending = ending.followed_by(plan.compiler().read(step, finished));

        for scratch in [keep_dir(out.path(), index).as_path(), &out.path().join(OWN), out.path()] {
            ending.output = ending.output.replace(&format!("{}/", scratch.display()), "");
        }
        if ending.tool.is_some() {
            break;
        }
    }
    Ok(Executed { ending, out, dir, start, steps: recipe.steps.len() })
}

/// The folder into which a program from memory is written.
const OWN: &str = "sources";

/// For a preprocessor that would write over [`HEADERS`], one file for each step.
pub(super) fn headers_file(step: usize) -> String {
    format!("{HEADERS}{step}")
}

/// Where nvcc keeps the intermediate files of one step.
pub(super) fn keep_dir(out: &Path, step: usize) -> PathBuf {
    out.join(format!("keep{step}"))
}

fn working_dir(plan: &Plan, out: &Path) -> Result<PathBuf> {
    let copy = match &plan.program.folder {
        None => out.join(OWN),
        // A unit of a user's build has no files of its own to copy.
        Some(folder) if plan.program.files.is_empty() => return Ok(folder.clone()),
        // nvcc pastes the sources' full paths into shell commands, which `$` or a quote would break.
        Some(folder) if plan.compiler().uses_host_compiler() && !files::is_shell_safe(folder) => {
            link_surroundings(folder, out)?
        }
        Some(folder) => return Ok(folder.clone()),
    };
    files::write_all(&copy, &plan.program.files)?;
    Ok(copy)
}

/// Returns a place for a copy of `folder`, from which `..` leads to the same files.
fn link_surroundings(folder: &Path, out: &Path) -> Result<PathBuf> {
    const INNER: &str = ".inner";
    let ancestors: Vec<_> = folder.ancestors().skip(1).take(LINKED_ANCESTORS).collect();
    let mut copy = out.join("copy");
    for original in ancestors.into_iter().rev() {
        files::create_dir(&copy)?;
        for entry in files::list(original).iter().filter(|entry| !entry.ends_with(INNER)) {
            files::symlink(entry, &copy.join(files::name(entry)))?;
        }
        copy.push(INNER);
    }
    Ok(copy)
}

impl Executed {
    /// The output `name`. The code for `arch` is taken from what nvcc kept.
    pub fn file(&self, name: &str, arch: Arch) -> Option<PathBuf> {
        let direct = self.out.path().join(name);
        match name {
            _ if direct.is_file() => Some(direct),
            MODULE => self.kept(self.steps - 1, "cubin", arch),
            PTX => self.kept(0, "ptx", arch),
            _ => None,
        }
    }

    fn kept(&self, step: usize, extension: &str, arch: Arch) -> Option<PathBuf> {
        let mut kept = files::list(&keep_dir(self.out.path(), step));
        kept.retain(|path| path.extension().is_some_and(|own| own == extension));
        if kept.len() == 1 {
            return kept.pop();
        }
        let mark = format!("{}.", arch.spelled(""));
        kept.into_iter().find(|path| files::name(path).contains(&mark))
    }

    /// Every file that the tools wrote.
    pub fn written(&self) -> Vec<PathBuf> {
        let mut paths = files::list(self.out.path());
        for step in 0..self.steps {
            paths.extend(files::list(&keep_dir(self.out.path(), step)));
        }
        paths.retain(|path| path.is_file() && !path.is_symlink());
        paths
    }

    /// Every header that the preprocessor read, on the host side and on the device side. A relative
    /// path starts at [`Executed::dir`]. None if the compiler lists none.
    pub fn headers(&self) -> Option<BTreeSet<PathBuf>> {
        let names = [HEADERS.to_owned()].into_iter().chain((0..self.steps).map(headers_file));
        let read = |name| std::fs::read_to_string(self.out.path().join(name)).ok();
        let rules = names.filter_map(read).reduce(|all, more| all + &more)?;
        let mut headers = prerequisites(&rules);
        headers.retain(|path| !path.starts_with(self.out.path()));
        Some(headers)
    }
}

/// The files that make rules depend on.
fn prerequisites(rules: &str) -> BTreeSet<PathBuf> {
    let unescaped =
        rules.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    let words = unescaped.split_ascii_whitespace().filter(|word| !word.ends_with(':'));
    words.map(|word| word.replace('\0', " ").into()).collect()
}
