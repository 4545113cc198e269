#include "toolchain/submission_files.hpp"

#include <fmt/format.h>

#include <set>

#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::toolchain {
namespace fs = std::filesystem;
namespace {

constexpr std::uintmax_t most_source_bytes = 8 << 20;
constexpr std::size_t most_source_files = 500;
constexpr std::size_t most_included_names = 20'000;

// Errs towards too many: a name in a comment costs a needless copy, and a missed one a compile error.
std::set<std::string> names_included_by(std::string_view text, bool& computed) {
  std::set<std::string> names;
  for (const std::string_view line : split(text)) {
    const std::size_t keyword = line.find("include");
    if (keyword == std::string_view::npos) continue;
    const std::string_view rest = line.substr(keyword);
    const bool is_directive = contains(line.substr(0, keyword), "#") && words_of(line).front() == "include";
    computed = computed || (is_directive && rest.find_first_of("\"<") == std::string_view::npos);
    for (const std::string_view name : split(rest, '"')) names.emplace(name);
    for (const std::string_view name : split(rest, '<')) names.emplace(between(name, "", ">"));
  }
  return names;
}

class Gatherer {
 public:
  explicit Gatherer(const Source& source)
      : root_(fs::weakly_canonical(fs::absolute(source.root))),
        files_{.base = source.stand_alone ? root_.root_path() : root_} {
    files_.main = (root_ / source.file).lexically_normal().lexically_relative(files_.base);
    if (files_.main.find_first_of("\"\r\n") != std::string::npos) {
      throw GraderError("no #include can name a path with a quotation mark or a line break: rename " +
                        files_.main);
    }
    if (!add(files_.main) && !files_.refusal) {
      refuse("this is not a plain file inside the submission; a link may not lead out of it",
             "Put the file itself in the submission.");
    }
    while (!unread_.empty() && !files_.refusal) follow_includes();
  }

  SubmissionFiles take() { return std::move(files_); }

 private:
  void refuse(std::string message, std::string cure) {
    files_.refusal = {.kind = FindingKind::compile,
                      .where = {(files_.base / files_.main).lexically_relative(root_)},
                      .message = std::move(message),
                      .cure = std::move(cure)};
  }

  // The file that Windows and macOS find under this name. A grade must not depend on where it is given.
  fs::path in_any_letter_case(const fs::path& name) {
    fs::path found = files_.base;
    for (const fs::path& part : name) {
      std::error_code unreadable;
      if (fs::exists(found / part, unreadable)) {
        found /= part;
        continue;
      }
      const auto [listing, is_new] = listings_.try_emplace(found);
      for (const auto& entry :
           is_new ? fs::directory_iterator(found, unreadable) : fs::directory_iterator()) {
        listing->second.emplace(lower_case(entry.path().filename().string()), entry.path());
      }
      const std::string wanted = lower_case(part.string());
      if (listing->second.count(wanted) != 1) return {};
      found = listing->second.find(wanted)->second;
    }
    return found;
  }

  bool add(const fs::path& spelling) {
    const fs::path name = spelling.lexically_normal();
    if (files_.refusal || name.is_absolute() || !is_within(name, ".") || !tried_.insert(name).second)
      return false;
    std::error_code missing;
    // A student's Math.h must not stand in for the system's math.h.
    const bool is_systems = fs::exists("/usr/include" / name.filename(), missing);
    const fs::path real = fs::canonical(is_systems ? files_.base / name : in_any_letter_case(name), missing);
    const bool plain = !missing && is_within(real, files_.base) && fs::is_regular_file(real);
    bytes_ += plain ? fs::file_size(real) : 0;
    if (bytes_ > most_source_bytes || files_.texts.size() >= most_source_files ||
        tried_.size() > most_included_names) {
      refuse(fmt::format("with what it includes, this file is over the limit of {} MB, {} files or {} names",
                         most_source_bytes >> 20U, most_source_files, most_included_names),
             "Leave out large tables and copies of libraries.");
    }
    if (!plain || files_.refusal) return false;
    const auto text = read_file(real);
    if (!text) throw_system_error("read " + real.string());
    files_.texts[name] = *text;
    unread_.push_back(name);
    return true;
  }

  void follow_includes() {
    const fs::path name = unread_.back();
    unread_.pop_back();
    const std::string& text = files_.texts[name];
    const bool was_computed = computed_;
    std::set<std::string> included = names_included_by(text, computed_);
    if (computed_ && !was_computed) {
      for (const auto& [known, ignored] : files_.texts) unread_.emplace_back(known);
    }
    // With `#include MACRO`, anything in any file that looks like a file's name may be meant.
    for (const std::string_view word : computed_ ? words_of(text, "./-") : words_of("")) {
      if (contains(word, ".") && std::isalpha(static_cast<unsigned char>(word.back())) != 0)
        included.emplace(word);
    }
    for (const std::string& other : included) {
      add(name.parent_path() / other);
      add(fs::path(files_.main).parent_path() / other);
    }
  }

  fs::path root_;
  SubmissionFiles files_;
  std::vector<fs::path> unread_;
  std::set<fs::path> tried_;
  std::map<fs::path, std::multimap<std::string, fs::path>>
      listings_;  // By folder, then by name in lower case.
  std::uintmax_t bytes_ = 0;
  bool computed_ = false;
};

}  // namespace

SubmissionFiles gather_files(const Source& source) { return Gatherer(source).take(); }

}  // namespace warpgrade::toolchain
