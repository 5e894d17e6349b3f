#pragma once

#include "engine/gpu/DeviceProfile.h"

#include <span>
#include <string_view>
#include <variant>

namespace warpline {

/// One field of a profile. Files, checks, reports and the editor all come from this description.
struct ProfileFigure {
    using Member = std::variant<double DeviceProfile::*, int DeviceProfile::*, bool DeviceProfile::*>;

    std::string_view name;
    Member member;
    double minimum;
    double maximum;
    std::string_view meaning;
    /// Derives the value from the other figures. If this is set, a file may leave the figure out.
    double (*estimate)(const DeviceProfile& profile) = nullptr;

    bool isFlag() const { return std::holds_alternative<bool DeviceProfile::*>(member); }
    bool isWhole() const { return !std::holds_alternative<double DeviceProfile::*>(member); }
    double valueIn(const DeviceProfile& profile) const;
    std::string textIn(const DeviceProfile& profile) const;
    /// Throws an Error that names the figure where the value is impossible.
    void set(DeviceProfile& profile, double value, Provenance provenance) const;
};

std::span<const ProfileFigure> figures();
const ProfileFigure& figureOf(ProfileFigure::Member member);
/// Returns null for an unknown name.
const ProfileFigure* findFigure(std::string_view name);

bool isMeasured(const DeviceProfile& profile, ProfileFigure::Member member);

/// Throws an Error that names the figures which contradict each other.
void requireConsistent(const DeviceProfile& profile);

} // namespace warpline
