//! Folds finds that are already written into one, when a later find shows that they share a cause.
//!
//! The later find may be a shorter form of them. Or one opcode has a bug in many surroundings, which no
//! pattern takes in, so that each new surrounding looked like a new find. For a crash, and for wrong
//! code that one release brought, one rare instruction in common is enough to say so.

use super::cause::Cause;
use super::enter::reserve_folder;
use super::ledger::Ledger;
use super::symptom::Symptom;
use super::{Hunt, journal};
use crate::corpus::{Case, Draft};
use crate::model::error::{At, Result};
use crate::model::{CaseId, count};
use crate::ptx::generate::Catalog;
use crate::ptx::pattern::Pattern;
use crate::sys::files;
use crate::sys::memo::locked;
use itertools::Itertools;

/// A shorter trigger says exactly what goes wrong, and stays a find of its own.
const LEAST_INSTRUCTIONS: usize = 3;
const LEAST_FINDS: usize = 4;
/// The opcode must start finds so many times as often as it stands in kernels.
const LEAST_EXCESS: f64 = 3.0;
/// An opcode is rare if it has less than this share of the statements.
const RARE: f64 = 0.04;

pub struct Fold {
    /// If the bug is put down to a whole opcode.
    pub opcode: Option<String>,
    pub kept: Option<CaseId>,
    pub repeats: Vec<CaseId>,
}

impl Cause {
    /// The opcodes that it could be put down to.
    fn suspects(&self) -> Vec<String> {
        let is_long = self.length() >= LEAST_INSTRUCTIONS;
        if self.symptom != Symptom::WrongCode || !is_long || self.is_settled() {
            return Vec::new();
        }
        self.triggers[0].sources()
    }

    /// Its instructions that few other bugs of its kind would have.
    fn oddities(&self, catalog: &Catalog) -> Vec<String> {
        let Some(trigger) = self.triggers.first() else { return Vec::new() };
        if self.symptom != Symptom::WrongCode {
            return trigger.oddities(|stem| catalog.only_builds(stem));
        }
        let mut operations = trigger.operations();
        operations.retain(|operation| catalog.share_of(operation) < RARE);
        operations
    }

    /// Whether both fail in one way, in the same releases, with one rare instruction. Most wrong code
    /// is in all releases, so there the releases tell something only of a regression.
    fn is_kin_of(&self, other: &Self, catalog: &Catalog) -> bool {
        let are_two_known_bugs = self.known_as.is_some() && other.known_as.is_some();
        if self.symptom != other.symptom || are_two_known_bugs {
            return false;
        }
        let have_one_history = match self.symptom {
            Symptom::WrongCode => {
                self.extent.is_regression() && self.extent.agrees_with(&other.extent)
            }
            Symptom::Stops { .. } => self.extent.agrees_roughly_with(&other.extent),
        };
        if !have_one_history {
            return false;
        }
        let own = self.oddities(catalog);
        other.oddities(catalog).iter().any(|oddity| own.contains(oddity))
    }

    /// Whether it is a longer or equal form of the other.
    fn repeats(&self, other: &Self) -> bool {
        let (Some(own), Some(theirs)) = (self.triggers.first(), other.triggers.first()) else {
            return false;
        };
        let is_shortened = self.gives_way_to(theirs) && self.has_form(theirs, &other.extent);
        self.symptom == other.symptom
            && !self.is_settled()
            && (is_shortened || other.explains(own, &self.extent))
    }
}

impl Ledger {
    /// Folds the causes that the newest one explains into it.
    pub fn fold_explained(&mut self) -> Option<Fold> {
        let mut newest = self.causes.pop()?;
        let explained = self.causes.extract_if(.., |cause| cause.repeats(&newest)).collect_vec();

        let mut fold = Fold { opcode: None, kept: newest.case.clone(), repeats: Vec::new() };
        for cause in explained {
            fold.repeats.extend(newest.take_in(cause));
        }
        self.causes.push(newest);
        if fold.repeats.is_empty() { None } else { Some(fold) }
    }

    /// Folds the newest cause and one of its kin. The one that stays has a case if either has. After
    /// that a known bug comes first, and then the shorter.
    pub fn fold_kin(&mut self, catalog: &Catalog) -> Option<Fold> {
        let (newest, earlier) = self.causes.split_last()?;
        let index = earlier.iter().position(|cause| cause.is_kin_of(newest, catalog))?;

        let mut repeat = self.causes.pop()?;
        let kept = &mut self.causes[index];
        let rank = |cause: &Cause| (cause.case.is_none(), cause.known_as.is_none(), cause.length());
        if rank(&repeat) < rank(kept) {
            std::mem::swap(kept, &mut repeat);
        }
        let repeats = Vec::from_iter(kept.take_in(repeat));
        Some(Fold { opcode: None, kept: kept.case.clone(), repeats })
    }

