//! Runs one child: clean environment, own process group, limits, capped output.

mod capture;
mod child;
mod foreground;
mod group;
mod interrupt;

pub use child::Child;
pub use foreground::Foreground;
pub use interrupt::{check_interrupt, handle_interrupts, until, wait_until};

use crate::model::Status;
use crate::model::error::{At, Error, Result};
use capture::Capture;
use itertools::Itertools;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The first argument of a process that cuprit starts from its own executable.
pub const CHILD_FLAG: &str = "__child";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const TAIL_LINES: usize = 8;
const TRIES_WHILE_BUSY: usize = 200;

#[derive(Clone, Debug)]
pub struct Command {
    program: PathBuf,
    args: Vec<OsString>,
    env: BTreeMap<OsString, OsString>,
    dir: Option<PathBuf>,
    input: Option<PathBuf>,
    timeout: Duration,
    /// Set for compilers only: a GPU process cannot start under an address space limit.
    memory_mib: Option<u64>,
    limits: Limits,
}

/// When a child gets its limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limits {
    BeforeStart,
    /// Setting them before needs a fork, which stalls every thread of a large, busy process. This way the
    /// child has none in its first moments, so no verdict should rest on such a run alone.
    AfterStart,
}

pub struct Finished {
    pub status: Status,
    /// Standard output and standard error together; the middle is dropped when it is long.
    pub output: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.status == Status::SUCCESS
    }

    /// The last lines of the output, indented for an error message.
    pub fn tail(&self) -> String {
        let lines = self.output.lines().filter(|line| !line.trim().is_empty());
        lines.tail(TAIL_LINES).map(|line| format!("\n    {line}")).collect()
    }
}

