#include "engine/analysis/LineCosts.h"
#include "engine/base/System.h"
#include "engine/process/LocalBackend.h"
#include "engine/process/source/Nvcc.h"
#include "tests/source_window/SourceWindowTest.h"
#include "tests/support/TraceFiles.h"

namespace warpline::test {
namespace {

/// The real compiler and recorder, on a machine that has no GPU.
class RealCompiler final : public Backend {
    DeviceList devices() override { return {{}, "The test took it away."}; }
    RunPtr run(const Request& request, const std::stop_token& stop, const ProgressCallback& progress) override
    {
        return m_local.run(request, stop, progress);
    }

    LocalBackend m_local;
};

class Examples : public SourceWindowTest {
protected:
    std::set<Waste> wastes() const
    {
        std::set<Waste> found;
        for (const KernelCounts& kernel : current().execution->kernels) {
            for (const CostlyLine& line : costlyLinesOf(kernel))
                found.insert(line.waste);
        }
        return found;
    }

private:
    ScopedVariable m_cache{"XDG_CACHE_HOME", runningProgram().replace_filename("test-cache")};
};

TEST_F(Examples, EachPassesItsOwnCheckAndShowsWhatItIsAbout)
{
    if (!findNvcc())
        GTEST_SKIP() << "There is no nvcc.";
    openOn(std::make_shared<RealCompiler>());
    models->settings.set("examples", ui::qt(folder.path().string()));
    const std::map<std::string, std::set<Waste>> expectedWastes{
        {"serial.cu", {}},
        {"pipeline.cu", {}},
        {"race.cu", {}},
        {"transpose.cu", {Waste::Uncoalesced, Waste::BankConflicts}},
        {"reduction.cu", {Waste::Divergence}}};
    for (const auto& [name, expected] : expectedWastes) {
        SCOPED_TRACE(name);
        trigger(ui::qt("(" + name + ")"));
        ASSERT_FALSE(shows("Program notice")) << textOf("Program notice");
        ASSERT_NE(current().sourceProgram(), nullptr);
        EXPECT_EQ(current().sourceProgram()->files.front(), folder.file(name));
        EXPECT_EQ(wastes(), expected);
        EXPECT_EQ(code().toPlainText().contains("✖ Data race"), name == "race.cu");
        if (name == "pipeline.cu" || name == "serial.cu") {
            EXPECT_EQ(models->scene.result()->whole.copyKernelOverlap > 0, name == "pipeline.cu");
        }
    }
}

} // namespace
} // namespace warpline::test
