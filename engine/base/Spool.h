#pragma once

#include "engine/base/Files.h"

#include <mutex>

namespace warpline {

/// Keeps bytes for later: the first few MiB in memory, and the rest in a temporary file that has no name. Any
/// thread may use it.
class Spool {
public:
    struct Piece {
        Bytes offset = 0;
        Bytes length = 0;
        bool isInFile = false;
    };

    /// These throw an Error where the temporary file fails.
    Piece append(std::string_view bytes);
    std::string read(const Piece& piece);

private:
    std::mutex m_mutex;
    std::string m_memory;
    OwnedFile m_file;
    Bytes m_fileLength = 0;
};

} // namespace warpline
