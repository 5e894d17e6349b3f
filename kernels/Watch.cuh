#pragma once

#include "kernels/BlockLog.h"

namespace warpline::kernels {

/// Notes a block's stay on its SM. Every thread makes one, and calls leave().
class Watch {
public:
    __device__ explicit Watch(const BlockLog& log) : m_log(log)
    {
        if (threadIdx.x != 0)
            return;
        m_start = now();
        // Nothing waits for this answer until the block's end.
        m_othersResident = atomicAdd(&tally().resident, 1);
    }

    __device__ void leave() const
    {
        __syncthreads();
        if (threadIdx.x != 0)
            return;
        SmTally& own = tally();
        atomicMax(&own.maxResident, m_othersResident + 1);
        atomicAdd(&own.resident, -1);
        const unsigned long long end = now();
        atomicAdd(&own.blockTime, end - m_start);
        atomicMax(&own.invertedFirstStart, ~m_start);
        atomicMax(&own.lastEnd, end);
        const auto number = static_cast<unsigned>(m_log.firstBlock + blockIdx.x);
        if (number % m_log.every == 0)
            m_log.blocks[number / m_log.every] = {m_start, end, smId(), m_log.parent};
    }

private:
    __device__ static unsigned long long now()
    {
        unsigned long long time = 0;
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time)::"memory");
        return time;
    }

    __device__ static unsigned smId()
    {
        unsigned id = 0;
        asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
        return id % maxSmIds;
    }

    __device__ SmTally& tally() const { return m_log.sms[smId()]; }

    const BlockLog& m_log;
    unsigned long long m_start = 0;
    int m_othersResident = 0;
};

} // namespace warpline::kernels
