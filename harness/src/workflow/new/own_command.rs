//! Runs the user's own command, to prove that the case is the same build.

use super::capture::{Capture, Measured};
use super::invocation::{Dialect, Invocation};
use super::{Unchecked, signature};
use crate::model::error::Result;
use crate::model::results::Cell;
use crate::model::{
    Arch, Language, Need, Observation, Outcome, Skip, SkipKind, Status, Tool, Version,
};
use crate::run::matrix::Job;
use crate::sys::files;
use crate::sys::process::{Limits, check_interrupt};
use crate::toolchain::compiler::execute::execute;
use crate::toolchain::compiler::recipe::{MODULE, OUT, Plan, Recipe, Step, Tools};
use crate::toolchain::compiler::{clang, diagnose};
use serde::Serialize;
use std::path::Path;

/// How the user's command and the case ended on one toolkit.
#[derive(Debug, Serialize)]
pub struct Comparison {
    pub toolkit: Version,
    /// The command as it was run, with its outputs in a temporary folder.
    pub command: String,
    pub ended: String,
    pub output: String,
    pub case_ended: String,
    pub is_like_the_case: bool,
}

/// A toolkit that cannot express the command leaves it unchecked.
pub(super) fn compare(
    capture: &Capture,
    invocation: &Invocation,
    measured: &Measured,
    toolkit: &Version,
) -> Result<Result<Comparison, Unchecked>> {
    match compare_or_skip(capture, invocation, measured, toolkit) {
        Ok(comparison) => Ok(Ok(comparison)),
        Err(Skip { kind: SkipKind::Unsupported, reason }) => {
            Ok(Err(Unchecked { what: format!("your command on {toolkit}"), why: reason }))
        }
        Err(skip) => {
            check_interrupt()?;
            Err(skip.into())
        }
    }
}

fn compare_or_skip(
    capture: &Capture,
    invocation: &Invocation,
    measured: &Measured,
    toolkit: &Version,
) -> Result<Comparison, Skip> {
    let mut archs = capture.archs_of(invocation, toolkit)?;
    let mut open_arch = None;
    if archs.is_empty() {
        open_arch = Some(most_telling_arch(measured, toolkit)?);
        archs.extend(open_arch);
    }

    // These cells may lie outside the matrix that was asked for.
    let program = measured.case.program.clone();
    let mut job = Job::new(program, toolkit.clone(), invocation.flavor(), archs);
    job.host = capture.lab.filters.hosts.first().cloned();
    let cells = capture.lab.engine(None, capture.lab.method()).measure(&job)?;

    let workshop = capture.lab.builder()?.workshop(&job)?;
    let mut tools = workshop.tools.clone();
    if invocation.command.dialect == Dialect::Nvcc && tools.host.is_none() {
        add_nvcc(&mut tools, capture, &job)?;
    }
    let seen = run(invocation, &Plan { tools: &tools, ..workshop.plan() }, open_arch)?;
    judge(toolkit, seen, &cells)
}

/// The case of a PTX file needs only ptxas, even where the user gave that file to nvcc.
fn add_nvcc(tools: &mut Tools, capture: &Capture, job: &Job) -> Result<(), Skip> {
    let toolkit = capture.lab.toolchain.toolkit(&job.toolkit, Need::Whole)?;
    tools.nvcc = toolkit.nvcc.clone().ok_or_else(|| Skip::unsupported("it has no nvcc"))?;
    tools.host = Some(capture.lab.builder()?.host_compiler(&toolkit, job.host.as_ref())?.path);
    tools.runtime_dir = toolkit.wheel_libraries();
    Ok(())
}

/// For flags that name no arch: one that fails, else one that builds.
fn most_telling_arch(measured: &Measured, toolkit: &Version) -> Result<Arch, Skip> {
    let cells = measured.cells.iter().filter(|cell| cell.key.toolkit == *toolkit);
    let worst = cells.rev().max_by_key(|cell| cell.outcome);
    worst.map(|cell| cell.key.arch).ok_or_else(|| Skip::unsupported("the case has no cell there"))
}

