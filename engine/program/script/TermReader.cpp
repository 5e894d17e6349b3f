#include "engine/program/script/TermReader.h"

#include <bit>

namespace warpline::script {
namespace {

using namespace schedule;

constexpr std::array kindNames{"a number", "a buffer", "a stream", "an event", "a graph", "a part"};
constexpr std::size_t maxNames = 200;

bool isTime(const Token& token)
{
    return token.kind == Token::Kind::Number && !parseBytes(token.text) && parseDuration(token.text);
}

} // namespace

TermReader::TermReader(Tokens& tokens, const Context& context, const Schedule& schedule)
    : m_tokens(tokens), m_context(context), m_schedule(schedule)
{
    for (const auto& constant : schedule.constants)
        m_names.push_back({constant.first});
}

void TermReader::define(const Token& name, Kind kind, std::size_t declaration, bool isArray)
{
    if (const auto known = std::ranges::find(m_names, name.text, &Name::text); known != m_names.end())
        failAt(name.location, "{} is {} already. Choose another name.", name.text,
               kindNames.at(indexOf(known->kind)));
    if (name.is("full"))
        failAt(name.location, "full is the grid that fills the GPU. Choose another name.");
    if (m_names.size() == maxNames)
        failAt(name.location, "A script can have at most {} names.", withCommas(maxNames));
    m_names.push_back({name.text, kind, declaration, isArray});
}

void TermReader::define(const Token& name, const Part& part)
{
    define(name, Kind::Part);
    m_names.back().part = part;
}

bool TermReader::isNameOfPart(const Token& token) const
{
    const auto found = std::ranges::find(m_names, token.text, &Name::text);
    return token.kind == Token::Kind::Name && found != m_names.end() && found->kind == Kind::Part;
}

const TermReader::Name& TermReader::lookUp(Kind kind)
{
    const char* wanted = kindNames.at(indexOf(kind));
    const Token& token = m_tokens.expect(Token::Kind::Name, wanted);
    const auto found = std::ranges::find(m_names, token.text, &Name::text);
    if (found == m_names.end()) {
        std::vector<std::string> known;
        for (const Name& name : m_names) {
            if (name.kind == kind)
                known.push_back(name.text);
        }
        constexpr std::array examples{"let {} = 4", "device {} = 16MiB", "stream {}", "event {}", "graph {}"};
        std::string hint = didYouMean(token.text, known);
        if (hint.empty())
            hint = " Declare it above, as in: " +
                   fmt::format(fmt::runtime(examples.at(indexOf(kind))), token.text);
        failAt(token.location, "{} is not declared.{}", token.text, hint);
    }
    if (found->kind != kind)
        failAt(token.location, "{} is {}, where {} is needed.", token.text,
               kindNames.at(indexOf(found->kind)), wanted);
    return *found;
}

Expr TermReader::number()
{
    Expr value = product();
    while (m_tokens.peek().is("+") || m_tokens.peek().is("-")) {
        const Token& sign = m_tokens.take();
        value = at(sign.location, [&] { return sign.is("+") ? value + product() : value - product(); });
    }
    return value;
}

Expr TermReader::grid()
{
    m_names.push_back({"full"});
    Expr value = number();
    m_names.pop_back();
    return value;
}

Expr TermReader::product()
{
    Expr value = factor();
    while (m_tokens.peek().is("*") || m_tokens.peek().is("/") || m_tokens.peek().is("%")) {
        const Token& sign = m_tokens.take();
        const Expr right = factor();
        value = at(sign.location, [&] {
            if (sign.is("*"))
                return value * right;
            return sign.is("/") ? value / right : value % right;
        });
    }
    return value;
}

Expr TermReader::factor()
{
    const Token& token = m_tokens.peek();
    if (m_tokens.accept("-"))
        return 0 - factor();
    if (m_tokens.accept("(")) {
        Expr inner = number();
        m_tokens.expect(")");
        return inner;
    }
    if (token.kind == Token::Kind::Number)
        return literal();
    if (token.kind == Token::Kind::Name && m_tokens.peek(1).is("(")) {
        m_tokens.take();
        m_tokens.take();
        Expr value = function(token);
        m_tokens.expect(")");
        return value;
    }
    m_mayBeTime = true;
    return Expr::named(lookUp(Kind::Number).text);
}

Expr TermReader::literal()
{
    const Token& token = m_tokens.take();
    std::optional<std::int64_t> value = parseInteger(token.text);
    if (!value && token.text.back() > '9')
        value = parseBytes(token.text);
    if (!value) {
        value = parseDuration(token.text);
        m_mayBeTime = true;
    }
    if (!value)
        failAt(token.location,
               "\"{}\" is neither a whole number, nor a size such as 16MiB, nor a time such as 1.5ms.",
               token.text);
    if (*value == std::numeric_limits<std::int64_t>::max())
        failAt(token.location, "{} is too large for 64 bits.", token.text);
    return *value;
}

Expr TermReader::function(const Token& name)
{
    if (name.is("min")) {
        const Expr left = number();
        m_tokens.expect(",");
        return minimum(left, number());
    }
    if (name.is("sizeof"))
        return range().bytes;
    if (!name.is("bytesUp") && !name.is("bytesDown"))
        failAt(name.location, "There is no function {}. There are min, sizeof, bytesUp and bytesDown.",
               name.text);
    const std::optional<std::int64_t> length = m_schedule.constantValue(time());
    if (!length || *length < 0 || *length > 100 * second)
        failAt(name.location, "{} needs a time of up to 100 s that does not depend on a loop.", name.text);
    // In whole floats, so that any kernel can take it.
    const GBps rate = name.is("bytesUp") ? m_context.device.uploadRate : m_context.device.downloadRate;
    return roundUp(std::llround(rate * static_cast<double>(*length)), sizeof(float));
}

Expr TermReader::time()
{
    const SourceLocation location = m_tokens.peek().location;
    m_mayBeTime = false;
    Expr value = number();
    if (!m_mayBeTime && value.number() != 0)
        failAt(location, "A time needs a unit, as in 3ms or 50us.");
    return value;
}

std::int64_t TermReader::constant(std::string_view what, std::int64_t min, std::int64_t max)
{
    const SourceLocation location = m_tokens.peek().location;
    if (const Token& first = m_tokens.peek(); isTime(first) && !m_tokens.peek(1).is("/"))
        failAt(location, "{} cannot be a time. bytesUp({}) gives the bytes that take so long to upload.",
               what, first.text);
    const std::optional<std::int64_t> value =
        at(location, [this] { return m_schedule.constantValue(number()); });
    if (!value)
        failAt(location, "{} must not depend on a loop.", what);
    if (*value < min || *value > max)
        failAt(location, "{} must be from {} to {}, not {}.", what, withCommas(min), withCommas(max),
               withCommas(*value));
    return *value;
}

template <class Ref>
Ref TermReader::element(Kind kind)
{
    const Token& token = m_tokens.peek();
    const Name name = lookUp(kind);
    Ref ref{name.declaration};
    if (!name.isArray)
        return ref;
    if (!m_tokens.accept("["))
        failAt(token.location, "{0} is an array. Choose one of it, as in {0}[0].", name.text);
    ref.index = number();
    m_tokens.expect("]");
    return ref;
}

BufferRef TermReader::buffer()
{
    auto ref = element<BufferRef>(Kind::Buffer);
    const SourceLocation location = m_tokens.peek().location;
    if (!m_tokens.accept("@"))
        return ref;
    if (const DeclaredBuffer& declared = m_schedule.bufferOf(ref); declared.memory != MemoryKind::Device)
        failAt(location, "Each GPU has device buffers of its own, but all share {}, which is {} memory.",
               declared.name, nameOf(declared.memory));
    ref.gpu = factor();
    return ref;
}

TermReader::Part TermReader::partAfter(const Expr& index)
{
    m_tokens.expect("of");
    Part part{index, number()};
    if (!m_tokens.accept("align"))
        return part;
    const SourceLocation location = m_tokens.peek().location;
    part.alignment = constant("The alignment", 1, gib);
    if (!std::has_single_bit(static_cast<std::uint64_t>(part.alignment)))
        failAt(location, "The alignment must be a power of two, not {}.", withCommas(part.alignment));
    return part;
}

/// Parts differ by one step at most, and the last one ends with the buffer.
Range TermReader::rangeOf(const BufferRef& whole, const Part& part) const
{
    const Bytes bytes = m_schedule.bufferOf(whole).bytes;
    const Bytes elementBytes = bytes % sizeof(float) == 0 ? sizeof(float) : 1;
    const std::int64_t elements = bytes / elementBytes;
    const std::int64_t parts = m_schedule.constantValue(part.count).value_or(0);
    const bool isAligned = part.alignment > elementBytes && bytes / part.alignment >= parts;
    const std::int64_t step = isAligned ? part.alignment / elementBytes : 1;
    if (parts > 0 && elements % (step * parts) == 0)
        return {whole, part.index * (bytes / parts), bytes / parts};

    const auto startOf = [&](const Expr& index) {
        const Expr start = index * divideRoundingUp(elements, step) / part.count * step;
        return elements % step == 0 ? start : minimum(start, elements);
    };
    const Expr first = startOf(part.index);
    return {whole, first * elementBytes, (startOf(part.index + 1) - first) * elementBytes};
}

Range TermReader::range(std::optional<Expr>* chunk)
{
    const BufferRef whole = buffer();
    if (!m_tokens.accept("["))
        return {whole, 0, m_schedule.bufferOf(whole).bytes};
    Part part;
    if (isNameOfPart(m_tokens.peek())) {
        part = lookUp(Kind::Part).part;
    } else {
        const Expr first = number();
        if (m_tokens.accept(",")) {
            const Expr bytes = number();
            m_tokens.expect("]");
            return {whole, first, bytes};
        }
        if (!m_tokens.peek().is("of"))
            m_tokens.failExpecting("a range such as [i of 4] or [offset, bytes]");
        part = partAfter(first);
    }
    m_tokens.expect("]");
    if (chunk != nullptr)
        *chunk = part.index;
    return rangeOf(whole, part);
}

StreamRef TermReader::stream()
{
    return m_tokens.accept("0") ? StreamRef{} : element<StreamRef>(Kind::Stream);
}

EventRef TermReader::event()
{
    auto ref = element<EventRef>(Kind::Event);
    if (m_tokens.accept("@"))
        ref.gpu = factor();
    return ref;
}

GraphRef TermReader::graph()
{
    return element<GraphRef>(Kind::Graph);
}

bool TermReader::touches(std::vector<schedule::Touch>& list, std::optional<Expr>* chunk)
{
    constexpr std::size_t maxTouches = 16;
    const bool writes = m_tokens.accept("writes");
    if (!writes && !m_tokens.accept("reads"))
        return false;
    do
        list.push_back({range(chunk), writes});
    while (m_tokens.accept(","));
    if (list.size() > maxTouches)
        failAt(m_tokens.peek().location, "One call can read and write at most {} ranges.", maxTouches);
    return true;
}

} // namespace warpline::script
