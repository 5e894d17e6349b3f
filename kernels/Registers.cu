__device__ float heldValues[128]; // NOLINT(modernize-avoid-c-arrays)

/// A kernel gets the registers that its hungriest path needs. This path keeps that many values live, and no
/// launch takes it, so the registers are really used while the kernel's work stays the same.
template <int Registers>
__device__ __forceinline__ bool holdsRegisters()
{
    if constexpr (Registers == 0) {
        return false;
    } else {
        if (gridDim.z == 1)
            return false;
        constexpr int count = Registers - 8;
        volatile float* source = heldValues;
        float values[count]; // NOLINT(modernize-avoid-c-arrays)
#pragma unroll
        for (int i = 0; i < count; ++i)
            values[i] = source[(threadIdx.x + i) % 128];
#pragma unroll 1
        for (unsigned round = 0; round < gridDim.z; ++round) {
#pragma unroll
            for (int i = 0; i < count; ++i)
                values[i] = fmaf(values[i], values[(i + 1) % count], addStep);
        }
#pragma unroll
        for (int i = 0; i < count; ++i)
            source[i] = values[i];
        return true;
    }
}
