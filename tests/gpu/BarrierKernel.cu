#include "tests/gpu/BarrierKernel.h"

#include "kernels/Watch.cuh"

namespace warpline::test {

/// The highest barrier that a kernel names sets how many each of its blocks holds.
template <int Barriers>
__global__ void holdsBarriers(kernels::BlockLog log)
{
    const kernels::Watch watch(log);
    asm volatile("bar.sync %0;" ::"n"(Barriers - 1));
    __nanosleep(200'000);
    watch.leave();
}

kernels::Entry barrierEntry(int barriers)
{
    return reinterpret_cast<kernels::Entry>(barriers == 4 ? holdsBarriers<4> : holdsBarriers<16>);
}

} // namespace warpline::test
