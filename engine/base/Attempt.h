#pragma once

#include "engine/base/Error.h"

#include <optional>

namespace warpline {

/// Tries out knobs. Returns nothing if they do not fit the workload or the device, and rethrows other Errors.
template <class Work>
auto attempt(Work work) -> std::optional<decltype(work())>
{
    try {
        return work();
    } catch (const Error& error) {
        if (!error.isAboutKnobs())
            throw;
        return std::nullopt;
    }
}

} // namespace warpline
