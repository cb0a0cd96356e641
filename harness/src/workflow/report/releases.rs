//! Which releases have the failure, and whether a newer one has the fix.

use crate::corpus::history::{History, Mark};
use crate::corpus::snapshot;
use crate::model::error::Result;
use crate::model::results::Cell;
use crate::model::{Change, Outcome, Phase, Product, Row, RowKey, Snapshots, Spec, Version};
use crate::run::Lab;
use crate::run::engine::Method;
use crate::run::gpu::Runner;
use crate::toolchain::catalog;
use crate::workflow::failure::Failure;
use itertools::Itertools;
use std::collections::BTreeMap;
use std::fmt;

pub struct Releases {
    /// The recorded rows of today's sources, with those just measured laid over them.
    pub history: History,
    /// The newest that is known, whether or not it could be tried.
    latest: Version,
    /// Why a cell of that release was skipped.
    latest_skipped: Option<String>,
    pub fix: Option<Fix>,
}

/// The failure is absent from these versions, which are the newest that were tested.
pub struct Fix {
    product: Product,
    first: Version,
    last: Version,
}

impl Releases {
    /// NVIDIA's first question is whether the latest release has it too. If it does not, the
    /// releases before it that need no install, such as those of a bisect, tell where the fix is.
    pub fn measure(lab: &Lab, runner: &Runner, failure: &Failure, seen: &[Cell]) -> Result<Self> {
        let at_hand = lab.toolchain.resolve(&[Spec::Latest]).unwrap_or_default();
        let known = catalog::whole_toolkits().into_iter().chain(at_hand.clone());
        let latest = known.fold(failure.job.toolkit.clone(), Ord::max);
        let history = current_history(failure)?;
        let mut releases = Self { history, latest, latest_skipped: None, fix: None };
        releases.add(failure, seen);
        if failure.seen.is_none() || failure.is_of_clang() {
            return Ok(releases);
        }

        let mut untried = at_hand;
        untried.retain(|toolkit| seen.iter().all(|cell| cell.key.toolkit != *toolkit));
        releases.try_on(lab, runner, failure, &untried)?;
        if releases.fix.as_ref().is_some_and(|fix| fix.product == Product::Toolkit) {
            let between = releases.before_the_fix(lab, failure);
            releases.try_on(lab, runner, failure, &between)?;
        }
        Ok(releases)
    }

    fn try_on(
        &mut self,
        lab: &Lab,
        runner: &Runner,
        failure: &Failure,
        toolkits: &[Version],
    ) -> Result<()> {
        let jobs = toolkits.iter().map(|toolkit| failure.job.with_toolkit(toolkit)).collect_vec();
        let runner = if failure.phase == Phase::Run { Some(runner) } else { None };
        let rows = Snapshots::from([(failure.case.id.clone(), self.history.recorded.clone())]);
        let engine = lab.engine(runner, Method { workarounds: false, ..lab.method() });
        self.add(failure, &engine.cells(&jobs, rows)?);
        Ok(())
    }

    fn add(&mut self, failure: &Failure, cells: &[Cell]) {
        // A lucky streak does not replace a recorded `flaky`.
        let is_lucky = |cell: &Cell| {
            let row = self.history.recorded.rows(cell.phase).get(&cell.key);
            cell.change == Some(Change::Same)
                && row.is_some_and(|row| row.outcome == Outcome::Flaky)
        };
        self.history = self.history.with_cells(cells.iter().filter(|cell| !is_lucky(cell)));
        self.fix = self.find_fix(failure);

        let mut of_latest = cells.iter().filter(|cell| cell.key.toolkit == self.latest);
        if let Some(reason) = of_latest.find_map(|cell| cell.reason.clone()) {
            self.latest_skipped = Some(reason);
        }
    }

    /// For the user alone, since the reason may name their package index.
    pub fn why_latest_is_untested(&self, failure: &Failure) -> Option<String> {
        if failure.seen.is_none() || !self.lacks_latest(failure) {
            return None;
        }
        let latest = &self.latest;
        let reason = self.latest_skipped.as_deref().unwrap_or("it is not installed");
        Some(format!("the latest release, CUDA {latest}, was not tested: {reason}"))
    }

