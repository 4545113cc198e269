#include "toolchain/submission_files.hpp"

#include <fmt/format.h>

#include <set>

#include <algorithm>
#include <array>
#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "common/tokens.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::toolchain {
namespace fs = std::filesystem;
namespace {

struct Allowance {
  std::uintmax_t bytes;
  std::size_t files;
  std::size_t names;
};
// Far more than a solution needs, and little enough to copy for every build.
constexpr Allowance for_a_task{8 << 20, 500, 20'000};
// Admits libraries of headers, such as CUTLASS.
constexpr Allowance for_a_program{256 << 20, 20'000, 2'000'000};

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

// Whether it is compiled by itself, unlike a header.
bool is_source_file(const fs::path& file) {
  return std::ranges::count(std::array<std::string, 5>{".cu", ".cpp", ".cc", ".cxx", ".c"},
                            file.extension().string()) > 0;
}

bool has_include_of(std::string_view text, const fs::path& file) {
  return std::ranges::count(include_directives(text), lower_case(file.filename().string()),
                            &IncludeDirective::file_name) > 0;
}

class Gatherer {
 public:
  Gatherer(const Source& source, Comments comments)
      : comments_(comments),
        root_(fs::weakly_canonical(fs::absolute(source.root))),
        allowance_(source.stand_alone ? for_a_program : for_a_task),
        files_{.base = source.stand_alone ? root_.root_path() : root_} {
    files_.first = files_.main = name_of(source.file);
    for (const fs::path& file : source.project.other_files) files_.others.push_back(name_of(file));
    for (const fs::path& folder : source.project.include_folders)
      files_.include_folders.push_back(name_of(folder));
    lay_over(source.overlay);
    if (!add(files_.main) && !files_.refusal) {
      refuse("this is not a regular file, or it is a link that leads out of the submission",
             "Put the file itself in the submission.");
    }
    if (!files_.driver.empty()) add(files_.driver);
    for (const std::string& other : files_.others) {
      if (!add(other) && !files_.texts.contains(other) && !files_.refusal) {
        refuse(fs::path(other).filename().string() + ": No such file or directory",
               "This task has several files. Hand in all of them, side by side as in student/.");
      }
    }
    while (!unread_.empty() && !files_.refusal) follow_includes();
    if (files_.refusal) files_.others.clear();
    if (!source.stand_alone && !files_.refusal) choose_units(source.amendments.linked_sources);
  }

  SubmissionFiles take() { return std::move(files_); }

 private:
  std::string name_of(const fs::path& path) const {
    std::string name = (root_ / path).lexically_normal().lexically_relative(files_.base);
    if (name.find_first_of("\"\r\n") != std::string::npos)
      throw GraderError("no #include can name a path with a quotation mark or a line break: rename " + name);
    return name;
  }

  void lay_over(const Overlay& overlay) {
    const fs::path folder = fs::path(files_.main).parent_path();
    for (const auto& [name, file] : overlay.files) {
      const fs::path place = folder / name;
      overlay_[lower_case(place.string())] = {place, file};
      if (name == overlay.driver) files_.driver = place;
      if (name != overlay.driver && is_source_file(name)) files_.others.push_back(place);
      if (place.parent_path() != folder &&
          std::ranges::count(files_.include_folders, place.parent_path().string()) == 0)
        files_.include_folders.push_back(place.parent_path());
    }
    // Uploads lose their folders, and a student's copy must not come before the staff's for that.
    for (const auto& [name, file] : overlay.files)
      overlay_.try_emplace(lower_case((folder / fs::path(name).filename()).string()), folder / name, file);
  }

  // Courses often include one source in another, in place of linking the two.
  void choose_units(const std::set<std::string>& linked) {
    std::vector<std::string>& others = files_.others;
    std::erase_if(others, [](const std::string& other) { return !is_source_file(other); });
    for (const std::string& other : others) {
      const auto includes_it = [&](const auto& file) {
        return file.first != other && has_include_of(file.second, other);
      };
      if (!linked.contains(other) && std::ranges::any_of(files_.texts, includes_it))
        files_.included_sources.insert(other);
    }
    std::erase_if(others, [&](const std::string& other) { return files_.included_sources.contains(other); });
    const auto includes_main = [&](const std::string& name) {
      return files_.staff.contains(name) && has_include_of(files_.texts.at(name), files_.main);
    };
    if (includes_main(files_.driver)) {
      files_.first.clear();
    } else if (const auto outer = std::ranges::find_if(others, includes_main); outer != others.end()) {
      files_.first = *outer;
      others.erase(outer);
    }
  }

  // Under any other name it is only included, so that it has one name in findings and for #pragma once.
  void add_staff_file(const fs::path& name, const fs::path& place, const fs::path& file) {
    files_.staff.insert(name);
    if (name != place) {
      const fs::path way = ("/" / place).lexically_relative("/" / name.parent_path());
      files_.texts[name] = fmt::format("#include \"{}\"\n", way.string());
      add(place);
      return;
    }
    const auto text = read_file(file);
    if (!text) throw_system_error("read " + file.string());
    files_.texts[name] = *text;
    unread_.push_back(name);
  }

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
    if (const auto laid = overlay_.find(lower_case(name.string())); laid != overlay_.end()) {
      add_staff_file(name, laid->second.first, laid->second.second);
      return true;
    }
    std::error_code missing;
    // A student's Math.h must not stand in for the system's math.h.
    const bool is_systems = fs::exists("/usr/include" / name.filename(), missing);
    const fs::path on_disk = is_systems ? files_.base / name : in_any_letter_case(name);
    const fs::path real = fs::canonical(on_disk, missing);
    const bool plain = !missing && is_within(real, files_.base) && fs::is_regular_file(real);
    bytes_ += plain ? fs::file_size(real) : 0;
    if (bytes_ > allowance_.bytes || files_.texts.size() >= allowance_.files ||
        tried_.size() > allowance_.names) {
      refuse(fmt::format("with what it includes, this file is over the limit of {} MB, {} files or {} names",
                         allowance_.bytes >> 20U, allowance_.files, allowance_.names),
             "Leave out large tables and copies of libraries.");
    }
    if (!plain || files_.refusal) return false;
    const auto text = read_file(real);
    if (!text) throw_system_error("read " + real.string());
    files_.texts[name] = *text;
    files_.read_from.insert(on_disk);
    unread_.push_back(name);
    return true;
  }

  void follow_includes() {
    const fs::path name = unread_.back();
    unread_.pop_back();
    const std::string text =
        comments_ == Comments::skipped ? without_comments(files_.texts[name]) : files_.texts[name];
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
      // Such as "../common/x.h", which the include folders lead to although it lies outside.
      if (const auto laid = overlay_.find(
              lower_case((fs::path(files_.main).parent_path() / fs::path(other).filename()).string()));
          laid != overlay_.end())
        add(laid->second.first);
      if (!searched_.insert(other).second) continue;
      add(fs::path(files_.main).parent_path() / other);
      for (const std::string& folder : files_.include_folders) add(fs::path(folder) / other);
    }
  }

  Comments comments_;
  fs::path root_;
  Allowance allowance_;
  SubmissionFiles files_;
  std::map<std::string, std::pair<fs::path, fs::path>>
      overlay_;  // By name in lower case: its place and its file.
  std::vector<fs::path> unread_;
  std::set<fs::path> tried_;
  std::set<std::string> searched_;  // In the folders that all files share.
  std::map<fs::path, std::multimap<std::string, fs::path>>
      listings_;  // By folder, then by name in lower case.
  std::uintmax_t bytes_ = 0;
  bool computed_ = false;
};

}  // namespace

SubmissionFiles gather_files(const Source& source, Comments comments) {
  return Gatherer(source, comments).take();
}

std::vector<IncludeDirective> include_directives(std::string_view text) {
  std::vector<IncludeDirective> found;
  const std::vector<Token> tokens = tokens_of(text);
  for (std::size_t at = 2; at < tokens.size(); ++at) {
    if (tokens[at - 2].text != "#" || tokens[at - 1].text != "include") continue;
    const bool is_quoted = tokens[at].text.starts_with('"');
    if (!is_quoted && tokens[at].text != "<") continue;
    const std::string_view rest = text.substr(tokens[at].text.data() - text.data() + 1);
    const fs::path name = rest.substr(0, rest.find_first_of(is_quoted ? "\"\n" : ">\n"));
    found.push_back({lower_case(name.filename().string()), is_quoted});
  }
  return found;
}

}  // namespace warpgrade::toolchain
