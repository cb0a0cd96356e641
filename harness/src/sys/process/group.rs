//! Process groups, and the watchdog that ends them when cuprit itself is killed.

use crate::model::error::{At, Result};
use crate::sys::limits;
use crate::sys::memo::locked;
use itertools::Itertools;
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{self as sys, Pid, Signal};
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

const SHELL: &str = "/bin/sh";
/// Its input ends when cuprit does, however that happens. Its output is the list of groups.
const WATCH: &str = r#"
    trap '' HUP INT TERM
    read -r _
    read -r groups <&1
    [ -n "$groups" ] || exit
    kill -s TERM -- $groups
    sleep 1
    kill -s KILL -- $groups"#;
/// A group that got less than this share of its time limit on a CPU was starved.
const FAIR_SHARE: f64 = 0.9;

static WATCHDOG: Mutex<Option<Watchdog>> = Mutex::new(None);

/// One shell for the whole run. The kernel can kill a child with its parent, but no grandchild.
/// The shell sleeps until cuprit is gone, so a child costs two writes into memory.
struct Watchdog {
    live: Vec<u32>,
    list: File,
    _shell: Child,
}

impl Watchdog {
    fn start() -> io::Result<Self> {
        let list = File::from(memfd_create("groups", MemfdFlags::CLOEXEC)?);
        let shell = Command::new(SHELL)
            .args(["-c", WATCH])
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(list.try_clone()?)
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { live: Vec::new(), list, _shell: shell })
    }

    fn update(change: impl FnOnce(&mut Vec<u32>)) {
        let Some(watchdog) = &mut *locked(&WATCHDOG) else { return };
        change(&mut watchdog.live);

        // The shell reads one line, so the rest of a longer list does no harm.
        let groups = watchdog.live.iter().map(|leader| format!("-{leader}")).join(" ");
        let _ = watchdog.list.write_all_at(format!("{groups}\n").as_bytes(), 0);
    }
}

/// Does nothing if it runs already.
pub fn start_watchdog() -> Result<()> {
    let mut watchdog = locked(&WATCHDOG);
    if watchdog.is_none() {
        *watchdog = Some(Watchdog::start().at("start", SHELL.as_ref())?);
    }
    Ok(())
}

/// Runs in the child before exec: no core files, a memory limit, and no life after its parent.
pub fn confine(memory_mib: Option<u64>) -> io::Result<()> {
    limits::set_for_child(None, memory_mib)?;
    Ok(sys::set_parent_process_death_signal(Some(Signal::KILL))?)
}

/// A child and all that it starts. The terminal's Ctrl-C does not reach them.
pub struct Group {
    leader: u32,
}

impl Group {
    pub fn led_by(leader: u32) -> Self {
        Watchdog::update(|live| live.push(leader));
        Self { leader }
    }

    /// For a leader that was started without [`confine`]. One that has ended already needs no limits.
    pub fn limit_leader(&self, memory_mib: Option<u64>) -> io::Result<()> {
        let Some(leader) = Pid::from_raw(self.leader as i32) else { return Ok(()) };
        match limits::set_for_child(Some(leader), memory_mib) {
            Err(error) if error.raw_os_error() == Some(libc::ESRCH) => Ok(()),
            other => other,
        }
    }

    pub fn terminate(&self) {
        self.send(Signal::TERM);
    }

    pub fn kill(&self) {
        self.send(Signal::KILL);
    }

    fn send(&self, signal: Signal) {
        if let Some(leader) = Pid::from_raw(self.leader as i32) {
            let _ = sys::kill_process_group(leader, signal);
        }
    }

    /// Whether the group wants to run but has had less than `allowance` of CPU time: then the
    /// machine is busy, and the compiler does not hang.
    pub fn is_starved(&self, allowance: Duration) -> bool {
        let Ok(processes) = procfs::process::all_processes() else { return false };
        let stats = processes.flatten().filter_map(|process| process.stat().ok());

        let mut ticks = 0;
        let mut wants_to_run = false;
        for stat in stats.filter(|stat| stat.pgrp == self.leader as i32) {
            wants_to_run |= matches!(stat.state, 'R' | 'D');
            ticks += stat.utime + stat.stime + (stat.cutime + stat.cstime) as u64;
        }

        let seconds = ticks as f64 / procfs::ticks_per_second() as f64;
        wants_to_run && seconds < allowance.as_secs_f64() * FAIR_SHARE
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        Watchdog::update(|live| live.retain(|&leader| leader != self.leader));
    }
}
