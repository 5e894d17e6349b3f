#pragma once

#include "engine/ptx/Code.h"

namespace warpline::ptx {

/// Decodes one kernel, and holds what its functions have in common.
class KernelBuilder {
public:
    KernelBuilder(const Module::Code& code, const Entry& entry);
    Kernel build();

    const Module::Code& code() const { return m_code; }
    const Entry& entry() const { return m_entry; }
    const Reach& reach() const { return m_reach; }
    Kernel& kernel() { return m_kernel; }

    Operand constant(std::uint64_t value, Storage storage);
    Operand uniform(const Uniform& value);
    /// A special register that keeps its value while a thread runs, such as %tid.x.
    std::optional<Operand> specialRegister(std::string_view name);
    /// Returns null for an unsupported instruction.
    const Operation* operation(std::string_view opcode, int results, int sources);

    /// An index into Kernel::lines. A library's function counts at the first line that calls it.
    int lineOf(const syntax::Function& function, int position);
    void noteCall(std::string_view callee, int line) { m_callingLines.emplace(callee, line); }

private:
    const Module::Code& m_code;
    const Entry& m_entry;
    Reach m_reach;
    Kernel m_kernel;
    std::map<std::pair<std::uint64_t, Storage>, std::uint32_t> m_constants;
    std::uint32_t m_constantBytes = 0;
    std::map<std::tuple<std::string_view, int, int>, std::optional<Operation>> m_operations;
    std::map<std::pair<int, int>, int> m_lines;
    std::map<std::string_view, int> m_callingLines;
};

} // namespace warpline::ptx
