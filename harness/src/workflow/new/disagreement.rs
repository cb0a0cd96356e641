//! Holds a program that runs against a reference build, and finds out whose fault a failure is.

use super::{Making, Unchecked, Verdict};
use crate::model::error::Result;
use crate::model::results::Cell;
use crate::model::{
    Flavor, FlavorPart, List, Outcome, Phase, Program, Reference, Skip, SkipKind, Status,
};
use crate::workflow::cause::{self, Cause, Diagnosis, Subject};
use itertools::Itertools;
use serde_json::{Value, json};
use std::cmp::Reverse;

impl Making<'_> {
    /// For a case that builds. `own` is the flavor of the user's command.
    pub(super) fn judge_runs(&mut self, own: &Flavor) -> Result<Verdict> {
        let cells = self.cells_to_examine(own);
        if cells.is_empty() {
            self.prepare_for_a_gpu(own)?;
        }
        for cell in cells {
            match self.examine(&cell)? {
                Ok(diagnosis) => self.diagnosis = diagnosis,
                Err(skip) => self.unchecked.push(Unchecked::results(skip.reason)),
            }
            if self.diagnosis.cause.is_some() || self.diagnosis.suspects_compiler() {
                break;
            }
        }

        // A failure that comes and goes may well be the driver's.
        let is_intermittent =
            self.has_failure() && self.diagnosis.cause == Some(Cause::NotDeterministic);
        if self.diagnosis.blames_program() && !is_intermittent {
            return Ok(Verdict::ProgramsFault);
        }
        if self.diagnosis.suspects_compiler() {
            self.keep_reference()?;
        }
        if self.has_failure() { self.describe_failure() } else { Ok(Verdict::NothingFailed) }
    }

    /// One run for each toolkit: a failed one, or else the user's own. The newest toolkit is first.
    fn cells_to_examine(&self, own: &Flavor) -> Vec<Cell> {
        let case = &self.measured.case;
        if case.sanitizer.is_some() || case.debugger.is_some() {
            return Vec::new();
        }
        let has_ended = |cell: &&Cell| {
            let hangs = cell.detail.as_ref().is_some_and(|detail| detail.status == Status::Hang);
            cell.phase == Phase::Run && cell.outcome != Outcome::Skipped && !hangs
        };
        let urgency = |cell: &&Cell| {
            let key = &cell.key;
            (
                cell.outcome == Outcome::Ok,
                Reverse(key.toolkit.clone()),
                key.flavor != *own,
                Reverse(key.arch),
            )
        };

        let runs = self.measured.cells.iter().filter(has_ended);
        let runs = runs.filter(|cell| !cell.key.flavor.is_workaround()).sorted_by_key(urgency);
        runs.unique_by(|cell| &cell.key.toolkit).cloned().collect()
    }

    fn examine(&self, cell: &Cell) -> Result<Result<Diagnosis, Skip>> {
        let arch = cell.key.arch;
        for job in self.capture.jobs(&self.measured.case.program, Some(self.runner))? {
            let places = self.runner.places(&job, arch);
            let Some(place) = places.iter().find(|place| job.key_at(arch, place) == cell.key)
            else {
                continue;
            };
            let subject = Subject { lab: self.capture.lab, runner: self.runner, job, arch, place };
            self.capture.lab.notify(&format!("comparing {} with other builds", cell.key));
            return Ok(subject.examine(&self.references_for(&cell.key.flavor)));
        }
        Ok(Err(Skip::unsupported(format!("{} cannot be run again", cell.key))))
    }

    /// In the order in which they are tried.
    fn references_for(&self, tested: &Flavor) -> Vec<Reference> {
        if let Some(named) = self.capture.reference.or(self.measured.case.reference.as_ref()) {
            return vec![named.clone()];
        }
        if tested.parts().contains(&FlavorPart::Debug) {
            return vec![Flavor::release().into()];
        }
        vec![Flavor::from(FlavorPart::PtxasLevel(0)).into(), Flavor::debug().into()]
    }

    /// The reference that differs becomes the case's workaround, and its oracle if it has no other.
    fn keep_reference(&mut self) -> Result<()> {
        let Some(reference) = &self.diagnosis.reference else { return Ok(()) };
        if let Some(flavor) = &reference.flavor
            && reference.toolkit.is_none()
            && self.measured.case.workaround.is_none()
        {
            self.draft.set("workaround", as_workaround(flavor, &self.measured.case));
        }
        if !self.has_failure() {
            self.draft.set("reference", reference);
        }
        self.measure()
    }

    /// Without a GPU, the case gets a reference, so that a pack of it holds both builds.
    fn prepare_for_a_gpu(&mut self, own: &Flavor) -> Result<()> {
        let case = &self.measured.case;
        let lacks_gpu = self.measured.cells.iter().any(|cell| cell.skip == Some(SkipKind::NoGpu));
        if !lacks_gpu || case.debugger.is_some() || !case.bug.is_empty() {
            return Ok(());
        }

        let mut reference = self.references_for(own).remove(0);
        if case.has_host() && reference.ignore.is_empty() {
            reference.ignore = List(cause::measurements());
        }
        self.unchecked.push(Unchecked::results(format!("no GPU compared them with {reference}")));
        self.needs_gpu = true;
        self.draft.set("reference", reference);
        self.measure()
    }
}

/// Its text has the flags, since the reader of a report does not know cuprit's flavors.
fn as_workaround(flavor: &Flavor, program: &Program) -> Value {
    let settings = flavor.settings(&program.flavors).unwrap_or_default();
    let flags = settings.flags_for(program.language()).join(" ");
    if flags.is_empty() {
        return json!({"flavor": flavor});
    }
    json!({"text": format!("Build with {flags}."), "flavor": flavor})
}
