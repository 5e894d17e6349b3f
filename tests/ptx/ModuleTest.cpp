#include "tests/ptx/TestKernels.h"

#include <gmock/gmock.h>

namespace warpline::test {
namespace {

std::string ptxWith(std::string_view rest)
{
    return fmt::format(".version 8.0\n.target sm_80\n.address_size 64\n{}", rest);
}

std::string errorOfPtx(std::string_view text)
{
    try {
        const ptx::Module module(text, {});
    } catch (const Error& error) {
        return error.what();
    }
    return "";
}

TEST(PtxModule, AnEntrySaysWhatALaunchNeeds)
{
    const std::vector<std::string> paths{"other.cu", "my \"café\"/./a.cu"};
    const ptx::Module module("\ufeff" + ptxWith(".shared .align 8 .b8 unused[64];\r\n"
                                                ".shared .align 8 .b8 used[16];\r\n"
                                                ".func helper() { ld.shared.u32 _, [used]; bar.sync 0; }\r\n"
                                                ".entry k(.param .u8 a, .param .align 16 .b8 b[32])\r\n"
                                                ".maxntid 16, 8, 1 { .shared .u32 own; .loc 7 12 0\r\n"
                                                "call helper; /* Nothing more. */ }\r\n"
                                                ".file 7 \"my \\\"caf\\303\\251\\\"/a.cu\""),
                             paths);
    const ptx::Entry& entry = *module.findEntry("k");
    EXPECT_EQ(entry.parameters.at(1).offset, 16);
    EXPECT_EQ(entry.staticShared, 24);
    EXPECT_TRUE(entry.usesBarrier);
    EXPECT_EQ(entry.maxThreads, 128);
    EXPECT_EQ(entry.location, (SourceLocation{.line = 12, .file = 1}));
    EXPECT_EQ(module.findEntry("helper"), nullptr);
}

TEST(PtxModule, AnInitializerMayHoldNumbersAndAddresses)
{
    const ptx::Module module(
        ptxWith(".global .f32 numbers[] = {-1.5e+1, 2, 0f3F800000};"
                ".global .attribute(.managed) .u64 whole = generic(numbers)+4;"
                ".const .u8 parts[3] = {7, 0xFF(generic(numbers)+4), 0xFF00(numbers+4)};"),
        {});
    const auto* numbers = reinterpret_cast<const float*>(module.findVariable("numbers")->memory.data());
    EXPECT_THAT(std::span(numbers, 3), testing::ElementsAre(-15, 2, 1));
    const ptx::Variable& whole = *module.findVariable("whole");
    EXPECT_TRUE(whole.isManaged);
    EXPECT_EQ(*reinterpret_cast<const std::uintptr_t*>(whole.memory.data()),
              reinterpret_cast<std::uintptr_t>(numbers + 1));
    EXPECT_THAT(module.findVariable("parts")->memory,
                testing::ElementsAre(std::byte{7}, whole.memory[0], whole.memory[1]));
}

TEST(PtxModule, BadTextGetsAnErrorThatNamesTheCause)
{
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "it ends where \".version\" should be"},
        {"int main() {}", "at its line 1: it has \"int\""},
        {ptxWith(".entry k() {\n add.s32 a, b"), "at its line 5: it ends where \";\""},
        {ptxWith("/* open"), "a comment never ends"},
        {ptxWith(".file 1 \"open"), "a string never ends"},
        {ptxWith(".global .b8 a[65536][65536];"), "2 GiB or more"},
        {ptxWith(".global .b8 a[1] = {1, 2};"), "longer than its variable"},
        {ptxWith(".global .align 3 .b8 a;"), "power of two"},
        {ptxWith(".global .u64 a = b;"), "address of b, which it does not define"},
        {ptxWith(".entry k() " + std::string(100'000, '{')), "nested too deeply"},
        {ptxWith(".entry k() { mov a, " + std::string(100'000, '(')), "nested too deeply"}};
    for (const auto& [text, words] : cases)
        EXPECT_THAT(errorOfPtx(text), testing::HasSubstr(words));
}

TEST(PtxModule, AnInstructionThatCannotRunIsRefusedByName)
{
    const std::vector<std::pair<std::string, std::string>> cases{
        {"wmma.load.a.sync.aligned.row.m16n16k16.f16 {r, r}, [r];", "tensor cores (wmma.load"},
        {"suld.b.1d.b32.trap {r}, [r, {r}];", "surfaces"},
        {"call __cudaCDP2EventRecord;", "the device's runtime"},
        {"call _Z5otherv;", "a function from another file (other())"},
        {"frob.u32 r, r;", "the instruction frob.u32"},
        {"mov.u32 r, %pm0;", "the register %pm0"},
        {"bra nowhere;", "the label nowhere is not defined"},
        {"add.s32 1, r, r;", "its result is not a register"},
        {"ld.global.u32 r;", "too few operands"}};
    for (const auto& [instruction, words] : cases) {
        const ptx::Module module(ptxWith(".extern .func __cudaCDP2EventRecord(); .extern .func _Z5otherv();"
                                         ".entry k() { .reg .b32 r; " +
                                         instruction + " }"),
                                 {});
        const ptx::Fault fault = ptx::run({.module = &module, .entry = module.findEntry("k")}).fault.value();
        EXPECT_EQ(fault.kind, ptx::Fault::Kind::Unsupported);
        EXPECT_THAT(fault.message, testing::HasSubstr(words));
    }
}

} // namespace
} // namespace warpline::test
