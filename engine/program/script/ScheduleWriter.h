#pragma once

#include "engine/program/Schedule.h"

#include <map>
#include <set>

namespace warpline {

struct SourceLine {
    std::string text;
    StatementId statement = none<StatementId>;
};
using SourceLines = std::vector<SourceLine>;

SourceLines linesOf(std::string_view text);
std::string textOf(const SourceLines& lines);
/// Returns the head, the indented body and the tail.
SourceLines nested(std::string_view head, SourceLines body, std::string tail = "}");

/// The base of both printers. It makes names valid and distinct, and leaves out the definitions that nothing
/// uses. With one GPU, the loops over GPUs fall away.
class ScheduleWriter {
public:
    ScheduleWriter(const ScheduleWriter&) = delete;
    ScheduleWriter& operator=(const ScheduleWriter&) = delete;
    virtual ~ScheduleWriter() = default;

protected:
    ScheduleWriter(const Schedule& schedule, std::function<bool(const std::string&)> isReserved,
                   std::string_view minimumFunction);

    bool hasSeveralGpus() const { return m_schedule.gpus.size() > 1; }
    /// The index of the loop over GPUs that is being printed, if any.
    const std::optional<Expr>& gpuIndex() const { return m_gpuIndex; }

    /// "upload stream" gives "uploadStream".
    const std::string& identifier(const std::string& name);
    /// Chooses the identifier for a name that has none yet.
    void rename(const std::string& name, const std::string& word);
    /// Replaces names with identifiers, and marks them as used.
    Expr printable(const Expr& value);
    std::string text(const Expr& value) { return printable(value).text(m_minimumFunction); }
    std::string_view minimumFunction() const { return m_minimumFunction; }
    void markUsed(const std::string& name) { m_used.insert(name); }
    /// Lists the constants that the lines printed so far use.
    Bindings usedConstants() const;

    SourceLines write(std::span<const schedule::Statement> block);
    virtual SourceLines writeStatement(const schedule::Statement& statement);

    virtual SourceLines call(const schedule::Issue& call) = 0;
    virtual std::string definition(const std::string& name, const std::string& value) = 0;
    virtual std::string valueOf(const schedule::Let& let) { return text(let.value); }
    virtual SourceLines loop(const schedule::For& loop, SourceLines body, bool isOutermost) = 0;
    virtual SourceLines gpuLoop(const schedule::ForEachGpu& loop, SourceLines body) = 0;
    virtual std::string setGpu(const std::string& index) = 0;

    const Schedule& m_schedule;

private:
    std::function<bool(const std::string&)> m_isReserved;
    std::string_view m_minimumFunction;
    std::map<const schedule::Issue*, StatementId> m_statements;
    std::map<std::string, std::string> m_identifiers;
    std::set<std::string> m_taken;
    std::set<std::string> m_used;
    std::optional<Expr> m_gpuIndex;
    int m_depth = 0;
};

} // namespace warpline
