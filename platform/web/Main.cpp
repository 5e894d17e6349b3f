// The window in a web page. page/start.js provides the object "warpline", and calls the functions that are
// bound here.

#include "engine/base/Files.h"
#include "engine/base/System.h"
#include "engine/simulator/SimulatedBackend.h"
#include "platform/web/Inspect.h"
#include "ui/Theme.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/MainWindow.h"

#include <QApplication>
#include <QFileInfo>
#include <QFontDatabase>
#include <emscripten/bind.h>

namespace warpline::web {
namespace {

using namespace ui;
using emscripten::val;

/// The page copies each picked or dropped file into the first, and downloads what is written into either.
constexpr const char* openedFolder = "/opened";
constexpr const char* downloadsFolder = "/downloads";

val page()
{
    return val::global("warpline");
}

/// Qt shows the menus of number boxes and scroll bars in a nested event loop, which would end the program.
class NestedLoopGuard final : public QObject {
    bool eventFilter(QObject* receiver, QEvent* event) override
    {
        return event->type() == QEvent::ContextMenu &&
               (receiver->inherits("QAbstractSpinBox") || receiver->inherits("QScrollBar"));
    }
};

/// It lives as long as the page. With WebAssembly's exceptions there is no exec(), so main() returns while it
/// runs.
class Program {
public:
    Program()
        : m_models(std::make_shared<SimulatedBackend>(std::string("Nothing leaves this computer. ") +
                                                      needsDesktop),
                   tools(), fromNative(userDataFolder()))
    {
        const bool isDark = m_models.settings.value("dark").toBool(page()["prefersDark"].as<bool>());
        applyTheme(isDark ? Theme::dark() : Theme::light());
        MainWindow& window = m_window.emplace(m_models);
        QObject::connect(&window, &MainWindow::themeChosen,
                         [this](bool dark) { m_models.settings.set("dark", dark); });
        QObject::connect(&window, &QWidget::windowTitleChanged, [](QString title) {
            page().call<void>("setTitle", title.remove("[*]").toStdString());
        });
        m_models.runs.start();
        resume(qt(page()["link"].as<std::string>()));
        QObject::connect(&m_models.classroom, &Classroom::changed, [this] { notePlaceInLesson(); });
        window.setWindowFlag(Qt::FramelessWindowHint);
        window.showMaximized();
        // A page activates its window before the widgets show, so the first of them would keep the focus.
        window.timeline().view().setFocus();
    }

    MainWindow& window() { return *m_window; }
    Models& models() { return m_models; }

    void takePickedFile(const QString& path)
    {
        if (const auto onPicked = std::exchange(m_onPicked, nullptr))
            onPicked(path);
    }

private:
    NativeTools tools()
    {
        const auto pick = [this](QWidget& /*parent*/, const FileQuestion& question,
                                 std::function<void(const QString&)> onPicked) {
            // The browser asks where a download goes, if the person wants to be asked.
            if (question.saves())
                return onPicked(
                    QString("%1/%2").arg(downloadsFolder, QFileInfo(question.suggestedName).fileName()));
            m_onPicked = std::move(onPicked);
            page().call<void>("pickFile");
        };
        NativeTools made{.browser = Browser{qt(page()["site"].as<std::string>()),
                                            pick,
                                            {openedFolder, downloadsFolder, "/data/unsaved"}}};
        made.exportNsysReport = [](const auto& /*report*/, const auto& /*database*/, const auto& /*stop*/) {
            fail(ErrorKind::File,
                 "Only nsys can read its own reports. Run \"nsys export --type sqlite\" on it, and open the "
                 "result. The desktop program does that for you.");
        };
        return made;
    }

    /// After a reload, the work that was done since the link was opened comes before the link.
    void resume(const QString& link)
    {
        const std::optional<Link> parsed = readFirstLink(link);
        const auto returnToLesson = [this, link, isLinked = parsed && parsed->lesson] {
            if (m_models.classroom.lesson() || m_models.classroom.isOpening())
                return;
            if (const val place = page()["placeInLesson"]; !place.isNull())
                openLessonAt(place["lesson"].as<std::string>(), place["page"].as<int>());
            else if (isLinked)
                m_window->openLink(link);
        };
        if (m_models.documents.recover(returnToLesson))
            return;
        if (!page()["placeInLesson"].isNull())
            returnToLesson();
        else if (parsed)
            m_window->openLink(link);
    }

    void openLessonAt(const std::string& idOrPath, int pageNumber)
    {
        m_models.notifier.reportErrors([&] {
            Classroom& classroom = m_models.classroom;
            classroom.open(lessons::loadLesson(idOrPath));
            QObject::connect(
                &classroom, &Classroom::changed, &classroom,
                [&classroom, pageNumber] { classroom.turnTo(pageNumber); },
                static_cast<Qt::ConnectionType>(Qt::QueuedConnection | Qt::SingleShotConnection));
        });
    }

    void notePlaceInLesson() const
    {
        const lessons::LessonPtr& lesson = m_models.classroom.lesson();
        const std::string idOrPath = !lesson ? "" : lesson->file.empty() ? lesson->id : lesson->file.string();
        page().call<void>("notePlaceInLesson", idOrPath, m_models.classroom.page());
    }

    /// A fault is told as a warning, because the first picture would clear an error.
    std::optional<Link> readFirstLink(const QString& link)
    try {
        if (link.isEmpty())
            return std::nullopt;
        return parseLink(link);
    } catch (const Error& error) {
        emit m_models.notifier.warned("Cannot open the link, so this is the usual start. " +
                                      qt(error.what()));
        return std::nullopt;
    }

    Models m_models;
    std::optional<MainWindow> m_window;
    std::function<void(const QString&)> m_onPicked;
};

Program* program = nullptr;

void openFiles(const val& paths)
{
    QStringList list;
    for (const std::string& path : emscripten::vecFromJSArray<std::string>(paths))
        list << qt(path);
    program->models().documents.open(list);
}

void takePickedFile(const std::string& path)
{
    program->takePickedFile(qt(path));
}

void openLink(const std::string& link)
{
    program->window().openLink(qt(link));
}

void showError(const std::string& message)
{
    emit program->models().notifier.failed(qt(message));
}

void showWarning(const std::string& message)
{
    emit program->models().notifier.warned(qt(message));
}

std::string inspect()
{
    return describeWindow(program->models());
}

void start()
{
    static std::string name = "warpline";
    static std::array<char*, 2> arguments{name.data(), nullptr};
    static int count = 1;
    new QApplication(count, arguments.data());
    qApp->installEventFilter(new NestedLoopGuard);
    // A page has no fonts but those that it brings, and Qt brings no bold one.
    QFontDatabase::addApplicationFont(":/fonts/DejaVuSans-Bold.ttf");
    QApplication::setFont(QFont("DejaVu Sans", 9));

    std::filesystem::create_directories(openedFolder);
    std::filesystem::create_directories(downloadsFolder);
    setFileListener([](const std::filesystem::path& path) {
        // Only the window's thread can reach the page.
        QMetaObject::invokeMethod(
            qApp, [path] { page().call<void>("fileChanged", path.string()); }, Qt::QueuedConnection);
    });
    program = new Program;
}

} // namespace

EMSCRIPTEN_BINDINGS(warpline)
{
    emscripten::function("openFiles", &openFiles);
    emscripten::function("takePickedFile", &takePickedFile);
    emscripten::function("openLink", &openLink);
    emscripten::function("showError", &showError);
    emscripten::function("showWarning", &showWarning);
    emscripten::function("inspect", &inspect);
}

} // namespace warpline::web

int main()
{
    warpline::web::start();
}
