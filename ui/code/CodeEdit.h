#pragma once

#include "engine/base/Error.h"

#include <QPlainTextEdit>

class QSyntaxHighlighter;

namespace warpline::ui {

/// A message that stands under its line, or under the last line of a call that begins there.
struct LineNote {
    enum class Severity : std::uint8_t { Error, Warning, Remark };
    SourceLocation location;
    Severity severity = Severity::Error;
    QString text;

    bool operator==(const LineNote&) const = default;
};

/// Source text with colours and line numbers, which never wraps. Tab leaves it, and Alt with Up or Down moves
/// lines.
class CodeEdit : public QPlainTextEdit {
public:
    enum class Language : std::uint8_t { Cuda, Script };

    CodeEdit(const QString& accessibleName, Language language);

    /// Replaces a read-only text, and keeps the scroll position. The notes are no part of what is copied.
    void setAnnotatedText(const QString& text, const std::vector<LineNote>& notes);
    int firstVisibleLine() const;
    /// Scrolls only where the line is out of sight.
    void revealLine(int line);
    const std::vector<int>& markedLines() const { return m_marked; }

    /// Lines count from 1. It brings the first into view.
    void markLines(const std::vector<int>& lines);
    void markMistake(const std::optional<SourceLocation>& location);
    void scrollToLine(int line);

    /// Moves the cursor's line, or the selected ones, by one line up (-1) or down (1).
    void moveLines(int direction);

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    QMimeData* createMimeDataFromSelection() const override;

private:
    QTextCursor cursorAt(SourceLocation location) const;
    int roomForNotes() const;
    void showAnnotatedText();
    void showMarks();
    void placeGutter();
    void paintGutter();

    QWidget* m_gutter;
    QSyntaxHighlighter* m_highlighter;
    /// These are what setAnnotatedText() was given, and the width at which the notes were broken.
    QString m_code;
    std::vector<LineNote> m_notes;
    int m_noteWidth = 0;
    std::vector<int> m_marked;
    std::optional<SourceLocation> m_mistake;
};

} // namespace warpline::ui
