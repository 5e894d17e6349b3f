#include "engine/base/Files.h"
#include "engine/reports/TraceExport.h"
#include "engine/run/EventRecords.h"
#include "tests/traces/Samples.h"

#include <nlohmann/json.hpp>

namespace warpline::test {
namespace {

std::string exportedText(const Result& result, TraceFormat format)
{
    const TemporaryFolder folder;
    exportTrace(result, folder.file("out"), format);
    return readFile(folder.file("out"), mib);
}

TEST(Exports, EachFlowBeginsOnceAndThenEndsOnce)
{
    MadeUpCapture capture;
    capture.add({"first node", 0, 10, 5});
    capture.node({"second node", 0, 15, 5});
    capture.node({"third node", 0, 20, 5});
    capture.add({"before its call by a skewed clock", 31, 30, 5});
    const auto document = nlohmann::json::parse(exportedText(*capture.analyzed(), TraceFormat::Chrome));
    std::map<int, std::multimap<double, std::string>> flows;
    for (const auto& event : document["traceEvents"]) {
        if (event.contains("id"))
            flows[event["id"]].emplace(event["ts"], event["ph"]);
    }
    EXPECT_EQ(flows.size(), 3);
    for (const auto& [id, events] : flows)
        EXPECT_THAT(events, testing::ElementsAre(testing::Pair(0, "s"), testing::Pair(testing::Ge(10), "f")));
}

TEST(Exports, TheyCarryTheCausesOfWaits)
{
    const ResultPtr result = analyzeRun(openedBytes(databaseBytes("odd-nsys.sql")));
    const std::string chrome = exportedText(*result, TraceFormat::Chrome);
    EXPECT_THAT(chrome,
                testing::HasSubstr(
                    R"("waited for":"event","wait is probable":false,"wait":"scale waited for an event)"));
    EXPECT_EQ(eventRecordsOf(openedBytes(chrome)->trace).linkedWaits, 1);
    EXPECT_THAT(exportedText(*result, TraceFormat::Csv),
                testing::AllOf(testing::HasSubstr(",call_id,waited_for,wait_is_probable,wait\r\n"),
                               testing::HasSubstr(",event,false,scale waited for an event")));
}

TEST(Exports, APartNamesWhatItWaitedForOutsideIt)
{
    MadeUpCapture capture;
    capture.add({"earlier", 0, 5, 500});
    capture.range("step", 10, 10);
    capture.add({"own", 11, 505, 100});
    const ResultPtr whole = capture.analyzed();
    EXPECT_THAT(exportedText(*focused(*whole, focusOnRange(whole->run->trace, 0)), TraceFormat::Csv),
                testing::HasSubstr(",stream,false,own waited for kernel earlier"));
}

} // namespace
} // namespace warpline::test
