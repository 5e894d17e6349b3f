#pragma once

#include "engine/base/Files.h"
#include "engine/workloads/CommonKnobs.h"
#include "tests/support/TraceFiles.h"
#include "tests/window/WindowTest.h"
#include "ui/Text.h"
#include "ui/timeline/TimelineView.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QDropEvent>
#include <QMessageBox>
#include <QMimeData>
#include <QTest>

namespace warpline::test {

/// A window with a folder for its files.
class Sitting : public WindowTest {
protected:
    void drop(const std::string& path)
    {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(ui::qt(path))});
        QDragEnterEvent enter({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent letGo({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(window.get(), &enter);
        QApplication::sendEvent(window.get(), &letGo);
        settle();
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::ControlModifier)
    {
        window->activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
        timeline().setFocus();
        QTest::keyClick(&timeline(), key, modifiers);
        settle();
    }

    void clickRow(const QString& table, int row)
    {
        auto& view = find<QAbstractItemView>(table);
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {},
                          view.visualRect(view.model()->index(row, 0)).center());
        settle();
    }

    void setChunks(const QString& chunks)
    {
        type("Chunks value", chunks);
        settle();
    }

    void answerWith(const QString& text)
    {
        const auto* box = window->findChild<QMessageBox*>();
        ASSERT_NE(box, nullptr);
        for (QAbstractButton* button : box->buttons()) {
            if (button->text() == text)
                button->click();
        }
        QTest::qWait(5);
        settle();
    }

    void saveWithNotes(const std::string& path, const std::string& notes)
    {
        models->history.setNotes(notes);
        models->documents.save(ui::qt(path));
        settle();
    }

    /// Opens the session in a second window's models, and saves other notes in it.
    static void saveInOtherWindow(const std::string& path, const std::string& notes)
    {
        ui::Models other(std::make_shared<PretendGpu>(), {});
        other.documents.open({ui::qt(path)});
        ASSERT_TRUE(QTest::qWaitFor([&] { return !other.jobs.isBusy(); }, 60'000));
        other.history.setNotes(notes);
        other.documents.save(ui::qt(path));
        ASSERT_TRUE(QTest::qWaitFor([&] { return !other.jobs.isBusy(); }, 60'000));
    }

    static std::string notesIn(const std::string& path) { return openFile(path).session.notes; }

    /// Writes three runs, of 2, 3 and 4 chunks. The last is the current one.
    std::string writeThreeRuns() const
    {
        Session session{.notes = "three runs"};
        for (const char* flags : {"chunks=2", "chunks=3", "chunks=4"})
            session.runs.push_back({.run = simulated(flags), .name = flags});
        saveSession(session, folder.file("three.warpline"));
        return folder.file("three.warpline");
    }

    std::int64_t chunks() const { return current().experiment().number(knobs::chunks); }

    TemporaryFolder folder;
    const std::string capture = dataFile("traces/h200-depth-pinned.sqlite.gz");
};

} // namespace warpline::test
