#pragma once

#include "engine/lessons/samework/Contents.h"
#include "engine/program/KernelDefinition.h"
#include "engine/program/Program.h"

namespace warpline::lessons::samework {

enum class StepKind : std::uint8_t { Kernel, HostWork, HostRead };

/// A range that a step works on.
struct Operand {
    /// A step that names no ranges has one operand without a buffer, whose bytes are its nanoseconds.
    program::Range range;
    bool writes = false;
    /// Whether it reads the range. A script's "writes" leaves that open.
    std::optional<bool> reads = {};
    /// What the range holds when the step begins.
    Data data = {};

    Bytes bytes() const { return range.bytes; }
    bool isMemory() const { return isSet(range.buffer); }
};

/// A call that works on data, where a copy only moves them.
struct Step {
    CallId call{};
    StepKind kind = StepKind::Kernel;
    /// A kernel's name, or the label of host work, which may be empty.
    std::string name = {};
    /// A built-in kernel's name. It is empty for other steps.
    std::string builtIn = {};
    /// What else a built-in kernel's results depend on.
    std::vector<std::int64_t> settings = {};
    /// Whether a launch on a part of each range gives that part of the results.
    bool canBeCut = true;
    /// The time that the script states, or 0.
    Nanoseconds time = 0;
    /// Those that it only reads come first.
    std::vector<Operand> operands = {};

    std::size_t readCount() const;
    bool hasRanges() const { return operands.front().isMemory(); }
};

/// Says which of a step's "reads" clauses is its first operand, and likewise for "writes".
enum class ClauseOrder : std::uint8_t { AsWritten, ByName };

/// Returns nothing for a call that is no step. The operands have no data yet.
std::optional<Step> stepOf(const Program& program, const KernelDefinitions& definitions, CallId id,
                           ClauseOrder order);

/// Working in place is the same as working from one range into another. This gives the step's operands in the
/// form of `model`, or nothing where they have no such form.
std::optional<std::vector<Operand>> operandsLike(const Step& step, const Step& model);

/// "K3 (line 7)"
std::string describeCall(const Program& program, CallId call);

} // namespace warpline::lessons::samework
