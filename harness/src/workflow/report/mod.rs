//! A report that NVIDIA or LLVM can act on: the text, the sources, and a script that shows the failure.

mod captured;
mod code;
mod document;
mod folder;
mod launch;
mod outside;
mod privacy;
mod releases;
mod script;
mod sections;
mod story;
mod verify;
mod versions;

pub use verify::Verification;

use crate::corpus::Case;
use crate::corpus::history::History;
use crate::model::error::{Error, Result};
use crate::model::{Files, Phase, Version};
use crate::run::Lab;
use crate::run::matrix::Job;
use crate::sys::files;
use crate::workflow::failure::Failure;
use privacy::Scrubber;
use releases::Releases;
use script::Script;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use story::Story;

/// The folder of a report that holds the case's files.
const SOURCES: &str = "src";

const NVIDIA: &str = "https://developer.nvidia.com/bugs";
const LLVM: &str = "https://github.com/llvm/llvm-project/issues";

pub struct Written {
    pub archive: PathBuf,
    pub verification: Verification,
    /// The newer release that lacks the failure, in a sentence.
    pub fix: Option<String>,
    /// Where it is to be filed.
    pub tracker: &'static str,
    /// What the user should look at before they send it.
    pub warnings: Vec<String>,
}

/// What a report is about.
struct Subject {
    failure: Failure,
    /// The build whose results count as right, where the failure is a difference from it.
    reference: Option<Job>,
}

impl Subject {
    fn of(lab: &Lab, failure: Failure) -> Result<Self> {
        if failure.entry.over_limit.is_some() {
            return Err(Error::Input(format!(
                "{} breaks a limit, which repro.sh cannot check; send its sources with what \
                 `nvcc -Xptxas -v` prints for both releases",
                failure.case.id
            )));
        }
        let is_wrong_result = failure.phase == Phase::Run
            && failure.entry.wrong_result.unwrap_or_else(|| !failure.differences().is_empty());
        let reference =
            if is_wrong_result { lab.source().reference_of(&failure.job)? } else { None };
        Ok(Self { failure, reference })
    }

    /// The reference's toolkit, if it is another one.
    fn reference_toolkit(&self) -> Option<&Version> {
        let toolkit = &self.reference.as_ref()?.toolkit;
        if *toolkit == self.failure.job.toolkit { None } else { Some(toolkit) }
    }
}

/// `known` are the bugs that the failure may resemble.
pub fn report(lab: &Lab, case: &Arc<Case>, known: &[History], out: &Path) -> Result<Written> {
    files::check_vacant(out)?;
    let runner = lab.runner()?;
    let (mut failure, mut cells) = Failure::find(lab, &runner, case)?;
    let scratch = files::scratch()?;
    let randomised = captured::with_random_data(lab, &runner, &failure, scratch.path())?;
    if let Some(copy) = &randomised {
        (failure, cells) = Failure::find(lab, &runner, copy)?;
    }
    let case = randomised.as_ref().unwrap_or(case);

    outside::check(lab, &failure)?;
    let releases = Releases::measure(lab, &runner, &failure, &cells)?;
    if let Some(why) = releases.why_latest_is_untested(&failure) {
        lab.notify(&why);
    }
    let story = Story::of(lab, &failure, &releases, known)?;
    let subject = Subject::of(lab, failure)?;

    let scrubber = Scrubber::new(&[&case.dir, &lab.toolchain.home.data]);
    let mut script = Script::of(&subject, &scrubber.scrub(&case.title))?;
    let mut warnings = Vec::from_iter(scrubber.withhold_secrets(&mut script));
    let mut contents = sources_of(case);
    contents.extend(script.helpers.clone());
    contents.insert(script::NAME.into(), script.text.as_bytes().into());
    let verification = verify::run(lab, &runner, &subject, &contents)?;
    warnings.extend(scrubber.warnings(case, &script));
    warnings.extend(captured::disclosure(case, randomised.is_some()));

    contents.extend(code::listings(lab.builder()?, &subject, &releases, &scrubber));
    let facts = sections::Facts {
        subject: &subject,
        releases: &releases,
        story: &story,
        script: &script,
        verification: &verification,
        versions: versions::table(lab, &runner, &subject)?,
        contents: &contents,
    };
    let fix = facts.fix();
    let document = sections::document(&facts).scrubbed(&scrubber);
    contents.insert("report.md".into(), document.markdown().as_bytes().into());
    contents.insert("report.txt".into(), document.plain().as_bytes().into());

    folder::write(out, &contents)?;
    let archive = folder::write_archive(out, &scrubber.scrub(case.id.name()), &contents)?;
    let tracker = if subject.failure.is_of_clang() { LLVM } else { NVIDIA };
    Ok(Written { archive, verification, fix, tracker, warnings })
}

/// Byte for byte, and under their own names.
fn sources_of(case: &Case) -> Files {
    let in_report = |name: &PathBuf| Path::new(SOURCES).join(name);
    case.files.iter().map(|(name, bytes)| (in_report(name), bytes.clone())).collect()
}
