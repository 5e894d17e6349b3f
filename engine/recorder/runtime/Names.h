#pragma once

#include <string>
#include <string_view>

// Names for people to read, from declarations and from the text of calls.
namespace warpline::recorder {

/// Takes a demangled declaration, and leaves out its parameters, and template arguments that are too long.
std::string kernelNameOf(std::string_view declaration);

/// Returns the variable in one argument of the call of `function` that begins in the first line of `text`,
/// such as "d_a" for `(void**)&d_a[i]`. Where Thrust makes the call, it is the vector that the line declares.
/// Of several such calls in the line it takes the `nth`, from 0 and round again. The name is empty where the
/// text shows none.
std::string variableInCall(std::string_view text, std::string_view function, int argument,
                           std::size_t nth = 0);

} // namespace warpline::recorder
