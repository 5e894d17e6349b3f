#include "ui/code/CodeEdit.h"

#include "engine/base/Text.h"
#include "engine/program/script/Script.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"

#include <QApplication>
#include <QFontDatabase>
#include <QMimeData>
#include <QPainter>
#include <QRegularExpression>
#include <QScrollBar>
#include <QSyntaxHighlighter>
#include <QTextBlock>

namespace warpline::ui {
namespace {

constexpr const char* cudaKeywords =
    "auto|bool|break|case|char|class|const|constexpr|default|double|else|extern|false|float|for|if|inline|"
    "int|long|namespace|return|sizeof|static|struct|switch|template|true|unsigned|void|volatile|while|__\\w+_"
    "_";

/// A note follows its line within one text block, so that blocks still count lines. It begins with a line
/// separator and the sign of its severity. Code never wraps, so a long note is broken by more separators.
constexpr QChar noteSeparator = QChar::LineSeparator;
constexpr QStringView severitySigns = u"✖⚠•";
constexpr qsizetype maxLineLength = 2000;

QColor colorOfNote(QStringView note)
{
    if (note.startsWith(severitySigns[0]))
        return theme().bad;
    return note.startsWith(severitySigns[1]) ? theme().warning : theme().muted;
}

/// Returns the index of the line that closes the parentheses which line `first` leaves open. Where none does
/// so soon, as in code that does not compile, it returns `first`.
qsizetype lastLineOfCall(const QStringList& lines, qsizetype first)
{
    constexpr qsizetype maxLines = 6;
    qsizetype depth = 0;
    for (qsizetype line = first; line < std::min(first + maxLines, lines.size()); ++line) {
        const QString code = lines[line].section(noteSeparator, 0, 0);
        depth += code.count('(') - code.count(')');
        if (depth <= 0)
            return line;
    }
    return first;
}

/// Qt would take these characters for the ends of lines or blocks.
QString withoutBreaks(QString text)
{
    static const QRegularExpression breaks(R"([\r\n\x{2028}\x{2029}\x{fdd0}\x{fdd1}\x{feff}])");
    if (text.size() > maxLineLength)
        text = text.left(maxLineLength) + "…";
    return text.remove(breaks);
}

/// Breaks a note into lines of at most that width. Each keeps the space that it ended with.
QString brokenIntoLines(const QString& note, const QFont& font, int width)
{
    QTextLayout layout(note, font);
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    layout.beginLayout();
    QStringList lines;
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        lines << note.mid(line.textStart(), line.textLength());
    }
    layout.endLayout();
    return lines.join(noteSeparator);
}

class Highlighter final : public QSyntaxHighlighter {
public:
    Highlighter(QTextDocument* document, CodeEdit::Language language) : QSyntaxHighlighter(document)
    {
        const bool isScript = language == CodeEdit::Language::Script;
        m_pattern.setPattern(
            QString(R"((//.*|#.*)|("[^"]*"|\b\d[\wµ]*(?:\.\d\w*)?)|\b(%1)\b|(\b(?:%2)\b|<<<|>>>))")
                .arg(isScript ? qt(joined(script::keywords(), "|")) : cudaKeywords,
                     isScript ? qt(joined(script::functionNames(), "|")) : "(?:cuda|nvtx)\\w+(?=\\()"));
    }

private:
    void highlightBlock(const QString& text) override
    {
        const std::array colors{theme().muted, theme().warning, theme().good, theme().accent};
        const QStringList parts = text.split(noteSeparator);
        for (const QRegularExpressionMatch& match : m_pattern.globalMatch(parts.front()))
            setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()),
                      colors.at(match.lastCapturedIndex() - 1));
        qsizetype start = parts.front().size() + 1;
        QColor color = theme().muted;
        for (const QString& note : parts.mid(1)) {
            if (!note.isEmpty() && severitySigns.contains(note.front()))
                color = colorOfNote(note);
            QTextCharFormat format;
            format.setFontFamilies({QApplication::font().family()});
            format.setFontFixedPitch(false);
            format.setForeground(color);
            format.setBackground(blended(color, theme().card, 0.1));
            setFormat(static_cast<int>(start), static_cast<int>(note.size()), format);
            start += note.size() + 1;
        }
    }

    QRegularExpression m_pattern;
};

} // namespace

