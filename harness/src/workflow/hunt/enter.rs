//! Enters a confirmed find in the ledger, and writes its case unless the output folder has one.

use super::case::Find;
use super::cause::Cause;
use super::failure::{Extent, Failure};
use super::known::Marks;
use super::ledger::Ledger;
use super::measure::Confirmed;
use super::text::novelty;
use super::{Ground, Hunt};
use crate::corpus::snapshot;
use crate::model::error::{At, Result};
use crate::model::results;
use crate::model::{CaseId, Phase, Rows};
use crate::ptx::pattern::Pattern;
use crate::sys::memo::locked;
use std::io::ErrorKind;
use std::path::Path;

impl Hunt<'_> {
    pub fn enter(
        &self,
        ground: &Ground,
        failure: &Failure,
        find: &Find,
        confirmed: &Confirmed,
    ) -> Result<()> {
        let extent = &confirmed.extent;
        let in_ptx = find.in_ptx()?;
        let patterns = find.patterns(&in_ptx, extent);
        let marks = Marks { title: find.title(), failure: &in_ptx, patterns: &patterns, extent };

        // Another thread, or another shard, may have met the same cause meanwhile.
        let mut ledger = locked(&self.ledger);
        if self.count_dated_repeat(&mut ledger, failure, extent) {
            return Ok(());
        }
        let in_corpus = self.corpus.case_with(&marks);
        let written = self.written_case_with(&marks)?;
        if let Some(cause) =
            same_cause(&mut ledger, find, extent, in_corpus.as_ref(), written.as_ref())
        {
            cause.hit(failure);
            return Ok(());
        }

        let mut cause = Cause {
            symptom: find.symptom.clone(),
            extent: extent.clone(),
            triggers: find.triggers(),
            hits: 1,
            case: None,
            known_as: in_corpus.or(written.clone()),
        };
        cause.triggers.extend(cause.known_as.as_ref().and_then(|id| self.corpus.pattern_of(id)));
        if !self.quarry.reference.as_ref().is_some_and(|old| extent.takes_in(old)) {
            let is_free =
                |id: &CaseId| ledger.causes.iter().all(|own| own.case.as_ref() != Some(id));
            let id = match written.filter(is_free) {
                Some(id) => id,
                None => self.write_case(find, confirmed, &cause, patterns.first())?,
            };
            cause.case = Some(id);
        }
        self.add_cause(ground, &mut ledger, cause)
    }

    fn add_cause(&self, ground: &Ground, ledger: &mut Ledger, cause: Cause) -> Result<()> {
        if let Some(id) = &cause.case {
            let novelty = novelty(cause.known_as.as_ref());
            self.lab.notify(&format!("{}: {id} ({novelty})", cause.symptom.kind()));
        }
        ledger.causes.push(cause);
        let catalog = &ground.generator.catalog;
        let folds = [ledger.fold_explained(), ledger.fold(catalog), ledger.fold_kin(catalog)];
        folds.iter().flatten().try_for_each(|fold| self.fold_cases(fold))
    }

    /// Says whether the failure has a cause. A known bug is never put down to a whole opcode, or to a gist.
    pub fn count_dated_repeat(
        &self,
        ledger: &mut Ledger,
        failure: &Failure,
        extent: &Extent,
    ) -> bool {
        if ledger.count_repeat(failure, Some(extent)) {
            return true;
        }
        if self.corpus.has_trigger_in(failure, extent) {
            return false;
        }
        if let Some(cause) = ledger.cause_by_opcode(failure, extent) {
            cause.hits += 1;
            return true;
        }
        let Some(cause) = ledger.cause_by_gist(failure, extent) else { return false };
        cause.hit(failure);
        true
    }

    fn written_case_with(&self, marks: &Marks) -> Result<Option<CaseId>> {
        let mut written = locked(&self.written);
        written.catch_up(&self.options.out, &self.lab.project)?;
        Ok(written.case_with(marks))
    }

    /// With the rows that were measured, so that `cuprit list` dates it.
    fn write_case(
        &self,
        find: &Find,
        confirmed: &Confirmed,
        cause: &Cause,
        pattern: Option<&Pattern>,
    ) -> Result<CaseId> {
        let mut draft = find.case(confirmed, cause.known_as.as_ref());
        draft.set("pattern", pattern);
        let name = reserve_folder(&self.options.out, &find.name())?;
        let id = CaseId::new(&name);
        let case = draft.write(&id, &self.options.out.join(&name), &self.lab.project)?;

        for phase in [Phase::Build, Phase::Run] {
            let own = confirmed.cells.iter().filter(|cell| cell.phase == phase);
            let rows = results::rows(own, &Rows::new(), &case.digest);
            if !rows.is_empty() {
                snapshot::bless(&case, phase, &rows)?;
            }
        }
        Ok(id)
    }
}

/// The cause that has the case which the find is known as. For a find that the corpus lacks, also one
/// of which it is another form, and no shorter one.
fn same_cause<'a>(
    ledger: &'a mut Ledger,
    find: &Find,
    extent: &Extent,
    in_corpus: Option<&CaseId>,
    written: Option<&CaseId>,
) -> Option<&'a mut Cause> {
    ledger.causes.iter_mut().find(|cause| {
        if in_corpus.is_some() {
            return cause.known_as.as_ref() == in_corpus;
        }
        let is_like = |trigger| cause.has_form(trigger, extent) && !cause.gives_way_to(trigger);
        let is_alike = find.symptom == cause.symptom && find.trigger.as_ref().is_some_and(is_like);
        is_alike || (written.is_some() && cause.case.as_ref() == written)
    })
}

/// Gives its name. Making the folder is what keeps two shards from taking one name.
pub fn reserve_folder(parent: &Path, stem: &str) -> Result<String> {
    let mut name = stem.to_owned();
    let mut number = 1;
    loop {
        let dir = parent.join(&name);
        match std::fs::create_dir(&dir) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            made => return made.at("create", &dir).map(|()| name),
        }
        name = format!("{stem}-{number}");
    }
}
