//! The answer of a hunt, as `--json` prints it.

use super::cause::Cause;
use super::dialect::Lang;
use super::journal::Journal;
use super::tally::Counts;
use crate::model::error::Error;
use crate::model::{Arch, CaseId, Version};
use serde::Serialize;

const FORMAT: u32 = 1;

#[derive(Serialize)]
pub struct Report {
    format: u32,
    lang: Lang,
    toolkit: Version,
    archs: Vec<Arch>,
    seed: u64,
    #[serde(flatten)]
    pub counts: Counts,
    pub finds: Vec<Found>,
    pub reference: Option<Version>,
    /// How many more bugs were found, which the reference release has too.
    pub in_reference: usize,
    /// What ended the hunt before its time.
    #[serde(skip)]
    pub stopped: Option<Error>,
}

#[derive(Serialize)]
pub struct Found {
    pub case: CaseId,
    pub kind: &'static str,
    pub hits: u32,
    pub known_as: Option<CaseId>,
}

impl Report {
    pub(super) fn of(journal: Journal, stopped: Option<Error>) -> Self {
        let causes = journal.ledger.causes;
        let finds: Vec<Found> = causes.iter().filter_map(Found::of).collect();
        Self {
            format: FORMAT,
            lang: journal.quarry.lang,
            toolkit: journal.quarry.toolkit,
            archs: journal.quarry.archs,
            seed: journal.seed,
            counts: journal.counts,
            reference: journal.quarry.reference,
            in_reference: causes.len() - finds.len(),
            finds,
            stopped,
        }
    }
}

impl Found {
    fn of(cause: &Cause) -> Option<Self> {
        let Cause { symptom, hits, known_as, .. } = cause;
        Some(Self {
            case: cause.case.clone()?,
            kind: symptom.kind(),
            hits: *hits,
            known_as: known_as.clone(),
        })
    }
}
