#pragma once

#include "engine/base/Input.h"

/// A session of format 2 is a row of gzip members. As in BGZF, each gives its length in its header's extra
/// field. A reader can thus set a member aside without decompressing it, and zcat still reads them all.
namespace warpline::stored {

/// Adds that field to a gzip member.
std::string partOf(std::string member);
/// The next member, without that field. Throws an Error where it is cut short or has no length.
std::string readPart(Input& input);

} // namespace warpline::stored
