#include "app/Gui.h"

#include "app/Console.h"
#include "app/NativeTools.h"
#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/process/LocalBackend.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/figure/FigureFiles.h"
#include "ui/sweep/SweepChart.h"
#include "ui/timeline/LanePlan.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/window/Dialogs.h"
#include "ui/window/LowerPanels.h"
#include "ui/window/MainWindow.h"

#include <QApplication>
#include <QScreen>

namespace warpline::app {
namespace {

using namespace ui;

/// Qt sees none of the real arguments, which are all Warpline's own.
class Application {
public:
    Application() : m_application(m_count, m_arguments.data())
    {
        QApplication::setDesktopFileName("warpline");
    }

private:
    std::string m_name = "warpline";
    int m_count = 1;
    std::array<char*, 2> m_arguments{m_name.data(), nullptr};
    QApplication m_application;
};

void silenceQtWarnings()
{
    qputenv("QT_LOGGING_RULES", "default.warning=false");
}

/// Drawing a figure needs no display.
void prepareToDraw()
{
    if (drawsOffscreen())
        qputenv("QT_QPA_PLATFORM", "offscreen");
    silenceQtWarnings();
}

void showOffScreen(QWidget& widget)
{
    widget.setAttribute(Qt::WA_DontShowOnScreen, !drawsOffscreen());
    widget.show();
}

FigureStyle styleOf(const PictureOptions& look)
{
    FigureStyle style = std::ranges::find(presets(), look.preset, &Preset::name)->style;
    if (look.size) {
        const std::string text = lowerCase(*look.size);
        const std::vector<std::string_view> sides = split(text, 'x');
        const std::optional<std::int64_t> width = parseInteger(sides.front());
        const std::optional<std::int64_t> height = sides.size() > 1 ? parseInteger(sides.back()) : 0;
        if (!width || !height || sides.size() > 2)
            fail(ErrorKind::Usage,
                 "--figure-size takes a width such as 800, or a size such as 800x450, not \"{}\".",
                 *look.size);
        style.width = static_cast<int>(std::clamp<std::int64_t>(*width, -1, 1'000'000));
        style.height = static_cast<int>(std::clamp<std::int64_t>(*height, -1, 1'000'000));
    }
    style.scale = look.scale.value_or(style.scale);
    if (look.theme == "dark" && look.preset != "grey")
        style.theme = &Theme::dark();
    style.title = qt(printable(look.title));
    style.hasLegend = look.legend;
    style.footer = look.footer == "line" ? Footer::OneLine : Footer::Full;
    style.showsCriticalPath = look.criticalPath;
    return style;
}

LaneMode laneModeOf(const PictureOptions& look)
{
    return look.lanes == "streams" ? LaneMode::Streams : LaneMode::Engines;
}

ShownPtr shownFor(const ResultPtr& result, const PictureOptions& look)
{
    return result ? prepareToShow(result, {.rangeFilter = look.rangeFilter}) : nullptr;
}

ColorMode colorModeOf(const PictureOptions& look)
{
    if (look.colour == "chunk")
        return ColorMode::Chunk;
    return look.colour == "stream" ? ColorMode::Stream : ColorMode::Kind;
}

Pin pinOf(const std::string& note, const Shown& shown)
{
    const std::size_t equals = note.find('=');
    if (equals == std::string::npos)
        fail(ErrorKind::Usage, "--note takes LABEL=TEXT, such as \"K3=waits for its upload\", not \"{}\".",
             note);
    const std::string_view label = trimmed(std::string_view(note).substr(0, equals));
    // Of several bars with that label, the first in the part in focus is meant.
    const Trace& trace = shown.trace();
    const Nanoseconds from = shown.result->part ? workOf(shown).start : 0;
    std::optional<OpId> found;
    for (const OpId id : trace.operations.ids()) {
        const std::string own = trace.labelOf(trace.operations[id]);
        if (own != label && shortKernelName(own) != label)
            continue;
        found = id;
        if (trace.operations[id].start >= from)
            break;
    }
    if (found)
        return {*found, printable(note.substr(equals + 1))};
    fail(ErrorKind::Usage, "--note names \"{}\", and no bar of the last run has that label.", label);
}

void awaitJobs(const JobPool& jobs)
{
    QApplication::processEvents();
    while (jobs.isBusy())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QApplication::processEvents();
}

/// Stacks all but the last of `runs` above the scene's current run.
FigureSubject timelineOf(Scene scene, const std::vector<NamedResult>& runs, const PictureOptions& look)
{
    for (std::size_t i = 0; i + 1 < runs.size(); ++i) {
        scene.insert(
            scene.end() - 1,
            {Section::Role::Current, shownFor(runs[i].result, look), runs[i].name, {}, runs[i].pins});
    }
    scene = alignedToCurrent(std::move(scene));
    ViewState view{laneModeOf(look), colorModeOf(look), fittedRange(scene)};
    if (const std::optional<Interval> zoom = initialZoom(scene); zoom && zoom->length() > 0)
        view.range = {static_cast<double>(zoom->start), static_cast<double>(zoom->end)};
    if (look.unfold)
        view.isUnfolded = allFolds(scene, view.lanes, true);
    return {scene, view};
}

/// The last of `runs` is the current one of `visible`. The others are stacked above it.
void draw(const std::string& path, const PictureOptions& look, const VisibleRuns& visible,
          const std::vector<NamedResult>& runs = {}, const WhatIf* whatIf = nullptr)
{
    if (look.picture == "window" && !hasSuffix(path, ".png"))
        fail(ErrorKind::Usage,
             "The whole window can only be a PNG. Each of its views can be an SVG or a PDF.");
    const FigureStyle style = styleOf(look);
    prepareToDraw();
    const Application application;
    applyTheme(look.theme == "dark" ? Theme::dark() : Theme::light());

    const auto backend = std::make_shared<LocalBackend>();
    Models models(backend, nativeTools());
    for (const NamedResult& run : runs)
        models.history.add({.run = run.result->run, .name = run.name, .pins = run.pins});
    for (const std::string& note : look.notes)
        models.history.setPin(visible.current->result->run, pinOf(note, *visible.current));
    const auto present = [&] {
        models.scene.present(visible);
        if (whatIf != nullptr)
            models.scene.showWhatIf(sectionOf(*whatIf, *visible.current), visible.current->result);
    };
    if (look.picture == "timeline") {
        present();
        return saveFigure(Figure(timelineOf(models.scene.sections(), runs, look), style), path);
    }
    models.devices.addGpus(backend->devices(), false);
    MainWindow window(models);
    window.timeline().setModes(laneModeOf(look), colorModeOf(look));
    present();
    window.showView(look.picture);
    showOffScreen(window);
    awaitJobs(models.jobs);
    if (look.picture == "window")
        return savePng(imageOf(window, models.scene), path);
    const QString pageId = window.views().currentId();
    if (look.picture == "blocks" && pageId != "blocks")
        fail(ErrorKind::Usage, "This run has no record of where its blocks ran, so it has no such picture.");
    if (look.picture == "lab" && pageId != "kernels" && labOf(visible.current->run().experiment()) == nullptr)
        fail(ErrorKind::Usage,
             "Only a workload of the lab, such as --workload banks, or a .cu file has this picture.");
    QWidget* page = look.picture == "snapshots" ? window.lowerPanels().tab("snapshots").page
                                                : window.views().current().pageWidget();
    saveFigure(Figure({{models.scene.sections().back()}, {}, page}, style), path);
}

/// `open` gives the window its first document.
ExitStatus runWindow(const std::function<void(Documents&)>& open, const std::optional<RemoteHost>& remote)
{
    if (!hasDisplay() && !environmentVariable("QT_QPA_PLATFORM")) {
        fail(ErrorKind::Limit,
             "There is no display for the window. \"warpline run\" prints a timeline as text, and "
             "\"warpline run -o FILE.png\" draws one.");
    }
    const Application application;

    const auto backend = std::make_shared<LocalBackend>();
    backend->keepLongRunsCancellable();
    Models models(backend, nativeTools(), fromNative(withForwardSlashes(userDataFolder())));
    Settings& settings = models.settings;
    const bool desktopIsDark = QApplication::palette().window().color().lightness() < 128;
    applyTheme(settings.value("dark").toBool(desktopIsDark) ? Theme::dark() : Theme::light());
    QApplication::setWindowIcon(programIcon());
    MainWindow window(models);
    constexpr int titleBarHeight = 40; // The real one is unknown until the window shows.
    if (!window.restoreGeometry(QByteArray::fromBase64(settings.value("geometry").toString().toLatin1())))
        window.resize(window.size().boundedTo(window.screen()->availableSize() - QSize(0, titleBarHeight)));
    QObject::connect(&window, &MainWindow::themeChosen, [&](bool dark) { settings.set("dark", dark); });
    models.runs.start();
    open(models.documents);
    if (remote)
        models.runs.addRemote(*remote);
    window.show();
    QApplication::exec();
    // The window has closed, so only the terminal can tell of trouble now.
    QObject::connect(&models.notifier, &Notifier::warned,
                     [](const QString& message) { tell(message.toStdString()); });
    settings.set("geometry", QString(window.saveGeometry().toBase64()));
    QApplication::sendPostedEvents(&models.notifier);
    return ExitStatus::Done;
}

} // namespace

std::string windowToolkit()
{
    return describeToolkit();
}

bool answersForSsh()
{
    return environmentVariable(sshPromptVariable).has_value();
}

ExitStatus askForSsh(const std::string& prompt)
{
    // They would pass for ssh's own words.
    silenceQtWarnings();
    const Application application;
    const std::optional<QString> answer = askOnBehalfOfSsh(qt(prompt));
    if (answer)
        print(answer->toStdString() + '\n');
    return answer ? ExitStatus::Done : ExitStatus::Failed;
}

ExitStatus openWindow(const std::optional<std::string>& file, const std::optional<RemoteHost>& remote)
{
    const auto open = [&](Documents& documents) {
        if (file)
            documents.open({fromNative(*file)});
        else
            documents.recover();
    };
    return runWindow(open, remote);
}

ExitStatus openWindow(const SourceProgram& source, const std::optional<RemoteHost>& remote)
{
    return runWindow([&](Documents& documents) { documents.openProgram(source); }, remote);
}

void requirePictures() {}

void savePicture(const std::string& path, const PictureOptions& look, const std::vector<NamedResult>& runs,
                 const ResultPtr& baseline)
{
    draw(path, look, {shownFor(runs.back().result, look), shownFor(baseline, look)}, runs);
}

void savePicture(const std::string& path, const PictureOptions& look, const NamedResult& recorded,
                 const WhatIf& whatIf)
{
    draw(path, look, {shownFor(recorded.result, look)}, {recorded}, &whatIf);
}

void savePicture(const std::string& path, const PictureOptions& look, const Correlation& correlation)
{
    draw(path, look,
         {.current = prepareToShow(analyzeRun(correlation.run)),
          .nsys = prepareToShow(analyzeRun(correlation.aligned)),
          .correlation = std::make_shared<const Correlation>(correlation)});
}

void savePicture(const std::string& path, const PictureOptions& look, const Request& base,
                 const SweepData& sweep)
{
    const FigureStyle style = styleOf(look);
    prepareToDraw();
    const Application application;
    applyTheme(look.theme == "dark" ? Theme::dark() : Theme::light());
    SweepChart chart(sweep);
    chart.setBase(base);
    chart.resize(style.width, style.width * 2 / 3);
    showOffScreen(chart);
    QApplication::processEvents();
    saveFigure(Figure({{}, {}, &chart}, style), path);
}

} // namespace warpline::app
