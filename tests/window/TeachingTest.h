#pragma once

#include "tests/window/WindowTest.h"

#include <QApplication>
#include <QClipboard>
#include <QLineEdit>
#include <QTextBrowser>
#include <QTextDocumentFragment>

namespace warpline::test {

/// The steps that the tests of lessons, scripts and figures share.
class TeachingTest : public WindowTest {
protected:
    void openLesson(const std::string& id)
    {
        models->classroom.open(lessons::loadLesson(id));
        settle();
    }
    std::string lessonText() const
    {
        QStringList texts;
        for (const QLabel* label : find("Lesson").findChildren<QLabel*>()) {
            if (label->isVisible())
                texts << QTextDocumentFragment::fromHtml(label->text()).toPlainText();
        }
        return texts.join(' ').simplified().toStdString();
    }
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::ControlModifier)
    {
        QTest::keyClick(window.get(), key, modifiers);
        settle();
    }
    void giveName(const QString& name)
    {
        auto& field = find<QLineEdit>("Your name");
        field.setText(name);
        QTest::keyClick(&field, Qt::Key_Return);
        QTest::qWait(5);
    }
    void afterTyping()
    {
        QTest::qWait(120);
        settle();
    }
    void takeCommand(const QString& flags)
    {
        QApplication::clipboard()->setText("warpline run " + flags);
        press(Qt::Key_V);
    }
};

} // namespace warpline::test
