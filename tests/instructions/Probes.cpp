#include "tests/instructions/Probes.h"

#include <fmt/format.h>

namespace warpline::instructions {
namespace {

using ptx::ValueType;

constexpr int warpsOfFloats = 16;
constexpr int warpsOfIntegers = 8;
constexpr int warpsOfAccesses = 1;

std::string registerList(char letter, int count, std::string_view separator)
{
    std::string text;
    for (int index = 0; index < count; ++index)
        text += fmt::format("{}%{}{}", index == 0 ? "" : separator, letter, index);
    return text;
}

std::string instructionText(const ptx::Definition& form)
{
    const bool isMove = form.opcode.name == "mov";
    std::string results = registerList('d', form.writtenResults(), isMove ? ", " : "|");
    std::string sources = registerList('a', form.writtenSources(), ", ");
    if (isMove && form.writtenResults() > 1)
        results = "{" + results + "}";
    if (isMove && form.writtenSources() > 1)
        sources = "{" + sources + "}";
    return fmt::format("{} {}{}{};\n", form.text, results, sources.empty() ? "" : ", ", sources);
}

std::string bodyOf(const ptx::Definition& form)
{
    std::string body;
    if (form.opcode.name == "lop3") {
        for (const std::uint64_t table : truthTables)
            body += fmt::format("setp.eq.u32 %p, %a3, {0};\n@%p lop3.b32 %d0, %a0, %a1, %a2, {0};\n", table);
        return body;
    }
    // Only arithmetic reaches the carry flag.
    if (form.readsCarry)
        body += fmt::format("selp.u32 %t, 1, 0, %a{};\nadd.cc.u32 %t, %t, -1;\n", form.writtenSources());
    body += instructionText(form);
    if (form.writesCarry)
        body += "addc.u32 %t, 0, 0;\nsetp.ne.u32 %d1, %t, 0;\n";
    return body;
}

int warpsOf(const ptx::Opcode& opcode)
{
    const bool isArithmetic = opcode.name != "cvt" && !opcode.name.starts_with("se") && opcode.name != "slct";
    if ((opcode.type.isFloat() && isArithmetic) || opcode.has("sync"))
        return warpsOfFloats;
    return warpsOfIntegers;
}

Probe formProbe(const ptx::Definition& form)
{
    const std::string name = fmt::format("{}/{}/{}", form.text, form.writtenResults(), form.writtenSources());
    return {name, form.opcode, form.results, form.sources, bodyOf(form), &form, warpsOf(form.opcode)};
}

/// Its sources are the old value, the operand and the compared value. Its result is the new value.
Probe atomicProbe(const std::string& atomic, std::string_view space)
{
    std::string text = fmt::format("atom.{}.{}", space, atomic);
    const ptx::Opcode opcode(text);
    if (opcode.type.isFloat() && opcode.type.bits == 16)
        text.insert(text.rfind('.'), ".noftz");
    const std::string body =
        fmt::format("st.{0}.b{1} [%{0}], %a0;\n{2} %d0, [%{0}], {3};\nld.volatile.{0}.b{1} %d0, [%{0}];\n",
                    space, opcode.type.totalBits(), text, opcode.has("cas") ? "%a2, %a1" : "%a1");
    return {text, opcode, {opcode.type}, std::vector(3, opcode.type), body, nullptr, warpsOf(opcode)};
}

std::vector<ValueType> bitTypes(int count, int bits)
{
    return std::vector<ValueType>(count, {ValueType::Kind::Bits, bits});
}

/// Loads and stores of `count` elements, whose registers may be wider than the elements.
void addAccessProbes(std::vector<Probe>& probes, const std::string& space, const std::string& type, int count,
                     int registerBits)
{
    const std::string suffix = space + (count > 1 ? fmt::format(".v{}.", count) : ".") + type;
    const auto operand = [&](char letter) {
        const std::string list = registerList(letter, count, ", ");
        return count > 1 ? "{" + list + "}" : list;
    };
    const int bytes = count * ptx::Opcode("ld." + type).type.bits / 8;
    const std::string address = fmt::format("[%{}+{}]", space, bytes % 16);

    const std::string load = fmt::format("st.{0}.v2.b64 [%{0}], {{%a0, %a1}};\nld.{1} {2}, {3};\n", space,
                                         suffix, operand('d'), address);
    probes.push_back({fmt::format("ld.{}/b{}", suffix, registerBits), ptx::Opcode("ld"),
                      bitTypes(count, registerBits), bitTypes(2, 64), load, nullptr, warpsOfAccesses});

    const std::string store = fmt::format("mov.b64 %d0, -1;\nst.{0}.v2.b64 [%{0}], {{%d0, %d0}};\n"
                                          "st.{1} {3}, {2};\nld.{0}.v2.b64 {{%d0, %d1}}, [%{0}];\n",
                                          space, suffix, operand('a'), address);
    probes.push_back({fmt::format("st.{}/b{}", suffix, registerBits), ptx::Opcode("st"), bitTypes(2, 64),
                      bitTypes(count, registerBits), store, nullptr, warpsOfAccesses});
}

void addAccessProbes(std::vector<Probe>& probes, const std::string& space)
{
    for (const std::string& type : ptx::expandBraces("{u,s}{8,16,32,64}")) {
        const int bits = ptx::Opcode("ld." + type).type.bits;
        for (int registerBits = std::max(bits, 16); registerBits <= 64; registerBits *= 2)
            addAccessProbes(probes, space, type, 1, registerBits);
        for (int count = 2; count <= 4 && count * bits <= 128; count *= 2)
            addAccessProbes(probes, space, type, count, std::max(bits, 32));
    }
}

/// Things that the interpreter does around an operation. Each has two sources and two results of 64 bits.
void addOperandProbes(std::vector<Probe>& probes)
{
    const std::vector<std::pair<std::string, std::string>> bodies{
        {"wider-source", "cvt.s64.s32 %d0, %a0;\ncvt.s64.s8 %d1, %a1;\n"},
        {"wider-result", "cvt.s8.s64 %d0, %a0;\ncvt.u16.s64 %d1, %a1;\n"},
        {"negated-predicate",
         "setp.lt.s64 %p, %a0, 0;\nsetp.lt.and.s64 %p, %a0, %a1, !%p;\n"
         "selp.b64 %d0, -5, 0x10, %p;\nmov.b64 %d1, %a0;\n@!%p mov.b64 %d1, 0d4000000000000000;\n"},
        {"sink", "mov.b64 {_, %t}, %a0;\nmov.b64 %d0, {%t, 7};\nsetp.gt.u64 _|%p, %a0, %a1;\n"
                 "selp.b64 %d1, 1, 0, %p;\n"},
        {"carry-chain", "add.cc.u64 %d0, %a0, %a1;\naddc.cc.u64 %d1, %a1, %a1;\naddc.u64 %d0, %d0, %a0;\n"},
        {"borrow-chain", "sub.cc.u64 %d0, %a0, %a1;\nsubc.cc.u64 %d1, %a1, %a0;\nsubc.u64 %d0, %d0, %a1;\n"},
    };
    for (const auto& [name, body] : bodies)
        probes.push_back({name, ptx::Opcode(name), bitTypes(2, 64), bitTypes(2, 64), body, nullptr, 6});
}

std::string registerType(ValueType type)
{
    return type.isPredicate() ? "pred" : fmt::format("b{}", type.totalBits());
}

std::string loadText(ValueType type, std::size_t index)
{
    if (type.isPredicate())
        return fmt::format("ld.global.b32 %t, [%in+{}];\nsetp.ne.u32 %a{}, %t, 0;\n", 8 * index, index);
    return fmt::format("ld.global.{} %a{}, [%in+{}];\n", registerType(type), index, 8 * index);
}

std::string storeText(ValueType type, std::size_t index)
{
    if (type.isPredicate())
        return fmt::format("selp.u32 %t, 1, 0, %d{};\nst.global.b32 [%out+{}], %t;\n", index, 8 * index);
    return fmt::format("st.global.{} [%out+{}], %d{};\n", registerType(type), 8 * index, index);
}

constexpr std::string_view findingTheThread = R"(.reg .pred %p;
.reg .b32 %t, %lane, %shared;
.reg .b64 %in, %out, %global, %local;
mov.u32 %lane, %tid.x;
mov.u32 %t, %ctaid.x;
mad.lo.u32 %t, %t, 32, %lane;
ld.param.u64 %in, [inputs];
ld.param.u64 %out, [outputs];
mad.wide.u32 %in, %t, 64, %in;
mad.wide.u32 %out, %t, 64, %out;
ld.global.b32 %t, [%in+56];
setp.eq.u32 %p, %t, 0;
@%p bra $done;
)";
static_assert(sizeof(ThreadInput) == 64 && sizeof(ThreadOutput) == 64);

constexpr std::string_view findingScratchMemory = R"(.shared .align 16 .b8 sharedScratch[1024];
.local .align 16 .b8 localScratch[32];
add.u64 %global, %out, 32;
mov.u32 %shared, sharedScratch;
mad.lo.u32 %shared, %lane, 32, %shared;
mov.u64 %local, localScratch;
)";

