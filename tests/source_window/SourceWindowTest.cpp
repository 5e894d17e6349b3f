#include "tests/source_window/SourceWindowTest.h"

#include <QAction>
#include <QApplication>
#include <QDropEvent>
#include <QMimeData>
#include <QTextBlock>

namespace warpline::test {

std::string SourceWindowTest::homeworkWith(std::string_view from, std::string_view to)
{
    return std::string(homework).replace(homework.find(from), from.size(), to);
}

void SourceWindowTest::SetUp()
{
    openOn(compiler);
}

void SourceWindowTest::TearDown()
{
    window.reset();
    models.reset();
}

void SourceWindowTest::drop(const std::vector<std::string>& paths)
{
    QList<QUrl> urls;
    for (const std::string& each : paths)
        urls << QUrl::fromLocalFile(ui::qt(each));
    QMimeData data;
    data.setUrls(urls);
    QDragEnterEvent enter({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent letGo({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window.get(), &enter);
    QApplication::sendEvent(window.get(), &letGo);
    settle();
}

void SourceWindowTest::openHomework(std::string_view text)
{
    writeFile(path, text);
    drop({path});
}

void SourceWindowTest::saveAndAwaitRun(const std::string& file, std::string_view text)
{
    const std::size_t before = runCount();
    writeFile(file, text);
    ASSERT_TRUE(QTest::qWaitFor([&] { return runCount() > before; }, 30'000));
    settle();
}

void SourceWindowTest::giveTimeToRun()
{
    QTest::qWait(300);
    settle();
}

void SourceWindowTest::trigger(const QString& menuItem)
{
    const QList<QAction*> actions = window->findChildren<QAction*>();
    const auto found = std::find_if(actions.begin(), actions.end(), [&](const QAction* action) {
        return action->text().remove('&').contains(menuItem);
    });
    ASSERT_NE(found, actions.end()) << menuItem.toStdString();
    (*found)->trigger();
    settle();
}

void SourceWindowTest::clickLine(int line)
{
    QTextCursor cursor(code().document()->findBlockByNumber(line - 1));
    cursor.movePosition(QTextCursor::Right);
    QTest::mouseClick(code().viewport(), Qt::LeftButton, {}, code().cursorRect(cursor).center());
}

void SourceWindowTest::saveSession(const std::string& file)
{
    models->documents.save(ui::qt(file));
    settle();
    ASSERT_TRUE(std::filesystem::exists(file));
}

std::string SourceWindowTest::lineText(int line) const
{
    return code().document()->findBlockByNumber(line - 1).text().toStdString();
}

} // namespace warpline::test
