#pragma once

#include "tests/support/PretendGpu.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/MainWindow.h"

#include <QLabel>
#include <QMessageBox>
#include <QTest>
#include <gmock/gmock.h>

class QFileDialog;
class QLineEdit;
class QSlider;

namespace warpline::test {

using testing::HasSubstr;

/// The real window at 1280 x 720, driven by clicks and keys. Widgets are found by their accessible names.
class WindowTest : public testing::Test {
protected:
    /// Starts on a machine whose GPU is `gpu`, or on one without.
    void open(bool withGpu = false);
    /// Without `tools`, it has those of the desktop.
    void openOn(std::shared_ptr<Backend> backend, std::optional<ui::NativeTools> tools = {});
    void settle();

    template <class Widget = QWidget>
    Widget& find(const QString& name) const
    {
        for (Widget* widget : window->findChildren<Widget*>()) {
            if (widget->accessibleName() == name && widget->isVisible())
                return *widget;
        }
        throw std::out_of_range("Nothing visible is called " + name.toStdString());
    }
    bool shows(const QString& name) const;
    std::string textOf(const QString& label) const { return find<QLabel>(label).text().toStdString(); }

    /// Like find(), but first opens the fold that hides the control, if one does.
    QWidget& reach(const QString& name);
    /// Clicks a button. Where none on screen has that name, it takes the menu command, the entry of a list or
    /// the folded button that has.
    void click(const QString& button);
    /// Triggers the command whose text begins so. Returns false if no menu has one.
    bool pickFromMenu(const QString& command);
    void type(const QString& field, const QString& text);
    void choose(const QString& list, const QString& item);
    /// Takes the title of a tab, or Operations, Summary, Play, History, Sweep or Device.
    void openTab(const QString& title);
    void clickLink(const QString& words);
    void answer(QMessageBox::StandardButton button);
    static QLineEdit& enterFileName(QFileDialog& dialog, const std::string& path);
    void saveAs(const std::string& path);
    /// Presses the handle and drags it by some stops, but does not let go.
    static QPoint dragSlider(QSlider& slider, int stops);

    ui::TimelineView& timeline() const { return window->timeline().view(); }
    const warpline::Run& current() const { return models->scene.current()->run(); }
    QPoint centreOfBar(std::string_view label) const;
    std::string selectedLabel() const;

    std::shared_ptr<PretendGpu> gpu = std::make_shared<PretendGpu>();
    QString dataFolder;
    std::unique_ptr<ui::Models> models;
    std::unique_ptr<ui::MainWindow> window;
};

} // namespace warpline::test
