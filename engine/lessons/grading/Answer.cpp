#include "engine/lessons/grading/Answer.h"

#include "engine/base/Lines.h"
#include "engine/files/session/SessionFile.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/lessons/grading/HandedInCommand.h"
#include "engine/reports/CommandText.h"
#include "engine/workloads/Workloads.h"

namespace warpline::lessons {
namespace {

/// What the lesson's challenges take.
struct Wanted {
    bool knobs = false;
    bool script = false;
    bool program = false;

    explicit Wanted(const Lesson& lesson)
    {
        for (const Challenge& challenge : lesson.challenges) {
            knobs = knobs || !challenge.program;
            script = script || takesScript(challenge);
            program = program || challenge.program.has_value();
        }
    }

    [[noreturn]] void refuse(std::string_view reason) const
    {
        std::vector<std::string> kinds;
        if (program)
            kinds.emplace_back("the .cu file");
        if (script)
            kinds.emplace_back("the script");
        if (knobs)
            kinds.insert(kinds.end(), {"the saved session", "a plain text file with the command"});
        fail(ErrorKind::File, "{} Hand in {}.", reason, listed(kinds, "or"));
    }
};

/// Names the kind of a file that is not text. It is empty for any other.
std::string_view foreignKindOf(std::string_view start, const std::string& name)
{
    using namespace std::string_view_literals;
    if (start.starts_with("PK\3\4"))
        return name.ends_with(".docx") || contains(start, "word/") ? "a Word document"
                                                                   : "a zip or an office document";
    constexpr std::array<std::pair<std::string_view, std::string_view>, 11> signatures{
        {{"%PDF", "a PDF"},
         {"\xD0\xCF\x11\xE0", "a Word document"},
         {"{\\rtf", "a rich text (RTF) document"},
         {"\x89PNG", "a picture"},
         {"\xFF\xD8\xFF", "a picture"},
         {"GIF8", "a picture"},
         {"\177ELF", "a compiled program"},
         {"MZ\x90\0"sv, "a compiled program"},
         {"\x1F\x8B", "a gzip archive"},
         {"7z\xBC\xAF", "a 7-Zip archive"},
         {"Rar!\x1A", "a RAR archive"}}};
    for (const auto& [signature, kind] : signatures) {
        if (start.starts_with(signature))
            return kind;
    }
    return "";
}

std::string shownCommand(const Experiment& experiment, const std::string& device = {})
{
    return shortened(printable(commandFor({experiment, device})), 300);
}

Answer answerInSession(Input input)
{
    const Session session = readSessionOutline(limitedTo(std::move(input), 32 * mib));
    KnobAnswer answer{.savedAt = session.answerTo};
    // The window grades the knobs as they are set, which may not have run yet.
    if (session.knobs) {
        answer.experiment = *session.knobs;
        answer.device = session.profile;
    } else {
        const SessionRun& shown =
            session.current ? session.numbered(*session.current + 1) : session.numbered({});
        const Run& run = shown.run.outline();
        if (run.sourceProgram() != nullptr)
            fail(ErrorKind::File,
                 "It shows a program of a person's own, and grading never runs a session's.");
        if (!run.hasKnobs())
            fail(ErrorKind::File, "It shows an imported trace, which cannot be run again.");
        answer.experiment = run.experiment();
        answer.device = run.device;
    }
    const bool isSigned = session.answerTo && !session.answerTo->student.empty();
    const std::string whose =
        isSigned ? "the session that " + shortened(session.answerTo->student, 100) + " saved" : "the session";
    if (hasSourceText(answer.experiment))
        return {answer, fmt::format("The script of {}.", whose)};
    return {answer, fmt::format("The knobs of {}: {}", whose, shownCommand(answer.experiment))};
}

/// A student may quote the command that the challenge starts from.
bool isStartingPoint(const HandedInCommand& command, const Lesson& lesson)
{
    const std::optional<CommandText> parsed = attempt([&] { return parseCommand(command.text); });
    return parsed && std::ranges::any_of(lesson.challenges, [&](const Challenge& challenge) {
               const bool hasOwnDevice = challenge.isFree("device") && !parsed->device.empty() &&
                                         builtInProfile(parsed->device) != challenge.start.device;
               return challenge.start.experiment == parsed->experiment && !hasOwnDevice;
           });
}

/// Takes the last of the most prominent commands, and not the best: a list of guesses is no answer.
const HandedInCommand& chooseCommand(const std::vector<HandedInCommand>& commands, const Lesson& lesson)
{
    constexpr std::size_t maxCommands = 200;
    if (commands.size() > maxCommands)
        fail(ErrorKind::File, "It has more than {} commands. Hand in the one that is your answer.",
             maxCommands);
    const HandedInCommand* chosen = nullptr;
    for (const HandedInCommand& command : commands) {
        const bool isCandidate = chosen == nullptr || command.prominence >= chosen->prominence;
        const bool hasNoFlags = command.text == "warpline run";
        if (isCandidate && (commands.size() == 1 || (!hasNoFlags && !isStartingPoint(command, lesson))))
            chosen = &command;
    }
    return chosen != nullptr ? *chosen : commands.back();
}

Answer answerInCommands(const std::vector<HandedInCommand>& commands, const Lesson& lesson)
{
    const HandedInCommand& chosen = chooseCommand(commands, lesson);
    const std::string which = commands.size() == 1
                                  ? fmt::format("The command at line {}", chosen.line)
                                  : fmt::format("There are several commands ({}). The one at line {}",
                                                commands.size(), chosen.line);
    const std::string_view encoding = contains(chosen.text, replacementCharacter)
                                          ? " has a character that is not UTF-8, so save the file as UTF-8"
                                          : " cannot be used";
    const CommandText command =
        withContext(which + std::string(encoding), [&] { return parseCommand(chosen.text); });
    KnobAnswer answer{command.experiment};
    if (!command.device.empty())
        answer.device = builtInProfile(command.device);
    return {answer,
            fmt::format("{}{}: {}", which, commands.size() == 1 ? "" : " was graded",
                        shownCommand(command.experiment, command.device)),
            commands.size() > 1};
}

/// Whether a line that is no comment makes a call, as a script's lines do.
bool hasCalls(std::string_view text)
{
    return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
        line = line.substr(0, std::min(line.find('#'), line.find("//")));
        return (trimmed(line).starts_with("cuda") || contains(line, "<<<")) && !contains(line, "--script");
    });
}

