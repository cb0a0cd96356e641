//! `explain` knows each compile-time bug of the corpus by what the real compiler prints.

use crate::knowledge::corpus;
use crate::support::{Project, ROOT};
use itertools::Itertools;
use std::fs;

/// A recorded cell whose build fails, and says so.
struct LoudCell {
    toolkit: String,
    /// Those that choose the cell within its toolkit.
    flags: String,
}

fn newest_loud_cell(case: &str) -> Option<LoudCell> {
    // Hangs and wrong code print nothing.
    let quiet = ["hang", "out of memory", "PTX ", "SASS ", "accepted"];
    let is_loud = |row: &&str| row.contains(" bug ") && !quiet.iter().any(|bug| row.contains(bug));

    let snapshot = fs::read_to_string(format!("{ROOT}/cases/{case}/build.snap")).ok()?;
    let row = snapshot.lines().rfind(is_loud)?;
    let (toolkit, flavor, arch) = row.split_whitespace().next_tuple().unwrap();
    let mut flags = format!("--flavor {flavor} --arch {arch}");
    if let Some(host) = row.split_whitespace().find_map(|word| word.strip_prefix("host=")) {
        flags += &format!(" --host-compiler {host}");
    }
    Some(LoudCell { toolkit: toolkit.into(), flags })
}

/// The plain command of a cell, for a copy of its case. A build that is stopped at once names it too.
fn command_of(project: &Project, case: &str, cell: &LoudCell) -> String {
    project.copy(&format!("cases/{case}"), case);
    let yaml = project.read(&format!("{case}/case.yaml"));
    let others = yaml.lines().filter(|line| !line.starts_with("timeout:")).join("\n");
    project.write(&format!("{case}/case.yaml"), format!("{others}\ntimeout: 0.001\n"));

    let matrix = format!("--toolkit {} {}", cell.toolkit, cell.flags);
    let ran = project.cuprit(&format!("run --cases {case} {matrix} --json"));
    let command = ran.cells("build", &["command"]).remove(0);
    assert!(command.starts_with("(cd "), "{}", ran.text);
    command
}

/// What a user's build would print: the cell's own command, and its output.
fn real_log(project: &Project, case: &str, cell: &LoudCell) -> String {
    let command = command_of(project, case, cell);

    // `; true`, so that it is the shell that tells of a signal, as in a build.
    let ran = project.shell(&format!("{}; true); true", command.trim_end_matches(')')));
    format!("{command}\n{}", ran.text)
}

#[test]
#[ignore = "needs micromamba"]
fn the_real_log_of_every_compile_time_bug_is_explained() {
    let mut project = corpus();
    project.env.push(("INSTA_UPDATE", "no".into()));
    let mut explained = 0;

    for case in project.cuprit("list --json").exits(0).lines("cases", &["case"]) {
        let Some(cell) = newest_loud_cell(&case) else { continue };
        let log = real_log(&project, &case, &cell);
        project.write("log", &log);

        let ran =
            project.cuprit(&format!("explain log --no-build --toolkit {} --json", cell.toolkit));
        let found = ran.exits(0).lines("cases", &["case"]);
        assert!(found.contains(&case), "{case} is not among {found:?} for:\n{log}");
        explained += 1;
    }
    assert!(explained >= 45, "{explained}");
}
