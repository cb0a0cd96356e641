format: 1
title: A saturated u32 survives a round trip through float
class: bug
notes: >-
  A float above the range of u32 is clamped to 0xffffffff, which no float holds, so rounding it
  towards zero gives 0xffffff00 (PTX ISA, cvt). The optimised code drops the last two conversions.
launch:
  entry: probe
  block: 4
  args:
    - {type: f32, data: [0, 7.5, 1000000, 1.0e+30]}
    - {type: u32, want: [0, 7, 1000000, 0xffffff00]}
pattern: |
  cvt.round.u32.f32 whole, _
  cvt.rz|rm.f32.u32 rounded, whole
  cvt.round.u32.f32 _, rounded
bug: {wrong_result: true}
workaround: {text: Turn ptxas optimisation off., flavor: ptxas-O0}
