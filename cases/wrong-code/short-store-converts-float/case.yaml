format: 1
title: A 16-bit store of a float's register converts its value
class: bug
notes: >-
  A store from a wider .b32 register takes its low bits (PTX ISA, Operand Size Exceeding
  Instruction-Type Size). At every level ptxas converts the float to an integer instead.
launch:
  entry: probe
  block: 3
  args:
    - {type: u32, data: [0, 0x3f800000, 0x42281234]}
    - {type: u16, want: [0, 0, 0x1234]}
pattern: |
  add|sub|mul.round.f32 value, _, _
  st.global.u8|u16 _, value
bug: {wrong_result: true}
workaround: {text: Unpack the low half with mov first., kernel: workaround.ptx}
