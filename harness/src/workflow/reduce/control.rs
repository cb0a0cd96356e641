//! Chooses the control: the build in which a candidate has to stay right, so that it stays valid.

use std::cmp::Reverse;

use serde_json::{Map, Value, json};

use super::probe::Prober;
use super::sources::Sources;
use crate::corpus::history::History;
use crate::model::error::{Error, Result};
use crate::model::{Flavor, FlavorPart, Phase, Spec, Version};
use crate::run::matrix::Job;
use crate::toolchain::clang;

/// Each further release may have to be installed first.
const MOST_RELEASES: usize = 3;

/// The named release, else the case's reference, else the first other build that passes.
pub fn choose(prober: &Prober, good: Option<&Version>) -> Result<Option<Job>> {
    let job = &prober.failure.job;
    if let Some(good) = good {
        let control = job.with_toolkit(good);
        if !prober.passes(&control)? {
            let id = &job.program.id;
            return Err(Error::Input(format!(
                "{id} does not pass on --good {good}; choose another"
            )));
        }
        return Ok(Some(control));
    }

    if let Some(reference) = prober.lab.source().reference_of(job)? {
        return from_reference(prober, reference);
    }
    if let Some(control) = first_passing(prober, other_flavors(prober))? {
        return Ok(Some(control));
    }
    if prober.failure.is_of_clang() {
        return first_passing(prober, other_compilers(job));
    }
    let releases = good_releases(prober)?;
    first_passing(prober, releases.iter().take(MOST_RELEASES).map(|own| job.with_toolkit(own)))
}

/// Another release may not read the PTX of this one. So where ptxas -O0 agrees with it, that takes its
/// place, and the kernel can be reduced as PTX.
fn from_reference(prober: &Prober, reference: Job) -> Result<Option<Job>> {
    let job = &prober.failure.job;
    let mut controls = Vec::new();
    if reference.toolkit != job.toolkit && job.program.launch.is_some() {
        controls.push(with_part(job, FlavorPart::PtxasLevel(0)));
    }
    controls.push(reference.clone());

    match first_passing(prober, controls)? {
        Some(control) => Ok(Some(control)),
        None => Err(Error::Input(format!(
            "the reference of {}, {} {}, fails or varies from run to run; mend the program first",
            job.program.id, reference.toolkit, reference.flavor
        ))),
    }
}

/// Where a launch gives wrong results, the control becomes the reference, and `want` goes. A cut may
/// then change the right answer.
pub fn with_oracle(prober: &Prober, mut sources: Sources) -> Result<Sources> {
    let failure = &prober.failure;
    if failure.phase == Phase::Build {
        return Ok(sources);
    }
    let Some(control) = &prober.control else {
        return Err(Error::Input(format!(
            "nothing is known on which {} is right; name a release with --good",
            failure.case.id
        )));
    };

    if let Some(launch) = &failure.case.launch {
        sources.draft.replace_launch(launch, &launch.without_want(&failure.case.files));
    }
    if prober.compares_with_control() {
        sources.draft.set("reference", as_reference(&failure.job, control));
    }
    Ok(sources)
}

/// The `reference` block that names the control.
fn as_reference(job: &Job, control: &Job) -> Value {
    let mut keys = Map::new();
    if control.toolkit != job.toolkit {
        keys.insert("toolkit".into(), json!(control.toolkit));
    }
    if control.flavor != job.flavor {
        keys.insert("flavor".into(), json!(added_parts(&job.flavor, &control.flavor)));
    }
    if let Some(own) = &job.program.reference
        && !own.ignore.is_empty()
    {
        keys.insert("ignore".into(), json!(own.ignore.to_vec()));
    }
    keys.into()
}

/// A reference's flavor is added to that of the cell, so it leaves out what both begin with.
fn added_parts(tested: &Flavor, control: &Flavor) -> Flavor {
    let added = control.parts().strip_prefix(tested.parts()).unwrap_or(control.parts());
    Flavor::of_parts(added.iter().cloned())
}

pub fn announce(prober: &Prober) {
    let failure = &prober.failure;
    prober.lab.notify(&format!("keeping {} on {}", failure.entry.label(), failure.key));
    prober.lab.notify(&match &prober.control {
        Some(control) => format!("keeping it ok on {} {}", control.toolkit, control.flavor),
        None => "no control passes, so the result may be invalid code; --good names one".into(),
    });
}

fn first_passing(prober: &Prober, jobs: impl IntoIterator<Item = Job>) -> Result<Option<Job>> {
    for job in jobs {
        if prober.passes(&job)? {
            return Ok(Some(job));
        }
    }
    Ok(None)
}

fn other_flavors(prober: &Prober) -> Vec<Job> {
    let job = &prober.failure.job;
    let mut parts = [FlavorPart::Debug, FlavorPart::PtxasLevel(0), FlavorPart::Release];
    if prober.failure.phase == Phase::Run {
        // It shares its PTX with the failing build, so that only ptxas can make the two differ.
        parts.swap(0, 1);
    }

    let jobs = parts.into_iter().map(|part| with_part(job, part));
    jobs.filter(|other| other.flavor != job.flavor).collect()
}

/// Another toolkit does not help a clang that fails. Another clang may, or nvcc.
fn other_compilers(job: &Job) -> Vec<Job> {
    let releases = clang::releases().into_iter().rev();
    let mut jobs: Vec<_> =
        releases.map(|own| with_part(job, FlavorPart::Clang(Some(own.major())))).collect();
    jobs.push(Job { host: None, ..job.with_flavor(Flavor::release()) });
    jobs
}

fn with_part(job: &Job, part: FlavorPart) -> Job {
    let is_plain = job.flavor == Flavor::release();
    job.with_flavor(if is_plain { part.into() } else { job.flavor.with(part) })
}

/// The releases that are not known to have the bug: first those that are installed, then the newest.
fn good_releases(prober: &Prober) -> Result<Vec<Version>> {
    let job = &prober.failure.job;
    let toolchain = &prober.lab.toolchain;
    let recorded = History::of(&prober.failure.case)?.toolkits;
    let present = toolchain.present(job.program.need());

    let mut releases = present.clone();
    if !toolchain.is_offline() {
        releases.extend(recorded.0.keys().cloned());
        releases.extend(toolchain.resolve(&[Spec::Latest]).unwrap_or_default());
    }
    releases.retain(|own| *own != job.toolkit && recorded.is_affected(own) != Some(true));
    releases.sort_by_key(|own| (!present.contains(own), Reverse(own.clone())));
    releases.dedup();
    Ok(releases)
}
