#pragma once

#include "engine/program/script/TermReader.h"

namespace warpline::script {

/// Reads one CUDA call or launch, with the clauses after it. `turn` is the innermost loop's index.
schedule::Issue readCall(Tokens& tokens, TermReader& terms, const Context& context, const Schedule& plan,
                         const std::optional<Expr>& turn);

} // namespace warpline::script
