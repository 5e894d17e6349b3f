#include "engine/ptx/decode/KernelBuilder.h"

#include "engine/ptx/decode/FunctionBuilder.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

Operand operandOf(ThreadRegister special)
{
    return {static_cast<std::uint32_t>(special) * bytesOf(Storage::Word), Bank::Thread};
}

Operand operandOf(BlockRegister special)
{
    return {static_cast<std::uint32_t>(special) * bytesOf(Storage::Word), Bank::Block};
}

} // namespace

KernelBuilder::KernelBuilder(const Module::Code& code, const Entry& entry)
    : m_code(code), m_entry(entry), m_reach(code.reachOf(*code.functions.at(entry.name)))
{
}

Kernel KernelBuilder::build()
{
    m_kernel.lines.emplace_back();
    m_kernel.staticShared = m_reach.staticShared;
    m_kernel.dynamicSharedOffset = m_reach.dynamicSharedOffset;
    // An operand that is not used points at the first constant.
    constant(0, Storage::Wide);
    for (const syntax::Function* function : m_reach.functions) {
        if (!function->isEntry)
            m_kernel.functionsByAddress.emplace(*m_code.addressOf(function->name), m_kernel.functions.size());
        m_kernel.functions.push_back(FunctionBuilder(*this, *function).build());
    }
    m_kernel.mayWaitForBlocks = std::ranges::any_of(m_kernel.sites, [](const Site& site) {
        const bool isGlobal = site.space == Space::Global || site.space == Space::Generic;
        return site.polls && isGlobal;
    });
    m_kernel.machineCode = machineCodeOf(m_kernel);
    return std::move(m_kernel);
}

Operand KernelBuilder::constant(std::uint64_t value, Storage storage)
{
    const auto [entry, isNew] = m_constants.emplace(std::pair(value, storage), m_constantBytes);
    if (isNew) {
        m_kernel.constants.fill(m_constantBytes, storage, value);
        m_constantBytes += bytesOf(storage);
    }
    return {entry->second, Bank::Constant, storage};
}

Operand KernelBuilder::uniform(const Uniform& value)
{
    const auto [entry, isNew] = m_kernel.uniforms.emplace(value, m_kernel.uniformBytes);
    if (isNew)
        m_kernel.uniformBytes += bytesOf(value.storage);
    return {entry->second, Bank::Launch, value.storage};
}

std::optional<Operand> KernelBuilder::specialRegister(std::string_view name)
{
    static const std::map<std::string_view, Operand> placed{
        {"%tid.x", operandOf(ThreadRegister::X)},
        {"%tid.y", operandOf(ThreadRegister::Y)},
        {"%tid.z", operandOf(ThreadRegister::Z)},
        {"%warpid", operandOf(ThreadRegister::Warp)},
        {"%laneid", operandOf(ThreadRegister::Lane)},
        {"%lanemask_eq", operandOf(ThreadRegister::Equal)},
        {"%lanemask_lt", operandOf(ThreadRegister::Less)},
        {"%lanemask_le", operandOf(ThreadRegister::LessOrEqual)},
        {"%lanemask_gt", operandOf(ThreadRegister::Greater)},
        {"%lanemask_ge", operandOf(ThreadRegister::GreaterOrEqual)},
        {"%ctaid.x", operandOf(BlockRegister::X)},
        {"%ctaid.y", operandOf(BlockRegister::Y)},
        {"%ctaid.z", operandOf(BlockRegister::Z)},
        {"%smid", operandOf(BlockRegister::Sm)}};
    static const std::map<std::string_view, Uniform> uniforms{
        {"%ntid.x", {Uniform::Kind::BlockSide, 0}},
        {"%ntid.y", {Uniform::Kind::BlockSide, 1}},
        {"%ntid.z", {Uniform::Kind::BlockSide, 2}},
        {"%nctaid.x", {Uniform::Kind::GridSide, 0}},
        {"%nctaid.y", {Uniform::Kind::GridSide, 1}},
        {"%nctaid.z", {Uniform::Kind::GridSide, 2}},
        {"%envreg1", {Uniform::Kind::Workspace, 32}},
        {"%envreg2", {Uniform::Kind::Workspace, 0}},
        {"%nsmid", {Uniform::Kind::Sms}},
        {"%dynamic_smem_size", {Uniform::Kind::DynamicShared}},
        {"%total_smem_size", {Uniform::Kind::TotalShared}}};
    static const std::map<std::string_view, std::uint64_t> constants{
        {"WARP_SZ", warpLanes}, {"%nwarpid", 64}, {"%gridid", 1}, {reservedSharedRegister, 0}};

    if (const auto found = placed.find(name); found != placed.end())
        return found->second;
    if (const auto found = uniforms.find(name); found != uniforms.end())
        return uniform(found->second);
    if (const auto found = constants.find(name); found != constants.end())
        return constant(found->second, Storage::Word);
    return std::nullopt;
}

const Operation* KernelBuilder::operation(std::string_view opcode, int results, int sources)
{
    const auto [entry, isNew] = m_operations.try_emplace({opcode, results, sources});
    if (isNew)
        entry->second = findOperation(opcode, results, sources);
    return entry->second ? &*entry->second : nullptr;
}

int KernelBuilder::lineOf(const syntax::Function& function, int position)
{
    const SourceLocation location = m_code.locationOf(function, position);
    if (location.line == 0) {
        const auto caller = m_callingLines.find(function.name);
        return caller == m_callingLines.end() ? 0 : caller->second;
    }
    const auto [entry, isNew] =
        m_lines.emplace(std::pair(location.file, location.line), m_kernel.lines.size());
    if (isNew)
        m_kernel.lines.push_back(location);
    return entry->second;
}

} // namespace warpline::ptx
