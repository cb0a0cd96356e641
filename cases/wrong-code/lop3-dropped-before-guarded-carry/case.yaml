format: 1
title: A lop3 is dropped when its test guards a carry chain
class: bug
notes: >-
  Any table may be used (PTX ISA, lop3). Both adds have one guard, so addc reads only the carry that
  add.cc has set. The optimised code has no lop3, and reads a register and a predicate that it never
  computes in its place.
launch:
  entry: probe
  block: 4
  args:
    - {type: u32, data: [0, 0x100, 0, 0xffffffff]}
    - {type: u32, data: [0, 0, 7, 1]}
    - {type: u32, data: [0x10000, 0, 0, 0xfffffffe]}
    - {type: u32, want: [0x10000, 0x100, 7, 0]}
pattern: |
  lop3.b32 bits, _, _, _, const
  setp.eq.u32|s32 is_zero, bits, 0
  @is_zero add|sub.cc.s32|u32 _, _, _
  @is_zero addc|subc.s32|u32 bits, _, _
bug: {wrong_result: true}
workaround: {text: Turn ptxas optimisation off., flavor: ptxas-O0}
