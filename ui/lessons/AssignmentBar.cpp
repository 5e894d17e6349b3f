#include "ui/lessons/AssignmentBar.h"

#include "engine/base/Files.h"
#include "engine/lessons/grading/ProgramGrader.h"
#include "ui/Widgets.h"
#include "ui/code/CodeEdit.h"
#include "ui/lessons/StudentName.h"
#include "ui/state/Models.h"

#include <QDir>
#include <QFileInfo>
#include <QPushButton>

namespace warpline::ui {

namespace {

/// Reads the program and the headers beside it, as they would be handed in.
std::vector<SourceFile> programWithHeaders(const std::string& path)
{
    const QFileInfo program(fromNative(path));
    std::vector<SourceFile> files{{native(program.fileName()), readFile(path, mib)}};
    for (const QFileInfo& header :
         program.dir().entryInfoList({"*.h", "*.cuh", "*.hpp"}, QDir::Files | QDir::Readable)) {
        if (header.size() <= mib)
            files.push_back({native(header.fileName()), readFile(native(header.filePath()), mib)});
    }
    return files;
}

} // namespace

struct AssignmentBar::Work {
    std::size_t challenge = 0;
    /// The student's file. It is empty until they have saved or chosen one.
    std::string path;
    QString error;
    /// The first check makes it, which runs the starting program.
    std::shared_ptr<const lessons::ProgramGrader> grader;
};

AssignmentBar::AssignmentBar(Models& models)
    : m_models(models), m_status(wrapping(mutedLabel(), "Your program")),
      m_save(makePrimaryButton("Save the program…",
                               "Save the starting program, to edit it in your own editor",
                               [this] { saveStartingProgram(); })),
      m_choose(makeButton("Choose your file…", "Go on with a file that you have already",
                          [this] { chooseFile(); })),
      m_run(makePrimaryButton("Run and check",
                              "Compile and run your file and the starting program, with your rights",
                              [this] { run(); })),
      m_checks(models.jobs)
{
    setContents(*this, {}, vbox({{m_status}, {hbox({{m_save}, {m_run}, {m_choose}, emptyRoom}, 6)}}, 6));
    connect(&models.classroom, &Classroom::changed, this, &AssignmentBar::followLesson);
    connect(&m_checks, &JobRunner::busyChanged, this, &AssignmentBar::showPage);
    // The program is watched only once the student has had it run.
    connect(&models.source, &SourceModel::rerunWanted, this, [this] {
        if (work() && m_models.source.isActive() &&
            m_models.source.program().files == std::vector{work()->path})
            check();
    });
}

void AssignmentBar::followLesson()
{
    if (m_lesson == m_models.classroom.lesson())
        return;
    m_lesson = m_models.classroom.lesson();
    m_checks.cancel();
    m_work.clear();
    if (!m_lesson)
        return;
    while (m_work.size() < m_lesson->challenges.size())
        m_work.push_back(std::make_shared<Work>(Work{.challenge = m_work.size()}));
    if (m_models.source.isOpen())
        m_models.source.close();
}

std::shared_ptr<AssignmentBar::Work> AssignmentBar::work() const
{
    const lessons::Challenge* challenge = m_models.classroom.challenge();
    if (challenge == nullptr || !challenge->program || m_lesson != m_models.classroom.lesson())
        return nullptr;
    return m_work.at(m_models.classroom.currentPage().challenge.value());
}

QString AssignmentBar::describe(const Work& shown) const
{
    if (m_models.tools.browser)
        return needsDesktop;
    if (shown.path.empty())
        return "Save the starting program, and edit it in your own editor.";
    const QString name = QFileInfo(fromNative(shown.path)).fileName();
    if (m_checks.isBusy())
        return "Checking " + name + "…";
    if (!shown.error.isEmpty())
        return "It could not be checked. " + shown.error;
    if (m_models.classroom.gradeOf(shown.challenge))
        return QString("Each save of %1 is checked again. Hand that file in.").arg(name);
    return QString("Your file is %1. Running it compiles code from this lesson, so do that only if you trust "
                   "its author.")
        .arg(name);
}

void AssignmentBar::showPage()
{
    const std::shared_ptr<Work> shown = work();
    setVisible(shown != nullptr);
    if (!shown)
        return;
    m_status->setText(describe(*shown));
    m_status->setToolTip(tip(shown->path));
    const bool canRun = !m_models.tools.browser;
    m_save->setVisible(shown->path.empty() || !canRun);
    m_run->setVisible(!shown->path.empty() && canRun);
    m_choose->setVisible(canRun);
}

void AssignmentBar::saveStartingProgram()
{
    const lessons::ProgramFile program = m_models.classroom.challenge()->program.value();
    askForStudent(*window(), m_models, [this, program, saved = work()] {
        const FileQuestion question{"Save the starting program", "CUDA programs", "cu",
                                    qt(m_models.classroom.namedForStudent(program.name))};
        m_models.files.ask(*window(), question, [this, program, saved](const std::string& path) {
            writeFile(path, program.text);
            saved->path = path;
            showPage();
        });
    });
}

void AssignmentBar::chooseFile()
{
    const FileQuestion question{
        .title = "Choose your program", .filterName = "CUDA programs", .suffix = "cu", .isSilent = true};
    m_models.files.ask(*window(), question, [this, chosen = work()](const std::string& path) {
        chosen->path = path;
        chosen->error.clear();
        if (chosen != work())
            return;
        m_checks.cancel();
        m_models.source.close();
        m_models.classroom.setGrade(chosen->challenge, std::nullopt);
    });
}

void AssignmentBar::run()
{
    const lessons::Challenge& challenge = *m_models.classroom.challenge();
    const std::string path = work()->path;
    m_models.notifier.reportErrors([&] {
        const SourceFile file{path, readFile(path, mib)};
        m_models.experiment.withoutRerun(
            [&] { m_models.devices.choose(challenge.start.device.value(), false, 0); });
        m_models.runs.runProgram({.files = {path}, .arguments = challenge.programRules.arguments}, {file});
        m_models.files.noteInput(path, FileContent::Other);
        check();
    });
}

void AssignmentBar::check()
{
    const std::shared_ptr<Work> checked = work();
    checked->error.clear();
    m_checks.submit([this, checked, lesson = m_lesson, path = checked->path, grader = checked->grader,
                     runner = m_models.tools.runProgram](const JobContext& job) mutable {
        job.progress({0, "Checking your program"});
        try {
            const lessons::Challenge& challenge = lesson->challenges[checked->challenge];
            if (!grader)
                grader = std::make_shared<const lessons::ProgramGrader>(challenge, runner, job.stop);
            job.deliver([this, checked, grader, grade = grader->grade(programWithHeaders(path), job.stop)] {
                checked->grader = grader;
                m_models.classroom.setGrade(checked->challenge, grade);
            });
        } catch (const Error& error) {
            throwIfStopped(job.stop);
            job.deliver([this, checked, message = qt(error.what())] {
                checked->error = message;
                showPage();
            });
        }
    });
    m_models.classroom.setGrade(checked->challenge, std::nullopt);
}

QWidget* makeLessonCover(Models& models)
{
    auto* cover = new QFrame;
    makeCard(*cover);
    QLabel* heading = wrapping(headingLabel());
    auto* code = new CodeEdit("Starting program", CodeEdit::Language::Cuda);
    code->setReadOnly(true);
    setContents(*cover, {12, 10, 12, 10}, vbox({{heading}, {code, 1}}, 8));
    cover->hide();
    QObject::connect(
        &models.classroom, &Classroom::changed, cover, [heading, code, &classroom = models.classroom] {
            if (!classroom.lesson() || classroom.showsRun())
                return;
            const lessons::Lesson& lesson = *classroom.lesson();
            const auto next = std::find_if(
                lesson.pages.begin() + classroom.page(), lesson.pages.end(), [&](const lessons::Page& page) {
                    return page.challenge && lesson.challenges[*page.challenge].program;
                });
            const lessons::ProgramFile* program =
                next != lesson.pages.end() ? &*lesson.challenges[*next->challenge].program : nullptr;
            code->setVisible(program != nullptr);
            heading->setAlignment(program != nullptr ? Qt::AlignLeft : Qt::AlignCenter);
            heading->setText(
                qt(program != nullptr ? "The starting program, " + program->name : lesson.title));
            if (program != nullptr && code->toPlainText() != qt(program->text))
                code->setPlainText(qt(program->text));
        });
    return cover;
}

} // namespace warpline::ui
