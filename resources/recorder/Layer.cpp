// The CUDA runtime that Warpline links a person's program to. Their own nvcc compiles it, so that its types
// and signatures are those of their toolkit. It translates each call, and Warpline does the work.
#include "Clocks.cpp"
#include "Devices.cpp"
#include "Errors.cpp"
#include "Graphs.cpp"
#include "Kernels.cpp"
#include "Memory.cpp"
#include "Nvtx.cpp"
#include "Streams.cpp"
#include "System.cpp"
#include "Threads.cpp"
#include "TimedWaits.cpp"
#include "Transfers.cpp"
