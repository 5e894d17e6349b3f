#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpline::recorder {

/// The program's library while it is being loaded, before any of its own code has run.
class LoadedLibrary {
public:
    /// A function that the library calls and that nothing defines.
    struct Import {
        std::string name;
        /// The library calls whatever address is stored here.
        void** slot = nullptr;
    };

    /// Takes any address inside the library.
    explicit LoadedLibrary(const void* address);

    std::uintptr_t base() const { return m_base; }
    std::uintptr_t end() const { return m_end; }
    /// Returns null for a name that neither it nor what it needs defines.
    void* find(const std::string& name) const;
    std::vector<Import> missingImports() const;

private:
    void* m_handle = nullptr;
    const void* m_dynamicSection = nullptr;
    std::uintptr_t m_base = 0;
    std::uintptr_t m_end = 0;
};

/// Says why Warpline cannot run a function of CUDA or of one of its libraries. It is empty for other names.
std::string reasonToRefuse(const std::string& function);

} // namespace warpline::recorder
