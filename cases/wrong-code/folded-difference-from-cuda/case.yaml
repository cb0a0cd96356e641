format: 1
title: __fsub_rn of two constants rounds a tie towards zero
class: bug
same_as: wrong-code/folded-difference-rounds-tie-to-odd
notes: >-
  __fsub_rn rounds to the nearest float, and a tie to the even one (Math API, Single Precision
  Intrinsics). So 20000000 - 1 is 20000000, and not 19999998.
launch:
  entry: probe
  args:
    - {type: f32, want: [20000000]}
bug: {wrong_result: true}
workaround: {text: Turn ptxas optimisation off., flavor: ptxas-O0}
