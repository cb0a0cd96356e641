//! cuprit beside its peers, with the same jobs: `cargo bench --bench speed [-- SECTION…]`.
//! docs/speed.md has the method and the figures.

mod builds;
mod gpu;
mod reduce;

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Instant;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A scratch folder, and a shell in it.
pub struct Bench {
    dir: tempfile::TempDir,
    jobs: usize,
}

impl Bench {
    fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    /// `cuprit` is on its PATH, and `$JOBS` is the number of CPUs.
    fn command(&self, script: &str) -> Command {
        let cuprit = std::env::var("CUPRIT").unwrap_or(env!("CARGO_BIN_EXE_cuprit").into());
        let path = format!(
            "{}:{}",
            Path::new(&cuprit).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new("sh");
        command
            .args(["-c", script])
            .current_dir(self.dir.path())
            .env("PATH", path)
            .env("JOBS", self.jobs.to_string())
            .env("INSTA_UPDATE", "no");
        command
    }

    /// Seconds, and what it printed. It has to succeed.
    fn time(&self, script: &str) -> (f64, String) {
        let start = Instant::now();
        let Output { status, stdout, stderr } = self.command(script).output().unwrap();
        let stdout = String::from_utf8_lossy(&stdout).into_owned();
        assert!(
            status.success(),
            "{script}: {status}\n{stdout:.2000}\n{}",
            String::from_utf8_lossy(&stderr)
        );
        (start.elapsed().as_secs_f64(), stdout)
    }

    /// Seconds, the cells of `phase` that were measured, and the number of compiler runs.
    fn run(&self, flags: &str, phase: &str) -> (f64, Vec<Value>, u64) {
        let (seconds, json) = self.time(&format!("cuprit run --json {flags}"));
        let results: Value = serde_json::from_str(&json).unwrap();
        let cells = results["cells"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|cell| cell["phase"] == phase && cell["outcome"] != "skipped");
        (seconds, cells.cloned().collect(), results["compiled"].as_u64().unwrap())
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }
}

fn has(program: &str) -> bool {
    which::which(program).inspect_err(|_| println!("  skipped: {program} is not on PATH")).is_ok()
}

fn versus(name: &str, theirs: f64, ours: f64) {
    println!("  {name:<34} {theirs:>8.2} s   cuprit {ours:>7.3} s   {:>7.2}×", theirs / ours);
}

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let sections = [
        ("matrix", builds::matrix as fn(&Bench)),
        ("ptx", builds::ptx),
        ("scale", builds::scale),
        ("launch", gpu::launches),
        ("reduce-ptxas", reduce::ptxas),
        ("reduce-cicc", reduce::cicc),
        ("reduce-wrong-code", gpu::wrong_code),
    ];
    for (name, section) in sections
        .into_iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| name.starts_with(word)))
    {
        let bench = Bench {
            dir: tempfile::tempdir().unwrap(),
            jobs: std::thread::available_parallelism().unwrap().get(),
        };
        println!("{name}, {} jobs", bench.jobs);
        section(&bench);
    }
}
