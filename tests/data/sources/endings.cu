// Copies a buffer and launches a kernel, and then ends in the way that its first argument names.
// clang-format off
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <stdexcept>

extern "C" int cublasCreate_v2(void**);

__global__ void twice(int* values)
{
    values[threadIdx.x] *= 2;
}

__global__ void waitForever(volatile int* values)
{
    while (values[0] == 0) {
    }
}

__global__ void missBarrier(int* values)
{
    if (threadIdx.x < 32)
        asm volatile("bar.sync 1, 64;");
    else
        asm volatile("bar.sync 2, 64;");
    values[threadIdx.x] = 1;
}

int descend(volatile int* depth)
{
    volatile int room[1024] = {*depth};
    return *depth < 0 ? 0 : descend(room) + room[1];
}

void* exitWithSeven(void*)
{
    exit(7);
}

void* printLater(void*)
{
    usleep(50000);
    printf(" later");
    return nullptr;
}

int main(int argc, char** argv)
{
    const auto is = [&](const char* name) { return argc > 1 && strcmp(argv[1], name) == 0; };
    if (is("idle"))
        return 0;
    int host[64] = {0, 21};
    int* values = nullptr;
    cudaMalloc(&values, sizeof host);
    cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice);
    twice<<<1, 64>>>(values);
    cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
    printf("answer %d\n", host[1]);
    fprintf(stderr, "\"warning\" {\n");
    printf("last");

    volatile int zero = 0;
    pthread_t thread;
    if (is("fail"))
        return 3;
    if (is("null"))
        *static_cast<volatile int*>(nullptr) = 1; // null
    if (is("divide"))
        return argc / zero; // divide
    if (is("assert"))
        assert(zero == 1); // assert
    if (is("throw"))
        throw std::runtime_error("no"); // throw
    if (is("bad-alloc"))
        throw std::bad_alloc(); // bad-alloc
    if (is("recurse"))
        return descend(&zero);
    if (is("thread-exit") && pthread_create(&thread, nullptr, exitWithSeven, nullptr) == 0)
        pthread_join(thread, nullptr);
    if (is("main-exit") && pthread_create(&thread, nullptr, printLater, nullptr) == 0)
        pthread_exit(nullptr);
    if (is("raw-exit"))
        _exit(4);
    while (argc > 1 && argv[1][0] == 'h') {} // host-loop
    if (is("kernel-loop"))
        waitForever<<<1, 1>>>(values); // kernel-loop
    if (is("barrier"))
        missBarrier<<<1, 64>>>(values);
    if (is("cublas"))
        cublasCreate_v2(nullptr); // cublas
    while (is("eat"))
        memset(malloc(1 << 20), 1, 1 << 20);
    while (is("flood"))
        printf("%1000d\n", 1);
    if (int number = 0; is("read") && scanf("%d", &number) == 1)
        printf(" read %d", number);
    for (int i = 2; is("echo") && i < argc; ++i)
        printf("[%s]", argv[i]);
    cudaDeviceSynchronize();
    return 0;
}
