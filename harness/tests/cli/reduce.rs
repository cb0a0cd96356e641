//! `reduce`: its budget, PTX that does not parse, and wrong code on a stand-in driver.

use crate::support::{EMPTY_PTX, Project, Ran, WHOLE};

/// A case for the ptxas in `./fake`, which crashes on a file that has `needle`, except under `-g`.
fn with_crash_on(needle: &str, kernel: &str, then: &str) -> Project {
    let project = Project::new();
    project.faulty_ptxas(&format!(
        r#"for word; do case $word in -g) exit;; *.ptx) file=$word;; esac; done
           {then}
           if grep -qF '{needle}' $file; then kill -SEGV $$; fi"#
    ));
    project.ptx_case("crash", "bug: {tool: ptxas, signal: SIGSEGV}");
    project.write("cases/crash/kernel.ptx", kernel);
    project
}

const REDUCE_FAKE: &str =
    "reduce crash --toolkit ./fake --arch 90 --flavor release --offline --out small";

#[test]
fn a_file_that_is_no_valid_ptx_is_reduced_as_text() {
    let filler = "mov.b32 a, 1;\n".repeat(20);
    let unclosed = format!("{EMPTY_PTX}.entry open() {{\n{filler}@@ ((needle\n{filler}");
    let project = with_crash_on("((needle", &unclosed, "");

    project.cuprit(REDUCE_FAKE).exits(0);
    assert_eq!(project.read("small/kernel.ptx"), "@@ ((needle\n");
}

#[test]
fn the_budget_cuts_off_a_probe_that_is_still_running() {
    let kernel = format!("{EMPTY_PTX}.entry hay() {{ ret; }}\n.entry needle() {{ ret; }}\n");
    // Busy, so that its own timeout would stretch. It ends by itself if nothing stops it.
    let spin = "timeout --foreground 60 sh -c 'while :; do :; done'; touch $0.ended";
    let project = with_crash_on("needle", &kernel, &format!("grep -q hay $file || {{ {spin}; }}"));

    project.cuprit(&format!("{REDUCE_FAKE} --budget 2")).exits(0).says("the whole --budget");
    assert!(project.read("small/kernel.ptx").contains("needle"));
    assert!(!project.has("fake/bin/ptxas.ended"));
}

#[test]
fn the_workaround_is_kept_only_where_it_still_works() {
    let kernel = format!("{EMPTY_PTX}.entry needle() {{ ret; }}\n");
    let reduced_with = |flavor: &str| {
        let project = with_crash_on("needle", &kernel, "");
        let keys = format!("workaround: {{flavor: {flavor}}}\nbug:");
        project.edit("cases/crash/case.yaml", "bug:", &keys);
        project.cuprit(REDUCE_FAKE).exits(0);
        project.read("small/case.yaml")
    };

    assert!(reduced_with("debug").contains("workaround:"));
    assert!(!reduced_with("ptxas-O1").contains("workaround:"));
}

/// The stand-in driver gets the `min` of this kernel wrong, unless it is told not to optimise.
const LOOPED: &str = r#"
extern "C" __global__ void optimised(int* out, const int* in, int turns) {
  __shared__ int tile[32];
  int value = __popc(in[threadIdx.x]);
#pragma unroll 1
  for (int turn = 0; turn < turns; ++turn) {
    tile[threadIdx.x] = value;
    __syncthreads();
    value = min(value * 3, tile[threadIdx.x ^ 1]);
    __syncthreads();
  }
  out[threadIdx.x] = value;
}
"#;

const WRONG_CASE: &str = "title: t
needs: {driver: 580}
launch:
  entry: optimised
  block: 32
  args: [{type: i32, len: 32}, {type: i32, len: 32, random: {seed: 1}}, {type: i32, value: 3}]
reference: {flavor: ptxas-O0}
bug: {wrong_result: true}
workaround: {flavor: ptxas-O0}
";

/// Its compute-sanitizer notes each tool in `sanitized`, and starts the program after `setting`.
fn with_wrong_code(kernel: &str, setting: &str) -> Project {
    let mut project = Project::new();
    project.toolkit(WHOLE);
    project.stand_in_driver(580, 1);
    project.write("cases/wrong/kernel.cu", kernel);
    project.write("cases/wrong/case.yaml", WRONG_CASE);

    let log = project.path("sanitized");
    let to_program = r#"until [ -x "$1" ]; do shift; done"#;
    let script = format!("echo $2 >> {log}\n{to_program}\n{setting} exec \"$@\"");
    project.script("bin/compute-sanitizer", &script);
    let path = format!("{}:{}", project.path("bin"), std::env::var("PATH").unwrap());
    project.env.push(("PATH", path));
    project
}

fn on_stand_in(project: &Project, command: &str) -> Ran {
    let cell = format!("--toolkit {WHOLE} --arch 90 --flavor jit --driver ./driver-580");
    project.cuprit(&format!("{command} {cell} --offline"))
}

fn has_loop(ptx: &str) -> bool {
    let mut branches = lazy_regex::regex!(r"bra(?:\.uni)? (\S+);").captures_iter(ptx);
    branches.any(|branch| ptx[..branch.get_match().start()].contains(&format!("{}:", &branch[1])))
}

#[test]
fn wrong_code_in_cpp_is_reduced_as_ptx_and_each_loop_that_is_launched_is_counted() {
    let project = with_wrong_code(LOOPED, "");
    on_stand_in(&project, "reduce wrong --out small").exits(0).says("lines of PTX");

    let small = project.read("small/kernel.ptx");
    assert!(small.contains("min.s32") && !has_loop(&small), "{small}");
    assert!(!small.contains("shared") && small.lines().count() < 20, "{small}");
    let rerun = on_stand_in(&project, "run --cases small --json").exits(0);
    assert_eq!(rerun.cells("run", &["outcome", "change"]), ["bug same", "ok same"]);
    // The cell's own flavor is no part of its reference.
    assert!(!project.read("small/case.yaml").contains("jit+ptxas-O0"));

    // What nvcc wrote has its banner, and is the user's own program.
    let launched = project.read("launched");
    let candidates = launched.split('\x0c').filter(|ptx| !ptx.contains("Generated by"));
    let looped: Vec<_> = candidates.filter(|ptx| has_loop(ptx)).collect();
    assert!(looped.len() > 2);
    assert!(looped.iter().all(|ptx| ptx.contains("ld.volatile") && ptx.contains("trap;")));

    for tool in ["memcheck", "initcheck", "racecheck"] {
        assert!(project.read("sanitized").matches(tool).count() >= 2, "{tool}");
    }
}

#[test]
fn a_result_that_fails_under_a_sanitizer_gives_way_to_an_earlier_one() {
    let project = with_wrong_code(LOOPED, "SANITIZED=1");
    on_stand_in(&project, "reduce wrong --out small").exits(0).says("going back");
    assert!(project.read("small/kernel.ptx").contains("popc"));
}

#[test]
fn an_original_that_fails_under_a_sanitizer_is_refused() {
    let project = with_wrong_code(&LOOPED.replace("__popc", ""), "SANITIZED=1");
    on_stand_in(&project, "reduce wrong --out small").exits(2).says("it fails under memcheck");
    assert!(!project.has("small"));
}