/// A script in Markdown is the last block of code that makes calls.
Answer answerInScript(const std::string& text)
{
    Answer answer{ScriptAnswer{text}, "The script."};
    std::optional<std::string> block;
    for (const std::string_view line : split(text, '\n')) {
        const bool isFence = trimmed(line).starts_with("```") || trimmed(line).starts_with("~~~");
        if (isFence && block && hasCalls(*block))
            answer = {ScriptAnswer{*block}, "The script in the last block of code."};
        if (isFence)
            block = block ? std::nullopt : std::optional<std::string>("");
        else if (block)
            block->append(line).append("\n");
    }
    return answer;
}

Answer answerInText(std::string text, const Lesson& lesson, const Wanted& wanted)
{
    if (const std::string start = lowerCase(trimmed(text).substr(0, 16));
        start.starts_with("<!doctype") || start.starts_with("<html") || start.starts_with("<p") ||
        start.starts_with("<div"))
        text = withPlainCharacters(textOfHtml(text));
    if (isLesson(text))
        wanted.refuse("It is a lesson, and not an answer to one.");
    const std::vector<HandedInCommand> commands = findCommands(text);
    // A student may show how they ran their script, and a command may hold a script of its own.
    const bool isInCommand = std::ranges::any_of(commands, [](const HandedInCommand& command) {
        return contains(command.text, "--script") &&
               (contains(command.text, "cuda") || contains(command.text, "<<<"));
    });
    if (wanted.script && hasCalls(text) && !isInCommand)
        return answerInScript(text);
    if (commands.empty())
        wanted.refuse(fmt::format("It is no session{}, and has no command that begins with \"warpline run\".",
                                  wanted.script ? " and no script" : ""));
    return answerInCommands(commands, lesson);
}

} // namespace

bool takesScript(const Challenge& challenge)
{
    return !challenge.program && hasSourceText(challenge.start.experiment);
}

bool takesProgram(const Challenge& challenge)
{
    return challenge.program.has_value();
}

Answer readAnswer(const SubmittedFile& file, const Lesson& lesson)
{
    const Wanted wanted(lesson);
    const std::string name = lowerCase(file.name());
    Input input = file.open();
    const std::string_view start = input.peek(4 * kib).substr(0, 4 * kib);
    if (start.empty())
        wanted.refuse("It is empty.");
    if (const std::string_view kind = foreignKindOf(start, name); !kind.empty())
        wanted.refuse(fmt::format("It is {}, which Warpline cannot read.", kind));
    if (beginsSession(start) && !wanted.knobs)
        wanted.refuse("It is a session, and grading never runs a session's program.");
    if (beginsSession(start))
        return answerInSession(std::move(input));

    const std::string bytes(asUtf8(limitedTo(std::move(input), maxAnswerBytes)).peekAll());
    if (bytes.find('\0') != std::string::npos)
        wanted.refuse("It is a binary file, and neither text nor a session.");
    const bool isProgram =
        name.ends_with(".cu") || (contains(bytes, "__global__") && contains(bytes, "main("));
    if (isProgram && wanted.program)
        return {ProgramFile{file.name(), bytes}, "The CUDA program, run on the CPU."};
    if (isProgram && contains(bytes, "main("))
        wanted.refuse("It is a CUDA program, and this lesson has no challenge for one.");
    if (!wanted.knobs)
        wanted.refuse("It is no CUDA program.");
    return answerInText(plainText(bytes), lesson, wanted);
}

} // namespace warpline::lessons
