#include "engine/base/Files.h"
#include "engine/files/session/StoredRun.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/reports/Headline.h"
#include "engine/sweeps/CalibratedBackend.h"
#include "tests/engine/Expect.h"
#include "tests/support/PretendGpu.h"
#include "tests/support/TraceFiles.h"

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class FirstUse : public testing::Test {
protected:
    /// A back end as a new process would make it.
    std::unique_ptr<CalibratedBackend> start(const std::string& host = {})
    {
        const auto warn = [this](const std::string& warning) { warnings.push_back(warning); };
        return std::make_unique<CalibratedBackend>(
            gpu, CalibratedBackend::Options{folder.file("data"), host, warn});
    }

    ResultPtr runOn(Backend& backend)
    {
        gpu->started = 0;
        return analyzeRun(backend.run({experimentOf("work=0")}, {}, ignoreProgress));
    }

    bool hasKeptProfile(const std::string& host = {})
    {
        return start(host)->keptProfile(gpu->devices().usable(0)).has_value();
    }

    static double errorOf(const Result& result)
    {
        return std::abs(ratio(result.predictedTime.value(), result.run->totalTime()) - 1);
    }

    TemporaryFolder folder;
    std::shared_ptr<PretendGpu> gpu = std::make_shared<PretendGpu>();
    std::vector<std::string> warnings;
};

TEST_F(FirstUse, AGpuIsMeasuredOnceForEachHostAndDriver)
{
    EXPECT_GT(errorOf(*runOn(*gpu)), 0.2);
    const ResultPtr first = runOn(*start());
    EXPECT_GT(gpu->started, 1);
    EXPECT_LT(errorOf(*first), 0.1);
    EXPECT_THAT(describePrediction(*first), HasSubstr("from a short measurement of this GPU"));

    EXPECT_EQ(describePrediction(*runOn(*start())), describePrediction(*first));
    EXPECT_EQ(gpu->started, 1);
    EXPECT_THAT(warnings, ElementsAre());

    const StoredRun stored(*first->run, std::make_shared<Spool>(), {}, {});
    EXPECT_EQ(describePrediction(*analyzeRun(stored.load())), describePrediction(*first));

    EXPECT_FALSE(hasKeptProfile("cluster"));
    gpu->driverVersion = "13.1";
    EXPECT_FALSE(hasKeptProfile());
}

TEST_F(FirstUse, AFullCalibrationGoesFirstAndADamagedOneIsToldOf)
{
    std::filesystem::create_directory(folder.file("data"));
    writeFile(folder.file("data/Pretend-GPU.json"), "{");
    EXPECT_EQ(runOn(*start())->predictionBasis, PredictionBasis::FirstUse);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("calibration cannot be used")));

    writeFile(folder.file("data/Pretend-GPU.json"), serializeProfile(builtInProfile("h100")));
    EXPECT_EQ(runOn(*start())->predictionBasis, PredictionBasis::Calibration);
}

TEST_F(FirstUse, AMeasurementThatCannotBeKeptIsStillUsed)
{
    writeFile(folder.file("data"), "A file has the folder's name.");
    const auto backend = start();
    runOn(*backend);
    EXPECT_EQ(runOn(*backend)->predictionBasis, PredictionBasis::FirstUse);
    EXPECT_EQ(gpu->started, 1);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("will be gone at the next start")));
}

TEST_F(FirstUse, AFailedMeasurementStopsNoRunAndIsNotKept)
{
    const auto backend = start();
    gpu->failNext({ErrorKind::Cuda, "A copy failed."});
    backend->modelFor({makeExperiment()}, {}, ignoreProgress);
    EXPECT_THAT(describePrediction(*runOn(*backend)), HasSubstr("uncalibrated"));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("A copy failed.")));
    EXPECT_FALSE(hasKeptProfile());
}

TEST_F(FirstUse, NothingIsMeasuredWhileLaunchesBlock)
{
    const ScopedVariable blocking("CUDA_LAUNCH_BLOCKING", "1");
    const ResultPtr result = runOn(*start());
    EXPECT_EQ(result->predictionBasis, PredictionBasis::Nominal);
    EXPECT_EQ(gpu->started, 1);
    EXPECT_FALSE(hasKeptProfile());
}

} // namespace
} // namespace warpline::test
