#pragma once

#include "engine/base/Error.h"
#include "engine/base/Ids.h"
#include "engine/base/Units.h"

#include <memory>
#include <span>

/// Runs a kernel's PTX on the CPU, a warp at a time, and counts what it does.
namespace warpline::ptx {

struct ParameterSlot {
    Bytes offset = 0;
    Bytes bytes = 0;
};

/// A __global__ function.
struct Entry {
    /// The mangled name.
    std::string name;
    std::vector<ParameterSlot> parameters;
    Bytes staticShared = 0;
    bool usesBarrier = false;
    /// It comes from __launch_bounds__, and is 0 without them.
    int maxThreads = 0;
    SourceLocation location;
};

/// A __device__, __constant__ or __managed__ variable, whose memory the Module owns.
struct Variable {
    std::string name;
    std::span<std::byte> memory;
    bool isConstant = false;
    bool isManaged = false;
};

/// The PTX of one compiled file.
class Module {
public:
    /// `sourcePaths` lists the person's files, and each SourceLocation's `file` is an index into it. Throws
    /// an Error for text that is not PTX. An unsupported instruction is refused only when a warp
    /// reaches it.
    Module(std::string_view text, std::span<const std::string> sourcePaths);
    Module(Module&&) noexcept;
    Module& operator=(Module&&) noexcept;
    ~Module();

    /// Both return null where the module has no such name.
    const Entry* findEntry(std::string_view name) const;
    const Variable* findVariable(std::string_view name) const;
    std::span<const Variable> variables() const;

    struct Code;
    const Code& code() const { return *m_code; }

private:
    std::unique_ptr<Code> m_code;
};

} // namespace warpline::ptx
