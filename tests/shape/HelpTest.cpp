#include "tests/window/WindowTest.h"
#include "ui/Resources.h"
#include "ui/help/Glossary.h"
#include "ui/help/HelpWindow.h"

#include <QDir>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextBrowser>

namespace warpline::test {
namespace {

using Help = WindowTest;

std::vector<std::string> linkedWordsIn(const QString& richText)
{
    std::vector<std::string> words;
    for (const QRegularExpressionMatch& link :
         QRegularExpression("<a href='help:[^>]*>([^<]*)").globalMatch(richText))
        words.push_back(link.captured(1).toStdString());
    return words;
}

TEST_F(Help, EachTermIsLinkedOnceAndTextStaysText)
{
    const QString linked =
        ui::withTermLinks("The default stream, two streams, a stream & <b>race.cu in upstream/warp");
    EXPECT_THAT(linkedWordsIn(linked), testing::ElementsAre("default stream", "streams"));
    EXPECT_THAT(linked.toStdString(), HasSubstr("&amp; &lt;b&gt;race.cu"));
    const QString rich = "<a href='show:stream'>a stream</a> <img alt='warp'> <code>event e</code>";
    EXPECT_EQ(ui::linkTermsIn(rich), rich);
}

TEST_F(Help, ATermInTheSentenceOpensItsDefinition)
{
    open();
    auto& sentence = find<QLabel>("What ran");
    const QString link = QRegularExpression("href='([^']*)'").match(sentence.text()).captured(1);
    EXPECT_THAT(ui::definitionBehind(link).toStdString(), HasSubstr("One piece of an array"));
    emit sentence.linkActivated(link);
    const auto& text = find<QTextBrowser>("Help text");
    EXPECT_EQ(text.textCursor().block().text(), "Chunk");

    ui::followHelpLink(QUrl("help:glossary.md#sector"));
    EXPECT_EQ(text.textCursor().block().text(), "Sector");
    EXPECT_TRUE(text.viewport()->rect().contains(text.cursorRect()));
}

TEST_F(Help, TheMenuHasEveryPageAndTheScriptReference)
{
    open();
    for (const ui::HelpPage& page : ui::helpPages()) {
        ASSERT_TRUE(pickFromMenu(page.title)) << page.title;
        EXPECT_FALSE(ui::resourceText(QString(":/docs/") + page.file).isEmpty()) << page.file;
    }
    pickFromMenu("Script reference");
    EXPECT_THAT(find<QTextBrowser>("Help text").toPlainText().toStdString(),
                HasSubstr("cudaStreamWaitEvent"));
}

TEST_F(Help, EveryLinkOfTheManualLeadsToAPageThatHelpHas)
{
    const QRegularExpression relativeLink(R"((?<!!)\[[^\]]*\]\(([^):#]+)[)#])");
    int links = 0;
    for (const QString& page : QDir(":/docs").entryList(QDir::Files)) {
        const QString text = ui::resourceText(":/docs/" + page);
        for (const QRegularExpressionMatch& link : relativeLink.globalMatch(text)) {
            EXPECT_FALSE(ui::resourceText(":/docs/" + link.captured(1)).isEmpty())
                << page.toStdString() << ": " << link.captured().toStdString();
            ++links;
        }
    }
    EXPECT_GT(links, 50);
}

} // namespace
} // namespace warpline::test
