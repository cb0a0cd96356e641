format: 1
title: A pack overwrites the low word of a long that is still needed
class: bug
notes: >-
  Packing two shorts changes neither of them (PTX ISA, mov). The optimised code packs into the
  register of the long's low word, and then stores that register as the low word.
launch:
  entry: probe
  block: 2
  args:
    - {type: u64, data: [0x12345678, 0x1000000ff]}
    - {type: u16, data: [0xabcd, 7]}
    - {type: u32, data: [0xffffffff, 0xffffffff]}
    - {type: u32, want: [0x12345678, 0xff]}
    - {type: u32, want: [0xabcd5678, 0x700fe]}
pattern: |
  mov.b64 {low, _}, _
  cvt.u16|s16.u32|s32 least, low
  mov.b32 packed, {least, _}
  and.b32 masked, packed, _
  xor.b32 _, masked, _
bug: {wrong_result: true}
workaround: {text: Turn ptxas optimisation off., flavor: ptxas-O0}
