//! A child that was started: waiting for it, and ending it.

use super::check_interrupt;
use super::group::Group;
use crate::model::error::{At, Result};
use crate::model::{Signal, Status};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

/// How soon a wait notices Ctrl-C or its time limit.
const POLL: Duration = Duration::from_millis(200);
/// A child that is starved of CPU gets up to so many times its timeout.
const PATIENCE: u32 = 10;

pub struct Child {
    handle: duct::Handle,
    group: Group,
    program: PathBuf,
}

impl Child {
    pub(super) fn new(handle: duct::Handle, program: PathBuf) -> Self {
        Self { group: Group::led_by(handle.pids()[0]), handle, program }
    }

    pub(super) fn limit(&self, memory_mib: Option<u64>) -> Result<()> {
        self.group.limit_leader(memory_mib).at("limit", &self.program)
    }

    /// Waits for the end. With `patient`, time that it spends waiting for a CPU does not count.
    pub fn wait(&mut self, timeout: Duration, patient: bool) -> Result<Status> {
        let start = Instant::now();
        loop {
            let ended = self.handle.wait_timeout(POLL);
            check_interrupt()?;
            if let Some(ended) = ended.at("wait for", &self.program)? {
                return Ok(status_of(ended.status));
            }

            let waited = start.elapsed();
            if waited < timeout {
                continue;
            }
            if !patient || waited >= timeout * PATIENCE || !self.group.is_starved(timeout) {
                return Ok(Status::Hang);
            }
        }
    }
}

pub(super) fn status_of(status: ExitStatus) -> Status {
    match status.signal() {
        Some(signal) => Status::Signal(Signal(signal)),
        None => Status::Exit(status.code().unwrap_or(-1)),
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // TERM first: a debugger then takes along its inferior, which is in a group of its own.
        if matches!(self.handle.try_wait(), Ok(None)) {
            self.group.terminate();
            let _ = self.handle.wait_timeout(Duration::from_secs(1));
        }

        self.group.kill();
        // Bounded, since a process that is stuck in the kernel driver cannot be killed.
        let _ = self.handle.wait_timeout(Duration::from_secs(10));
    }
}
