//! The `cuprit` command, end to end, with real toolkits that pip installs.
//!
//! The ignored tests also need micromamba or Debian packages; `.ci/run` runs them.

mod advice;
mod bisect;
mod blame;
mod cache;
mod ci;
mod compilers;
mod data;
mod devices;
mod explain;
mod faults;
mod formats;
mod golden;
mod gpu;
#[path = "../fixtures/haystack/mod.rs"]
mod haystack;
mod hunt;
mod input;
mod interface;
mod knowledge;
mod layout;
mod libtest;
mod limits;
mod live;
mod merge;
mod new;
mod on_a_gpu;
mod packs;
mod processes;
mod real_logs;
mod reduce;
mod reference;
mod report;
mod resume;
mod scan;
mod staleness;
mod support;
mod toolkits;
mod upgrade;
mod verdicts;
mod watch;
mod watch_on_a_gpu;
mod workflow;
mod wrappers;
