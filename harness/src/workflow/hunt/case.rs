//! Writes a minimal kernel as a case.

use super::bench::{Bench, MEMORY_MIB};
use super::dialect::Dialect;
use super::failure::{Extent, Failure};
use super::measure::Confirmed;
use super::symptom::Symptom;
use crate::corpus::Draft;
use crate::model::error::Result;
use crate::model::{CaseId, Flavor, FlavorPart, Tool};
use crate::ptx::generate::{Kernel, Numbers, Parameter, Purpose, Trial};
use crate::ptx::pattern::Pattern;
use crate::run::matrix::DEFAULT_ARCHS;
use itertools::Itertools;
use lazy_regex::regex_replace_all;

const ENTRY: &str = "probe";
/// A case that hangs has the time limit of a module with so many kernels.
const KERNELS_OF_TIMEOUT: usize = 16;
const LONGEST_NAME: usize = 60;
/// A title names up to so many instructions.
const LONGEST_SUMMARY: usize = 5;

pub enum Workaround {
    Level(u8),
    HiddenOperands,
}

pub struct Find<'a> {
    pub bench: Bench<'a>,
    pub kernel: Kernel,
    pub symptom: Symptom,
    /// For wrong code.
    pub trial: Option<Trial>,
    /// In the names of the generator's forms. A long kernel has none.
    pub trigger: Option<Pattern>,
    /// Those of the variations that fail too, and that one pattern cannot take in.
    pub other_triggers: Vec<Pattern>,
}

pub fn level_flavor(level: u8) -> Flavor {
    FlavorPart::PtxasLevel(level).into()
}

