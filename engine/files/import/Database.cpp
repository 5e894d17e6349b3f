#include "engine/files/import/Database.h"

#include "engine/base/Input.h"
#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/files/import/Vocabulary.h"

#include <sqlite3.h>

#include <algorithm>
#include <cctype>

namespace warpline::import {
namespace {

constexpr std::size_t headerSize = 100;
constexpr std::int64_t rowsPerReport = 1 << 15;
/// No row of the counted tables is smaller.
constexpr Bytes minRowBytes = 16;

std::int64_t bigEndian(std::string_view header, std::size_t offset, std::size_t length)
{
    std::int64_t value = 0;
    for (const char byte : header.substr(offset, length))
        value = value * 256 + static_cast<unsigned char>(byte);
    return value;
}

/// "immutable" keeps SQLite from locking the file, and from making a journal beside it.
std::string uriOf(const std::filesystem::path& path)
{
    const std::string absolute = withForwardSlashes(absolutePath(path));
    // On Windows it may begin with a drive.
    std::string uri = absolute.starts_with('/') ? "file://" : "file:///";
    for (const char byte : absolute) {
        const auto code = static_cast<unsigned char>(byte);
        uri += std::isalnum(code) != 0 || byte == '/' ? std::string(1, byte) : fmt::format("%{:02X}", code);
    }
    return uri + "?immutable=1";
}

} // namespace

Database::Rows::Rows(Database& database, const std::string& sql) : m_database(database)
{
    sqlite3_stmt* statement = nullptr;
    if (!sql.empty() &&
        sqlite3_prepare_v2(database.m_connection.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
        database.failDamaged();
    m_statement.reset(statement, sqlite3_finalize);
}

bool Database::Rows::next()
{
    const int status = m_statement ? sqlite3_step(m_statement.get()) : SQLITE_DONE;
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        m_database.failDamaged();
    m_database.countRow();
    return status == SQLITE_ROW;
}

std::int64_t Database::Rows::integer(int column, std::int64_t otherwise) const
{
    // One thread has the connection, so its values need no protecting, and this saves a call for each cell.
    sqlite3_value* value = sqlite3_column_value(m_statement.get(), column);
    const int type = sqlite3_value_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_int64(value) : otherwise;
}

std::string_view Database::Rows::text(int column) const
{
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(m_statement.get(), column));
    return bytes != nullptr ? std::string_view(bytes, sqlite3_column_bytes(m_statement.get(), column)) : "";
}

Database::Database(const std::filesystem::path& path, std::stop_token stop, ProgressCallback progress)
    : m_stop(std::move(stop)), m_progress(std::move(progress)),
      m_size(static_cast<Bytes>(std::filesystem::file_size(path)))
{
    open(uriOf(path), SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
    inspect(Input::ofFile(path, {}, ignoreProgress).peek(headerSize));
}

Database::Database(std::string_view bytes) : m_size(std::ssize(bytes))
{
    open(":memory:", SQLITE_OPEN_READWRITE);
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
    if (sqlite3_deserialize(m_connection.get(), "main", data, m_size, m_size, SQLITE_DESERIALIZE_READONLY) !=
        SQLITE_OK)
        failDamaged();
    inspect(bytes);
}

void Database::open(const std::string& uri, int flags)
{
    sqlite3* connection = nullptr;
    const int status = sqlite3_open_v2(uri.c_str(), &connection, flags | SQLITE_OPEN_NOMUTEX, nullptr);
    m_connection.reset(connection, sqlite3_close);
    if (status != SQLITE_OK)
        fail(ErrorKind::File, "SQLite cannot open it: {}.", sqlite3_errstr(status));
    sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, 64 * mib);
}

void Database::inspect(std::string_view header)
{
    if (header.size() < headerSize)
        fail(ErrorKind::File, "It is truncated: it ends within the database's header.");
    // The count of pages holds only where the two change counters agree.
    const Bytes page = bigEndian(header, 16, 2) == 1 ? 64 * kib : bigEndian(header, 16, 2);
    const Bytes expected = header.substr(24, 4) == header.substr(92, 4) ? page * bigEndian(header, 28, 4) : 0;
    if (m_size < expected)
        fail(ErrorKind::File, "It is truncated: it has {} of the database's {} bytes.", withCommas(m_size),
             withCommas(expected));
    for (Rows rows(*this, "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0");
         rows.next();)
        m_tables.emplace(rows.text(0));
}

std::set<std::string, std::less<>> Database::columnsOf(const std::string& table)
{
    // This leaves out generated columns, which would run the file's own expressions.
    std::set<std::string, std::less<>> columns;
    for (Rows rows(*this, fmt::format("PRAGMA table_info(\"{}\")", table)); rows.next();)
        columns.emplace(rows.text(1));
    return columns;
}

Database::Rows Database::select(const std::string& table, std::string_view columns)
{
    if (!has(table))
        return {*this, ""};
    const auto present = columnsOf(table);
    std::vector<std::string> list;
    for (const std::string_view choices : split(trimmed(columns), ' ')) {
        const std::vector<std::string_view> names = split(choices, '|');
        const auto found =
            std::ranges::find_if(names, [&](std::string_view name) { return present.contains(name); });
        list.push_back(found != names.end() ? fmt::format("\"{}\"", *found) : "NULL");
    }
    return {*this, fmt::format("SELECT {} FROM \"{}\" NOT INDEXED", joined(list, ","), table)};
}

void Database::require(const std::string& table, std::initializer_list<std::string_view> columns)
{
    const auto present = columnsOf(table);
    for (const std::string_view column : columns) {
        if (has(table) && !present.contains(column))
            fail(ErrorKind::File, "Its table {} has no column \"{}\".", table, column);
    }
}

std::size_t Database::expectRows(std::initializer_list<std::string> tables)
{
    std::int64_t count = 0;
    for (const std::string& table : tables) {
        try {
            // The last row's number is at hand, where counting would read the table.
            Rows rows(*this, has(table) ? fmt::format("SELECT max(_rowid_) FROM \"{}\"", table) : "");
            if (rows.next())
                count += std::clamp<std::int64_t>(rows.integer(0), 0, m_size / minRowBytes);
        } catch (const Error&) {
            // The table has no row numbers. Reading it will show whether it is damaged.
            throwIfStopped(m_stop);
        }
    }
    m_rowsExpected += count;
    return count;
}

void Database::countRow()
{
    if (++m_rowsRead % rowsPerReport != 0)
        return;
    throwIfStopped(m_stop);
    // Pages that point at each other in a circle would give rows without end.
    if (m_rowsRead > m_size + rowsPerReport)
        fail(ErrorKind::File, "The database is damaged: it gives more rows than it could hold.");
    m_progress({std::min(1.0, ratio(m_rowsRead, m_rowsExpected)), "Reading"});
}

void Database::failDamaged() const
{
    fail(ErrorKind::File, "The database is damaged: {}.",
         shortened(printable(sqlite3_errmsg(m_connection.get())), 200));
}

Strings::Strings(Database& database, const std::string& table, const std::string& idColumn,
                 Collector& collector)
    : m_collector(collector)
{
    for (Database::Rows rows = database.select(table, idColumn + " value"); rows.next();)
        m_entries[rows.integer(0)].text = rows.text(1);
    m_entries.erase(absent);
}

std::string_view Strings::text(FileId id) const
{
    const auto found = m_entries.find(id);
    return found != m_entries.end() ? std::string_view(found->second.text) : "";
}

NameId Strings::kernel(FileId id)
{
    Entry& entry = m_entries[id];
    if (!isSet(entry.kernel))
        entry.kernel = m_collector.intern(entry.text.empty() ? "unnamed kernel" : demangled(entry.text));
    return entry.kernel;
}

NameId Strings::function(FileId id)
{
    Entry& entry = m_entries[id];
    if (!isSet(entry.function))
        entry.function =
            m_collector.intern(entry.text.empty() ? "unnamed call" : plainFunctionName(entry.text));
    return entry.function;
}

} // namespace warpline::import