impl Command {
    /// Only `PATH` is inherited, since many variables change a CUDA build in silence.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        let command = Self {
            program: program.into(),
            args: Vec::new(),
            env: BTreeMap::new(),
            dir: None,
            input: None,
            timeout: DEFAULT_TIMEOUT,
            memory_mib: None,
            limits: Limits::BeforeStart,
        };
        command.inherit(&["PATH"]).env("LC_ALL", "C")
    }

    /// For the user's own programs, which need the user's proxies and settings.
    pub fn with_user_env(program: impl Into<PathBuf>) -> Self {
        Self { env: std::env::vars_os().collect(), ..Self::new(program) }
    }

    /// This executable again, in the given role.
    pub fn own_child(role: &str) -> Result<Self> {
        Ok(Self::new(own_executable()?).args([CHILD_FLAG, role]))
    }

    pub fn arg(self, arg: impl Into<OsString>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn env(self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.envs([(name, value)])
    }

    pub fn envs<K, V>(mut self, vars: impl IntoIterator<Item = (K, V)>) -> Self
    where
        K: Into<OsString>,
        V: Into<OsString>,
    {
        self.env.extend(vars.into_iter().map(|(name, value)| (name.into(), value.into())));
        self
    }

    pub fn inherit(self, names: &[&str]) -> Self {
        self.envs(names.iter().filter_map(|name| Some((*name, std::env::var_os(name)?))))
    }

    pub fn dir(self, dir: impl Into<PathBuf>) -> Self {
        Self { dir: Some(dir.into()), ..self }
    }

    /// The file that is its standard input.
    pub fn input(self, path: PathBuf) -> Self {
        Self { input: Some(path), ..self }
    }

    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Limits a compiler's memory. Time that it spends waiting for a CPU is then not held against it.
    pub fn compiler_limit(self, memory_mib: u64) -> Self {
        Self { memory_mib: Some(memory_mib), ..self }
    }

    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The same command as the last arguments of another, such as a debugger.
    pub fn under(mut self, program: &Path, args: &[String]) -> Self {
        let inner = std::mem::replace(&mut self.program, program.to_owned());
        self.args.splice(..0, args.iter().map(OsString::from).chain([inner.into()]));
        self
    }

    /// Runs to the end or to the time limit. No process of its group outlives the call.
    pub fn run(&self) -> Result<Finished> {
        let (reader, writer) = io::pipe().at("make a pipe for", &self.program)?;
        let capture = Capture::start(reader)?;
        let mut child = self.start(None, writer.into())?;

        let is_compiler = self.memory_mib.is_some();
        let status = child.wait(self.timeout, is_compiler);
        drop(child);
        let output = capture.finish();
        Ok(Finished { status: status?, output })
    }

    /// Runs a command that has to succeed, and returns its output.
    pub fn read(&self) -> Result<String> {
        let finished = self.run()?;
        if !finished.succeeded() {
            return Err(self.failure(&finished));
        }
        Ok(finished.output)
    }

    /// The error for a run of it that had to succeed.
    pub fn failure(&self, finished: &Finished) -> Error {
        Error::Machine(format!("{} {}{}", self.program.display(), finished.status, finished.tail()))
    }

    /// Starts a child that ends when it is dropped, or when the calling thread ends.
    pub fn start(&self, input: Option<OwnedFd>, output: OwnedFd) -> Result<Child> {
        check_interrupt()?;
        group::start_watchdog()?;
        let expression = self.expression(input, output);

        // A program that we just wrote is busy while another thread's fork still holds it open.
        let is_busy = |error: &io::Error| error.kind() == io::ErrorKind::ExecutableFileBusy;
        let mut started = expression.start();
        for _ in 0..TRIES_WHILE_BUSY {
            if !started.as_ref().is_err_and(is_busy) {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
            started = expression.start();
        }

        let child = Child::new(started.at("start", &self.program)?, self.program.clone());
        if self.limits == Limits::AfterStart {
            child.limit(self.memory_mib)?;
        }
        Ok(child)
    }

    fn expression(&self, input: Option<OwnedFd>, output: OwnedFd) -> duct::Expression {
        let Self { memory_mib, limits, .. } = *self;
        // As a plain string, since duct never looks for a `Path` on PATH.
        let mut expression = duct::cmd(self.program.as_os_str(), &self.args)
            .full_env(&self.env)
            .stderr_to_stdout()
            .stdout_file(output)
            .unchecked()
            .before_spawn(move |command| {
                command.process_group(0);
                if limits == Limits::BeforeStart {
                    // SAFETY: the hook makes system calls only, which is allowed between fork and exec.
                    unsafe { command.pre_exec(move || group::confine(memory_mib)) };
                }
                Ok(())
            });
        if let Some(dir) = &self.dir {
            expression = expression.dir(dir);
        }
        match (input, &self.input) {
            (Some(input), _) => expression.stdin_file(input),
            (None, Some(path)) => expression.stdin_path(path),
            (None, None) => expression.stdin_null(),
        }
    }
}

pub fn own_executable() -> Result<PathBuf> {
    std::env::current_exe().at("find", Path::new("the cuprit executable"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::shell::quote;

    fn shell(script: &str) -> Command {
        Command::new("/bin/sh").args(["-c", script]).timeout(Duration::from_millis(400))
    }

    #[test]
    fn a_child_that_ignores_term_is_killed_with_its_children() {
        let finished = shell("trap '' TERM; sleep 600 & echo $!; wait").run().unwrap();
        assert_eq!(finished.status, Status::Hang);

        let sleeper = procfs::process::Process::new(finished.output.trim().parse().unwrap());
        assert!(!sleeper.and_then(|sleeper| sleeper.stat()).is_ok_and(|stat| stat.state == 'S'));
    }

    #[test]
    fn endless_output_is_capped_and_keeps_its_start() {
        let finished = shell("echo first; yes").run().unwrap();
        assert_eq!(finished.status, Status::Hang);
        assert!(finished.output.starts_with("first\n"));
        assert!(finished.output.len() < 3 << 20);
    }

    #[test]
    fn a_grandchild_that_holds_the_pipe_does_not_block() {
        let finished =
            shell("sleep 600 & echo done").timeout(Duration::from_secs(30)).run().unwrap();
        assert_eq!((finished.status, finished.output.as_str()), (Status::SUCCESS, "done\n"));
    }

    #[test]
    fn a_compiler_gets_its_limits_before_or_after_its_start() {
        let script = "until [ $(ulimit -v) = 204800 ]; do sleep 0.01; done; ulimit -c";
        for limits in [Limits::BeforeStart, Limits::AfterStart] {
            let command = shell(script).timeout(Duration::from_secs(30)).compiler_limit(200);
            assert_eq!(command.limits(limits).read().unwrap(), "0\n");
        }
    }

    #[test]
    fn quoted_words_come_back_from_the_shell() {
        let word = "it's \"$HOME\" `x`; é *";
        let script = format!("printf %s {}", quote(word));
        assert_eq!(shell(&script).timeout(Duration::from_secs(30)).read().unwrap(), word);
    }
}
