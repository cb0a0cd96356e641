// nvcc leaves this intrinsic of two constants to ptxas, and the difference is a tie.
extern "C" __global__ void probe(float* out) { *out = __fsub_rn(20000000.0f, 1.0f); }
