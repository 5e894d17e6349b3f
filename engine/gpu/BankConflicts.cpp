#include "engine/gpu/BankConflicts.h"

#include <algorithm>
#include <map>

namespace warpline {

BankAccess bankAccess(const std::vector<Bytes>& addresses, Bytes width)
{
    // A pass moves 128 bytes, so wide words go by half or quarter warps. Where neighbouring lanes read in
    // pairs, twice as many lanes go together.
    bool inPairs = width > bankBytes;
    for (std::size_t lane = 1; lane < addresses.size(); lane += 2)
        inPairs = inPairs && addresses[lane] == addresses[lane - 1];
    const Bytes lanesPerPass = bankCount * bankBytes / width * (inPairs ? 2 : 1);

    BankAccess access{.width = width};
    for (std::ptrdiff_t first = 0; first < std::ssize(addresses); first += lanesPerPass) {
        const auto begin = addresses.begin() + first;
        const auto end = begin + std::min<std::ptrdiff_t>(lanesPerPass, addresses.end() - begin);
        std::map<Bytes, std::vector<Bytes>> wordsByBank;
        const int before = access.passes;
        for (auto address = begin; address != end; ++address) {
            std::vector<Bytes>& words = wordsByBank[*address / bankBytes % bankCount];
            const auto turn = std::ranges::find(words, *address) - words.begin();
            if (turn == std::ssize(words))
                words.push_back(*address);
            access.lanes.push_back(
                {*address, before + static_cast<int>(turn), std::count(begin, end, *address) > 1});
            access.passes = std::max(access.passes, access.lanes.back().pass + 1);
        }
        ++access.leastPasses;
    }
    return access;
}

} // namespace warpline
