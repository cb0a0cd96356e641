//! A report is the user's own program, and only its own failure verifies it.

use crate::support::{MUL_WIDE, Project, ROOT, Ran, WHOLE};
use crate::{data, reference};

/// ptxas takes the name of this variable for a keyword.
const KEYWORD: &str = "__device__ int function_name = 42;\n";
const KERNEL: &str = "__global__ void probe(int* out) { *out = function_name; }\n";

fn with_case(yaml: &str, kernel: &str) -> Project {
    let project = Project::new();
    project.write("cases/mine/case.yaml", format!("title: t\nbug: {{tool: ptxas}}\n{yaml}\n"));
    project.write("cases/mine/kernel.cu", kernel);
    project
}

fn report(project: &Project, case: &str, flags: &str) -> Ran {
    let cell = format!("--toolkit {WHOLE} --arch sm_90 --flavor release");
    project.cuprit(&format!("report {case} --out report {cell} {flags}"))
}

/// As its reader runs it: with a toolkit, and without the case.
fn repro(project: &Project) -> Ran {
    let bin = format!("{}/bin", project.toolkit(WHOLE));
    project.shell(&format!("rm -rf cases; PATH={bin}:$PATH sh report/repro.sh"))
}

#[test]
fn sources_go_out_byte_for_byte_and_what_looks_private_is_pointed_out() {
    let private = "const char* password = \"correct horse\"; // caf\u{e9}\r\n";
    let source = format!("{KEYWORD}{private}const char* text = \"a bad token\";\n{KERNEL}");
    let project = with_case("", &source);

    let ran = report(&project, "mine", "").exits(0).says("showed the failure");

    let ran = ran.says("src/kernel.cu:2: may hold a secret");
    assert!(!ran.text.contains("kernel.cu:3") && !ran.text.contains("horse"));
    assert_eq!(project.read("report/src/kernel.cu"), source);
}

#[test]
fn a_case_that_reads_a_header_outside_its_folder_is_refused() {
    let elsewhere = Project::new();
    elsewhere.write("common.h", KEYWORD);
    let folder = elsewhere.path("");

    for (yaml, name) in [
        (format!("flags: ['-I{folder}']"), "common.h".to_owned()),
        (String::new(), format!("{folder}common.h")),
        (String::new(), "../common.h".to_owned()),
    ] {
        let project = with_case(&yaml, &format!("#include \"{name}\"\n{KERNEL}"));
        project.write("cases/common.h", KEYWORD);

        report(&project, "mine", "").exits(2).says("common.h, which a report would lack");
        assert!(!project.has("report"));
    }
}

#[test]
fn the_script_takes_no_other_error_for_the_bug() {
    let project = with_case("", &format!("{KEYWORD}{KERNEL}"));
    report(&project, "mine", "").exits(0);
    repro(&project).exits(1).says("near 'function_name'");

    project.write("report/src/kernel.cu", "#error ptxas fatal: in the user's words\n");
    repro(&project).exits(2).says("NOT REPRODUCED");

    project.write("report/src/kernel.cu", "__global__ void probe() {}\n");
    repro(&project).exits(0).says("NOT REPRODUCED");
}

#[test]
fn a_bug_that_a_newer_release_fixes_is_reported_with_that_release() {
    let project = Project::with(&[MUL_WIDE]);

    let ran = project.cuprit("report mul-wide --out report --toolkit 13.1 --arch sm_90").exits(0);

    let fix = "CUDA 13.4.59 no longer shows the failure";
    ran.says(fix).says("Upgrade to that release");
    assert!(project.read("report/report.md").contains(fix));
}

#[test]
fn the_user_is_told_why_the_latest_release_was_not_tested() {
    let project = Project::new().with_own_home();
    project.ptx_case("mine", "bug: {tool: ptxas, signal: SIGSEGV}");
    project.faulty_ptxas("kill -SEGV $$");

    let ran = project.cuprit("report mine --out report --toolkit ./fake --arch sm_90 --offline");

    ran.says("was not tested: it is not installed");
    assert!(project.read("report/report.md").contains("(latest) | not tested"));
}

#[test]
fn the_script_of_a_host_program_builds_its_reference_too_and_shows_the_difference() {
    let project = reference::with_wrong_sum();
    report(&project, "sum", "--driver ./driver-580").exits(0).says("showed the failure");
    repro(&project).exits(1).says("sum 42").says("sum 41");

    // What is left of the difference is the process id, which the case ignores.
    project.edit("report/src/host.cu", "sum = 42", "sum = 41");
    repro(&project).exits(0);
}

#[test]
fn the_script_gives_a_host_program_its_arguments_and_its_input() {
    let project = data::with_inputs("bug: {exit: 3, message: 'A B two $words'}");
    report(&project, "a", "--driver ./driver-580").exits(0).says("showed the failure");
    repro(&project).exits(1).says("A B two $words");
}

#[test]
fn the_program_of_a_launch_reads_its_data_files() {
    let args = "{type: f16, want: [1.5, -2.5]}, {type: f16, file: q.npy}";
    let project = data::launch("copy", args);
    project.edit("cases/a/case.yaml", "launch:", "bug: {wrong_result: true}\nlaunch:");

    report(&project, "a", "--driver ./driver-580").exits(0).says("showed the failure");
    assert!(project.has("report/src/q.npy"));
}

#[test]
fn a_report_tells_what_the_bisect_found_and_to_upgrade() {
    let project = Project::new();
    project.write("a.ptx", project.read(&format!("{ROOT}/cases/{MUL_WIDE}/kernel.ptx")));
    project.cuprit("new mine --from a.ptx --toolkit 13.1.115 -- -arch=sm_90").exits(0);
    project.cuprit(&format!("bisect mine --toolkit 13.0.88,13.1.115,{WHOLE}")).exits(0);

    let ran = project.cuprit("report mine --out report").exits(0).says("Upgrade to that release");
    assert!(!ran.text.contains("file it"));
    let text = project.read("report/report.md");
    assert!(text.contains("A bisect over 3 CUDA versions: It broke in CUDA 13.1.115"), "{text}");
    assert!(text.contains("The nearest build that passes for sm\\_90: CUDA 13.0.88"), "{text}");
    assert!(text.contains("ptxas-crash/mul-hi-from-cuda"), "{text}");

    project.edit("cases/mine/kernel.ptx", "ret;", "exit;");
    project.cuprit("report mine --out edited --toolkit 13.1.115").exits(0);
    assert!(!project.read("edited/report.md").contains("A bisect"));
}
