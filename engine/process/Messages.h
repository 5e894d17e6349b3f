#pragma once

#include "engine/base/Version.h"
#include "engine/process/SentSource.h"
#include "engine/run/Backend.h"

#include <variant>

/// What a Backend in another process is asked and answers. Each message is one line of JSON.
namespace warpline::messages {

constexpr int protocolVersion = 5;

struct Hello {
    int protocol = protocolVersion;
    /// The worker has the kernels' code and the workloads' data, so the releases must agree too.
    std::string version{warpline::version()};

    bool operator==(const Hello&) const = default;
};
struct ListDevices {};
struct Cancel {};

using Message =
    std::variant<Hello, ListDevices, Request, SentSource, Cancel, Progress, DeviceList, RunPtr, Error>;

/// Without the newline.
std::string encode(const Message& message);
/// Wherever in the line it begins, since a login's banner may not end its last line.
std::optional<Hello> greetingIn(std::string_view line);
/// Throws an Error for anything that encode() did not write.
Message decode(std::string_view line);

} // namespace warpline::messages
