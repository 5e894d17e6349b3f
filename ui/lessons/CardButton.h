#pragma once

#include <QAbstractButton>

class QLabel;

namespace warpline::ui {

/// A button with a badge and wrapping rich text, all of which can be clicked.
class CardButton final : public QAbstractButton {
public:
    enum class Mark : std::uint8_t { None, Right, Wrong };

    explicit CardButton(const QString& accessibleName);

    void setCard(const QString& badge, const QString& richText, Mark mark = Mark::None);

    QSize sizeHint() const override;

private:
    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    int badgeSize() const;
    void leaveRoomForBadge();

    QLabel* m_text;
    QString m_badge;
    Mark m_mark = Mark::None;
};

} // namespace warpline::ui
