#include "tests/window/WindowTest.h"

#include "app/NativeTools.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QSlider>
#include <QTabBar>
#include <QTextBrowser>

namespace warpline::test {
namespace {

class NoGpu final : public Backend {
    DeviceList devices() override { return {{}, "The test took it away."}; }
    RunPtr run(const Request& request, const std::stop_token& stop,
               const ProgressCallback& /*progress*/) override
    {
        return simulate(request.experiment, request.simulated.value(), stop);
    }
};

} // namespace

void WindowTest::open(bool withGpu)
{
    openOn(withGpu ? std::static_pointer_cast<Backend>(gpu) : std::make_shared<NoGpu>());
}

void WindowTest::openOn(std::shared_ptr<Backend> backend)
{
    window.reset();
    models.reset();
    models = std::make_unique<ui::Models>(std::move(backend), app::nativeTools(), dataFolder);
    window = std::make_unique<ui::MainWindow>(*models);
    window->resize(1280, 720);
    models->runs.start();
    window->show();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    settle();
}

void WindowTest::settle()
{
    ASSERT_TRUE(QTest::qWaitFor([this] { return !models->jobs.isBusy(); }, 120'000));
    QTest::qWait(1);
}

bool WindowTest::shows(const QString& name) const
{
    return std::ranges::any_of(window->findChildren<QWidget*>(), [&](const QWidget* widget) {
        return widget->accessibleName() == name && widget->isVisible();
    });
}

void WindowTest::click(const QString& button)
{
    QWidget& widget = find(button);
    QTest::mouseClick(&widget, Qt::LeftButton, {}, {9, widget.height() / 2});
}

void WindowTest::type(const QString& field, const QString& text)
{
    QWidget& widget = find(field);
    QTest::keyClick(&widget, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(&widget, text);
    QTest::keyClick(&widget, Qt::Key_Return);
}

void WindowTest::choose(const QString& list, const QString& item)
{
    auto& box = find<QComboBox>(list);
    const int wanted = box.findText(item, Qt::MatchStartsWith);
    ASSERT_GE(wanted, 0) << item.toStdString();
    QTest::keyClick(&box, Qt::Key_Space);
    QAbstractItemView& view = *box.view();
    for (int i = 0; i < box.count() && view.currentIndex().row() != wanted; ++i)
        QTest::keyClick(&view, view.currentIndex().row() < wanted ? Qt::Key_Down : Qt::Key_Up);
    QTest::keyClick(&view, Qt::Key_Return);
}

void WindowTest::openTab(const QString& title)
{
    auto& tabs = find<QTabBar>("Tabs");
    for (int i = 0; i < tabs.count(); ++i) {
        if (tabs.tabText(i) == title)
            QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(i).center());
    }
    settle();
}

void WindowTest::clickLink(const QString& words)
{
    auto& findings = find<QTextBrowser>("Findings");
    QTextCursor place = findings.document()->find(words, 0, QTextDocument::FindCaseSensitively);
    ASSERT_FALSE(place.isNull()) << findings.toPlainText().toStdString();
    place.setPosition(place.selectionStart() + 2);
    QTest::mouseClick(findings.viewport(), Qt::LeftButton, {}, findings.cursorRect(place).center());
}

void WindowTest::answer(QMessageBox::StandardButton button)
{
    auto* box = window->findChild<QMessageBox*>();
    ASSERT_NE(box, nullptr);
    box->button(button)->click();
    QTest::qWait(5);
    settle();
}

void WindowTest::saveAs(const std::string& path)
{
    auto* dialog = window->findChild<QFileDialog*>();
    ASSERT_NE(dialog, nullptr);
    auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
    name->setText(QString::fromStdString(path));
    QTest::keyClick(name, Qt::Key_Return);
    ASSERT_TRUE(QTest::qWaitFor([this] { return window->findChild<QFileDialog*>() == nullptr; }));
}

QPoint WindowTest::dragSlider(QSlider& slider, int stops)
{
    constexpr int handle = 16;
    const auto placeOf = [&](int stop) {
        return QPoint(handle / 2 + (slider.width() - handle) * stop / slider.maximum(), slider.height() / 2);
    };
    const int first = slider.value();
    QTest::mousePress(&slider, Qt::LeftButton, {}, placeOf(first));
    for (int i = 1; i <= std::abs(stops); ++i)
        QTest::mouseMove(&slider, placeOf(first + (stops < 0 ? -i : i)));
    return placeOf(first + stops);
}

QPoint WindowTest::centreOfBar(std::string_view label) const
{
    const ui::Scene& scene = timeline().scene();
    const ui::Located bar = ui::locate(timeline().lanes(), scene,
                                       {scene.size() - 1, ItemRef::of(findOperation(current().trace, label))})
                                .value();
    return timeline().lanes().rectOf(*bar.box, bar.item->start, bar.item->end).center().toPoint();
}

std::string WindowTest::selectedLabel() const
{
    const std::optional<ui::Selection>& selection = timeline().view().selection;
    return selection ? labelOf(timeline().scene()[selection->section].shown->trace(), selection->item) : "";
}

} // namespace warpline::test
