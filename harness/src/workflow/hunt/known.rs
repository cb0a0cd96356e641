//! Recognises a find as a bug that some case already describes.

use super::failure::{Extent, Failure};
use super::symptom::Symptom;
use crate::corpus::history::History;
use crate::corpus::{Case, FILE, Project};
use crate::model::error::Result;
use crate::model::{CaseId, Class, Language, Version};
use crate::ptx::Module;
use crate::ptx::pattern::Pattern;
use crate::sys::files;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The bugs among some cases, less those whose rows say that the hunted release does not have them.
pub struct Shelf {
    toolkit: Version,
    bugs: Vec<Known>,
    folders: BTreeSet<PathBuf>,
}

struct Known {
    history: History,
    /// Its kernel, if that is PTX.
    module: Module,
    /// Its own, or else one derived from its kernel.
    pattern: Option<Pattern>,
}

/// The closest comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    TriggerIsInFind,
    KernelHoldsFind,
    Resembles,
    HasItsOpcode,
    HasItsGist,
}

/// What a find is recognised by.
pub struct Marks<'a> {
    pub title: String,
    /// With the PTX that ptxas was given.
    pub failure: &'a Failure,
    /// That of its case, and those of its other forms.
    pub patterns: &'a [Pattern],
    pub extent: &'a Extent,
}

impl Shelf {
    pub fn new(toolkit: &Version, cases: &[Arc<Case>]) -> Self {
        let mut shelf =
            Self { toolkit: toolkit.clone(), bugs: Vec::new(), folders: BTreeSet::new() };
        cases.iter().for_each(|case| shelf.add(case));
        shelf
    }

    /// Adds the cases that have come into a folder, from this hunt or from another shard.
    pub fn catch_up(&mut self, dir: &Path, project: &Arc<Project>) -> Result<()> {
        for folder in files::list(dir) {
            if !self.folders.contains(&folder) && folder.join(FILE).exists() {
                let id = CaseId::new(&files::name(&folder));
                self.add(&Arc::new(Case::load(id, folder, project.clone())?));
            }
        }
        Ok(())
    }

    fn add(&mut self, case: &Arc<Case>) {
        self.folders.insert(case.dir.clone());
        let history =
            History::of(case).unwrap_or_else(|_| History::from_rows(case, Default::default()));
        if case.class() != Class::Bug || history.toolkits.is_affected(&self.toolkit) == Some(false)
        {
            return;
        }
        let module =
            Module::parse(&files::decode(case.file(Language::Ptx.kernel()).unwrap_or_default()));
        let pattern = case.pattern.clone().or_else(|| Pattern::derive(&module));
        self.bugs.push(Known { history, module, pattern });
    }

    pub fn forget(&mut self, folder: &Path) {
        self.folders.remove(folder);
        self.bugs.retain(|known| known.history.case.dir != folder);
    }

    /// A case whose trigger is in the find comes before one that is only like it.
    pub fn case_with(&self, marks: &Marks) -> Option<CaseId> {
        let fitting = self.bugs.iter().filter(|known| known.fits(marks.failure, marks.extent));
        let closest =
            fitting.filter_map(|known| Some((known.likeness(marks)?, &known.history.case.id)));
        closest.min().map(|(_, id)| id.clone())
    }

    pub fn has_trigger_in(&self, failure: &Failure, extent: &Extent) -> bool {
        self.bugs.iter().any(|known| known.fits(failure, extent) && known.has_trigger_in(failure))
    }

    /// Not one that was only derived from its kernel.
    pub fn pattern_of(&self, id: &CaseId) -> Option<Pattern> {
        self.bugs.iter().find(|known| known.history.case.id == *id)?.history.case.pattern.clone()
    }
}

impl Known {
    fn fits(&self, failure: &Failure, extent: &Extent) -> bool {
        let seen = failure.symptom.observation();
        self.history.case.bug.iter().any(|entry| entry.matches(&seen)) && self.has_releases(extent)
    }

    fn has_trigger_in(&self, failure: &Failure) -> bool {
        let pattern = self.pattern.as_ref();
        pattern.is_some_and(|own| own.as_opcode().is_none() && own.is_in(&failure.module))
    }

    fn likeness(&self, marks: &Marks) -> Option<Likeness> {
        let failure = marks.failure;
        if self.has_trigger_in(failure) {
            return Some(Likeness::TriggerIsInFind);
        }
        if marks.patterns.iter().any(|pattern| pattern.is_in(&self.module)) {
            return Some(Likeness::KernelHoldsFind);
        }

        // Wrong code with no pattern has nothing to be told apart by, where a crash has its signature.
        let can_be_told = self.pattern.is_some() || failure.symptom != Symptom::WrongCode;
        let resembles = can_be_told && failure.resembles(self.pattern.as_ref());
        let mut pair = self.pattern.iter().zip(marks.patterns);
        let ends_alike =
            failure.symptom == Symptom::WrongCode && pair.any(|(own, find)| own.ends_like(find));
        if resembles
            || (ends_alike && self.history.case.pattern.is_some())
            || self.history.case.title == marks.title
        {
            return Some(Likeness::Resembles);
        }
        let has_opcode = self.pattern.as_ref().is_some_and(|own| own.is_in(&failure.module));
        if has_opcode {
            return Some(Likeness::HasItsOpcode);
        }
        if self.explains(failure, marks.extent) { Some(Likeness::HasItsGist) } else { None }
    }

    fn explains(&self, failure: &Failure, extent: &Extent) -> bool {
        let (Some(own), Some(trigger)) = (&self.history.case.pattern, &failure.trigger) else {
            return false;
        };
        let has_its_gist =
            || trigger.is_explained_by(std::slice::from_ref(own), extent.is_unoptimised());
        failure.symptom == Symptom::WrongCode && (has_its_gist() || own.begins_like(trigger))
    }

    /// A case with several signatures may show another of them on a release that lacks the find.
    fn has_releases(&self, extent: &Extent) -> bool {
        let has_other_signatures = self.history.case.bug.len() > 1;
        extent.releases.iter().all(|(release, &has_find)| {
            match self.history.toolkits.is_affected(release) {
                Some(true) => has_find || has_other_signatures,
                Some(false) => !has_find,
                None => true,
            }
        })
    }
}
