format: 1
title: An and is dropped before a bfi.b32 with a length of 64
class: bug
notes: >-
  A length may be up to 255, and the field stops at bit 31 (PTX ISA, bfi). The optimised code never
  applies the mask. The length is right here, unlike in bfi-length-wraps-at-32.
launch:
  entry: probe
  block: 4
  args:
    - {type: u32, data: [0, 1, 0xfe, 0xff]}
    - {type: u32, data: [0, 0, 0x12345678, 0x12345678]}
    - {type: u32, want: [0, 0x1000000, 0x345678, 0x1345678]}
pattern: |
  and.b32 bit, _, 1
  bfi.b32 _, bit, _, 1..31, 64|65
bug: {wrong_result: true}
workaround: {text: Turn ptxas optimisation off., flavor: ptxas-O0}
