/// A cell's temperature after a step. The plate repeats one tile, over which a hot and a cold spot move.
static inline __host__ __device__ float nextTemperature(float own, float neighbours, int x, int y, int step)
{
    const auto isInSpot = [&](int shift) {
        const int dx = ((x - step / 4 + shift) & (tileSide - 1)) - tileSide / 2;
        const int dy = ((y - step / 7 + shift) & (tileSide - 1)) - tileSide / 2;
        return dx * dx + dy * dy < 40;
    };
    if (isInSpot(0))
        return 120;
    if (isInSpot(tileSide / 2))
        return 4;
    // Both products are exact, so the CPU and the GPU round alike.
    return step == 0 ? 40 : 0.5F * own + 0.125F * neighbours;
}

#ifdef __CUDACC__
/// One step of a five-point stencil, on a plate whose edges wrap around.
__global__ void heatStep(const float* in, float* out, int width, int height, int step)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    const int x = static_cast<int>(i % width);
    const int y = static_cast<int>(i / width);
    if (y >= height)
        return;
    const float left = in[y * width + (x == 0 ? width : x) - 1];
    const float right = in[y * width + (x + 1 == width ? 0 : x + 1)];
    const float up = in[((y == 0 ? height : y) - 1) * width + x];
    const float down = in[(y + 1 == height ? 0 : y + 1) * width + x];
    out[i] = nextTemperature(in[i], (left + right) + (up + down), x, y, step);
}
#endif
