#include "engine/recorder/runtime/Imports.h"

#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/recorder/runtime/AddressSpace.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>

namespace warpline::recorder {
namespace {

struct Family {
    std::string_view prefix;
    std::string_view name;
};

/// The first that fits counts.
constexpr std::array libraryFamilies{
    Family{"cublas", "cuBLAS"},     Family{"cufft", "cuFFT"},       Family{"curand", "cuRAND's host API"},
    Family{"cusparse", "cuSPARSE"}, Family{"cusolver", "cuSOLVER"}, Family{"cudnn", "cuDNN"},
    Family{"cutensor", "cuTENSOR"}, Family{"cupti", "CUPTI"},       Family{"nccl", "NCCL"},
    Family{"npp", "NPP"},           Family{"nvrtc", "NVRTC"},       Family{"nvjpeg", "nvJPEG"},
    Family{"nvml", "NVML"},         Family{"nvtx", "NVTX"},         Family{"MPI_", "MPI"},
    Family{"GOMP_", "OpenMP"},      Family{"omp_", "OpenMP"},
};

/// Returns what a function is for, which is empty for the rest of the runtime, or nothing if it is not
/// CUDA's.
std::optional<std::string_view> familyOf(std::string_view function)
{
    for (const auto& [prefix, name] : libraryFamilies) {
        if (function.starts_with(prefix))
            return name;
    }
    const auto continuesInCapitals = [&](std::string_view prefix) {
        return function.starts_with(prefix) && function.size() > prefix.size() &&
               std::isupper(function[prefix.size()]) != 0;
    };
    if (continuesInCapitals("cu"))
        return "the driver API";
    if (!continuesInCapitals("cuda") && !continuesInCapitals("__cuda"))
        return std::nullopt;
    const auto mentions = [&](std::string_view word) { return contains(function, word); };
    if (std::ranges::any_of(std::array{"Texture", "Surface", "Array", "ChannelDesc"}, mentions))
        return "textures and surfaces";
    return "";
}

} // namespace

LoadedLibrary::LoadedLibrary(const void* address)
{
    Dl_info info{};
    void* entry = nullptr;
    dladdr1(address, &info, &entry, RTLD_DL_LINKMAP);
    const auto* map = static_cast<const link_map*>(entry);
    m_handle = dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD);
    m_dynamicSection = map->l_ld;
    m_base = map->l_addr;
    // The linker puts all the code before the dynamic section.
    m_end = addressOf(map->l_ld);
}

void* LoadedLibrary::find(const std::string& name) const
{
    void* found = dlsym(m_handle, name.c_str());
    return found != nullptr ? found : dlsym(RTLD_DEFAULT, name.c_str());
}

std::vector<LoadedLibrary::Import> LoadedLibrary::missingImports() const
{
    std::map<Elf64_Sxword, std::uintptr_t> tags;
    for (const auto* entry = static_cast<const Elf64_Dyn*>(m_dynamicSection); entry->d_tag != DT_NULL;
         ++entry)
        tags[entry->d_tag] = entry->d_un.d_val;
    const auto* symbols = reinterpret_cast<const Elf64_Sym*>(pointerTo(tags[DT_SYMTAB]));
    const std::span calls(reinterpret_cast<const Elf64_Rela*>(pointerTo(tags[DT_JMPREL])),
                          tags[DT_PLTRELSZ] / sizeof(Elf64_Rela));

    std::vector<Import> missing;
    for (const Elf64_Rela& call : calls) {
        const Elf64_Sym& symbol = symbols[ELF64_R_SYM(call.r_info)];
        const std::string name = pointerTo(tags[DT_STRTAB]) + symbol.st_name;
        const bool isNeeded = symbol.st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL;
        if (isNeeded && find(name) == nullptr)
            missing.push_back({name, reinterpret_cast<void**>(pointerTo(m_base + call.r_offset))});
    }
    return missing;
}

std::string reasonToRefuse(const std::string& function)
{
    const std::optional<std::string_view> family = familyOf(function);
    if (!family)
        return {};
    // CUDA's headers add these endings to the name that the person wrote.
    std::string_view name = function;
    for (const std::string_view ending : {"_ptsz", "_ptds", "_v2", "_v3"}) {
        if (name.ends_with(ending))
            name.remove_suffix(ending.size());
    }
    const std::string purpose = family->empty() ? "" : fmt::format(" ({})", *family);
    return fmt::format("The program calls {}{}, which Warpline cannot run without a GPU.", name, purpose);
}

} // namespace warpline::recorder
