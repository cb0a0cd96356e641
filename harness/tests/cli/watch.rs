//! `capture` and `isolate`, with the real watcher and the real ptxas. A stand-in takes the place of
//! the driver and of CUPTI.

use crate::support::{Project, Ran, WHOLE};
use std::os::unix::fs::MetadataExt;

const FROZEN: &str = "harness/tests/fixtures/captured-1";

/// With `./program`, and its kernel as `with.cubin` and as `without.cubin`, which lacks the PTX.
fn project() -> Project {
    let mut project = Project::new();
    project.copy("harness/tests/fixtures/watched", "src");
    let root = project.toolkit(&format!("{WHOLE} --with cupti"));
    project
        .script("bin/compute-sanitizer", r#"while [ "$2" != __child ]; do shift; done; exec "$@""#);
    project
        .shell(&format!(
            "set -e; mkdir lib; cc='cc -Wall -Werror -I{root}/include'
             $cc -shared -fPIC src/driver.c -o lib/libcuda.so.580.1.1 -Wl,-soname,libcuda.so.1
             ln -s libcuda.so.580.1.1 lib/libcuda.so.1
             $cc src/program.c lib/libcuda.so.1 -o program
             {root}/bin/ptxas -arch=sm_90 -lineinfo src/gather.ptx -o with.cubin
             {root}/bin/ptxas -arch=sm_90 src/gather.ptx -o without.cubin"
        ))
        .exits(0);

    project.env = vec![
        ("LD_LIBRARY_PATH", project.path("lib")),
        ("CUPRIT_CUPTI", project.path("lib/libcuda.so.1")),
        ("CUPRIT_TOOLKIT", WHOLE.into()),
        ("CUDA_VISIBLE_DEVICES", "0".into()),
        ("PATH", format!("{}:{}", project.path("bin"), std::env::var("PATH").unwrap())),
    ];
    project
}

fn counts(ran: &Ran) -> [u64; 2] {
    ["launches", "replayed"].map(|field| ran.json()[field].as_u64().unwrap())
}

fn data_files(project: &Project, case: &str) -> Vec<std::fs::Metadata> {
    let paths =
        std::fs::read_dir(project.dir.join(case)).unwrap().map(|entry| entry.unwrap().path());
    let data = paths.filter(|path| path.extension().unwrap() == "bin");
    data.map(|path| path.metadata().unwrap()).collect()
}

#[test]
fn a_captured_launch_holds_only_what_it_uses_and_replays_also_from_a_pack() {
    let project = project();
    let ran =
        project.cuprit("capture --out cases --per-shape 2 --json -- ./program with.cubin 150 1");
    let ran = ran.exits(0).says("the last sum is 150");
    assert_eq!(counts(&ran), [150, 4]);
    assert_eq!(
        ran.lines("cases", &["case", "inexact"]),
        ["gather-1 null", "gather-2 null", "gather-10 null", "gather-100 null"]
    );
    assert_eq!(ran.lines("not_replayed", &["kernel", "launches"]), ["gather 146"]);

    let files = data_files(&project, "cases/gather-10");
    assert!(files.iter().map(|file| file.len()).sum::<u64>() < 1024);
    assert!(files.iter().any(|file| file.nlink() == 4));

    project.cuprit("pack --out all.pack").exits(0);
    for flags in ["--plain", "--pack all.pack"] {
        let ran = project.cuprit(&format!("run --require-gpu --json {flags}")).exits(0);
        assert_eq!(ran.cells("run", &["outcome"]), ["ok"; 4]);
    }
}

#[test]
fn a_kernel_without_ptx_is_captured_as_its_cubin_and_is_not_compared() {
    let project = project();
    project
        .cuprit("capture --out cases -- ./program without.cubin 1 5")
        .exits(0)
        .says("In 1, the replay gave");
    assert!(project.has("cases/gather-1/kernel.cubin"));
    let ran = project.cuprit("run --require-gpu --json").exits(0);
    assert_eq!(ran.cells("run", &["outcome"]), ["ok"]);

    let ran = project.cuprit("isolate --out found -- ./program without.cubin 1 666").exits(3);
    ran.says("-gencode arch=compute_90,code=[sm_90,compute_90]").says("no all-clear");
}

#[test]
fn isolate_names_the_launch_in_a_child_process_and_report_finishes_from_its_case() {
    let project = project();
    let both = "sh -c './program with.cubin 3 1; ./program with.cubin 3 664; exit 7'";
    let ran = project.cuprit(&format!("isolate --out cases --json -- {both}")).exits(1);
    let ran = ran.says("the last sum is 667");
    assert_eq!(ran.json()["status"]["exit"], 7);
    assert_eq!(counts(&ran), [6, 6]);
    assert_eq!(
        ran.lines("suspects", &["kernel", "launch", "cause", "case", "workarounds"]),
        [r#"gather 3 miscompile gather-3 ["Compile its file with -Xptxas -O0."]"#]
    );

    let ran =
        project.cuprit("report gather-3 --out report").exits(0).says("repro.sh showed the failure");
    ran.says("data of the program that was captured");
    assert!(project.read("report/report.txt").contains("Build with -O0."));
}

#[test]
fn a_healthy_program_is_clear_only_if_every_launch_was_replayed() {
    let project = project();
    let ran = project.cuprit("isolate --out all -- ./program with.cubin 4 1").exits(0);
    ran.says("Replayed 4 of 4 launches against ptxas-O0, and found no suspect.");
    assert_eq!(std::fs::read_dir(project.dir.join("all")).unwrap().count(), 0);

    let ran = project.cuprit("isolate --out some -- ./program with.cubin 9 660").exits(0);
    ran.says("Replayed 4 of 9 launches").says("no all-clear").says("raise --per-shape");
}

#[test]
fn a_fault_is_traced_to_a_launch_that_was_not_captured() {
    let ran = project().cuprit("isolate --out found -- ./program with.cubin 50 1 37").exits(1);
    ran.says("cudaErrorIllegalAddress in launch 37 of gather").says("--launch 37");
}

#[test]
fn the_program_goes_on_whatever_becomes_of_the_watching() {
    let mut project = project();
    let run = |project: &Project, out: &str, flags: &str| {
        let line = format!("capture --out {out} {flags} -- ./program with.cubin 3 1");
        project.cuprit(&line).says("the last sum is 3")
    };
    run(&project, "full", "--max-disk 1").exits(3).says("raise --max-disk");
    run(&project, "other", "--kernel scatter").exits(3).says("does not match --kernel");

    for (variable, reason) in [("PEER", "another GPU"), ("PROFILED", "ran unwatched")] {
        project.env.push((variable, "1".into()));
        run(&project, variable, "").exits(3).says(reason);
        project.env.pop();
    }
    project.env.push(("KILLS_PARENT", "1".into()));
    assert_eq!(run(&project, "killed", "").code, None);
}

#[test]
fn a_command_that_cannot_be_watched_gets_a_reason() {
    let project = project();
    project.cuprit("isolate --out a -- ./absent").exits(2).says("./absent").says("check the path");
    project.cuprit("isolate --out b -- true").exits(3).says("did not start CUDA");
    project.cuprit("isolate --out src -- true").exits(2).says("src");
    project.cuprit("isolate --out c --reference fast-math -- true").exits(2).says("needs C++");
    Project::new().cuprit("capture --out d -- true").exits(3).says("needs a GPU");
}

#[test]
fn the_frozen_capture_still_replays() {
    let project = project();
    project.copy(FROZEN, "cases");
    let ran = project.cuprit("run --require-gpu --json").exits(0);
    assert_eq!(ran.cells("run", &["outcome"]), ["ok"]);
}
