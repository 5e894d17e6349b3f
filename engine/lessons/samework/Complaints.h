#pragma once

#include "engine/lessons/samework/StepMatcher.h"

// The sentences that tell a student how a step differs from the start.
namespace warpline::lessons::samework {

/// For a step that fits no family of the start, whatever its data.
std::string describeStranger(const Step& step, const Program& answer, const StartingWork& start);

/// `step` has its operands in the form of the family.
std::string describeMisfit(const Step& step, const Program& answer, const Misfit& misfit,
                           const Family& family, const StartingWork& start, const StepMatcher& matcher);

std::string describeWrongTime(const Step& step, const Program& answer, const std::vector<Piece>& pieces,
                              Nanoseconds due, const StartingWork& start);

/// "h", or "h from 4 MiB on"
std::string describePlace(std::string_view buffer, Bytes offset);

} // namespace warpline::lessons::samework
