//! The sections that need a GPU. They read no file of the checkout, so that the executable can travel.

use crate::{Bench, versus};
use serde_json::Value;

fn has_gpu(bench: &Bench) -> bool {
    let found = bench.command("nvidia-smi -L").output().is_ok_and(|smi| smi.status.success());
    if !found {
        println!("  skipped: it needs a GPU");
    }
    found
}

/// `CUPRIT_PACK` holds the `launch` cases.
pub fn launches(bench: &Bench) {
    if std::env::var_os("CUPRIT_PACK").is_none() {
        return println!("  skipped: CUPRIT_PACK names no pack of `launch` cases");
    } else if !has_gpu(bench) {
        return;
    }
    let (shared, cells, _) = bench.run("--require-gpu", "run");
    let (plain, plain_cells, _) = bench.run("--require-gpu --plain", "run");
    versus(&format!("a process for each of {} cells", cells.len()), plain, shared);
    let verdict = |cell: &Value| (cell["outcome"].clone(), cell["bug"].clone());
    assert!(cells.iter().map(verdict).eq(plain_cells.iter().map(verdict)));
}

pub fn wrong_code(bench: &Bench) {
    if !has_gpu(bench) {
        return;
    }
    let kernel = include_str!("../../tests/fixtures/haystack/wrong-code/kernel.cu");
    let case = include_str!("../../tests/fixtures/haystack/wrong-code/case.yaml");
    bench.write("cases/tone/kernel.cu", kernel);
    bench.write("cases/tone/case.yaml", case);
    let script = "cuprit reduce tone --toolkit 13.0 --arch sm_90 --flavor release --out small \
                  --budget ${REDUCE_SECONDS:-420} 2>&1 \
                  && cuprit report small --toolkit 13.0 --out report 2>&1 && cat small/kernel.cu";
    let (seconds, said) = bench.time(script);
    println!("  reduce and report: {seconds:.0} s");
    said.lines().for_each(|line| println!("    {line}"));
}