fn run(invocation: &Invocation, plan: &Plan, arch: Option<Arch>) -> Result<Observation, Skip> {
    let mut step = step_of(invocation, plan);
    let flag = if step.tool == Tool::Clang { "--cuda-gpu-arch" } else { "-arch" };
    step.args.extend(arch.map(|arch| format!("{flag}={arch}")));
    let env = invocation.command.env.clone();
    let shown = Recipe {
        dir: Some(invocation.dir.clone()),
        env,
        steps: vec![step.clone()],
        limits: Limits::BeforeStart,
    };

    let command = shown.command();
    let tool = step.tool;
    let recipe = Recipe { steps: vec![started_in(&invocation.dir, step)], ..shown };
    let executed = execute(plan, &recipe, &[])?;
    let seen = match diagnose::observe(plan, &executed, &|| Ok(())) {
        // If the toolkit cannot express the case either, its skipped cells say so.
        Err(Skip { kind: SkipKind::Unsupported, .. }) => Observation {
            status: executed.ending.status,
            tool: Some(tool),
            output: executed.ending.output,
            ..Observation::default()
        },
        observed => observed?,
    };
    Ok(Observation { command, ..seen })
}

/// A recipe runs in the case's folder, and the user's paths start in another.
fn started_in(dir: &Path, step: Step) -> Step {
    let mut args = vec!["-c".to_owned(), r#"cd "$0" && exec "$@""#.to_owned()];
    args.extend([dir, &step.program].map(|path| path.display().to_string()));
    args.extend(step.args);
    Step { program: "/bin/sh".into(), args, ..step }
}

/// The user's words, with the tools under test and with the outputs in a temporary folder.
fn step_of(invocation: &Invocation, plan: &Plan) -> Step {
    let tools = plan.tools;
    let mut args = invocation.command.words.clone();
    if invocation.command.dialect == Dialect::Clang {
        args.extend(clang::toolkit_flags(tools));
        args.extend(["-o".to_owned(), format!("{OUT}/output")]);
        let program = tools.host.clone().unwrap_or_default();
        return Step { tool: Tool::Clang, program, args, links: false };
    }
    if invocation.command.dialect == Dialect::Ptxas {
        args.extend(["-o".to_owned(), format!("{OUT}/{MODULE}")]);
        return Step { tool: Tool::Ptxas, program: tools.ptxas.clone(), args, links: false };
    }

    // A whole CUDA install has these parts where nvcc looks by itself.
    args.extend(tools.includes.iter().map(|dir| format!("-I{}", dir.display())));
    args.extend(tools.runtime_dir.iter().map(|dir| format!("-L{}", dir.display())));
    for library in &tools.libraries {
        let name = files::name(library);
        args.retain(|word| !is_flag_for(word, &name));
        args.push(format!("-Xlinker={}", library.display()));
    }

    args.extend(tools.host.iter().map(|host| format!("-ccbin={}", host.display())));
    args.extend(["-odir".to_owned(), OUT.to_owned()]);
    if invocation.command.ignores_output_folder {
        args.extend(["-o".to_owned(), format!("{OUT}/linked")]);
    }
    let tool = if invocation.language() == Language::Ptx { Tool::Ptxas } else { Tool::Nvcc };
    Step { tool, program: tools.nvcc.clone(), args, links: false }
}

fn is_flag_for(word: &str, library_file: &str) -> bool {
    word.strip_prefix("-l").is_some_and(|name| library_file.starts_with(&format!("lib{name}.so")))
}

/// The command builds all archs at once and stops at its first failure, which one cell must show.
fn judge(toolkit: &Version, seen: Observation, cells: &[Cell]) -> Result<Comparison, Skip> {
    let failed: Vec<_> = cells.iter().filter(|cell| cell.outcome > Outcome::Ok).collect();
    let shows_it = |cell: &&&Cell| signature::of(cell).is_some_and(|entry| entry.matches(&seen));
    let same = failed.iter().find(shows_it);
    if same.is_none()
        && let Some(skipped) = cells.iter().find(|cell| cell.outcome == Outcome::Skipped)
    {
        let kind = skipped.skip.unwrap_or(SkipKind::Unsupported);
        return Err(Skip::new(kind, skipped.reason.clone().unwrap_or_default()));
    }

    let detail = same.or(failed.first()).and_then(|cell| cell.detail.as_ref());
    let success = Observation::default().summary();
    Ok(Comparison {
        toolkit: toolkit.clone(),
        is_like_the_case: same.is_some() || failed.is_empty() && seen.status == Status::SUCCESS,
        case_ended: detail.map_or(success, |detail| detail.summary.clone()),
        ended: seen.summary(),
        command: seen.command,
        output: seen.output,
    })
}
