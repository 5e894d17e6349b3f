#include "engine/files/session/Parts.h"

namespace warpline::stored {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t gzipHeaderBytes = 10;
constexpr std::size_t flagsOffset = 3;
constexpr char hasExtraField = 4;
/// An extra field of 16 bytes, which holds one subfield "WL" of 12.
constexpr std::string_view fieldStart = "\x10\0WL\x0C\0"sv;
constexpr std::size_t lengthDigits = 12;

/// The length comes from the file, so memory is taken only as the bytes arrive.
void appendFrom(Input& input, std::size_t count, std::string& bytes)
{
    while (count > 0) {
        const std::string_view more = input.peek().substr(0, count);
        if (more.empty())
            fail(ErrorKind::File, "It is truncated: it ends before its last run does.");
        bytes += more;
        count -= more.size();
        input.skip(more.size());
    }
}

} // namespace

std::string partOf(std::string member)
{
    member.at(flagsOffset) ^= hasExtraField;
    const std::size_t rest = member.size() - gzipHeaderBytes;
    member.insert(gzipHeaderBytes, fmt::format("{}{:0{}}", fieldStart, rest, lengthDigits));
    return member;
}

std::string readPart(Input& input)
{
    std::string member;
    std::string field;
    appendFrom(input, gzipHeaderBytes, member);
    appendFrom(input, fieldStart.size() + lengthDigits, field);
    const std::int64_t rest = parseInteger(field.substr(fieldStart.size())).value_or(-1);
    if (!field.starts_with(fieldStart) || rest < 0)
        failDamaged("one of its parts has no length");
    member[flagsOffset] ^= hasExtraField;
    appendFrom(input, rest, member);
    return member;
}

} // namespace warpline::stored
