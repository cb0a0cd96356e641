//! What the snapshots answer: `list`, `show`, `diff`, `check`, `explain`, and the known-bugs table.

use crate::support::{MUL_WIDE, Project, ROOT, WHOLE};
use itertools::Itertools;
use serde_json::json;

pub fn corpus() -> Project {
    let mut project = Project::new();
    project.env.push(("CUPRIT_CASES", format!("{ROOT}/cases")));
    project
}

#[test]
fn the_corpus_meets_its_own_standard() {
    corpus().cuprit("check --strict").exits(0);
}

#[test]
fn the_known_bugs_table_is_current() {
    let project = corpus();
    project.cuprit("render --out site").exits(0);

    let committed = project.read(&format!("{ROOT}/reports/known-bugs.md"));
    let is_current = project.read("site/known-bugs.md") == committed;
    assert!(is_current, "run `cuprit render --out site && cp site/known-bugs.md reports`");
}

#[test]
fn each_ready_report_is_verified_and_has_the_kernel_of_a_live_case() {
    let project = corpus();
    let live = project.cuprit(&format!("list --toolkit {WHOLE}")).exits(0).stdout;
    let index = project.read(&format!("{ROOT}/reports/README.md"));
    let links = lazy_regex::regex!(r"(?m)^\|.*\(([\w-]+)/report\.md\)").captures_iter(&index);
    let names = links.map(|link| link[1].to_owned()).collect_vec();
    assert_eq!(names.len(), 10);

    for name in names {
        let report = format!("{ROOT}/reports/{name}");
        let case = format!("{ROOT}/cases/wrong-code/{name}");
        assert!(live.contains(&name), "{name} is not live");
        assert!(!project.read(&format!("{report}/report.md")).contains("NOT VERIFIED"));
        project.shell(&format!("cmp '{report}'/src/kernel.* '{case}'/kernel.*")).exits(0);
    }
}

