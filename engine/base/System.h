#pragma once

#include "engine/base/Units.h"

#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace warpline {

/// What the host can still give without swapping, within the process's control group. Empty where unknown.
std::optional<Bytes> availableHostMemory();

std::optional<std::string> environmentVariable(const char* name);

std::filesystem::path runningProgram();

/// "Debian GNU/Linux 12 (bookworm), Linux 6.1.0 x86_64"
std::string describeSystem();
/// NVIDIA's kernel driver, found without starting it.
std::optional<std::string> describeDriver();

/// Makes a write past the limit on a file's size an error like a full disk, where it would end the process.
void survivePastFileSizeLimit();

bool standardErrorIsTerminal();

/// False on a failure, which errno describes.
bool flushToDisk(std::FILE* file);

/// A C++ symbol as it was declared. Any other text comes back as it is.
std::string demangled(std::string_view symbol);

/// Whether a window could be shown.
bool hasDisplay();

/// A shared library that stays loaded until the program ends.
class SharedLibrary {
public:
    static std::optional<SharedLibrary> open(const std::string& name);
    /// Null where the library lacks the symbol.
    void* find(const char* symbol) const;

private:
    explicit SharedLibrary(void* handle) : m_handle(handle) {}
    void* m_handle;
};

} // namespace warpline
