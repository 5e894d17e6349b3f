#pragma once

#include "engine/run/Run.h"
#include "tests/support/ThisSystem.h"

#include <filesystem>

namespace warpline::test {

/// A file under tests/data.
std::string dataFile(const std::string& name);
/// One of other people's traces, which lie beside the checkout. A test that needs one skips without it.
std::string publicTrace(const std::string& name);

/// The last run of a session, or a trace.
RunPtr opened(const std::filesystem::path& path);
/// As if these bytes were a file.
RunPtr openedBytes(std::string_view bytes);

/// Runs SQL on a database, which it makes if need be.
void runSql(const std::string& database, const std::string& sql);
/// The database that a script of tests/data/traces and then `moreSql` make.
std::string databaseBytes(const std::string& script, const std::string& moreSql = {});

std::string gzipped(std::string_view bytes);
std::string unzipped(std::string_view bytes);

/// Sets a variable until the object goes.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const std::string& value);
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable();

private:
    const char* m_name;
    std::optional<std::string> m_before;
};

/// A script in `folder` that stands in for nsys 2025.3. Its profile "captures" tests/data's H100 run, and
/// notes its arguments in `folder`/arguments.
std::string makePretendNsys(const std::filesystem::path& folder);

} // namespace warpline::test
