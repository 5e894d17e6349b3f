#pragma once

#include "engine/base/Input.h"

namespace warpline::import {

/// Receives a JSON document's parts as they are read. `depth` counts the containers around the part, and
/// `key` is empty within an array.
class JsonListener {
public:
    virtual ~JsonListener() = default;

    virtual void begin(int depth, std::string_view key, bool isArray) = 0;
    virtual void end(int depth) = 0;
    /// Receives a string, or a number with its digits as they were written.
    virtual void value(int depth, std::string_view key, std::string_view text) = 0;
};

/// Throws an Error that gives the line and the fault.
void readJson(Input& input, JsonListener& listener);

} // namespace warpline::import