CodeEdit::CodeEdit(const QString& accessibleName, Language language)
    : m_gutter(new QWidget(this)), m_highlighter(new Highlighter(document(), language))
{
    setAccessibleName(accessibleName);
    setFrameShape(QFrame::NoFrame);
    setTabChangesFocus(true);
    setLineWrapMode(QPlainTextEdit::NoWrap);
    if (language == Language::Cuda) {
        setReadOnly(true);
        setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    }
    QFont code = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    code.setFamilies({code.family(), "DejaVu Sans Mono"});
    setFont(code);
    scaleType(*this, 0.92);
    m_gutter->installEventFilter(this);
    connect(this, &QPlainTextEdit::blockCountChanged, this, &CodeEdit::placeGutter);
    connect(this, &QPlainTextEdit::updateRequest, m_gutter, qOverload<>(&QWidget::update));
}

QTextCursor CodeEdit::cursorAt(SourceLocation location) const
{
    const QTextBlock block = document()->findBlockByNumber(std::clamp(location.line, 1, blockCount()) - 1);
    QTextCursor cursor(block);
    cursor.setPosition(block.position() + std::clamp(location.column, 1, block.length()) - 1);
    return cursor;
}

void CodeEdit::markLines(const std::vector<int>& lines)
{
    m_marked = lines;
    showMarks();
    if (!lines.empty())
        revealLine(lines.front());
}

void CodeEdit::revealLine(int line)
{
    const QRect start = cursorRect(cursorAt({line}));
    const QRect end = cursorRect(cursorAt({line, std::numeric_limits<int>::max()}));
    if (start.top() < 0 || end.bottom() > viewport()->height())
        scrollToLine(line - 2);
}

int CodeEdit::firstVisibleLine() const
{
    return firstVisibleBlock().blockNumber() + 1;
}

void CodeEdit::setAnnotatedText(const QString& text, const std::vector<LineNote>& notes)
{
    m_code = text;
    m_notes = notes;
    showAnnotatedText();
    markLines({});
}

int CodeEdit::roomForNotes() const
{
    // It leaves room for the scroll bar, whose coming and going must not break the notes anew.
    const int room = width() - m_gutter->width() - verticalScrollBar()->sizeHint().width() - 16;
    return std::max(room, 12 * fontMetrics().height());
}

void CodeEdit::showAnnotatedText()
{
    QFont noteFont = font();
    noteFont.setFamilies({QApplication::font().family()});
    noteFont.setFixedPitch(false);
    m_noteWidth = roomForNotes();
    QStringList lines = m_code.split('\n');
    for (QString& line : lines)
        line = withoutBreaks(line);
    for (const LineNote& note : m_notes) {
        const qsizetype line = std::clamp<qsizetype>(note.location.line, 1, lines.size());
        const QString words =
            severitySigns[static_cast<int>(note.severity)] + (' ' + withoutBreaks(note.text.simplified()));
        lines[lastLineOfCall(lines, line - 1)] +=
            noteSeparator + brokenIntoLines(words, noteFont, m_noteWidth);
    }
    const int top = firstVisibleLine();
    setPlainText(lines.join('\n'));
    showMarks();
    scrollToLine(top);
}

QMimeData* CodeEdit::createMimeDataFromSelection() const
{
    if (!isReadOnly())
        return QPlainTextEdit::createMimeDataFromSelection();
    QStringList lines = textCursor().selectedText().split(QChar::ParagraphSeparator);
    for (QString& line : lines)
        line = line.section(noteSeparator, 0, 0);
    auto* copied = new QMimeData;
    copied->setText(lines.join('\n'));
    return copied;
}

void CodeEdit::markMistake(const std::optional<SourceLocation>& location)
{
    m_mistake = location;
    showMarks();
}

void CodeEdit::scrollToLine(int line)
{
    verticalScrollBar()->setValue(cursorAt({line}).block().firstLineNumber());
}

void CodeEdit::showMarks()
{
    QList<QTextEdit::ExtraSelection> marks;
    const auto tint = [&](int line, const QColor& color) {
        QTextEdit::ExtraSelection mark{cursorAt({line}), {}};
        const QString code = mark.cursor.block().text().section(noteSeparator, 0, 0);
        mark.cursor.setPosition(mark.cursor.position() + static_cast<int>(code.size()),
                                QTextCursor::KeepAnchor);
        mark.format.setBackground(blended(color, theme().card, 0.16));
        marks << mark;
    };
    for (const int line : m_marked)
        tint(line, theme().accent);
    if (m_mistake) {
        tint(m_mistake->line, theme().bad);
        QTextEdit::ExtraSelection word{cursorAt(*m_mistake), {}};
        word.cursor.movePosition(word.cursor.atBlockEnd() ? QTextCursor::PreviousCharacter
                                                          : QTextCursor::NextWord,
                                 QTextCursor::KeepAnchor);
        word.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        word.format.setUnderlineColor(theme().bad);
        marks << word;
    }
    setExtraSelections(marks);
}

