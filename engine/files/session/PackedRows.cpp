#include "engine/files/session/PackedRows.h"

#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/files/session/ExecutionChecks.h"
#include "engine/files/session/Fields.h"
#include "engine/run/Validity.h"

#include <bit>

namespace warpline::stored {
namespace {

using Word = std::uint64_t;
/// The last value of each field of a row.
using PreviousRow = std::array<Word, 16>;

constexpr std::size_t maxWordBytes = 10;
constexpr Word continuationBit = 0x80;

template <class Type>
concept Integer = std::is_integral_v<Type> || std::is_enum_v<Type>;

/// Moves the sign into the lowest bit, so that small values of either sign are short.
Word zigzag(Word value)
{
    return value << 1U ^ (0 - (value >> 63U));
}

Word unzigzag(Word word)
{
    return word >> 1U ^ (0 - (word & 1U));
}

class Packer {
public:
    Packer(const ByteSink& sink, std::stop_token stop) : m_sink(sink), m_stop(std::move(stop)) {}

    /// Writes each field as its difference from the row before.
    template <class Rows>
    void putRows(const Rows& rows)
    {
        putWord(rows.size());
        PreviousRow previous{};
        for (const auto& row : rows) {
            std::size_t column = 0;
            const auto putField = [&](auto field) {
                putWord(zigzag(static_cast<Word>(field) - previous[column]));
                previous[column++] = static_cast<Word>(field);
            };
            std::apply([&](auto... field) { (putField(field), ...); }, fieldsOf(row));
        }
    }

    template <class Value>
    void put(const Value& value)
    {
        if constexpr (Integer<Value>) {
            putWord(zigzag(static_cast<Word>(value)));
        } else if constexpr (std::is_same_v<Value, double>) {
            putWord(std::bit_cast<Word>(value));
        } else if constexpr (requires { value.has_value(); }) {
            put(value.has_value());
            if (value)
                put(*value);
        } else if constexpr (requires { value.index(); }) {
            putWord(value.index());
            std::visit([this](const auto& alternative) { this->put(alternative); }, value);
        } else if constexpr (requires { value.size(); }) {
            putWord(value.size());
            for (const auto& element : value)
                put(element);
        } else if constexpr (!std::is_empty_v<Value>) {
            std::apply([this](const auto&... field) { (this->put(field), ...); }, fieldsOf(value));
        }
    }

    void put(const std::string& text)
    {
        putWord(text.size());
        m_bytes += text;
    }

    void flush()
    {
        throwIfStopped(m_stop);
        m_sink(m_bytes);
        m_bytes.clear();
    }

private:
    void putWord(Word word)
    {
        for (; word >= continuationBit; word >>= 7U)
            m_bytes += static_cast<char>(word | continuationBit);
        m_bytes += static_cast<char>(word);
        if (std::ssize(m_bytes) > mib)
            flush();
    }

    const ByteSink& m_sink;
    std::stop_token m_stop;
    std::string m_bytes;
};

class Unpacker {
public:
    /// Makes a text safe to show.
    using TextCleaner = std::string (*)(std::string_view);

    explicit Unpacker(Input& input, TextCleaner clean = printable, int format = sessionVersion)
        : m_input(input), m_clean(clean), m_format(format)
    {
    }

    template <class Row>
    std::vector<Row> takeRows()
    {
        const Word count = takeWord();
        if (count > limits::rows)
            fail(ErrorKind::File, "It has a run with more than {} rows, which is the limit.",
                 withCommas(limits::rows));
        const auto needed = static_cast<Bytes>(count * sizeof(Row));
        if (needed > gib && needed > availableHostMemory().value_or(needed))
            fail(ErrorKind::File, "It has a run that needs {} of memory, which is more than is free.",
                 formatBytes(needed));

        std::vector<Row> rows;
        constexpr Word trustedCount = 1 << 21;
        rows.reserve(std::min(count, trustedCount));
        PreviousRow previous{};
        while (rows.size() < count) {
            std::size_t column = 0;
            const auto takeField = [&]<class Field>(Field& field) {
                previous[column] += unzigzag(takeWord());
                field = static_cast<Field>(previous[column++]);
            };
            std::apply([&](auto&... field) { (takeField(field), ...); }, fieldsOf(rows.emplace_back()));
        }
        return rows;
    }

    template <class Value>
    void take(Value& value)
    {
        if constexpr (Integer<Value>)
            value = static_cast<Value>(unzigzag(takeWord()));
        else if constexpr (std::is_same_v<Value, double>)
            value = std::bit_cast<double>(takeWord());
        else if constexpr (!std::is_empty_v<Value>)
            takeFields(fieldsOf(value), m_format < 3 ? fieldsSinceFormat3<Value> : 0);
    }

    void take(std::string& text)
    {
        const std::size_t length = takeCount(1);
        const std::string_view bytes = m_input.peek(length).substr(0, length);
        if (bytes.size() < length)
            failDamaged("a run's rows stop early");
        m_input.skip(length);
        // A file must not be able to steer a terminal through a name.
        text = m_clean(bytes);
    }