    /// Looks at the newest cause, and folds the group that it completes into that group's shortest.
    pub fn fold(&mut self, catalog: &Catalog) -> Option<Fold> {
        let (opcode, group) = self.excessive_group(catalog)?;
        let shortest = *group.iter().min_by_key(|&&index| self.causes[index].length())?;
        let hits = group.iter().map(|&index| self.causes[index].hits).sum();

        let kept = &mut self.causes[shortest];
        kept.hits = hits;
        kept.triggers.push(Pattern::of_opcode(&opcode));
        let mut fold = Fold { opcode: Some(opcode), kept: kept.case.clone(), repeats: Vec::new() };
        for index in group.into_iter().rev().filter(|&index| index != shortest) {
            fold.repeats.extend(self.causes.remove(index).case);
        }
        Some(fold)
    }

    fn excessive_group(&self, catalog: &Catalog) -> Option<(String, Vec<usize>)> {
        let newest = self.causes.last()?;
        let is_peer = |cause: &Cause| {
            cause.symptom == newest.symptom && cause.extent.agrees_with(&newest.extent)
        };
        let peers = self.causes.iter().filter(|cause| is_peer(cause)).count();

        for opcode in newest.suspects() {
            let belongs = |cause: &Cause| is_peer(cause) && cause.suspects().contains(&opcode);
            let group = self.causes.iter().positions(belongs).collect_vec();
            let by_chance = catalog.share_of(&opcode) * peers as f64;
            if group.len() >= LEAST_FINDS && group.len() as f64 >= LEAST_EXCESS * by_chance {
                return Some((opcode, group));
            }
        }
        None
    }
}