void CodeEdit::moveLines(int direction)
{
    const QTextCursor before = textCursor();
    const int anchor = before.anchor();
    const int position = before.position();
    const QTextBlock first = document()->findBlock(before.selectionStart());
    const QTextBlock last = document()->findBlock(before.selectionEnd() - (before.hasSelection() ? 1 : 0));
    const QTextBlock passed = direction < 0 ? first.previous() : last.next();
    if (!passed.isValid() || isReadOnly())
        return;
    QStringList lines;
    for (QTextBlock block = first; block != last.next(); block = block.next())
        lines << block.text();
    lines.insert(direction < 0 ? lines.size() : 0, passed.text());
    const int shift = direction * passed.length();
    const QTextBlock bottom = direction < 0 ? last : passed;

    QTextCursor edit(direction < 0 ? passed : first);
    edit.setPosition(bottom.position() + bottom.length() - 1, QTextCursor::KeepAnchor);
    edit.insertText(lines.join('\n'));
    const int end = document()->characterCount() - 1;
    edit.setPosition(std::min(anchor + shift, end));
    edit.setPosition(std::min(position + shift, end), QTextCursor::KeepAnchor);
    setTextCursor(edit);
}

void CodeEdit::keyPressEvent(QKeyEvent* event)
{
    if (event->modifiers().testFlag(Qt::AltModifier) &&
        (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down))
        return moveLines(event->key() == Qt::Key_Up ? -1 : 1);
    if (isReadOnly() || (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter))
        return QPlainTextEdit::keyPressEvent(event);
    const QString line = textCursor().block().text().left(textCursor().positionInBlock());
    const qsizetype indent = line.indexOf(QRegularExpression("\\S|$"));
    insertPlainText('\n' + line.left(indent) + (line.endsWith('{') ? "  " : ""));
    ensureCursorVisible();
}

void CodeEdit::changeEvent(QEvent* event)
{
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::FontChange)
        placeGutter();
    if (event->type() == QEvent::FontChange && !m_notes.empty()) {
        const QSignalBlocker quiet(this);
        showAnnotatedText();
    }
    if (event->type() == QEvent::PaletteChange) {
        const QSignalBlocker quiet(this);
        m_highlighter->rehighlight();
        showMarks();
    }
}

void CodeEdit::resizeEvent(QResizeEvent* event)
{
    QPlainTextEdit::resizeEvent(event);
    placeGutter();
    if (!m_notes.empty() && std::abs(roomForNotes() - m_noteWidth) > 8) {
        const QSignalBlocker quiet(this);
        showAnnotatedText();
    }
}

void CodeEdit::placeGutter()
{
    const int width = fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 10))) + 8;
    setViewportMargins(width, 0, 0, 0);
    setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
    m_gutter->setGeometry(0, 0, width, height());
}

bool CodeEdit::eventFilter(QObject* watched, QEvent* event)
{
    if (watched == m_gutter && event->type() == QEvent::Paint)
        paintGutter();
    return QPlainTextEdit::eventFilter(watched, event);
}

void CodeEdit::paintGutter()
{
    QPainter painter(m_gutter);
    painter.setFont(font());
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const double top = blockBoundingGeometry(block).translated(contentOffset()).top();
        if (top > height())
            break;
        // A note stands under the whole call, but messages name the call's first line.
        const auto note = std::ranges::find_if(
            m_notes, [&](const LineNote& each) { return each.location.line == block.blockNumber() + 1; });
        painter.setPen(note == m_notes.end()
                           ? theme().muted
                           : colorOfNote(QString(severitySigns[static_cast<int>(note->severity)])));
        painter.drawText(QRectF(0, top, m_gutter->width() - 3, fontMetrics().height()), Qt::AlignRight,
                         QString::number(block.blockNumber() + 1));
    }
}

} // namespace warpline::ui
