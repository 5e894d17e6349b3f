#include "engine/base/Spool.h"

#include "engine/base/Error.h"

#include <cerrno>
#include <cstring>

namespace warpline {

Spool::Piece Spool::append(std::string_view bytes)
{
    const std::scoped_lock lock(m_mutex);
    if (std::ssize(m_memory) + std::ssize(bytes) <= 4 * mib) {
        m_memory += bytes;
        return {std::ssize(m_memory) - std::ssize(bytes), std::ssize(bytes)};
    }
    if (!m_file)
        m_file.reset(std::tmpfile());
    if (!m_file || std::fseek(m_file.get(), m_fileLength, SEEK_SET) != 0 ||
        std::fwrite(bytes.data(), 1, bytes.size(), m_file.get()) != bytes.size() ||
        std::fflush(m_file.get()) != 0)
        fail(ErrorKind::File, "Cannot write a temporary file: {}.", std::strerror(errno));
    m_fileLength += std::ssize(bytes);
    return {m_fileLength - std::ssize(bytes), std::ssize(bytes), true};
}

std::string Spool::read(const Piece& piece)
{
    const std::scoped_lock lock(m_mutex);
    if (!piece.isInFile)
        return m_memory.substr(piece.offset, piece.length);
    std::string bytes(piece.length, '\0');
    if (std::fseek(m_file.get(), piece.offset, SEEK_SET) != 0 ||
        std::fread(bytes.data(), 1, bytes.size(), m_file.get()) != bytes.size())
        fail(ErrorKind::File, "Cannot read a temporary file: {}.", std::strerror(errno));
    return bytes;
}

} // namespace warpline
