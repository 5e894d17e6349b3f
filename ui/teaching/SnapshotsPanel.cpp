#include "ui/Panels.h"

#include "engine/simulator/Simulator.h"
#include "ui/Canvas.h"
#include "ui/Page.h"
#include "ui/Text.h"
#include "ui/Theme.h"

#include <QPainter>

namespace warpline::ui {
namespace {

constexpr int side = Snapshot::side;

/// From cold to hot, ever lighter, so that it reads without colour too.
QRgb shadeOf(int value)
{
    constexpr std::array<QRgb, 5> stops{0x0d0b35, 0x5c2a8a, 0xc8446b, 0xf6962e, 0xfcf7b0};
    const double position = value / 128.0 * (stops.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    return theme().isGrey
               ? qRgb(2 * value, 2 * value, 2 * value)
               : blended(stops.at(below + 1), stops.at(below), position - std::floor(position)).rgb();
}

template <class ColorOf>
void paintCells(QPainter& painter, const QRectF& box, ColorOf colorOf)
{
    QImage image(side, side, QImage::Format_RGB32);
    for (int cell = 0; cell < side * side; ++cell)
        image.setPixel(cell % side, cell / side, colorOf(cell));
    // A vector format's viewer would blur so few pixels.
    painter.drawImage(box, image.scaled(4 * side, 4 * side));
}

void paintDamage(QPainter& painter, const QRectF& box, const Snapshot& snapshot, const Snapshot& expected)
{
    constexpr double degreesForFullColor = 12;
    paintCells(painter, box, [&](int cell) {
        const int error = std::abs(snapshot.cells.at(cell) % Snapshot::wrongMark - expected.cells.at(cell));
        const double least = snapshot.cells.at(cell) >= Snapshot::wrongMark ? 0.08 : 0;
        return blended(theme().bad, theme().grid, std::clamp(error / degreesForFullColor, least, 1.0)).rgb();
    });
}

/// Where any is wrong, each has its error beside it.
void paintSnapshots(QPainter& painter, const QRectF& area, const std::vector<Snapshot>& snapshots,
                    const std::vector<Snapshot>& expected)
{
    const double line = painter.fontMetrics().height() + 2;
    constexpr double gap = 10;
    const auto count = static_cast<int>(std::min(snapshots.size(), expected.size()));
    const int across = snapshots == expected ? 1 : 2;
    const auto sizeWith = [&](int columns) {
        return std::min((area.width() / columns - gap) / across,
                        area.height() / static_cast<double>(divideRoundingUp(count, columns)) - line - 2);
    };
    int columns = 1;
    for (int tried = 2; tried <= count; ++tried)
        columns = sizeWith(tried) >= sizeWith(columns) ? tried : columns;
    for (int i = 0; i < count; ++i) {
        const int row = i / columns;
        const double size = std::max(sizeWith(columns), 4.0);
        const double pitch = size * across + gap;
        const QRectF box(area.left() + (i % columns) * pitch, area.top() + row * (size + line + 2), size,
                         size);
        paintCells(painter, box,
                   [&](int cell) { return shadeOf(snapshots[i].cells.at(cell) % Snapshot::wrongMark); });
        if (across == 2)
            paintDamage(painter, box.translated(size + 1, 0), snapshots[i], expected[i]);
        const bool isWrong = snapshots[i].wrongCells() > 0;
        const QString label = QString("S%1: %2").arg(i).arg(isWrong ? "wrong" : "right");
        painter.setPen(isWrong ? theme().bad : theme().muted);
        painter.drawText(QRectF(box.left(), box.bottom(), pitch, line), Qt::AlignVCenter,
                         painter.fontMetrics().horizontalAdvance(label) < pitch ? label : QString::number(i));
    }
}

class SnapshotsPanel final : public Page {
public:
    SnapshotsPanel(SceneModel& scene, JobPool& jobs)
        : Page(scene), m_runner(jobs, JobRunner::Mode::Uncancellable)
    {
        setContents(*this, {9, 4, 9, 2}, vbox({{m_caption}, {m_picture, 1}}, 3));
    }

private:
    void refresh() override
    {
        if (!takeNewRun(m_run))
            return;
        m_runner.submit([this, run = m_run](const JobContext& job) {
            const bool isSimulated = run->trace.source == Source::Simulated;
            const auto snapshots = isSimulated ? replaySnapshots(*run, job.stop) : run->snapshots;
            job.deliver([this, snapshots, expected = expectedSnapshots(*run)] {
                showSnapshots(snapshots, expected);
            });
        });
    }

    void showSnapshots(const std::vector<Snapshot>& snapshots, const std::vector<Snapshot>& expected)
    {
        const auto wrong =
            std::ranges::count_if(snapshots, [](const Snapshot& each) { return each.wrongCells() > 0; });
        const QString text = qt(
            fmt::format("{}: {} of {} wrong. Each picture is one tile of the plate, with lower rows taken "
                        "from further down "
                        "it.{}",
                        m_run->trace.source == Source::Simulated
                            ? "A CPU replay in the simulated order, not a GPU's result"
                            : "Downloaded from " + m_run->device.name,
                        wrong, counted(std::ssize(snapshots), "snapshot"),
                        wrong > 0 ? " Beside each is its error, which grows as the download goes on." : ""));
        m_caption->setText(snapshots.empty() ? "Only the heat stencil has snapshots." : text);
        m_picture->setPicture(
            [snapshots, expected](QPainter& painter, const QRectF& area) {
                paintSnapshots(painter, area, snapshots, expected);
            },
            text);
    }

    QLabel* m_caption = wrapping(mutedLabel(), "Source of the snapshots");
    Canvas* m_picture = new Canvas("Snapshot pictures");
    RunPtr m_run;
    JobRunner m_runner;
};

} // namespace

QWidget* makeSnapshotsPanel(SceneModel& scene, JobPool& jobs)
{
    return new SnapshotsPanel(scene, jobs);
}

} // namespace warpline::ui
