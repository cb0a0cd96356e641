//! The frame of a PTX function: it declares and sets up what the body mentions, and no more.

use super::Names;
use std::collections::HashSet;

/// A name that forms may use.
struct Fixture {
    name: &'static str,
    declaration: &'static str,
    setup: &'static str,
}

const fn fixture(name: &'static str, declaration: &'static str, setup: &'static str) -> Fixture {
    Fixture { name, declaration, setup }
}

/// The setup of each may mention those before it.
const FIXTURES: [Fixture; 9] = [
    fixture("flag", ".reg .pred flag", ""),
    fixture("word", ".reg .b32 word", ""),
    fixture("wide", ".reg .b64 wide", ""),
    fixture("tile_at", ".reg .b32 tile_at", ""),
    fixture("local_at", ".reg .b64 local_at", ""),
    fixture("lane", ".reg .b32 lane", "mov.u32 lane, %tid.x"),
    fixture(
        "own",
        ".local .align 16 .b8 own[16]",
        "st.local.v4.u32 [own], {lane, -2, 0x8070f0e0, 3}",
    ),
    fixture("tile", ".shared .align 16 .b8 tile[1024]", ""),
    fixture(
        "shared_at",
        ".reg .b32 shared_at",
        "mov.u32 shared_at, tile; mad.lo.u32 shared_at, lane, 32, shared_at; \
         st.shared.v4.u32 [shared_at], {lane, -2, 0x8070f0e0, 3}",
    ),
];

#[derive(Default)]
pub struct Code {
    pub lines: Vec<String>,
}

impl Code {
    /// Takes instructions that are separated by semicolons, and gives each a line.
    pub fn emit(&mut self, instructions: &str) {
        self.emit_guarded("", instructions);
    }

    /// The same, with a guard before each.
    pub fn emit_guarded(&mut self, guard: &str, instructions: &str) {
        for instruction in instructions.split_terminator(';') {
            self.lines.push([guard, instruction.trim_start(), ";"].concat());
        }
    }

    pub fn label(&mut self, name: &str) {
        self.lines.push(format!("{name}:"));
    }

    /// The names that its instructions use as operands, other than those of numbered registers.
    pub fn mentions(&self) -> HashSet<&str> {
        let operands = self.lines.iter().filter_map(|line| Some(line.split_once(' ')?.1));
        let is_between_names =
            |letter| matches!(letter, ' ' | ',' | ';' | '[' | ']' | '{' | '}' | '+' | '@' | '!');
        let words = operands.flat_map(|text| text.split(is_between_names));
        words.filter(|word| word.starts_with(|first: char| first.is_ascii_lowercase())).collect()
    }

    fn fixtures(&self) -> Vec<&'static Fixture> {
        let mut mentioned = self.mentions();
        for fixture in FIXTURES.iter().rev() {
            if mentioned.contains(fixture.name) {
                mentioned.extend(fixture.setup.split([' ', ',', ';', '{']));
            }
        }
        FIXTURES.iter().filter(|fixture| mentioned.contains(fixture.name)).collect()
    }

    pub fn into_function(self, signature: &str, names: &Names) -> String {
        let mut start = Self::default();
        for (&bits, count) in &names.counts {
            let kind = if bits == 1 { "pred".to_owned() } else { format!("b{bits}") };
            start.emit(&format!(".reg .{kind} {}<{count}>", names.stem(bits)));
        }
        let fixtures = self.fixtures();
        for fixture in &fixtures {
            start.emit(fixture.declaration);
        }
        let (declarations, body): (Vec<_>, Vec<_>) =
            self.lines.into_iter().partition(|line| line.starts_with(".reg "));
        start.lines.extend(declarations);
        for fixture in &fixtures {
            start.emit(fixture.setup);
        }

        let mut text = format!("{signature}\n{{\n");
        for line in start.lines.iter().chain(&body) {
            let indent = if line.ends_with(':') { "" } else { "  " };
            text.extend([indent, line, "\n"]);
        }
        text + "  ret;\n}\n"
    }
}
