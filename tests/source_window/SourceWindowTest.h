#pragma once

#include "engine/base/Files.h"
#include "tests/source_window/PretendCompiler.h"
#include "tests/window/WindowTest.h"
#include "ui/code/CodeEdit.h"

namespace warpline::test {

using testing::Not;

/// The window with a stand-in for nvcc, and a folder for a person's files.
class SourceWindowTest : public WindowTest {
protected:
    /// Its upload is on line 4, its kernel on line 5 and its download on line 6.
    static constexpr std::string_view homework = "pinned in = 4MiB, out = 4MiB\n"
                                                 "device d = 4MiB\n"
                                                 "stream s, t\n"
                                                 "cudaMemcpyAsync(d, in, s)\n"
                                                 "K<<<full, 256, 0, s>>>() time 2ms writes d\n"
                                                 "cudaMemcpyAsync(out, d, s)\n"
                                                 "cudaDeviceSynchronize()\n";
    static std::string homeworkWith(std::string_view from, std::string_view to);

    void SetUp() override;
    /// The window goes first, since it watches the folder.
    void TearDown() override;

    void drop(const std::vector<std::string>& paths);
    /// Saves the text as homework.cu, and drops that on the window.
    void openHomework(std::string_view text = homework);
    /// Replaces the file, as many editors do, and waits for the run that follows.
    void saveAndAwaitRun(const std::string& file, std::string_view text);
    /// Waits for longer than a save takes to start a run.
    void giveTimeToRun();
    void trigger(const QString& menuItem);
    void clickLine(int line);
    void saveSession(const std::string& file);

    std::size_t runCount() const { return compiler->requests().size(); }
    ui::CodeEdit& code() const { return dynamic_cast<ui::CodeEdit&>(find("Your source")); }
    /// Returns a line of the source pane with the messages under it.
    std::string lineText(int line) const;

    TemporaryFolder folder;
    std::string path = folder.file("homework.cu");
    std::shared_ptr<PretendCompiler> compiler = std::make_shared<PretendCompiler>();
};

} // namespace warpline::test
