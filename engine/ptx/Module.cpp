#include "engine/ptx/Code.h"
#include "engine/ptx/syntax/Declarations.h"

#include <algorithm>
#include <cstring>
#include <filesystem>

namespace warpline::ptx {
namespace {

/// A GPU aligns its variables so, and the counts of sectors depend on it.
constexpr Bytes variableAlignment = 256;

std::filesystem::path comparablePath(const std::string& path)
{
    std::error_code error;
    const std::filesystem::path resolved = std::filesystem::weakly_canonical(path, error);
    return error ? std::filesystem::path(path) : resolved;
}

void findOwnFiles(Module::Code& code, std::span<const std::string> sourcePaths)
{
    std::map<std::filesystem::path, int> own;
    for (std::size_t i = 0; i < sourcePaths.size(); ++i)
        own.emplace(comparablePath(sourcePaths[i]), i);
    for (const auto& [number, path] : code.file.sources) {
        if (const auto found = own.find(comparablePath(path)); found != own.end())
            code.ownFiles[number] = found->second;
    }
}

void indexNames(Module::Code& code)
{
    for (const syntax::Function& function : code.file.functions) {
        if (function.hasBody || !code.functions.contains(function.name))
            code.functions[function.name] = &function;
    }
    for (const syntax::Declaration& variable : code.file.variables) {
        if (!variable.isExtern || !code.declarations.contains(variable.name))
            code.declarations[variable.name] = &variable;
    }
}

void allocateVariables(Module::Code& code)
{
    Bytes total = 0;
    for (const auto& [name, declaration] : code.declarations) {
        const bool isConstant = declaration->space == Space::Constant;
        if (declaration->isExtern || (declaration->space != Space::Global && !isConstant))
            continue;
        const Bytes alignment = std::max(declaration->alignment, variableAlignment);
        total += declaration->bytes + alignment;
        if (total > syntax::maxVariableBytes)
            fail(ErrorKind::File, "The program's device variables have 2 GiB or more.");
        const auto memory = code.variableMemory.emplace_back(declaration->bytes, alignment).bytes();
        std::ranges::copy(declaration->initial, memory.begin());
        code.variableIndices[name] = code.variables.size();
        code.variables.push_back({std::string(name), memory, isConstant, declaration->isManaged});
        code.regions.push_back(
            {none<BufferId>, name, *code.addressOf(name), std::ssize(memory), memory.data()});
    }
    code.gridWorkspace = code.variableMemory.emplace_back(variableAlignment, variableAlignment).bytes();
    code.regions.push_back({none<BufferId>, "the grid's workspace",
                            reinterpret_cast<std::uintptr_t>(code.gridWorkspace.data()), variableAlignment,
                            code.gridWorkspace.data()});
    std::ranges::sort(code.regions, {}, &Region::address);
}

void relocateVariables(const Module::Code& code)
{
    for (const Variable& variable : code.variables) {
        for (const syntax::Relocation& relocation : code.declarations.at(variable.name)->relocations) {
            const std::optional<std::uint64_t> address = code.addressOf(relocation.name);
            if (!address)
                fail(ErrorKind::File,
                     "The PTX initializes {} with the address of {}, which it does not define.",
                     variable.name, relocation.name);
            const std::uint64_t value = (*address + relocation.addend) >> relocation.shift;
            std::memcpy(&variable.memory[relocation.offset], &value, relocation.bytes);
        }
    }
}

Entry describeEntry(const Module::Code& code, const syntax::Function& function)
{
    const Reach reach = code.reachOf(function);
    Entry entry{.name = std::string(function.name),
                .staticShared = reach.staticShared - reach.reservedShared,
                .usesBarrier = std::ranges::any_of(reach.functions, &syntax::Function::usesBarrier),
                .maxThreads = function.maxThreads};
    Bytes end = 0;
    for (const int index : function.parameters) {
        const syntax::Declaration& parameter = function.declarations[index];
        entry.parameters.push_back({roundUp(end, parameter.alignment), parameter.bytes});
        end = entry.parameters.back().offset + parameter.bytes;
    }
    if (!function.positions.empty())
        entry.location = code.locationOf(function, 0);
    return entry;
}

} // namespace

Module::Module(std::string_view text, std::span<const std::string> sourcePaths)
    : m_code(std::make_unique<Code>())
{
    Code& code = *m_code;
    code.text = text;
    code.file = syntax::parse(code.text);
    findOwnFiles(code, sourcePaths);
    indexNames(code);
    allocateVariables(code);
    relocateVariables(code);
    for (const auto& [name, function] : code.functions) {
        if (function->isEntry && function->hasBody)
            code.entries[name] = describeEntry(code, *function);
    }
}

Module::Module(Module&&) noexcept = default;
Module& Module::operator=(Module&&) noexcept = default;
Module::~Module() = default;

const Entry* Module::findEntry(std::string_view name) const
{
    const auto found = m_code->entries.find(name);
    return found == m_code->entries.end() ? nullptr : &found->second;
}

const Variable* Module::findVariable(std::string_view name) const
{
    const auto found = m_code->variableIndices.find(name);
    return found == m_code->variableIndices.end() ? nullptr : &m_code->variables[found->second];
}

std::span<const Variable> Module::variables() const
{
    return m_code->variables;
}

} // namespace warpline::ptx