#[test]
fn the_built_in_corpus_answers_with_no_toolkit() {
    let project = Project::new().with_own_home();
    project
        .cuprit("show mul-wide")
        .exits(0)
        .says(r#"ptxas SIGSEGV (12.1–12.6), or ptxas "C7907" (13.1–13.3)"#)
        .says("Turn ptxas optimisation off. (ok in all");

    let list = |toolkit| project.cuprit(&format!("list --toolkit {toolkit}")).exits(0).stdout;
    assert!(list("13.3").contains(MUL_WIDE));
    assert!(!list("13.4").contains(MUL_WIDE));

    let fixes = |versions, case: &str| {
        let diff = project.cuprit(&format!("diff {versions} --json")).exits(0).json();
        diff["fixed"].as_array().unwrap().contains(&json!(case))
    };
    assert!(fixes("13.3 13.4", MUL_WIDE));
    assert!(fixes("590 595", "wrong-code/packed-add-constant-becomes-zero"));
    project.cuprit("diff 12.7 12.8").exits(2).says("no snapshot has 12.7");

    assert!(!project.has("home/toolkit"));
}

#[test]
fn two_runs_are_compared() {
    let project = Project::with(&[MUL_WIDE]);
    for toolkit in ["12.0", "12.4"] {
        let ran = project.cuprit(&format!("run --toolkit {toolkit} --json")).exits(0);
        project.write(&format!("{toolkit}.json"), ran.stdout);
    }
    project.cuprit("diff 12.0.json 12.4.json").exits(0).says(&format!("breaks 1 {MUL_WIDE}"));
}

/// The lists of a diff that are not empty, as "fixed a/b".
fn shifts(project: &Project, sides: &str) -> Vec<String> {
    let diff = project.cuprit(&format!("diff {sides} --json")).exits(0).json();
    let mut shifts = Vec::new();
    for list in ["fixed", "broken", "stays", "unmeasured"] {
        let ids = diff[list].as_array().unwrap();
        shifts.extend(ids.iter().map(|id| format!("{list} {}", id.as_str().unwrap())));
    }
    shifts
}

#[test]
fn a_diff_counts_each_bug_once_and_no_error_of_the_user() {
    let project = Project::with(&[MUL_WIDE]);
    for (name, key) in
        [("twin", format!("same_as: {MUL_WIDE}")), ("own", "class: user-error".into())]
    {
        project.copy(&format!("cases/{MUL_WIDE}"), &format!("cases/{name}"));
        project.edit(&format!("cases/{name}/case.yaml"), "class: bug", &key);
    }
    assert_eq!(shifts(&project, "13.3 13.4"), [format!("fixed {MUL_WIDE}")]);
}

#[test]
fn bugs_are_counted_by_their_input_their_rows_and_their_links() {
    const LIVE_UNREPORTED: &str = "ptxas-crash/backward-branch-to-jump-only-blocks";
    let project = Project::with(&[
        MUL_WIDE,
        LIVE_UNREPORTED,
        "ptxas-crash/jump-chain-from-cuda",
        "ptxas-crash/predicated-unpack-with-sink",
        "ptxas-crash/alias-of-alias",
        "ptxas-crash/stmatrix-address-zero",
        "front-end/float16-device-codegen",
    ]);
    let summary = |found_first: usize| {
        format!(
            "6 distinct toolchain bugs 3 on valid input (1 live in 13.5, {found_first} found first \
             here), 1 on extensions, 2 on invalid input"
        )
    };
    project.cuprit("list").exits(0).says(&summary(1));

    let file = format!("cases/{LIVE_UNREPORTED}/case.yaml");
    project.edit(&file, "class: bug", "class: bug\nlinks: https://example.org/report");
    project.cuprit("list").exits(0).says(&summary(0));
}

#[test]
fn a_diff_of_runs_claims_only_what_both_measured() {
    let project = Project::new();
    project.ptx_case("a", "");
    let write = |name: &str, digest: &str, outcomes: &[(&str, &str)]| {
        let cell = |(arch, outcome): &(&str, &str)| {
            json!({"case": "a", "toolkit": "13.0.88", "flavor": "release", "arch": arch,
                "phase": "build", "outcome": outcome, "skip": "machine"})
        };
        let cells = outcomes.iter().map(cell).collect_vec();
        let results = json!({"format": 1, "cells": cells, "sources": {"a": digest}});
        project.write(name, results.to_string());
    };
    write("good", "1", &[("sm_80", "ok"), ("sm_90", "ok")]);
    write("bad", "1", &[("sm_80", "ok"), ("sm_90", "unexpected")]);
    write("lost", "1", &[("sm_80", "ok"), ("sm_90", "skipped")]);
    write("moved", "1", &[("sm_90", "ok"), ("sm_120", "unexpected")]);
    write("edited", "2", &[("sm_80", "ok"), ("sm_90", "ok")]);

    assert_eq!(shifts(&project, "good bad"), ["broken a"]);
    assert_eq!(shifts(&project, "bad good"), ["fixed a"]);
    assert_eq!(shifts(&project, "bad moved"), ["stays a"]);
    for sides in ["bad lost", "lost bad", "good lost", "bad edited"] {
        assert_eq!(shifts(&project, sides), ["unmeasured a"], "{sides}");
    }
}

#[test]
fn explain_gives_no_all_clear_for_what_it_could_not_judge() {
    let project = Project::with(&[MUL_WIDE]);
    let explain = |log: &str, flags: &str| {
        project.write("log", log);
        project.cuprit(&format!("explain log --cases cases {flags}"))
    };
    explain("[1/9] nvcc -Werror all-warnings a.cu\n[2/9] nv", "").exits(0).says("shows no failure");
    explain("error\n[output clipped, log limit 2MiB reached]", "").exits(0).says("was cut off");
    project.shell(r#"gzip <log | "$CUPRIT" explain"#).exits(2).says("zcat");
    project.shell(r#""$CUPRIT" explain "$CUPRIT""#).exits(2);

    project.edit(&format!("cases/{MUL_WIDE}/case.yaml"), "C7907", "words of its own");
    explain("words of its own", "--toolkit 13.5").exits(0).says(&format!("words of {MUL_WIDE}"));

    project.write(&format!("cases/{MUL_WIDE}/case.yaml"), "title: [");
    explain("words of its own", "").exits(2).says("case.yaml");
}

#[test]
fn a_snapshot_with_no_case_is_found() {
    let project = Project::with(&[MUL_WIDE]);
    project.write("cases/gone/build.snap", "");
    project.cuprit("check").exits(1).says("gone/build.snap: no case.yaml");
}

const CI_LOG: &str = "\u{feff}\
    2026-01-05T10:00:01.0Z -- The CUDA compiler identification is NVIDIA 13.2.51\r\n\
    2026-01-05T10:00:09.0Z \x1b[31mptxas fatal   : (C7907) Internal compiler error.\x1b[0m\r\n";

#[test]
fn a_generic_text_gives_candidates_also_from_a_utf16_ci_log() {
    let project = corpus();
    project.write("log", CI_LOG.encode_utf16().flat_map(u16::to_le_bytes).collect_vec());

    project
        .shell(r#""$CUPRIT" explain <log"#)
        .exits(0)
        .says("Only candidates on CUDA 13.2.51")
        .says(MUL_WIDE)
        .says("cuprit new");
    assert!(!project.cuprit("explain log --toolkit 13.5").exits(0).stdout.contains(MUL_WIDE));
}

#[test]
fn ordinary_compile_errors_fit_no_bug() {
    let mistakes = [
        "__global__ void k() { undefined = 1; }",
        "__global__ void k() { int a = 1 }",
        "#include <missing.h>",
        "void f(); __global__ void k() { f(); }",
        "__global__ int k() { return 1; }",
        "struct S; __global__ void k() { S s; }",
        "static_assert(sizeof(int) == 3, \"size\");",
        "void f(long); void f(double); void g() { f(1); }",
        "__device__ void f(); __global__ void k() { f(); }",
        "__global__ void k(int* p) { __shared__ int s[1 << 20]; s[*p] = 1; *p = s[p[1]]; }",
    ];
    let project = corpus();
    let nvcc = format!("{}/bin/nvcc", project.toolkit(WHOLE));

    for mistake in mistakes {
        project.write("a.cu", mistake);
        project.shell(&format!("! {nvcc} -c a.cu >log 2>&1")).exits(0);
        let answer = project.cuprit("explain log --no-build --json").exits(0).json();
        assert_eq!(answer["cases"], json!([]), "{mistake}");
        assert!(answer["verdict"] == "nothing" || answer["verdict"] == "set-up", "{mistake}");
    }
}

#[test]
fn words_that_other_causes_give_too_prove_no_bug() {
    let logs = [
        ("12.0", "a.cu(3): error: incomplete type is not allowed"),
        ("12.4", "a.cu(3): error: incomplete type is not allowed\n  int n = sizeof(S);"),
        ("13.5", "ptxas fatal   : Unresolved extern function '__cudaCDP2LaunchDeviceV2'"),
        ("13.0", "ptxas a.ptx, line 9; error   : Conflicting directives: .maxntid and .reqntid"),
        ("12.6", "nvrtc: error: Broken module found, compilation aborted!"),
    ];
    let project = corpus();

    for (toolkit, log) in logs {
        project.write("log", log);
        let ran = project.cuprit(&format!("explain log --no-build --toolkit {toolkit} --json"));
        assert_ne!(ran.exits(0).json()["verdict"], "known-bug", "{log}");
    }
}
