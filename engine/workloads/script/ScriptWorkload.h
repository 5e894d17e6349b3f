#pragma once

#include "engine/workloads/Workload.h"

namespace warpline {

/// Tries some common edits that remove the first race, and returns the one that simulates fastest.
std::optional<RaceFix> fixScriptRace(const Run& run, const std::vector<Race>& races,
                                     const PredictTotal& predict, const std::stop_token& stop);

namespace knobs {

inline constexpr Knob script{.name = "script",
                             .label = "Script",
                             .help = "The text of a script, in place of its file",
                             .group = KnobGroup::Work,
                             .type = KnobType::Text,
                             .defaultText = R"(// Upload 2 ms, kernel 3 ms, download 2 ms
let chunks = 4
pinned in = bytesUp(2ms), out = sizeof(in)
device d = sizeof(in)
stream s[chunks]

for i in 0..chunks {
  cudaMemcpyAsync(d[i of chunks], in[i of chunks], s[i])
  K<<<full, 256, 0, s[i]>>>() time 3ms / chunks writes d[i of chunks]
  cudaMemcpyAsync(out[i of chunks], d[i of chunks], s[i])
}
cudaDeviceSynchronize())",
                             .maximum = 256 * kib};

inline constexpr Knob oneStream =
    flagKnob({"one-stream", "All in one stream",
              "In a script: put every call in one stream, which makes its baseline", KnobGroup::More});

inline constexpr std::array peerLinkChoices{
    Choice{"auto", "Fastest", "NVLink where the GPUs have it, else PCIe, else through the host"},
    Choice{"pcie", "PCIe", "Simulated as if the GPUs had no NVLink"},
    Choice{"host", "Through the host", "Peer access is off, so the driver stages each copy in host memory"}};
inline constexpr Knob peerLink = choiceKnob(
    {"peer-link", "Peer link", "In a script: the route of copies between two GPUs", KnobGroup::More},
    peerLinkChoices, "auto");

} // namespace knobs
} // namespace warpline
