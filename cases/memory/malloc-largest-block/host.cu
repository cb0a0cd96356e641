#include <stdio.h>
#include <stdlib.h>

#include "kernel.cu"

static void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  puts(cudaGetErrorName(error));
  exit(2);
}

int main() {
  const size_t mib = 1 << 20;
  char* block;
  check(cudaMalloc(&block, 1));
  probe<<<1, 1>>>(block, 1);  // Loads the kernel while there is room for it.
  check(cudaFree(block));

  size_t free_bytes, total_bytes;
  check(cudaMemGetInfo(&free_bytes, &total_bytes));
  const size_t least = free_bytes / 10 * 9;
  size_t bytes = free_bytes;
  for (size_t gap = mib;; gap *= 2) {
    cudaError_t error = cudaMalloc(&block, bytes);
    if (error != cudaErrorMemoryAllocation) {
      check(error);
      break;
    }
    cudaGetLastError();
    if (bytes == least) return 1;
    bytes = gap < free_bytes - least ? free_bytes - gap : least;
  }
  printf("largest block: %zu of %zu free MiB\n", bytes / mib, free_bytes / mib);

  char last = 0;
  probe<<<1, 1>>>(block, bytes);
  check(cudaGetLastError());
  check(cudaMemcpy(&last, block + bytes - 1, 1, cudaMemcpyDeviceToHost));
  return last != 42;
}
