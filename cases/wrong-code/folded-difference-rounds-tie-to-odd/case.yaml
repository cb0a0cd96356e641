format: 1
title: A difference of two float constants rounds a tie towards zero
class: bug
notes: >-
  With .rn, a tie goes to the even neighbour (PTX ISA, sub), so 20000000 - 1 is 20000000. ptxas works
  it out while it compiles, and gets 19999998. A sum of constants with opposite signs goes wrong too.
  In 13.5, a result is right if it is no tie, or if its exponent is below the larger operand's.
launch:
  entry: probe
  args:
    - {type: f32, want: [20000000]}
pattern: |
  add|sub.rn.f32 _, const, const
bug: {wrong_result: true}
workaround: {text: Turn ptxas optimisation off., flavor: ptxas-O0}
