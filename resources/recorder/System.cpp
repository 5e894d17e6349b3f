#include "Wrap.h"

#include <unistd.h>

#include <cstdio>

// The program's exit handlers may call CUDA, so they must run before any of Warpline's own.
WRAP(void, exit, int status)
{
    runtime->exit(status, true);
}

WRAP(void, _exit, int status)
{
    runtime->exit(status, false);
}

// The operating system cannot use pinned or managed memory while Warpline guards its pages.
WRAP(ssize_t, read, int file, void* data, size_t bytes)
{
    runtime->beforeSystemCall(data, bytes, true);
    return __real_read(file, data, bytes);
}

WRAP(ssize_t, pread, int file, void* data, size_t bytes, off_t offset)
{
    runtime->beforeSystemCall(data, bytes, true);
    return __real_pread(file, data, bytes, offset);
}

WRAP(ssize_t, write, int file, const void* data, size_t bytes)
{
    runtime->beforeSystemCall(data, bytes, false);
    return __real_write(file, data, bytes);
}

WRAP(ssize_t, pwrite, int file, const void* data, size_t bytes, off_t offset)
{
    runtime->beforeSystemCall(data, bytes, false);
    return __real_pwrite(file, data, bytes, offset);
}

WRAP(size_t, fread, void* data, size_t size, size_t count, FILE* file)
{
    runtime->beforeSystemCall(data, size * count, true);
    return __real_fread(data, size, count, file);
}

WRAP(size_t, fwrite, const void* data, size_t size, size_t count, FILE* file)
{
    runtime->beforeSystemCall(data, size * count, false);
    return __real_fwrite(data, size, count, file);
}

WRAP(ssize_t, __read_chk, int file, void* data, size_t bytes, size_t room)
{
    runtime->beforeSystemCall(data, bytes, true);
    return __real___read_chk(file, data, bytes, room);
}

WRAP(size_t, __fread_chk, void* data, size_t room, size_t size, size_t count, FILE* file)
{
    runtime->beforeSystemCall(data, size * count, true);
    return __real___fread_chk(data, room, size, count, file);
}

// std::istream::read() and std::ostream::write()
WRAP(void*, _ZNSi4readEPcl, void* stream, char* data, long bytes)
{
    runtime->beforeSystemCall(data, bytes, true);
    return __real__ZNSi4readEPcl(stream, data, bytes);
}

WRAP(void*, _ZNSo5writeEPKcl, void* stream, const char* data, long bytes)
{
    runtime->beforeSystemCall(data, bytes, false);
    return __real__ZNSo5writeEPKcl(stream, data, bytes);
}
