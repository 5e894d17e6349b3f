#include "ui/help/HelpWindow.h"

#include "ui/Resources.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"

#include <QApplication>
#include <QDesktopServices>
#include <QDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QMainWindow>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

#include <array>

namespace warpline::ui {
namespace {

constexpr std::array listedPages{HelpPage{"glossary.md", "Glossary"},
                                 HelpPage{"scripts.md", "Script reference"},
                                 HelpPage{"keys.md", "Mouse and keys"},
                                 HelpPage{"window.md", "Using the window"},
                                 HelpPage{"timeline.md", "The timeline"},
                                 HelpPage{"findings.md", "Findings"},
                                 HelpPage{"own-programs.md", "Your own programs"},
                                 HelpPage{"traces.md", "Traces"},
                                 HelpPage{"occupancy.md", "Inside the kernel"},
                                 HelpPage{"teaching.md", "Teaching"},
                                 HelpPage{"command-line.md", "Command line"},
                                 HelpPage{"browser.md", "In a browser"},
                                 HelpPage{"installing.md", "Installing"},
                                 HelpPage{"../NOTICES.md", "Licence and source"}};

/// Qt sets Markdown with no room around headings, and with heavy borders in tables.
void polishDocument(QTextDocument& document)
{
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        QTextBlockFormat format = block.blockFormat();
        if (format.headingLevel() > 1)
            format.setTopMargin(16);
        if (format.headingLevel() > 0)
            format.setBottomMargin(4);
        if (format.hasProperty(QTextFormat::BlockCodeLanguage))
            format.setBackground(theme().window);
        QTextCursor(block).setBlockFormat(format);
    }
    for (QTextFrame* frame : document.rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setBorder(1);
            format.setBorderCollapse(true);
            format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
            format.setBorderBrush(theme().border);
            format.setCellPadding(5);
            format.setTopMargin(6);
            format.setBottomMargin(6);
            table->setFormat(format);
        }
    }
}

class HelpWindow final : public QDialog {
public:
    explicit HelpWindow(QWidget* parent) : QDialog(parent)
    {
        setObjectName("help");
        setWindowTitle("Warpline Help");
        m_contents->setProperty("contents", true);
        m_contents->setFrameShape(QFrame::NoFrame);
        m_contents->setSpacing(3);
        for (const HelpPage& page : listedPages)
            m_contents->addItem(page.title);
        m_find->setPlaceholderText("Find on this page");
        m_text->setOpenLinks(false);
        m_text->setFrameShape(QFrame::NoFrame);
        m_text->document()->setDocumentMargin(16);
        m_text->document()->setUndoRedoEnabled(false);

        auto* side = new QFrame;
        makeCard(*side);
        setContents(*side, {8, 8, 8, 8}, vbox({{m_find}, {m_contents, 1}}, 8));
        followType(*side, [side] { side->setFixedWidth(13 * side->fontMetrics().height()); });
        auto* page = new QFrame;
        makeCard(*page);
        setContents(*page, {3, 3, 3, 3}, vbox({{m_text}}));
        setContents(*this, {8, 8, 8, 8}, hbox({{side}, {page, 1}}, 8));
        const QSize wanted = QSize(66, 44) * fontMetrics().height();
        resize(parent != nullptr ? wanted.boundedTo(parent->size() * 0.9) : wanted);

        connect(m_contents, &QListWidget::currentRowChanged, this, [this](int row) {
            if (row >= 0)
                turnTo(listedPages.at(row).file, {});
        });
        connect(m_text, &QTextBrowser::anchorClicked, this, &HelpWindow::follow);
        connect(m_find, &QLineEdit::textEdited, this, [this] { findFrom(0); });
        connect(m_find, &QLineEdit::returnPressed, this,
                [this] { findFrom(m_text->textCursor().position()); });
        followTheme(*this, [this] { turnTo(m_file, {}); });
    }

    void turnTo(const QString& file, const QString& anchor)
    {
        static const QRegularExpression picture(R"(!\[[^\]]*\]\([^)]*\))");
        QString markdown = resourceText(":/docs/" + file);
        if (markdown.isEmpty())
            return;
        m_file = file;
        m_text->setMarkdown(markdown.remove(picture));
        polishDocument(*m_text->document());
        const auto listed =
            std::ranges::find_if(listedPages, [&](const HelpPage& page) { return file == page.file; });
        const QSignalBlocker quiet(m_contents);
        m_contents->setCurrentRow(listed != listedPages.end() ? static_cast<int>(listed - listedPages.begin())
                                                              : -1);
        markHeading(anchor);
    }

private:
    /// Scrolls the heading to the top and tints it, since the page may end before it gets there.
    void markHeading(const QString& anchor)
    {
        m_text->setExtraSelections({});
        for (QTextBlock block = m_text->document()->begin(); block.isValid(); block = block.next()) {
            if (block.blockFormat().headingLevel() == 0 || anchorOf(block.text()) != anchor)
                continue;
            QTextEdit::ExtraSelection mark{QTextCursor(block), {}};
            m_text->setTextCursor(mark.cursor);
            QScrollBar& bar = *m_text->verticalScrollBar();
            bar.setValue(bar.value() + m_text->cursorRect().top() - 12);
            mark.cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
            mark.format.setBackground(blended(theme().accent, theme().card, 0.2));
            return m_text->setExtraSelections({mark});
        }
    }

    void follow(const QUrl& link)
    {
        if (!link.isRelative())
            QDesktopServices::openUrl(link);
        else
            turnTo(link.path().isEmpty() ? m_file : link.path(), link.fragment());
    }

    /// Goes on from the top once it has passed the last match.
    void findFrom(int position)
    {
        QTextCursor found = m_text->document()->find(m_find->text(), position);
        if (found.isNull())
            found = m_text->document()->find(m_find->text());
        if (!found.isNull())
            m_text->setTextCursor(found);
    }

    QString m_file;
    QLineEdit* m_find = named(new QLineEdit, "Find in Help");
    QListWidget* m_contents = named(new QListWidget, "Help pages");
    QTextBrowser* m_text = named(new QTextBrowser, "Help text");
};

QWidget* visibleMainWindow()
{
    for (QWidget* widget : QApplication::topLevelWidgets()) {
        if (widget->isVisible() && qobject_cast<QMainWindow*>(widget) != nullptr)
            return widget;
    }
    return nullptr;
}

} // namespace

std::span<const HelpPage> helpPages()
{
    return listedPages;
}

void showHelp(const QString& file, const QString& anchor)
{
    QWidget* window = visibleMainWindow();
    if (window == nullptr)
        return;
    auto* help = dynamic_cast<HelpWindow*>(window->findChild<QDialog*>("help"));
    if (help == nullptr)
        help = new HelpWindow(window);
    help->show();
    help->raise();
    help->activateWindow();
    help->turnTo(file, anchor);
}

QString anchorOf(const QString& heading)
{
    static const QRegularExpression punctuation(R"([^\w -])");
    return heading.toLower().remove(punctuation).replace(' ', '-');
}

} // namespace warpline::ui
