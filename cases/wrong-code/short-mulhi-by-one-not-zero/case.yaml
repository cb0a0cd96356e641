format: 1
title: mul.hi.u16 by one gives its operand when a conversion to double follows
class: bug
same_as: wrong-code/upper-half-of-zero-extension-not-zero
notes: >-
  The upper half of a short times one is 0 (PTX ISA, mul), which is also a zero as a half. The
  optimised code converts the operand. Unpacking the zero-extended short gives the same code.
launch:
  entry: probe
  block: 3
  args:
    - {type: u16, data: [0, 0x3c00, 0x4200]}
    - {type: f64, want: [0, 0, 0]}
pattern: |
  mul.hi.u16 high, _, 1
  cvt.f64.f16|bf16 _, high
bug: {wrong_result: true}
workaround: {text: Turn ptxas optimisation off., flavor: ptxas-O0}
