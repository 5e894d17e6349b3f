#include "engine/recorder/BufferUses.h"

namespace warpline::recorder {

void forEachBufferUse(Call& call, const std::function<void(BufferId&, Bytes&)>& visit)
{
    using namespace program;
    const auto range = [&](Range& used) { visit(used.buffer, used.offset); };
    const auto touches = [&](std::vector<Touch>& all) {
        for (Touch& touch : all)
            range(touch.range);
    };
    std::visit(Overloaded{
                   [&](OneOf<Copy, PeerCopy> auto& copy) {
                       range(copy.target);
                       range(copy.source);
                       touches(copy.rows);
                   },
                   [&](Memset& memset) {
                       range(memset.target);
                       touches(memset.rows);
                   },
                   [&](Launch& launch) {
                       touches(launch.touches);
                       for (Argument& argument : launch.arguments) {
                           if (auto* passed = std::get_if<Range>(&argument))
                               range(*passed);
                       }
                   },
                   [&](OneOf<HostWork, HostFunction> auto& work) { touches(work.touches); },
                   [&](OneOf<Prefetch, HostRead> auto& pages) { range(pages.range); },
                   [&](OneOf<Allocate, Free, PoolAllocate, PoolFree, Register, Unregister> auto& whole) {
                       Bytes offset = 0;
                       visit(whole.buffer, offset);
                   },
                   [](OneOf<Record, program::Wait, Query, SyncStream, SyncEvent, SyncDevice, Timer, Elapsed,
                            QueryEvent, Annotate, GraphLaunch> auto&) {},
               },
               call.action);
}

} // namespace warpline::recorder
