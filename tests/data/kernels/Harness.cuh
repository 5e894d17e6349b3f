#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

// The programs of this folder take two optional arguments: how often each kernel is launched, and a power of
// two by which the sides of its problem are divided. A kernel's template argument only gives it a name of its
// own for each size, unless the kernel uses it.
static int launches = 1;
static int shrink = 1;

#define REPEAT for (int launch = 0; launch < launches; ++launch)

constexpr int k = 1024;
constexpr int m = 1024 * 1024;

inline void readArguments(int argc, char** argv)
{
    if (argc > 1)
        launches = std::atoi(argv[1]);
    if (argc > 2)
        shrink = std::atoi(argv[2]);
}

inline int side(int n)
{
    return n / shrink;
}

inline int length(int n)
{
    return n / shrink / shrink;
}

inline int blocksFor(int n, int threads)
{
    return (n + threads - 1) / threads;
}

inline dim3 tilesFor(int n, int tile)
{
    return dim3(blocksFor(n, tile), blocksFor(n, tile));
}

__host__ __device__ inline unsigned scramble(unsigned x)
{
    x = (x ^ (x >> 15)) * 2654435761u;
    x = (x ^ (x >> 13)) * 2246822519u;
    return x ^ (x >> 16);
}

template <class T>
T* zeros(size_t count)
{
    T* array = nullptr;
    cudaMalloc(&array, count * sizeof(T));
    cudaMemset(array, 0, count * sizeof(T));
    return array;
}

template <class T, class Function>
T* uploaded(int count, Function valueAt)
{
    std::vector<T> values(count);
    T* value = values.data();
    for (int i = 0; i < count; ++i)
        value[i] = valueAt(i);
    T* array = nullptr;
    cudaMalloc(&array, count * sizeof(T));
    cudaMemcpy(array, value, count * sizeof(T), cudaMemcpyHostToDevice);
    return array;
}

inline int finish()
{
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess)
        error = cudaDeviceSynchronize();
    std::printf("%s\n", cudaGetErrorString(error));
    return error == cudaSuccess ? 0 : 1;
}
