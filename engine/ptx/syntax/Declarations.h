#pragma once

#include "engine/ptx/syntax/Lexer.h"

namespace warpline::ptx::syntax {

/// The linker allows a program no more than this in its variables.
constexpr Bytes maxVariableBytes = 2 * gib - 1;

/// Whether the next token is a state space, with which a declaration begins.
bool atDeclaration(const Lexer& lexer);

/// Reads one of a function's parameters, such as ".param .align 8 .b8 name[32]".
Declaration readParameter(Lexer& lexer);

/// Reads a statement such as ".reg .b32 a, b;" or ".global .u32 n = 4;".
std::vector<Declaration> readDeclarations(Lexer& lexer);

} // namespace warpline::ptx::syntax
