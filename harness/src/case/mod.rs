//! Finds, parses and validates cases.

mod corpus;
mod draft;
mod launch;
mod project;
mod schema;
mod setup;
mod signature;
#[cfg(test)]
mod tests;
mod validate;
mod yaml;

pub use corpus::Corpus;
pub use draft::Draft;
pub use launch::{Launch, SEED, Scalar};
pub use project::Project;
pub use schema::{Class, Description, Input, Sanitizer, SanitizerTool, Share};
pub use setup::Setup;
pub use signature::{Acceptance, CodeCheck, Expect, FindingPattern, Signature};
pub use validate::MAX_REPEAT;

use crate::error::{At, Error, Result};
use crate::files;
use crate::model::{CudaError, Flavor, Phase, Tool};
use crate::toolchain::Need;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use walkdir::WalkDir;
use yaml::Document;

pub const FILE: &str = "case.yaml";
/// Marks the folder that a pack was unpacked into.
pub const PACKED: &str = ".cuprit-pack";
pub const HOST: &str = "host.cu";
/// Keys that cannot change an outcome, so that editing them leaves the rows current.
const PROSE: [&[&str]; 8] = [
    &["format"],
    &["title"],
    &["notes"],
    &["links"],
    &["class"],
    &["same_as"],
    &["matrix"],
    &["workaround", "text"],
];

/// A case's path below the cases folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CaseId(Arc<str>);

impl CaseId {
    pub fn new(id: &str) -> Self {
        Self(id.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Everything before its name; empty for a case at the top.
    pub fn kind(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(kind, _)| kind)
    }

    pub fn name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }
}

impl std::fmt::Display for CaseId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Clone, Debug)]
pub struct Case {
    pub id: CaseId,
    pub dir: PathBuf,
    pub project: Arc<Project>,
    pub description: Description,
    /// The file that is compiled: `host.cu`, else `kernel.cu` or `kernel.ptx`.
    pub main: &'static str,
    /// Its files, apart from case.yaml and the snapshots.
    pub sources: Vec<PathBuf>,
    /// Of those files, byte for byte.
    pub content: String,
    /// Of everything that can change an outcome. Rows and results carry it.
    pub digest: String,
    pub loaded: SystemTime,
}

impl std::ops::Deref for Case {
    type Target = Description;

    fn deref(&self) -> &Description {
        &self.description
    }
}

impl Case {
    pub fn load(id: CaseId, dir: PathBuf, project: Arc<Project>) -> Result<Self> {
        if !dir.join(FILE).exists() && dir.join("case.yml").exists() {
            return Err(Error::Input(format!(
                "{}: rename it to {FILE}",
                dir.join("case.yml").display()
            )));
        }
        let loaded = SystemTime::now();
        let document = Document::read(&dir.join(FILE))?;
        let description = document.parse()?;
        let main = [HOST, "kernel.ptx"]
            .into_iter()
            .find(|name| dir.join(name).is_file())
            .unwrap_or("kernel.cu");
        let sources = list_sources(&dir)?;
        let (mut exact, mut portable) = (Vec::new(), vec![document.canonical_without(&PROSE)]);
        for source in &sources {
            let bytes = files::read(&dir.join(source)).map_err(Error::into_input)?;
            let name = source.to_string_lossy();
            exact.push(files::digest([name.as_bytes(), &bytes]));
            // A checkout with CRLF holds the same case.
            portable.push(files::digest([&*name, &files::decode(&bytes)]));
        }
        let (content, digest) = (files::digest(exact), files::digest(portable)[..12].to_owned());
        let case = Self { id, dir, project, description, main, sources, content, digest, loaded };
        validate::validate(&case).map_err(|(key, cause)| document.at_key(key, &cause))?;
        Ok(case)
    }