impl Find<'_> {
    pub fn widen(&mut self, variation: Pattern) {
        for trigger in self.trigger.iter_mut().chain(&mut self.other_triggers) {
            if let Some(wider) = trigger.widened(&variation) {
                *trigger = wider;
                return;
            }
        }
        self.other_triggers.push(variation);
    }

    /// A variation changes one step. What it showed for that step is taken to hold beside the others too.
    pub fn triggers(&self) -> Vec<Pattern> {
        let Some(first) = &self.trigger else { return Vec::new() };
        let others = self.other_triggers.iter().map(|other| other.crossed_with(first));
        [first.clone()].into_iter().chain(others).collect()
    }

    fn summary(&self) -> String {
        match &self.trigger {
            Some(pattern) if pattern.instructions() <= LONGEST_SUMMARY => pattern.summary(),
            _ => {
                let steps = self.kernel.steps();
                let families = steps.iter().map(|step| step.form.family).unique().take(3);
                format!("a kernel with {}", families.chain(["more"]).join(" and "))
            }
        }
    }

    pub fn title(&self) -> String {
        let charge = self.symptom.charge(self.bench.dialect.compiler());
        format!("{charge} {}", self.summary().replace(" feeds ", " feeding "))
    }

    /// Such as `cnot-feeds-cvt-sat`: the summary without its types.
    pub fn name(&self) -> String {
        let summary = self.summary().to_lowercase();
        let untyped = regex_replace_all!(r"\.(pred|b?[bsuf]\d+(x2)?)\b", &summary, "");
        let mut name = String::new();
        for word in untyped.split(|letter: char| !letter.is_ascii_alphanumeric()) {
            if name.len() + word.len() < LONGEST_NAME && !word.is_empty() {
                name = format!("{name}-{word}");
            }
        }
        name.trim_start_matches('-').to_owned()
    }

    fn text(&self, kernel: &Kernel) -> String {
        let dialect = &self.bench.dialect;
        format!(
            "// {}.\n{}{}",
            self.title(),
            dialect.header(self.bench.arch),
            dialect.print(kernel, ENTRY)
        )
    }

    /// The failure as ptxas meets it, with no fuel in its loops.
    pub fn in_ptx(&self) -> Result<Failure> {
        let source = self.text(&Kernel { purpose: Purpose::Build, ..self.kernel.clone() });
        let dialect = &self.bench.dialect;
        let ptx = match dialect {
            Dialect::Ptx { .. } => source,
            Dialect::Cuda { .. } => {
                self.bench.compile(&source, dialect.seconds_to_build(1))?.ptx.unwrap_or_default()
            }
        };
        Ok(Failure::new(self.symptom.clone(), &ptx))
    }

    /// The first is that of its case. They are PTX, so a find in C++ has one only if ptxas is at fault.
    pub fn patterns(&self, in_ptx: &Failure, extent: &Extent) -> Vec<Pattern> {
        let ptxas_stops = matches!(self.symptom, Symptom::Stops { tool: Tool::Ptxas, .. });
        match self.bench.dialect {
            Dialect::Ptx { .. } => self.triggers(),
            Dialect::Cuda { .. } if ptxas_stops || extent.good_level().is_some() => {
                Vec::from_iter(in_ptx.trigger.clone())
            }
            Dialect::Cuda { .. } => Vec::new(),
        }
    }

    /// What is measured.
    pub fn draft(&self, workaround: Option<&Workaround>) -> Draft {
        let mut draft = Draft::new(&self.title());
        self.describe(&mut draft, workaround);
        draft
    }

    /// The same with notes, which is what is written.
    pub fn case(&self, confirmed: &Confirmed, known_as: Option<&CaseId>) -> Draft {
        let mut draft = Draft::new(&self.title());
        let notes = textwrap::fill(&self.notes(&confirmed.extent, known_as), 96);
        draft.set_yaml("notes", &format!(">-\n{}", textwrap::indent(&notes, "  ")));
        self.describe(&mut draft, confirmed.workaround.as_ref());
        draft
    }

    fn notes(&self, extent: &Extent, known_as: Option<&CaseId>) -> String {
        let Bench { toolkit, arch, dialect, .. } = &self.bench;
        let mut notes = vec![format!("Found by cuprit hunt with {toolkit} for {arch}.")];
        if !extent.levels.is_empty() {
            let levels = extent.levels.iter().map(|level| format!("-O{level}")).join(", ");
            notes.push(format!("It fails with ptxas at {levels}."));
        }
        notes.push(match self.symptom {
            Symptom::WrongCode => format!("The values of `want` are from {}.", dialect.oracle()),
            _ => "The kernel is only built, and may make no sense at run time.".into(),
        });
        notes.extend(known_as.map(|known| format!("It looks like {known}.")));
        notes.join(" ")
    }

    fn describe(&self, draft: &mut Draft, workaround: Option<&Workaround>) {
        let dialect = &self.bench.dialect;
        draft.put(dialect.file(), self.text(&self.kernel));
        self.pin_matrix(draft);
        if self.symptom.is_slow() {
            draft.set("timeout", dialect.seconds_to_build(KERNELS_OF_TIMEOUT) as u32);
            draft.set("memory", MEMORY_MIB);
        }
        if let Some(trial) = &self.trial {
            draft.set_yaml("launch", &launch(trial));
        }
        draft.set_yaml("bug", &self.symptom.entry());

        match workaround {
            Some(Workaround::Level(level)) => {
                let flavor = level_flavor(*level);
                draft.set_yaml(
                    "workaround",
                    &format!("{{text: Build with -Xptxas -O{level}., flavor: {flavor}}}"),
                );
            }
            Some(Workaround::HiddenOperands) => {
                let text = "Pass the operands through volatile memory.";
                let file = dialect.file().replace("kernel", "workaround");
                draft.set_yaml("workaround", &format!("{{text: {text}, kernel: {file}}}"));
                draft.put(file, self.text(&self.kernel.with_hidden_operands()));
            }
            None => {}
        }
    }

    /// So that a plain `cuprit run` has the cell that shows the bug.
    fn pin_matrix(&self, draft: &mut Draft) {
        let mut pins = Vec::new();
        if !DEFAULT_ARCHS.contains(&self.bench.arch) {
            pins.push(format!("arch: {}", self.bench.arch));
        }
        if self.bench.flavor != Flavor::release() {
            pins.push(format!("flavor: {}", self.bench.flavor));
        }
        if !pins.is_empty() {
            draft.set_yaml("matrix", &format!("{{{}}}", pins.join(", ")));
        }
    }
}

fn launch(trial: &Trial) -> String {
    let mut yaml = format!("\n  entry: {ENTRY}\n  block: {}\n  args:", trial.kernel.threads);
    for numbers in &trial.arguments {
        yaml += &format!(
            "\n    - {{type: u{}, {}}}",
            8 * numbers.element_bytes,
            contents(trial, numbers)
        );
    }
    yaml
}

fn contents(trial: &Trial, numbers: &Numbers) -> String {
    let number = |value: u64| if value < 100 { value.to_string() } else { format!("{value:#x}") };
    let list = |values: Vec<u64>| {
        let items = values.into_iter().map(number).join(", ");
        textwrap::fill(&items, 76).replace('\n', "\n        ")
    };
    match numbers.parameter {
        Parameter::Uniform(_) => format!("value: {}", number(numbers.values[0])),
        Parameter::Out => {
            format!("want: [{}]", list(trial.want.iter().flatten().copied().collect()))
        }
        _ => format!("data: [{}]", list(numbers.values.clone())),
    }
}
