#pragma once

#include "engine/base/Text.h"
#include "tests/window/Sitting.h"

#include <QMenu>
#include <QPushButton>
#include <QTextBrowser>

namespace warpline::test {

/// The steps that the tests of the timeline share, and a made-up PyTorch trace whose figures are known.
class CaptureTest : public Sitting {
protected:
    static constexpr int stepCount = 10;
    /// These times are in microseconds.
    static constexpr int loadTime = 500;
    static constexpr int firstLoadTime = 20'000;
    static constexpr int allReduceTime = 200;

    static std::string event(const char* category, const std::string& name, int start, int duration,
                             int correlation = 0)
    {
        const bool isKernel = std::string_view(category) == "kernel";
        return fmt::format(
            R"({{"ph":"X","cat":"{}","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{"correlation":{}{}}}}})",
            category, name, isKernel ? 0 : 1, isKernel ? 7 : 1, start, duration, correlation,
            isKernel ? R"(,"device":0,"stream":7,"grid":[512,1,1],"block":[256,1,1])" : "");
    }

    std::string writeTrace(const std::string& name, const std::vector<std::string>& events) const
    {
        writeFile(folder.file(name), fmt::format(R"({{"traceEvents":[{}]}})", joined(events, ",")));
        return folder.file(name);
    }

    /// In each step the host loads a batch, launches a product and an all-reduce, and waits for them. The
    /// first step loads for much longer, after a first kernel.
    std::string writeTraining(const std::string& name = "training.json", int gemmTime = 800) const
    {
        std::vector<std::string> events{event("cuda_runtime", "cudaLaunchKernel", 0, 5, 1000),
                                        event("kernel", "fill", 10, 10, 1000)};
        int start = 100;
        for (int step = 0; step < stepCount; ++step) {
            const int loaded = start + (step == 0 ? firstLoadTime : loadTime);
            const int done = loaded + 15 + gemmTime + 1 + allReduceTime;
            const int id = 3 * step + 1;
            events.insert(
                events.end(),
                {event("user_annotation", fmt::format("ProfilerStep#{}", step), start, done + 10 - start),
                 event("user_annotation", fmt::format("load batch {}", step), start, loaded - start),
                 event("cpu_op", "aten::mm", loaded, 20),
                 event("cuda_runtime", "cudaLaunchKernel", loaded + 5, 5, id),
                 event("kernel", "gemm", loaded + 15, gemmTime, id),
                 event("cuda_runtime", "cudaLaunchKernel", loaded + 25, 5, id + 1),
                 event("kernel", "ncclDevKernel_AllReduce", done - allReduceTime, allReduceTime, id + 1),
                 event("cuda_runtime", "cudaDeviceSynchronize", loaded + 35, done - loaded - 30, id + 2)});
            start = done + 10;
        }
        return writeTrace(name, events);
    }

    /// 450 ranges that are all open at once, each of which launches one kernel.
    std::string writeOpenRanges() const
    {
        std::vector<std::string> events;
        for (int i = 0; i < 450; ++i) {
            events.insert(events.end(), {event("user_annotation", fmt::format("request {}", i), 20 * i, 9000),
                                         event("cuda_runtime", "cudaLaunchKernel", 20 * i + 2, 4, i + 1),
                                         event("kernel", "k", 20 * i + 10, 12, i + 1)});
        }
        return writeTrace("open.json", events);
    }

    /// Triggers the entry of a menu whose text begins so.
    void pick(QMenu& menu, const QString& entry)
    {
        emit menu.aboutToShow();
        const QList<QAction*> actions = menu.actions();
        const auto found =
            std::ranges::find_if(actions, [&](QAction* each) { return each->text().startsWith(entry); });
        ASSERT_NE(found, actions.end()) << entry.toStdString();
        (*found)->trigger();
        settle();
    }
    void pickFromView(const QString& entry) { pick(*find<QPushButton>("View").menu(), entry); }

    const ui::LaneBox& lane(std::string_view name) const
    {
        for (const ui::LaneBox& box : timeline().lanes().lanes) {
            if (box.lane->name == name)
                return box;
        }
        throw std::out_of_range("No row is called " + std::string(name));
    }
    bool scrolls() const { return timeline().lanes().contentHeight > timeline().lanes().area.height() + 1; }
    std::string pageText(const QString& name) const
    {
        return find<QTextBrowser>(name).toPlainText().toStdString();
    }
};

} // namespace warpline::test
