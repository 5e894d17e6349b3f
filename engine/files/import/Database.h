#pragma once

#include "engine/base/Progress.h"
#include "engine/files/import/Collector.h"

#include <filesystem>
#include <memory>
#include <set>
#include <unordered_map>

struct sqlite3;
struct sqlite3_stmt;

namespace warpline::import {

/// A profiler's SQLite file, opened so that nothing can change it and none of its own SQL runs.
class Database {
public:
    /// A cursor over some columns of one table. A column or a table that the file lacks reads as empty.
    class Rows {
    public:
        bool next();
        /// Returns `otherwise` if the cell holds no number.
        std::int64_t integer(int column, std::int64_t otherwise = absent) const;
        /// Reads text or a blob, which lasts until the next row.
        std::string_view text(int column) const;

    private:
        friend Database;

        Rows(Database& database, const std::string& sql);

        Database& m_database;
        std::shared_ptr<sqlite3_stmt> m_statement;
    };

    Database(const std::filesystem::path& path, std::stop_token stop, ProgressCallback progress);
    /// The bytes must outlive the Database.
    explicit Database(std::string_view bytes);

    bool has(const std::string& table) const { return m_tables.contains(table); }
    /// Spaces separate the columns. "a|b" takes the first of these two that the table has.
    Rows select(const std::string& table, std::string_view columns);
    /// Throws an Error if the table exists and lacks one of the columns.
    void require(const std::string& table, std::initializer_list<std::string_view> columns);
    /// Estimates the rows of these tables, and adds them to the total that progress is measured against.
    std::size_t expectRows(std::initializer_list<std::string> tables);

private:
    void open(const std::string& uri, int flags);
    void inspect(std::string_view header);
    std::set<std::string, std::less<>> columnsOf(const std::string& table);
    void countRow();
    [[noreturn]] void failDamaged() const;

    std::shared_ptr<sqlite3> m_connection;
    std::set<std::string> m_tables;
    std::stop_token m_stop;
    ProgressCallback m_progress = ignoreProgress;
    Bytes m_size = 0;
    std::int64_t m_rowsExpected = 0;
    std::int64_t m_rowsRead = 0;
};

/// A database's table of strings. Only those that a record names are ever interned, so the rest, which hold
/// paths and command lines, go no further.
class Strings {
public:
    Strings(Database& database, const std::string& table, const std::string& idColumn, Collector& collector);

    std::string_view text(FileId id) const;
    /// Demangles the name.
    NameId kernel(FileId id);
    NameId function(FileId id);
    NameId plain(FileId id) { return m_collector.intern(text(id)); }

private:
    struct Entry {
        std::string text;
        NameId kernel = none<NameId>;
        NameId function = none<NameId>;
    };

    Collector& m_collector;
    std::unordered_map<FileId, Entry> m_entries;
};

} // namespace warpline::import