    template <class Value>
    void take(std::optional<Value>& value)
    {
        if (takeWord() != 0)
            take(value.emplace());
    }

    template <class... Alternatives>
    void take(std::variant<Alternatives...>& value)
    {
        static const std::array<std::variant<Alternatives...>, sizeof...(Alternatives)> blanks{
            Alternatives{}...};
        const Word index = takeWord();
        if (index >= blanks.size())
            failDamaged("a program has an unknown call");
        value = blanks[index];
        std::visit([this](auto& alternative) { this->take(alternative); }, value);
    }

    template <class Element>
    void take(std::vector<Element>& elements)
    {
        elements.resize(takeCount(sizeof(Element)));
        for (Element& element : elements)
            take(element);
    }

    template <class Element, std::size_t Count>
    void take(std::array<Element, Count>& elements)
    {
        if (takeWord() != Count)
            failDamaged("a list has the wrong length");
        for (Element& element : elements)
            take(element);
    }

    template <class Id, class Row>
    void take(Table<Id, Row>& table)
    {
        std::vector<Row> rows;
        take(rows);
        table = Table<Id, Row>(std::move(rows));
    }

private:
    template <class... Fields>
    void takeFields(const std::tuple<Fields&...>& fields, std::size_t absent)
    {
        std::size_t left = sizeof...(Fields);
        const auto takeIfStored = [&](auto& field) {
            if (left-- > absent)
                this->take(field);
        };
        std::apply([&](auto&... field) { (takeIfStored(field), ...); }, fields);
    }

    std::size_t takeCount(Word elementBytes)
    {
        constexpr Word maxCount = 4 * maxCalls;
        const Word count = takeWord();
        if (count > maxCount || count * elementBytes > m_room)
            failDamaged("a program is larger than any that Warpline makes");
        m_room -= count * elementBytes;
        return count;
    }

    Word takeWord()
    {
        const std::string_view bytes = m_input.peek(maxWordBytes).substr(0, maxWordBytes);
        Word word = 0;
        for (std::size_t i = 0; i < bytes.size(); ++i) {
            const Word byte = static_cast<unsigned char>(bytes[i]);
            word |= (byte & (continuationBit - 1)) << (7 * i);
            if (byte < continuationBit) {
                m_input.skip(i + 1);
                return word;
            }
        }
        failDamaged("a run's rows stop early");
    }

    Input& m_input;
    TextCleaner m_clean;
    int m_format;
    /// The memory that a Program may still take. The most calls, each with the most touches, fit.
    Word m_room = 3 * gib / 2;
};

} // namespace

void packRows(const Run& run, const ByteSink& sink, const std::stop_token& stop)
{
    Packer packer(sink, stop);
    packer.putRows(run.trace.operations);
    packer.putRows(run.trace.hostCalls);
    packer.putRows(run.trace.ranges);
    packer.putRows(run.blocks ? std::span(run.blocks->records) : std::span<const BlockRecord>());
    packer.put(run.program);
    if (run.execution)
        packer.put(*run.execution);
    packer.flush();
}

void unpackRows(Input& input, Run& run, int format)
{
    unpackTraceRows(input, run.trace);
    std::vector<BlockRecord> records = Unpacker(input).takeRows<BlockRecord>();
    if (run.blocks)
        run.blocks->records = std::move(records);
    run.program = {};
    Unpacker(input, printable, format).take(run.program);
    if (run.execution)
        run.execution = std::make_shared<const Execution>(unpackExecution(input));
}

void unpackTraceRows(Input& input, Trace& trace)
{
    Unpacker unpacker(input);
    trace.operations = Table<OpId, Operation>(unpacker.takeRows<Operation>());
    trace.hostCalls = Table<HostCallId, HostCall>(unpacker.takeRows<HostCall>());
    trace.ranges = unpacker.takeRows<HostRange>();
}

void packProgram(const Program& program, const ByteSink& sink)
{
    Packer packer(sink, {});
    packer.put(program);
    packer.flush();
}

Program unpackProgram(Input& input)
{
    Program program;
    Unpacker(input).take(program);
    return program;
}

void packExecution(const Execution& execution, const ByteSink& sink)
{
    Packer packer(sink, {});
    packer.put(execution);
    packer.flush();
}

Execution unpackExecution(Input& input)
{
    Execution execution;
    Unpacker(input, printableLines).take(execution);
    // Names stay on one line.
    for (SourceFile& file : execution.files)
        file.path = printable(file.path);
    for (KernelCounts& kernel : execution.kernels)
        kernel.name = printable(kernel.name);
    for (OutOfBounds& access : execution.outOfBounds) {
        access.kernel = printable(access.kernel);
        access.buffer = printable(access.buffer);
    }
    return execution;
}

} // namespace warpline::stored