    fn lacks_latest(&self, failure: &Failure) -> bool {
        let rows = self.rows_of_cell(failure);
        !failure.is_of_clang() && rows.iter().all(|(key, _)| key.toolkit != self.latest)
    }

    fn rows_of_cell(&self, failure: &Failure) -> Vec<(&RowKey, &Row)> {
        let rows = self.history.recorded.rows(failure.phase).iter();
        rows.filter(|(key, _)| key.flavor == failure.key.flavor && key.arch == failure.arch())
            .collect()
    }

    /// Whether the failing cell passes, for each version of the product that was tested.
    fn passes(&self, failure: &Failure, product: Product) -> BTreeMap<Version, bool> {
        let is_same_cell = |mark: &Mark| {
            let key = mark.key;
            mark.product == product
                && key.flavor == failure.key.flavor
                && key.arch == failure.arch()
        };
        let mut passes = BTreeMap::new();
        for mark in self.history.marks().filter(is_same_cell) {
            let is_ok = mark.row.outcome == Outcome::Ok;
            if mark.phase == failure.phase || !is_ok {
                *passes.entry(mark.version.clone()).or_insert(true) &= is_ok;
            }
        }
        passes
    }

    fn find_fix(&self, failure: &Failure) -> Option<Fix> {
        let is_failure = |mark: &Mark| mark.phase == failure.phase && *mark.key == failure.key;
        let product = self.history.marks().find(is_failure)?.product;
        let passes = self.passes(failure, product);
        let fixed = passes.iter().rev().take_while(|(_, passes)| **passes);
        let (first, last) = fixed.map(|(version, _)| version.clone()).minmax().into_option()?;
        Some(Fix { product, first, last })
    }

    /// The toolkits at hand that lie between the last that fails and the first that passes.
    fn before_the_fix(&self, lab: &Lab, failure: &Failure) -> Vec<Version> {
        let passes = self.passes(failure, Product::Toolkit);
        let last_bad = passes.iter().rfind(|(_, passes)| !**passes).map(|(version, _)| version);
        let first_good = self.fix.as_ref().map(|fix| &fix.first);

        let mut present = lab.toolchain.present(failure.job.program.need());
        present.retain(|version| last_bad < Some(version) && Some(version) < first_good);
        present.into_iter().unique().collect()
    }

    /// The failing cell on each release. The first row is the header.
    pub fn table(&self, failure: &Failure) -> Vec<Vec<String>> {
        let mut table = vec![vec!["CUDA".to_owned(), "Result".to_owned()]];
        for agreeing in self.rows_of_cell(failure).chunk_by(differ_in_driver_only) {
            let (key, row) = agreeing[0];
            let first = format!("{} {}", self.name(&key.toolkit), key.machine());
            let mut names = vec![first.trim_end().to_owned()];
            let other_drivers = agreeing[1..].iter().filter_map(|(key, _)| key.driver.as_ref());
            names.extend(other_drivers.map(Version::to_string));
            table.push(vec![names.join(", "), row.to_string()]);
        }
        if self.lacks_latest(failure) {
            table.push(vec![self.name(&self.latest), "not tested".to_owned()]);
        }
        table
    }

    fn name(&self, toolkit: &Version) -> String {
        if *toolkit == self.latest { format!("{toolkit} (latest)") } else { toolkit.to_string() }
    }
}

/// A row that was measured before the case was edited is about another program.
fn current_history(failure: &Failure) -> Result<History> {
    let case = &failure.case;
    let mut recorded = snapshot::recorded(case)?;
    for phase in [Phase::Build, Phase::Run] {
        recorded.rows_mut(phase).retain(|_, row| row.sources == case.digest);
    }
    Ok(History::from_rows(case, recorded))
}

fn differ_in_driver_only(a: &(&RowKey, &Row), b: &(&RowKey, &Row)) -> bool {
    let without_driver = |key: &RowKey| RowKey { driver: None, ..key.clone() };
    without_driver(a.0) == without_driver(b.0) && a.1.to_string() == b.1.to_string()
}

impl fmt::Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, last, .. } = self;
        let product = if self.product == Product::Toolkit { "CUDA" } else { "Driver" };
        write!(f, "{product} {first} no longer shows the failure")?;
        if first != last {
            write!(f, ", nor does any later one that was tested, up to {last}")?;
        }
        f.write_str(".")
    }
}
