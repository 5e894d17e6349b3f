#pragma once

#include <cstdint>

// clang-tidy reads platform/macos on Linux, with this in place of Apple's header.
extern "C" int _NSGetExecutablePath(char* path, std::uint32_t* size);
