#include "engine/program/script/ScheduleWriter.h"

#include "engine/base/Text.h"

namespace warpline {

using namespace schedule;

SourceLines linesOf(std::string_view text)
{
    SourceLines lines;
    for (const std::string_view line : split(text, '\n'))
        lines.push_back({std::string(line)});
    return lines;
}

std::string textOf(const SourceLines& lines)
{
    std::string text;
    for (const SourceLine& line : lines)
        text.append(line.text).push_back('\n');
    return text;
}

SourceLines nested(std::string_view head, SourceLines body, std::string tail)
{
    for (SourceLine& line : body)
        line.text.insert(0, line.text.empty() ? "" : "    ");
    SourceLines lines = linesOf(head);
    append(lines, body);
    if (!tail.empty())
        lines.push_back({std::move(tail)});
    return lines;
}

ScheduleWriter::ScheduleWriter(const Schedule& schedule, std::function<bool(const std::string&)> isReserved,
                               std::string_view minimumFunction)
    : m_schedule(schedule), m_isReserved(std::move(isReserved)), m_minimumFunction(minimumFunction)
{
    for (const Issue* issue : callsIn(schedule.body))
        m_statements.emplace(issue, idAt<StatementId>(m_statements.size()));
}

const std::string& ScheduleWriter::identifier(const std::string& name)
{
    const auto [entry, isNew] = m_identifiers.try_emplace(name);
    std::string& word = entry->second;
    if (!isNew)
        return word;
    for (const std::string_view part : split(name, ' '))
        word += word.empty() ? std::string(part) : capitalized(part);
    while (m_isReserved(word) || !m_taken.insert(word).second)
        word = "my" + capitalized(word);
    return word;
}

void ScheduleWriter::rename(const std::string& name, const std::string& word)
{
    m_identifiers[name] = word;
    m_taken.insert(word);
}

Expr ScheduleWriter::printable(const Expr& value)
{
    const Expr simpler = hasSeveralGpus() ? value : value.substituted([this](const std::string& name) {
        if (m_gpuIndex && name == m_gpuIndex->name())
            return Expr(0);
        return name == "gpus" ? Expr(1) : Expr::named(name);
    });
    return simpler.substituted([this](const std::string& name) {
        markUsed(name);
        return Expr::named(identifier(name));
    });
}

Bindings ScheduleWriter::usedConstants() const
{
    Bindings used = m_schedule.constants;
    std::erase_if(used, [this](const auto& constant) { return !m_used.contains(constant.first); });
    return used;
}

SourceLines ScheduleWriter::write(std::span<const Statement> block)
{
    // It goes backwards, so that a definition's uses are known when it is reached.
    SourceLines reversed;
    for (std::size_t i = block.size(); i-- > 0;) {
        const SourceLines lines = writeStatement(block[i]);
        reversed.insert(reversed.end(), lines.rbegin(), lines.rend());
    }
    return {reversed.rbegin(), reversed.rend()};
}

SourceLines ScheduleWriter::writeStatement(const Statement& statement)
{
    return std::visit(
        Overloaded{
            [this](const Issue& each) {
                SourceLines lines = call(each);
                for (SourceLine& line : lines)
                    line.statement = m_statements.at(&each);
                return lines;
            },
            [this](const Let& let) {
                const std::string& name = let.name.name();
                // A script can define a constant of the same name further down.
                const bool isConstantToo =
                    std::ranges::count(m_schedule.constants, name, &Bindings::value_type::first) > 0;
                const bool isUsed = isConstantToo ? m_used.contains(name) : m_used.erase(name) > 0;
                return isUsed ? SourceLines{{definition(identifier(name), valueOf(let))}} : SourceLines{};
            },
            [this](const For& each) {
                ++m_depth;
                SourceLines body = write(each.body);
                --m_depth;
                return loop(each, std::move(body), m_depth == 0);
            },
            [this](const ForEachGpu& each) {
                m_gpuIndex = each.index;
                SourceLines body = write(each.body);
                m_gpuIndex.reset();
                const bool hasDefinitions = std::ranges::any_of(each.body, [](const Statement& inner) {
                    return std::holds_alternative<Let>(inner.form);
                });
                return hasSeveralGpus() || hasDefinitions ? gpuLoop(each, std::move(body)) : body;
            },
            [this](const SetGpu& set) {
                return hasSeveralGpus() ? SourceLines{{setGpu(text(set.index))}} : SourceLines{};
            },
        },
        statement.form);
}

} // namespace warpline
