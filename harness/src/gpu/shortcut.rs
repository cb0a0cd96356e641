//! The quick ways to run a cell, and when a plain process has to confirm what they saw.

use super::{Runner, Task, devices, interpret, request};
use crate::case::{Case, CaseId, Setup, Share};
use crate::files;
use crate::memo::locked;
use crate::model::Observed;
use std::collections::BTreeSet;
use std::sync::Mutex;

/// The case, the status and the output of each surprise that a plain process has shown.
#[derive(Default)]
pub struct Sightings(Mutex<BTreeSet<(CaseId, String, String)>>);

impl Runner {
    /// Takes the shortcuts that fit. An earlier kernel may have spoilt the context, so what is not
    /// foreseen runs again in a plain process, unless one has already printed just that.
    pub fn observe_quickly(
        &self,
        task: Task,
        confirmed: &Sightings,
        is_foreseen: impl Fn(&Observed) -> bool,
    ) -> Observed {
        let Some(quick) = self.shortcut(task) else { return self.observe(task) };
        let sighting = |observed: &Observed| {
            let seen = observed.as_ref().ok()?;
            Some((task.case.id.clone(), seen.status.to_string(), seen.output.clone()))
        };
        if is_foreseen(&quick)
            || sighting(&quick).is_some_and(|own| locked(&confirmed.0).contains(&own))
        {
            return quick;
        }
        let plain = self.observe(task);
        locked(&confirmed.0).extend(sighting(&plain));
        plain
    }

    /// A launch in a worker's live context, and a context with one work queue. None if neither fits.
    fn shortcut(&self, task: Task) -> Option<Observed> {
        let (case, target) = (task.case, &self.targets[task.place.target]);
        let queues = devices::one_queue(target);
        if case.sanitizer.is_some()
            || case.share() != Share::Shared
            || case.has_host() && (queues.is_empty() || may_use_streams(case))
        {
            return None;
        }
        let env = queues.into_iter().chain(task.setup.env.clone()).collect();
        let task = Task { setup: &Setup { env, ..task.setup.clone() }, ..task };
        let finished = self.seated(task, |seat| match seat.zip(request(task)) {
            Some((seat, request)) => {
                seat.ask(&request, &task.setup.env, case.timeout()).map(|(finished, _)| finished)
            }
            None => self.spawn(task, seat, None, false),
        });
        Some(finished.and_then(|finished| interpret::program(case, finished)))
    }
}

/// Streams could tell one work queue from several, and a library may make its own.
fn may_use_streams(case: &Case) -> bool {
    let has = |name| {
        files::read(&case.dir.join(name)).map_or(true, |bytes| {
            ["stream", "graph"]
                .iter()
                .any(|word| files::decode(&bytes).to_lowercase().contains(word))
        })
    };
    !case.libs.is_empty()
        || !case.include.is_empty()
        || case.flags.iter().any(|flag| flag.contains("stream") || flag.starts_with("-I"))
        || case.sources.iter().any(has)
}
