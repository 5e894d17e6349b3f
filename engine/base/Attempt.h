#pragma once

#include "engine/base/Error.h"

#include <optional>

namespace warpline {

/// For trying out knobs: empty where they do not fit the workload or the device. Any other Error passes on.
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
