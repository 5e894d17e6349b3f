#pragma once

#include "engine/program/script/TermReader.h"

namespace warpline::script {

/// Reads one CUDA call or launch, with the clauses after it. `loopIndex` is the innermost loop's index.
schedule::Issue readCall(Tokens& tokens, TermReader& terms, const Context& context, const Schedule& schedule,
                         const std::optional<Expr>& loopIndex);

} // namespace warpline::script
