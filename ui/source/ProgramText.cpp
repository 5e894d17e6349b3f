#include "ui/source/ProgramText.h"

#include "engine/analysis/SourceLines.h"
#include "engine/base/ShellWords.h"
#include "engine/base/Text.h"
#include "engine/reports/ProgramReport.h"
#include "ui/Text.h"

#include <QRegularExpression>

namespace warpline::ui {

QString fileNameIn(const std::string& path)
{
    return qt(printable(split(path, '/').back()));
}

std::string asShellLine(const std::vector<std::string>& words)
{
    std::vector<std::string> quoted;
    for (const std::string& word : words) {
        // NAME=VALUE needs no quotes after a command's name, and reads better without them.
        std::string withoutEquals = word;
        std::ranges::replace(withoutEquals, '=', '_');
        quoted.push_back(shellQuoted(withoutEquals) == withoutEquals ? word : shellQuoted(word));
    }
    return joined(quoted, " ");
}

std::string commandWordsOf(const SourceProgram& program)
{
    std::vector<std::string> words = program.files;
    if (program.isKernelInPipeline())
        words.insert(words.begin(), "--kernel");
    for (const std::string& folder : program.includeFolders)
        words.insert(words.end(), {"-I", folder});
    for (const std::string& define : program.defines)
        words.insert(words.end(), {"-D", define});
    if (program.timeBudget != SourceProgram().timeBudget)
        words.insert(words.end(), {"--time-budget", fmt::format("{}", ratio(program.timeBudget, second))});
    if (!program.arguments.empty())
        words.emplace_back("--");
    words.insert(words.end(), program.arguments.begin(), program.arguments.end());
    return asShellLine(words);
}

std::vector<OpenMacro> openMacrosOf(const Execution& execution)
{
    // An include guard has no value, so it does not match.
    static const QRegularExpression pattern(
        R"(#[ \t]*ifndef[ \t]+(\w+)\s+#[ \t]*define[ \t]+\1[ \t]+([^\s/][^\r\n]*))");
    std::vector<OpenMacro> macros;
    for (const SourceFile& file : execution.files) {
        for (const QRegularExpressionMatch& match : pattern.globalMatch(qt(file.text))) {
            const QString value = match.captured(2).section("//", 0, 0).section("/*", 0, 0).trimmed();
            const OpenMacro macro{match.captured(1).toStdString(), value.toStdString()};
            if (std::ranges::find(macros, macro.name, &OpenMacro::name) == macros.end())
                macros.push_back(macro);
        }
    }
    return macros;
}

QString summarizeEnding(const Execution& execution)
{
    if (execution.ending == Ending::Exited)
        return QString("The program exited with status %1.").arg(execution.exitStatus);
    const auto error = std::ranges::find_if(execution.diagnostics, &Diagnostic::isError);
    if (execution.ending == Ending::CompileError && error != execution.diagnostics.end())
        return "It did not compile. " + qt(shortened(printable(describe(*error, execution)), 300));
    QString message = qt(shortened(printable(execution.endingMessage), 600));
    if (execution.endingLocation.line <= 0)
        return message;
    return qt(fmt::format("{}, line {}: ", fileNameOf(execution, execution.endingLocation),
                          execution.endingLocation.line)) +
           message;
}

} // namespace warpline::ui
