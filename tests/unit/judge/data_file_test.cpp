#include "judge/values/data_file.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstring>
#include <iterator>
#include <random>
#include <sstream>

#include "judge/task/mistake.hpp"
#include "product_task.hpp"

namespace warpgrade::judge {
namespace {

class DataFile : public testing::Test {
 protected:
  ~DataFile() override { std::filesystem::remove(file_); }

  std::vector<int> values_in(const std::string& text) const {
    write_file(file_, text);
    const Inputs inputs = read_data_file(task_, file_, 2);
    std::vector<int> values;
    for (const Memory& buffer : inputs.buffers)
      values.insert(values.end(), buffer.as<int>(), buffer.as<int>() + buffer.size() / 4);
    return values;
  }

  std::string complaint_about(const std::string& text) const try {
    values_in(text);
    return "";
  } catch (const BadInput& error) {
    EXPECT_EQ(error.mistakes.at(0).file, file_);
    return std::to_string(error.mistakes[0].line) + ": " + error.mistakes[0].message;
  }

  Task task_ = product_task(ElementType::int32);
  std::filesystem::path file_ = testing::TempDir() + "warpgrade-data-" + std::to_string(::getpid());
};

TEST_F(DataFile, ReadsTheSameHoweverItWasSaved) {
  for (const char* text : {"2\n1 2 \n3 4 \n5 6 \n7 -8 \n", "2\r\n1 2 \r\n3 4 \r\n5 6 \r\n7 -8 \r\n",
                           "\xEF\xBB\xBF"
                           "2\n1\t2\n3\t4\n5\t6\n7\t-8",
                           "\n\n 2\n\n+1  2\r03 4\n\n\n5 6 7 -8\n\n"}) {
    EXPECT_EQ(values_in(text), (std::vector{1, 2, 3, 4, 5, 6, 7, -8})) << text;
  }
}

TEST_F(DataFile, NamesTheLineAndTheFault) {
  const std::pair<std::string, std::string> faults[] = {
      {"", "1: the file ends before N"},
      {"Input\n1\n", "1: found \"Input\" where N should be"},
      {"\n16385\n", "2: N is 16385, but N may be 16384 at most"},
      {"99999999999999999999\n", "1: N is 99999999999999999999, but N may be 16384 at most"},
      {"1.5\n", "1: N is 1.5, but N must be a whole number"},
      {"-4\n", "1: N is -4, but N must be at least 1"},
      {"16384\n1 2\n3\n\n", "3: the file is too short: N=16384 takes 536870912 values, and it ends after 3"},
      {"1\n1\n2\n\n3 4\n", "5: extra values begin here, with \"3\": N=1 takes 2, and the file has 4"},
      {"2\n1 2\n3 four 4\n5 6\n7 8\n", "3: \"four\" is not a valid int"},
      {"1\n1,2\n", "2: \"1,2\" is not a valid int"},
      {"1\n1\n2147483648\n", "3: \"2147483648\" is not a valid int"},
      {"1\n\x1b[2J 2\n", "2: \"\\x1b[2J\" is not a valid int"},
      {"\xFF\xFE"
       "1",
       "1: the file is in UTF-16"}};
  for (const auto& [text, complaint] : faults) EXPECT_EQ(complaint_about(text), complaint);
}

TEST_F(DataFile, ReadsBackWhatItWroteAcrossManyPieces) {
  for (const ElementType type : {ElementType::int32, ElementType::float32}) {
    const Task task = product_task(type);
    const Inputs written = random_inputs(task, {{"N", 400}}, {}, 3, 1);
    EXPECT_GT(write_data_file(task, written, file_, 2), 3 << 20);
    const Inputs read = read_data_file(task, file_, 2);
    for (const int index : {1, 2}) {
      EXPECT_EQ(std::memcmp(read.buffers[index].data(), written.buffers[index].data(), 400 * 400 * 4), 0);
    }
  }
}

// Whatever is accepted must be what the course's own program would have read.
TEST_F(DataFile, SurvivesFuzzing) {
  std::mt19937 random(1);
  const std::string alphabet("0123456789  \n\n\r\t-+.ex,\0\xff", 24);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = "2\n10 2 \n3 44 \n5 6 \n7 255 \n";
    for (unsigned edits = 1 + random() % 3; edits > 0; --edits) {
      text.replace(1 + random() % text.size(), random() % 3, random() % 3,
                   alphabet[random() % alphabet.size()]);
    }
    if (!complaint_about(text).empty()) continue;
    ++accepted;
    std::istringstream stream(text.substr(text.find_first_of(" \t\r\n")));
    EXPECT_EQ(values_in(text), std::vector<int>(std::istream_iterator<int>(stream), {})) << text;
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace warpgrade::judge
