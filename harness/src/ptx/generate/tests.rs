use super::*;
use crate::ptx::Module;
use crate::ptx::pattern::{Graph, Pattern};
use strum::IntoEnumIterator;

fn generator() -> Generator {
    Generator::new(Catalog::ptx(), None)
}

fn text(kernel: &Kernel) -> String {
    ptx::print(kernel, "probe").text
}

#[test]
fn a_seed_gives_the_same_kernel_again() {
    let generator = generator();
    let kernel = |seed| text(&generator.kernel(&mut Rng::with_seed(seed), Purpose::Run));
    assert_eq!(kernel(1), kernel(1));
    assert_ne!(kernel(1), kernel(2));
}

#[test]
fn most_kernels_have_a_defined_result_and_none_leaves_its_memory() {
    let generator = generator();
    let mut random = Rng::with_seed(1);
    let mut slots = Vec::new();
    for _ in 0..150 {
        let kernel = generator.kernel(&mut random, Purpose::Run);
        match Trial::interpreted(kernel.clone(), "probe") {
            Ok(trial) => slots.extend(trial.want),
            Err(stop) => {
                assert!(stop.to_string().contains("undefined"), "{stop}\n{}", text(&kernel))
            }
        }
    }
    let defined = slots.iter().flatten().count();
    assert!(slots.len() > 10_000 && defined * 4 > slots.len() * 3, "{defined} of {}", slots.len());
}

#[test]
fn a_kernel_that_is_only_built_cannot_become_a_trial() {
    let kernel = generator().kernel(&mut Rng::with_seed(1), Purpose::Build);
    assert!(Trial::interpreted(kernel, "probe").is_err());
}

#[test]
fn hiding_operands_keeps_the_results_and_simplifying_keeps_the_kernel_valid() {
    let generator = generator();
    let mut random = Rng::with_seed(2);
    for trial in (0..4).filter_map(|_| {
        Trial::interpreted(generator.kernel(&mut random, Purpose::Run), "probe").ok()
    }) {
        let hidden = Trial::interpreted(trial.kernel.with_hidden_operands(), "probe").unwrap();
        assert_eq!(hidden.want, trial.want);

        let all = Trial::interpreted(trial.kernel.storing_everything(), "probe").unwrap();
        let mut part = trial.kernel.with_outputs(trial.kernel.outputs[..2].to_vec());
        part.tidy(|register| all.stored(register));
        for stage in Stage::iter() {
            for simpler in part.simplifications(stage, &|register| all.stored(register)) {
                assert!(simpler.size() < part.size());
                if let Err(stop) = Trial::interpreted(simpler, "probe") {
                    assert!(stop.to_string().contains("undefined"), "{stop}");
                }
            }
        }
    }
}

#[test]
fn a_substituted_step_keeps_its_place_in_the_flow() {
    let catalog = Catalog::ptx();
    let form = |text: &str| catalog.forms(Purpose::Run).find(|form| form.text == text).unwrap();
    let mut random = Rng::with_seed(1);
    let mut kernel = alone(&mut random, form("not.b32"));
    let mut second = Step::on_new_registers(form("popc.b32"));
    second.operands = vec![Value::Register(kernel.outputs[0])];
    second.results = vec![Register { id: 9, bits: 32 }];
    kernel.outputs.clone_from(&second.results);
    kernel.body.push(Statement::Step(second));

    let groups = kernel.substitutions(1, &mut random, &catalog);
    assert!(groups.len() > 20);
    for substituted in groups.concat() {
        assert_eq!(substituted.steps()[0].form.text, "not.b32", "{}", text(&substituted));
    }
}

#[test]
fn steering_takes_a_pattern_out_and_leaves_the_rest() {
    let generator = generator();
    let pattern: Pattern = "add|sub.int a, _, _\n*.int _, a, _".parse().unwrap();
    let shows = |kernel: &Kernel| {
        let module = Module::parse(&text(kernel));
        module.functions().any(|function| pattern.find(&Graph::of(function)).is_some())
    };

    let mut random = Rng::with_seed(3);
    let kernels: Vec<_> =
        (0..30).map(|_| generator.kernel(&mut random, Purpose::Run)).filter(shows).collect();
    let steer = |kernel| steer(&mut random, kernel, std::slice::from_ref(&pattern));
    let steered: Vec<_> = kernels.into_iter().filter_map(steer).collect();
    assert!(steered.len() >= 5 && !steered.iter().any(shows));
    assert!(steered.iter().all(|kernel| kernel.steps().len() > 5));
}

#[test]
fn kernels_like_a_module_use_its_instructions_and_constants() {
    let module = Module::parse(
        ".entry own() { .reg .b32 x; xor.b32 x, x, 0x5bd1e995; popc.b32 x, x; clmad.lo.u64 x, x, x, x; }",
    );
    let catalog = Catalog::ptx();
    let likeness = Likeness::of(&module, &catalog);
    let kernel = Generator::new(catalog, likeness).kernel(&mut Rng::with_seed(1), Purpose::Run);

    assert!(
        kernel
            .steps()
            .iter()
            .all(|step| ["xor.b32", "popc.b32"].contains(&step.form.text.as_str()))
    );
    assert!(text(&kernel).contains("0x5bd1e995"));
    assert!(Likeness::of(&Module::parse(".entry own() { ret; }"), &Catalog::ptx()).is_none());
}
