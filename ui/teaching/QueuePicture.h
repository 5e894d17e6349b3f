#pragma once

#include "engine/analysis/Journeys.h"
#include "engine/files/session/Session.h"

#include <QRectF>

class QPainter;

namespace warpline::ui {

struct Queue {
    std::string name;
    /// The first few operations. `length` counts all of them.
    std::vector<OpId> front;
    std::int64_t length = 0;
};

/// The queues of each Station at one moment: one per stream, one per engine, or a single one.
using Queues = std::array<std::vector<Queue>, 5>;

Queues queuesAt(const Trace& trace, const Journeys& journeys, Nanoseconds time);
void paintQueues(QPainter& painter, const QRectF& area, const Trace& trace, const Queues& queues,
                 ColorMode colors);
/// Describes the picture for screen readers.
std::string describe(const Trace& trace, const Queues& queues);

} // namespace warpline::ui
