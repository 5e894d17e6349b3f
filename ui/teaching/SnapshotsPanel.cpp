#include "ui/teaching/SnapshotsPanel.h"

#include "engine/simulator/Replay.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/inside/Canvas.h"

#include <QBoxLayout>
#include <QPainter>

namespace warpline::ui {
namespace {

constexpr int side = Snapshot::side;

/// From cold to hot, ever lighter, so that it reads without colour too.
QRgb shadeOf(int value)
{
    constexpr std::array<QRgb, 5> stops{0x0d0b35, 0x5c2a8a, 0xc8446b, 0xf6962e, 0xfcf7b0};
    const double place = value / 128.0 * (stops.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    return theme().isGrey ? qRgb(2 * value, 2 * value, 2 * value)
                          : blended(stops.at(below + 1), stops.at(below), place - std::floor(place)).rgb();
}

void paintSnapshot(QPainter& painter, const QRectF& box, const Snapshot& snapshot)
{
    QImage image(side, side, QImage::Format_RGB32);
    for (int y = 0; y < side; ++y) {
        bool isWrong = false;
        for (int x = 0; x < side; ++x) {
            const std::uint8_t cell = snapshot.cells.at(y * side + x);
            image.setPixel(x, y, shadeOf(cell % Snapshot::wrongMark));
            isWrong = isWrong || cell >= Snapshot::wrongMark;
        }
        if (isWrong)
            painter.fillRect(
                QRectF(box.right() + 2, box.top() + y * box.height() / side, 4, box.height() / side + 0.5),
                theme().bad);
    }
    // A vector format's viewer would blur so few pixels.
    painter.drawImage(box, image.scaled(4 * side, 4 * side));
}

void paintSnapshots(QPainter& painter, const QRectF& area, const std::vector<Snapshot>& snapshots)
{
    const double line = painter.fontMetrics().height() + 2;
    constexpr double gap = 14;
    const auto count = static_cast<int>(snapshots.size());
    const auto sizeWith = [&](int columns) {
        return std::min(area.width() / columns - gap,
                        area.height() / static_cast<double>(divideRoundingUp(count, columns)) - line - 2);
    };
    int columns = 1;
    for (int tried = 2; tried <= count; ++tried)
        columns = sizeWith(tried) >= sizeWith(columns) ? tried : columns;
    for (int i = 0; i < count; ++i) {
        const int row = i / columns;
        const double size = std::max(sizeWith(columns), 4.0);
        const QRectF box(area.left() + (i % columns) * (size + gap), area.top() + row * (size + line + 2),
                         size, size);
        paintSnapshot(painter, box, snapshots[i]);
        const bool isWrong = snapshots[i].wrongCells() > 0;
        const QString label = QString("S%1: %2").arg(i).arg(isWrong ? "wrong" : "right");
        painter.setPen(isWrong ? theme().bad : theme().muted);
        painter.drawText(QRectF(box.left(), box.bottom(), size + gap, line), Qt::AlignVCenter,
                         painter.fontMetrics().horizontalAdvance(label) < size + gap ? label
                                                                                     : QString::number(i));
    }
}

} // namespace

SnapshotsPanel::SnapshotsPanel(Workbench& workbench)
    : Page(workbench, false), m_caption(mutedLabel()), m_picture(new Canvas("Snapshot pictures"))
{
    m_caption->setAccessibleName("Source of the snapshots");
    m_caption->setWordWrap(true);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(9, 4, 9, 2);
    column->setSpacing(3);
    column->addWidget(m_caption);
    column->addWidget(m_picture, 1);
    workbench.watch(m_runner, false);
}

void SnapshotsPanel::catchUp()
{
    if (!result() || std::exchange(m_run, result()->run) == result()->run)
        return;
    m_runner.submit([this, run = m_run](const JobContext& job) {
        job.deliver([this, run,
                     snapshots = run->trace.source == Source::Simulated ? replaySnapshots(*run, job.stop)
                                                                        : run->snapshots] {
            if (run == m_run)
                showSnapshots(snapshots);
        });
    });
}

void SnapshotsPanel::showSnapshots(const std::vector<Snapshot>& snapshots)
{
    const auto wrong =
        std::ranges::count_if(snapshots, [](const Snapshot& each) { return each.wrongCells() > 0; });
    const QString text = qt(fmt::format(
        "{}: {} of {} wrong. Each picture is one tile of the plate, with lower rows taken from further down "
        "it.{}",
        m_run->trace.source == Source::Simulated ? "A CPU replay in the simulated order, not a GPU's result"
                                                 : "Downloaded from " + m_run->device.name,
        wrong, counted(std::ssize(snapshots), "snapshot"),
        wrong > 0 ? " A line marks wrong rows: the spots moved on during the download." : ""));
    m_caption->setText(snapshots.empty() ? "Only the heat stencil has snapshots." : text);
    m_picture->setPicture(
        [snapshots](QPainter& painter, const QRectF& area) { paintSnapshots(painter, area, snapshots); },
        text);
}

} // namespace warpline::ui
