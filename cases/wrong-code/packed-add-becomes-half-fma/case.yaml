format: 1
title: add.s16x2 becomes a half fma when a max with zero follows
class: bug
notes: >-
  Any instruction may read a .b32 register as a type of that size (PTX ISA, Type Information for
  Instructions and Operands). Adding 0x400 to the bits of these halves doubles them, and max keeps
  the positive ones. ptxas merges the integer add and the max into one half fma with .relu.
  half-fma-loses-ftz-to-relu is another fault of that merge.
launch:
  entry: probe
  block: 3
  args:
    - {type: u32, data: [0x3c003c00, 0x42004000, 0xbc003800]}
    - {type: u32, data: [0x4000400, 0x4000400, 0x4000400]}
    - {type: u32, want: [0x40004000, 0x46004400, 0x3c00]}
pattern: |
  add.s16x2|u16x2 sum, _, _
  max.NaN.f16x2|bf16x2 _, sum, 0
bug: {wrong_result: true}
workaround: {text: Turn ptxas optimisation off., flavor: ptxas-O0}
