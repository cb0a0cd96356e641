//! How fast a hunt checks code, and where its time goes. With a GPU it also runs its kernels.

use crate::bench::{Bench, target};
use serde_json::Value;
use std::env;

pub fn hunt(bench: &Bench) {
    let time = env::var("CUPRIT_HUNT_FOR").unwrap_or("3m".into());
    let flags = format!("--toolkit 13.5 --arch sm_90 --no-corpus --seed 1 --for {time}");
    let timed = bench.shell(&format!("cuprit hunt {flags} --out finds --json || [ $? = 1 ]"));
    let report: Value = serde_json::from_str(&timed.stdout).unwrap();

    let number = |key: &str| report[key].as_f64().unwrap();
    let share = |key: &str| 100.0 * number(key) / number("thread_seconds");
    let finds = report["finds"].as_array().unwrap().len();
    println!(
        "  {} kernels, {} of them run, and {finds} finds in {:.0} s",
        report["programs"],
        report["programs_run"],
        number("seconds")
    );
    println!("  {:.0} statements a second", number("statements") / number("seconds"));
    println!(
        "  of the threads' time: {:.0} % in the compiler, {:.0} % waiting for launches",
        share("compiler_seconds"),
        share("launch_seconds")
    );
    println!("  finishing finds took {:.0} %, with its builds", share("finishing_seconds"));
    target("85 % in the compiler", share("compiler_seconds") >= 85.0);
}
