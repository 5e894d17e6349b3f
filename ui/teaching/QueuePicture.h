#pragma once

#include "engine/analysis/Journeys.h"
#include "engine/files/session/Session.h"

#include <QRectF>

class QPainter;

namespace warpline::ui {

struct Queue {
    std::string name;
    /// Only the first few.
    std::vector<OpId> front;
    std::int64_t length = 0;
};

/// At one moment, for each Station: a queue for each stream or engine, or the one of the host.
using Queues = std::array<std::vector<Queue>, 5>;

Queues queuesAt(const Trace& trace, const Journeys& journeys, Nanoseconds time);
void paintQueues(QPainter& painter, const QRectF& area, const Trace& trace, const Queues& queues,
                 ColorMode colors);
/// For those who cannot see it.
std::string describe(const Trace& trace, const Queues& queues);

} // namespace warpline::ui
