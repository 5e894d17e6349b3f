#include "engine/ptx/execute/Dispatcher.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

constexpr std::int64_t sampleBlocks = 32;
constexpr std::chrono::milliseconds reportInterval{50};

} // namespace

Dispatcher::Dispatcher(const Launch& launch, int cores, bool mayWaitForBlocks, SteadyTime start)
    : m_launch(launch), m_cores(cores), m_keepsOrder(mayWaitForBlocks), m_blocks(launch.grid.count()),
      m_lastReport(start)
{
}

Dispatcher::Batch Dispatcher::take(std::int64_t wanted, bool isAwaited, SteadyTime now)
{
    const std::scoped_lock lock(m_mutex);
    const std::int64_t left = m_blocks - m_next;
    if (m_launch.sampleAfter && now >= *m_launch.sampleAfter && left > sampleBlocks)
        m_isSampling = true;
    if (m_isSampling)
        return takeSample(isAwaited);
    // Batches shrink toward the end, so that the cores finish together.
    const std::int64_t share = m_keepsOrder ? 1 : std::clamp<std::int64_t>(left / (4 * m_cores), 1, wanted);
    const std::int64_t begin = m_next;
    m_next += std::min(share, left);
    return {begin, m_next};
}

Dispatcher::Batch Dispatcher::takeSample(bool isAwaited)
{
    const std::int64_t left = m_blocks - m_next;
    if (m_sampled >= (m_keepsOrder && isAwaited ? left : sampleBlocks))
        return {};
    std::int64_t offset = m_sampled;
    if (!m_keepsOrder) {
        // One block comes from each equal part. Its place there varies, or all could be in one column of a
        // grid.
        constexpr double goldenRatio = 0.6180339887498949;
        const auto partBegin = [&](std::int64_t part) {
            return left / sampleBlocks * part + left % sampleBlocks * part / sampleBlocks;
        };
        const auto partLength = static_cast<double>(partBegin(m_sampled + 1) - partBegin(m_sampled));
        const double place = std::fmod(static_cast<double>(m_sampled) * goldenRatio, 1);
        offset = partBegin(m_sampled) + static_cast<std::int64_t>(place * partLength);
    }
    ++m_sampled;
    return {m_next + offset, m_next + offset + 1, true};
}

void Dispatcher::reportProgress(SteadyTime now)
{
    if (!m_launch.progress)
        return;
    const std::scoped_lock lock(m_mutex);
    if (now - m_lastReport < reportInterval)
        return;
    m_lastReport = now;
    const double begun = ratio(std::max<std::int64_t>(m_next - m_cores, 0), m_blocks);
    m_launch.progress(begun + (1 - begun) * std::min(ratio(m_sampled, sampleBlocks + 1), 1.0));
}

bool Dispatcher::hasBlocksLeft()
{
    const std::scoped_lock lock(m_mutex);
    return m_next < m_blocks;
}

double Dispatcher::sampleFactor() const
{
    return m_sampled == 0 ? 1 : ratio(m_blocks - m_next, m_sampled);
}

} // namespace warpline::ptx
