// The device code that caller.cu needs.
__device__ int factor = 6;

__device__ int scaled(int value)
{
    return value * factor;
}
