#include "engine/lessons/grading/SameBytes.h"
#include "engine/recorder/runtime/HostImage.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace warpline::test {
namespace {

using Pieces = std::vector<HostTraffic::Piece>;

std::string randomBytes(std::size_t count, unsigned seed)
{
    std::mt19937 random(seed);
    std::string bytes(count, 0);
    std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
    return bytes;
}

Pieces piecesOf(const std::vector<std::string>& texts)
{
    Pieces pieces;
    for (const std::string& text : texts)
        pieces.push_back({"array", text});
    return pieces;
}

bool delivers(const Pieces& delivered, const Pieces& expected, lessons::Tolerance tolerance = {})
{
    return !lessons::findMissingResult(expected, delivered, tolerance);
}

TEST(SameBytes, AnyCutInAnyOrderDeliversAResultUnlessOneByteIsWrongOrMissing)
{
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat.
    for (unsigned round = 0; round < 100; ++round) {
        const std::string result = randomBytes(5000, round);
        Pieces cut;
        for (std::size_t at = 0; at < result.size(); at += cut.back().bytes.size())
            cut.push_back({"part", result.substr(at, 8 * (1 + random() % 100))});
        std::ranges::shuffle(cut, random);
        EXPECT_TRUE(delivers(cut, piecesOf({result})));
        EXPECT_FALSE(delivers({cut.begin() + 1, cut.end()}, piecesOf({result})));
        ++cut.front().bytes[random() % cut.front().bytes.size()];
        EXPECT_FALSE(delivers(cut, piecesOf({result})));
    }
}

TEST(SameBytes, ArraysMayBeJoinedOrPaddedButNotRearranged)
{
    const std::string a = randomBytes(6000, 1);
    const std::string b = randomBytes(3000, 2);
    EXPECT_TRUE(delivers(piecesOf({b + a}), piecesOf({a, b})));
    EXPECT_TRUE(delivers(piecesOf({"pad" + a + "pad", b + "pad"}), piecesOf({b, a})));
    EXPECT_FALSE(delivers(piecesOf({b + a}), piecesOf({a + b})));
    // A sum is not delivered by a long array that happens to hold its bytes.
    EXPECT_FALSE(delivers(piecesOf({a}), piecesOf({a.substr(400, 4)})));
}

TEST(SameBytes, HalfOfAConstantResultIsNotAllOfIt)
{
    const std::string half(4000, 3);
    EXPECT_FALSE(delivers(piecesOf({half}), piecesOf({half + half})));
    EXPECT_TRUE(delivers({{"staging", half, 2}}, piecesOf({half + half})));
    EXPECT_EQ(lessons::findMissingResult({{"frame", half, 5}}, {{"frame", half, 2}}, {})->timesDelivered, 2);
}

TEST(SameBytes, AToleranceForgivesRoundingAndNothingElse)
{
    const auto floats = [](float value) {
        const std::array<float, 2> values{1000, value};
        return piecesOf({{reinterpret_cast<const char*>(values.data()), sizeof values}});
    };
    EXPECT_FALSE(delivers(floats(500.001F), floats(500)));
    EXPECT_TRUE(delivers(floats(500.001F), floats(500), {1e-5}));
    EXPECT_FALSE(delivers(floats(500.1F), floats(500), {1e-5}));
    EXPECT_FALSE(delivers(floats(std::nanf("")), floats(500), {1e-5}));
}

TEST(SameBytes, UploadsMayBePackedOrPaddedButNotComputed)
{
    const std::string a = randomBytes(60'000, 1);
    const std::string b = randomBytes(30'001, 2);
    const Pieces known = piecesOf({a, b});
    EXPECT_FALSE(lessons::findForeignUpload(known, piecesOf({b + std::string(9000, 0) + a, a.substr(77)})));
    EXPECT_FALSE(lessons::findForeignUpload(known, piecesOf({a, randomBytes(1000, 3)})));
    EXPECT_EQ(lessons::findForeignUpload(known, {{"a", a}, {"turned", {a.rbegin(), a.rend()}}}), "turned");
}

TEST(HostImage, ChunksJoinByAddressAndUnseenBytesAreLost)
{
    Table<BufferId, std::string> names;
    const BufferId out = names.add("out");
    const auto textsOf = [&](const recorder::HostImage& image) {
        std::vector<std::string> texts;
        for (const HostTraffic::Piece& piece : image.pieces(names))
            texts.push_back(piece.bytes);
        return texts;
    };
    recorder::HostImage image;
    image.add({104, "efgh", out}, 0);
    image.add({100, "abcd??", out}, 0);
    image.add({104, "ef", out}, 0);
    EXPECT_EQ(textsOf(image), std::vector<std::string>{"abcdefgh"});
    image.add({100, "ijkl", out}, 1);
    EXPECT_EQ(textsOf(image), (std::vector<std::string>{"abcd", "ijkl", "efgh"}));
}

} // namespace
} // namespace warpline::test