impl Hunt<'_> {
    /// The case that stays gets the opcode as its pattern, if there is one. The others move out of sight.
    pub fn fold_cases(&self, fold: &Fold) -> Result<()> {
        let Some(id) = &fold.kept else { return Ok(()) };
        let out = &self.options.out;
        if let Some(opcode) = &fold.opcode {
            let dir = out.join(id.as_str());
            let case = Case::load(id.clone(), dir.clone(), self.lab.project.clone())?;
            let mut draft = Draft::of(&case)?;
            draft.set("pattern", opcode);
            draft.write(id, &dir, &self.lab.project)?;
        }

        // Held, so that no thread reads a case that is being moved.
        let mut written = locked(&self.written);
        let hidden = journal::folder(out).join("repeats");
        files::create_dir(&hidden)?;
        for repeat in &fold.repeats {
            let from = out.join(repeat.as_str());
            let to = hidden.join(reserve_folder(&hidden, repeat.as_str())?);
            std::fs::rename(&from, to).at("move", &from)?;
            written.forget(&from);
        }

        let repeats = count(fold.repeats.len(), "other find");
        self.lab.notify(&match &fold.opcode {
            Some(opcode) => format!("{id} stands for any `{opcode}`, and takes in {repeats}"),
            None => format!("{id} takes in {repeats}"),
        });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::cause::tests::{cause, failure};
    use super::super::failure::Extent;
    use super::super::symptom::End;
    use super::*;
    use crate::model::Tool;

    #[test]
    fn a_shorter_form_takes_in_the_finds_that_show_where_it_does() {
        let long = "add.cc.u32 y, x, 2; addc.u32 x, x, x; add.sat.s32 z, y, 9;";
        let elsewhere = Extent { levels: vec![3], ..Extent::default() };
        let causes = vec![
            cause("long", long),
            Cause { extent: elsewhere, ..cause("at-another-level", long) },
            Cause { known_as: Some(CaseId::new("old")), ..cause("known", long) },
            cause("other", "clz.b32 y, x; add.sat.s32 z, y, 9;"),
            cause("short", "add.u32 y, x, 2; add.sat.s32 z, y, 9;"),
        ];
        let mut ledger = Ledger { causes };

        let fold = ledger.fold_explained().unwrap();
        assert_eq!(fold.kept, Some(CaseId::new("short")));
        assert_eq!(fold.repeats, [CaseId::new("long")]);
        assert_eq!(ledger.causes.iter().map(|cause| cause.hits).collect_vec(), [1, 1, 1, 2]);
        assert!(ledger.cause_of(&failure(long), None).is_some());
    }

    /// The cases that are left of crashes, each given by its levels and its code.
    fn after_folding(crashes: &[(&[u8], &str)]) -> Vec<String> {
        let mut ledger = Ledger::default();
        for (number, (levels, code)) in crashes.iter().enumerate() {
            ledger.causes.push(Cause {
                symptom: Symptom::Stops { tool: Tool::Ptxas, end: End::Hang },
                extent: Extent { levels: levels.to_vec(), ..Extent::default() },
                ..cause(&number.to_string(), code)
            });
            ledger.fold_kin(&Catalog::ptx());
        }
        ledger.causes.into_iter().flat_map(|cause| cause.case).map(|id| id.to_string()).collect()
    }

    #[test]
    fn crashes_with_one_rare_instruction_become_the_shortest_of_them() {
        let short = "stmatrix.sync.aligned.m8n8.x2.shared.b16 [2], {x, x};";
        let long = "clz.b32 y, x; stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [2], {y, x};";
        assert_eq!(after_folding(&[(&[2, 3], long), (&[1, 2, 3], short)]), ["1"]);
        assert_eq!(after_folding(&[(&[0, 1, 2, 3], long), (&[1, 2, 3], short)]), ["0", "1"]);

        let common = ["sub.s32 y, x, 1; popc.b32 z, y;", "sub.s32 y, x, 1; clz.b32 z, y;"];
        assert_eq!(after_folding(&[(&[3], common[0]), (&[3], common[1])]), ["0", "1"]);
    }

    #[test]
    fn a_crash_with_a_case_takes_in_a_shorter_one_that_has_none() {
        let short = "stmatrix.sync.aligned.m8n8.x2.shared.b16 [2], {x, x};";
        let crash = |name, code| Cause {
            symptom: Symptom::Stops { tool: Tool::Ptxas, end: End::Hang },
            ..cause(name, code)
        };
        let long = format!("clz.b32 x, y; {short}");
        let causes = vec![crash("written", &long), Cause { case: None, ..crash("old", short) }];

        let fold = Ledger { causes }.fold_kin(&Catalog::ptx()).unwrap();
        assert_eq!((fold.kept, fold.repeats), (Some(CaseId::new("written")), Vec::new()));
    }

    #[test]
    fn wrong_code_with_one_rare_instruction_is_one_bug_only_if_one_release_brought_it() {
        let are_folded = |in_older: bool, shared: &str| {
            let releases = [("13.0.88", in_older), ("13.5.37", true)];
            let releases = releases.map(|(name, has)| (name.parse().unwrap(), has)).into();
            let extent = Extent { levels: vec![3], releases };
            let causes = ["popc", "clz"].map(|last| Cause {
                extent: extent.clone(),
                ..cause(last, &format!("{shared}; {last}.b32 z, y;"))
            });
            Ledger { causes: causes.into() }.fold_kin(&Catalog::ptx()).is_some()
        };
        assert!(are_folded(false, "cvt.sat.u16.u32 y, x"));
        assert!(!are_folded(true, "cvt.sat.u16.u32 y, x"));
        assert!(!are_folded(false, "add.u32 y, x, x"));
    }

    #[test]
    fn a_shorter_form_that_ends_alike_becomes_the_case() {
        let long = "add.cc.u32 x, x, 2; addc.u32 y, x, 7; add.sat.s32 z, y, 9;";
        let causes =
            vec![cause("long", long), cause("short", "not.b32 y, x; add.sat.s32 z, y, 5;")];
        let fold = Ledger { causes }.fold_explained().unwrap();
        assert_eq!(fold.kept, Some(CaseId::new("short")));
        assert_eq!(fold.repeats, [CaseId::new("long")]);
    }

    /// Among twelve finds of other kinds, enters four that begin with `source`.
    fn enter_finds(ledger: &mut Ledger, source: &str) -> Vec<Fold> {
        let others = ["neg.s32 y, x;"; 12].map(String::from);
        let own = ["popc", "clz", "brev", "not"]
            .map(|op| format!("{source}; {op}.b32 z, y; abs.s32 z, z;"));

        let mut folds = Vec::new();
        for (number, code) in others.iter().chain(&own).enumerate() {
            ledger.causes.push(cause(&number.to_string(), code));
            folds.extend(ledger.fold(&Catalog::ptx()));
        }
        folds
    }

    #[test]
    fn finds_that_a_rare_opcode_starts_become_one_which_takes_in_later_ones() {
        let mut ledger = Ledger::default();
        let folds = enter_finds(&mut ledger, "cnot.b32 y, x");

        assert_eq!(
            folds.iter().map(|fold| (fold.opcode.as_deref(), fold.repeats.len())).collect_vec(),
            [(Some("cnot"), 3)]
        );
        assert_eq!((ledger.causes.len(), ledger.causes[12].hits), (13, 4));
        assert!(ledger.avoided().contains(&Pattern::of_opcode("cnot")));

        let later = failure("xor.b32 y, x, 1; cnot.b32 z, y;");
        assert!(ledger.cause_by_opcode(&later, &Extent::default()).is_some());
        assert!(
            ledger
                .cause_by_opcode(&later, &Extent { levels: vec![3], ..Extent::default() })
                .is_none()
        );
    }

    #[test]
    fn a_common_opcode_starts_as_many_by_chance() {
        assert!(enter_finds(&mut Ledger::default(), "cvt.u32.u8 y, x").is_empty());
    }
}
