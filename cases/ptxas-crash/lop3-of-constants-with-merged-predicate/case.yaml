format: 1
title: ptxas crashes on a lop3.and of constants whose result is converted
class: bug
notes: >-
  lop3 may also set a predicate, and the table 0xf0 gives its first operand (PTX ISA, lop3). Those
  bits are the float 3. The predicate is false on both paths, which ptxas can know. Some releases
  do not crash, and store 0.
needs: {toolkit: "12.2.."}
launch:
  entry: probe
  args:
    - {type: u32, value: 1}
    - {type: i32, want: [3]}
bug:
  - {tool: ptxas, message: C7907}
  - {tool: ptxas, signal: SIGSEGV}
  - {wrong_result: true}
workaround: {text: Turn ptxas optimisation off., flavor: ptxas-O0}
