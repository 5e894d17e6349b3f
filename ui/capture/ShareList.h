#pragma once

#include <QListView>

#include <functional>

namespace warpline::ui {

struct ListRow {
    enum class Tone : std::uint8_t { Usual, Good, Warning, Heading };

    std::string name;
    /// A muted word or two after the name, such as "×12".
    std::string remark = {};
    std::string value = {};
    /// The length of the bar under the row, from 0 to 1.
    double share = 0;
    std::string help = {};
    Tone tone = Tone::Usual;
    bool isIndented = false;
    /// The row stands for the part that is in focus.
    bool isCurrent = false;
    /// A word at the end that says what a click does.
    std::string_view verb = {};
    std::function<void()> onClick = {};
};

/// A list of names with a figure and a bar each. A row is made when it is shown, so there can be very many.
class ShareList : public QListView {
public:
    explicit ShareList(const QString& accessibleName);

    /// `rowAt` is kept, so it must hold on to what it reads. The list keeps its scroll position.
    void setRows(std::size_t count, std::function<ListRow(std::size_t)> rowAt);
    void setRows(std::vector<ListRow> rows);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Model;
    class Delegate;
    void choose(const QModelIndex& index);

    Model* m_model;
};

} // namespace warpline::ui
