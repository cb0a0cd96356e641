format: 1
title: A search for the largest cudaMalloc ends with a usable block
class: guard
notes: >-
  Valid code. Not all memory that cudaMemGetInfo calls free can be had in one block, so the program
  asks for less and less. Each refusal must be clean, and the block found must hold at least 90% of
  what was free. The search starts from the top, since each block that fits costs 0.5 s on an H200.
needs: {gpu: whole}
