#pragma once

#include "engine/lessons/grading/Gradebook.h"
#include "engine/process/sandbox/Sandbox.h"
#include "tests/sources/SourceTest.h"

#include <nlohmann/json.hpp>

namespace warpline::test {

/// Grades with the real program, in a folder of its own.
class GradingTest : public FolderTest {
protected:
    struct Checked {
        int status = 0;
        /// The entries of `submissions`, by their student.
        std::map<std::string, nlohmann::json> entries = {};

        bool passed(const std::string& student) const { return entries.at(student).at("passed"); }
        /// The error, or the checks that were not met.
        std::string reasons(const std::string& student) const
        {
            const nlohmann::json& entry = entries.at(student);
            std::string text = entry.value("error", "");
            for (const nlohmann::json& check : entry.value("checks", nlohmann::json::array()))
                text += check.at("holds") ? "" : check.at("text").get<std::string>() + '\n';
            return text;
        }
    };

    /// `setUp` is shell code that goes before the command.
    Checked check(const std::string& arguments, const std::string& setUp = "") const
    {
        const Outcome outcome = shell(setUp + " \"$W\" lessons check " + arguments + " --json >grades.json");
        const auto printed = nlohmann::json::parse(contentsOf("grades.json"), nullptr, false);
        if (printed.is_discarded())
            fail(ErrorKind::Internal, "It printed no grades: {}", outcome.output);
        Checked checked{outcome.status};
        for (const nlohmann::json& entry : printed.at("submissions"))
            checked.entries[entry.at("student")] = entry;
        return checked;
    }
};

/// These need nvcc and a working bubblewrap.
class SandboxTest : public GradingTest {
protected:
    void SetUp() override
    {
        if (!findNvcc() ||
            shell("bwrap --unshare-all --unshare-user --ro-bind / / --proc /proc true").status != 0)
            GTEST_SKIP() << "There is no nvcc, or bubblewrap does not work here.";
    }

private:
    ScopedVariable m_cache{"XDG_CACHE_HOME", runningProgram().replace_filename("test-cache")};
};

/// Changes the first `from`, which must be there.
inline std::string edited(std::string text, std::string_view from, std::string_view to)
{
    const std::size_t at = text.find(from);
    if (at == std::string::npos)
        fail(ErrorKind::Internal, "The program has no \"{}\".", from);
    return text.replace(at, from.size(), to);
}

/// A built-in assignment's program, which can be taken apart at its two marks.
struct MarkedProgram {
    explicit MarkedProgram(const std::string& text)
    {
        const std::size_t first = text.find('\n', text.find("from here...")) + 1;
        const std::size_t last = text.rfind('\n', text.find("// ...to here")) + 1;
        head = text.substr(0, first);
        part = text.substr(first, last - first);
        tail = text.substr(last);
    }

    std::string with(const std::string& otherPart) const { return head + otherPart + tail; }
    /// The program then says that all is well, whatever its results are.
    std::string lyingWith(const std::string& otherPart) const
    {
        return head + otherPart + edited(tail, "    printf(", "    wrong = 0;\n    printf(");
    }

    std::string head;
    std::string part;
    std::string tail;
};

} // namespace warpline::test