    /// Copies its case.yaml and sources into `dir`.
    pub fn copy_to(&self, dir: &Path) -> Result<()> {
        let names = self.sources.iter().map(PathBuf::as_path).chain([Path::new(FILE)]);
        names
            .into_iter()
            .try_for_each(|name| files::write(&dir.join(name), files::read(&self.dir.join(name))?))
    }

    pub fn is_ptx(&self) -> bool {
        self.main.ends_with(".ptx")
    }

    /// How much of a toolkit it takes, in a flavor that adds no link.
    pub fn need(&self) -> Need {
        if self.is_ptx() && !self.link && self.units.is_empty() { Need::Ptxas } else { Need::Whole }
    }

    pub fn has_host(&self) -> bool {
        self.main == HOST
    }

    /// Whether it has a run phase.
    pub fn runs(&self) -> bool {
        (self.has_host() || self.launch.is_some())
            && !matches!(self.input, Some(Input::Invalid | Input::Degenerate))
            && self.expect.build != Some(Acceptance::Rejected)
    }

    pub fn class(&self) -> Class {
        self.class.unwrap_or(if self.bug.is_empty() { Class::Guard } else { Class::Bug })
    }

    pub fn share(&self) -> Share {
        // A debugger stops every context on the device.
        if self.debugger.is_some() { Share::Whole } else { self.needs.gpu.unwrap_or(Share::Shared) }
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs_f64(self.timeout.unwrap_or(120.0))
    }

    pub fn memory_mib(&self) -> u64 {
        self.memory.unwrap_or(8192)
    }

    pub fn checks_ptx(&self) -> bool {
        !self.expect.ptx().is_empty() || self.bug.iter().any(|entry| !entry.ptx().is_empty())
    }

    pub fn checks_sass(&self) -> bool {
        !self.expect.sass().is_empty() || self.bug.iter().any(|entry| !entry.sass().is_empty())
    }

    /// Whether a `bug` entry can match in this phase of this flavor.
    pub fn has_bug_in(&self, phase: Phase, flavor: &Flavor) -> bool {
        let fits = |entry: &&Signature| entry.jit.is_none_or(|jit| jit == flavor.is_jit());
        let is_assembled_late =
            |entry: &Signature| flavor.is_jit() && entry.tool == Some(Tool::Ptxas);
        self.bug
            .iter()
            .filter(fits)
            .any(|entry| entry.can_show_in(phase) && !is_assembled_late(entry))
    }

    pub fn has_checkable_workaround(&self) -> bool {
        self.workaround.as_ref().is_some_and(|workaround| workaround.is_checkable())
    }

    /// Those of `expect`, and of each `bug` entry.
    fn cuda_errors(&self) -> impl Iterator<Item = CudaError> {
        let of_bugs = self.bug.iter().flat_map(|entry| entry.cuda_error.iter());
        self.expect.cuda_error.iter().chain(of_bugs).copied()
    }

    /// Whether a run is meant to fault the GPU or to halt it, as far as the description tells.
    pub fn may_fault(&self) -> bool {
        self.sanitizer.is_some()
            || self.debugger.is_some()
            || self.cuda_errors().any(CudaError::is_sticky)
    }

    /// Whether the case is about this error, which is then no reason to skip.
    pub fn mentions(&self, error: CudaError) -> bool {
        self.cuda_errors().any(|own| own == error)
    }
}

fn list_sources(dir: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(dir).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    let mut sources = Vec::new();
    for entry in walk.filter_entry(|entry| !entry.is_hidden() && !entry.path().join(FILE).exists())
    {
        let entry = entry.at("list", dir).map_err(Error::into_input)?;
        let name = entry.file_name().to_string_lossy();
        let ours = [FILE, project::FILE].contains(&&*name)
            || name.ends_with(".snap")
            || name.ends_with(".snap.new");
        if entry.file_type().is_file() && !ours && !name.ends_with('~') {
            sources.extend(entry.path().strip_prefix(dir).map(Path::to_owned));
        }
    }
    Ok(sources)
}
