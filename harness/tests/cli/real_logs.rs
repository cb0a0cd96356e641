//! `explain` knows each compile-time bug of the corpus by what the real compiler prints.

use crate::knowledge::corpus;
use crate::support::{Project, ROOT, WHOLE};
use itertools::Itertools;
use std::collections::BTreeSet;
use std::{fs, thread};

/// A recorded cell whose build fails, and says so.
#[derive(Clone)]
struct LoudCell {
    case: String,
    toolkit: String,
    /// Those that choose the cell within its toolkit.
    flags: String,
}

/// From the oldest toolkit to the newest.
fn loud_cells(case: &str) -> Vec<LoudCell> {
    // Hangs and wrong code print nothing.
    let quiet = ["hang", "out of memory", "PTX ", "SASS ", "accepted"];
    let is_loud = |row: &&str| row.contains(" bug ") && !quiet.iter().any(|bug| row.contains(bug));

    let snapshot = fs::read_to_string(format!("{ROOT}/cases/{case}/build.snap")).unwrap();
    snapshot.lines().filter(is_loud).map(|row| cell_of(case, row)).collect()
}

fn cell_of(case: &str, row: &str) -> LoudCell {
    let (toolkit, flavor, arch) = row.split_whitespace().next_tuple().unwrap();
    let mut flags = format!("--flavor {flavor} --arch {arch}");
    if let Some(host) = row.split_whitespace().find_map(|word| word.strip_prefix("host=")) {
        flags += &format!(" --host-compiler {host}");
    }
    LoudCell { case: case.into(), toolkit: toolkit.into(), flags }
}

/// One cell of each bug that has any, on few toolkits, since each is a download of 300 MB.
fn one_loud_cell_of_each_bug() -> Vec<LoudCell> {
    let cases = corpus().cuprit("list --json").exits(0).lines("cases", &["case"]);
    let mut bugs = cases.iter().map(|case| loud_cells(case)).collect_vec();
    bugs.retain(|cells| !cells.is_empty());
    // The last toolkit of the bug that was fixed first also shows many that were fixed later.
    bugs.sort_by_key(|cells| cells.last().unwrap().toolkit.clone());

    let mut toolkits = BTreeSet::from([WHOLE]);
    let mut chosen = Vec::new();
    for cells in &bugs {
        let at_hand = cells.iter().rfind(|cell| toolkits.contains(cell.toolkit.as_str()));
        let cell = at_hand.or(cells.last()).unwrap();
        toolkits.insert(&cell.toolkit);
        chosen.push(cell.clone());
    }
    chosen
}

/// The plain command of a cell, for a copy of its case. A build that is stopped at once names it too.
fn command_of(project: &Project, cell: &LoudCell) -> String {
    let case = &cell.case;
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
fn real_log(project: &Project, cell: &LoudCell) -> String {
    let command = command_of(project, cell);

    // `; true`, so that it is the shell that tells of a signal, as in a build.
    let ran = project.shell(&format!("{}; true); true", command.trim_end_matches(')')));
    format!("{command}\n{}", ran.text)
}

fn assert_explained(cell: &LoudCell) {
    let LoudCell { case, toolkit, .. } = cell;
    let mut project = corpus();
    project.env.push(("INSTA_UPDATE", "no".into()));
    let log = real_log(&project, cell);
    project.write("log", &log);

    let ran = project.cuprit(&format!("explain log --no-build --toolkit {toolkit} --json"));
    let found = ran.exits(0).lines("cases", &["case"]);
    assert!(found.contains(case), "{case} is not among {found:?} for:\n{log}");
}

#[test]
#[ignore = "needs micromamba"]
fn the_real_log_of_every_compile_time_bug_is_explained() {
    let cells = one_loud_cell_of_each_bug();
    assert!(cells.len() >= 45, "{}", cells.len());

    // In two halves, or this test runs on alone after all others.
    thread::scope(|scope| {
        for half in cells.chunks(cells.len().div_ceil(2)) {
            scope.spawn(|| half.iter().for_each(assert_explained));
        }
    });
}
