// Files that change while they are being read in place.
#include "capture/import/input_stream.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "tests/support/sandbox.h"

namespace ringside {
namespace {

class FileInPlace : public testing::Test {
protected:
    static constexpr std::size_t kSize = (5 << 20) + 123;

    static std::string numbered_lines() {
        std::string text;
        while (text.size() < kSize) {
            text += fmt::format("{}\n", text.size());
        }
        return text.substr(0, kSize);
    }

    InputStream open_in_place() {
        sandbox.write("file", contents);
        InputStream input = InputStream::open(sandbox.path("file")).value();
        input.read_in_place();
        return input;
    }

    // A few bytes always stay behind, as a record does that has not come in full.
    static std::string read_rest_of(InputStream& input) {
        std::string text;
        while (input.fill().value()) {
            const Bytes taken = input.available().first(input.available().size() / 1000 * 999);
            text += text_of(taken);
            input.consume(taken.size());
        }
        return text + std::string{text_of(input.available())};
    }

    Sandbox sandbox;
    std::string contents = numbered_lines();
};

TEST_F(FileInPlace, IsReadWholeFromAnyPlace) {
    InputStream input = open_in_place();
    EXPECT_TRUE(read_rest_of(input) == contents);
    input.seek(1'234'567);
    EXPECT_TRUE(read_rest_of(input) == contents.substr(1'234'567));
}

TEST_F(FileInPlace, WhatIsAddedMeanwhileIsReadToo) {
    InputStream input = open_in_place();
    ASSERT_TRUE(input.fill().value());
    std::ofstream{sandbox.path("file"), std::ios::app} << "more";
    EXPECT_TRUE(read_rest_of(input) == contents + "more");
}

TEST_F(FileInPlace, WhatIsCutOffMeanwhileReadsAsZerosAndIsCounted) {
    InputStream input = open_in_place();
    ASSERT_TRUE(input.fill().value());
    const std::uint64_t lost_before = FileMapping::pages_lost();
    std::filesystem::resize_file(sandbox.path("file"), 100);
    const std::string text = read_rest_of(input);
    EXPECT_EQ(text.substr(0, 100), contents.substr(0, 100));
    EXPECT_EQ(text.find_first_not_of('\0', 100), std::string::npos);
    EXPECT_GT(FileMapping::pages_lost(), lost_before);
}

}  // namespace
}  // namespace ringside