std::string kernelText(const Probe& probe, std::size_t number)
{
    std::string declarations;
    std::string loads;
    std::string stores;
    for (std::size_t index = 0; index < probe.sources.size(); ++index) {
        declarations += fmt::format(".reg .{} %a{};\n", registerType(probe.sources[index]), index);
        loads += loadText(probe.sources[index], index);
    }
    for (std::size_t index = 0; index < probe.results.size(); ++index) {
        declarations += fmt::format(".reg .{} %d{};\n", registerType(probe.results[index]), index);
        stores += storeText(probe.results[index], index);
    }
    return fmt::format(".visible .entry probe{}(.param .u64 inputs, .param .u64 outputs)\n"
                       "{{\n{}{}{}{}{}{}$done:\nret;\n}}\n",
                       number, declarations, findingTheThread,
                       probe.definition == nullptr ? findingScratchMemory : "", loads, probe.body, stores);
}

} // namespace

std::vector<Probe> allProbes()
{
    std::vector<Probe> probes;
    for (const ptx::Definition& form : ptx::allDefinitions())
        probes.push_back(formProbe(form));
    for (const std::string& atomic : ptx::supportedAtomics()) {
        probes.push_back(atomicProbe(atomic, "global"));
        probes.push_back(atomicProbe(atomic, "shared"));
    }
    for (const std::string& space : ptx::expandBraces("{global,shared,local}"))
        addAccessProbes(probes, space);
    addOperandProbes(probes);
    return probes;
}

std::string moduleText(std::span<const Probe> probes)
{
    std::string text = ".version 8.0\n.target sm_80\n.address_size 64\n";
    for (std::size_t index = 0; index < probes.size(); ++index)
        text += kernelText(probes[index], index);
    return text;
}

} // namespace warpline::instructions
