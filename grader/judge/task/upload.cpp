#include "judge/task/upload.hpp"

#include <algorithm>
#include <functional>

#include "common/tokens.hpp"
#include "judge/task/fingerprint.hpp"
#include "judge/task/submitted_file.hpp"
#include "toolchain/submission_files.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::judge {
namespace {

// A name as short as "sum" or "scan" turns up inside other words by chance.
constexpr std::size_t longest_ambiguous_stem = 4;
// A file over this size with no brace in it is a table of numbers, and not worth reading as code.
constexpr std::size_t largest_braceless_source = 100'000;

std::string folded_name(const std::filesystem::path& path) {
  return toolchain::lower_case(path.filename().string());
}

bool has_extension(const std::string& name, std::string_view extensions) {
  return toolchain::contains(extensions, " " + std::filesystem::path(name).extension().string() + " ");
}

// Not an editor's backup, a page or a script, whatever code those may hold.
bool is_compilable(const std::string& name) {
  return has_extension(name, " .cu .cuh .cuda .c .cc .cpp .cxx .h .hpp .inc .inl .txt ") ||
         !toolchain::contains(name, ".");
}

// As sum_final.pdf does sum.cu. A short name must stand as a word.
bool resembles(const std::string& name, const std::string& wanted) {
  const std::string stem = std::filesystem::path(wanted).stem();
  for (std::size_t at = 0; !stem.empty() && (at = name.find(stem, at)) != std::string::npos; ++at) {
    const auto is_letter = [&](std::size_t index) {
      return index < name.size() && std::isalpha(static_cast<unsigned char>(name[index])) != 0;
    };
    if (stem.size() > longest_ambiguous_stem || !(is_letter(at - 1) || is_letter(at + stem.size())))
      return true;
  }
  return false;
}

bool is_further_source(const Task& task, const std::string& name) {
  return std::ranges::count(task.sources, name, folded_name) > 0;
}

// The length of the longest of the task's file names that this one resembles, or 0.
std::size_t likeness(const std::string& name, const Task& task) {
  std::size_t longest = 0;
  const auto compare = [&](const std::filesystem::path& own) {
    if (resembles(name, folded_name(own))) longest = std::max(longest, own.stem().string().size());
  };
  compare(task.file);
  std::ranges::for_each(task.sources, compare);
  return longest;
}

std::set<std::string> quoted_includes(std::string_view text) {
  std::set<std::string> names;
  for (const auto& [name, is_quoted] : toolchain::include_directives(text)) {
    if (is_quoted) names.insert(name);
  }
  return names;
}

// The functions that have a body here, and that the grader could call. A driver may launch a kernel itself.
std::set<std::string_view> functions_in(const std::vector<Token>& tokens, bool with_kernels) {
  std::set<std::string_view> names;
  std::string_view name;
  bool is_private = false;
  int nesting = 0;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const std::string_view before = tokens[at - 1].text;
    const std::string_view text = tokens[at].text;
    is_private |= (before == "__global__" && !with_kernels) || before == "__device__" || before == "static";
    if (text == "(" && nesting++ == 0) name = before;
    if (text == ")" && nesting > 0) --nesting;
    if (text == "{" && (before == ")" || before == "noexcept") && !is_private) names.insert(name);
    if (text != "{" && text != "}" && text != ";") continue;
    is_private = false;
    nesting = 0;
  }
  return names;
}

// What marks a file as the task's. A driver defines the task's function itself, and calls one of the stub's.
std::string function_to_write(const Task& task) {
  if (task.is_program) return "main";
  if (task.driver.empty()) return task.function;
  const std::string stub = read_submitted_file(task.stub_folder(), task.file).value_or("");
  const std::string driver = read_file(task.provided.at(task.driver)).value_or("");
  const std::set<std::string_view> defined = functions_in(tokens_of(stub), true);
  const std::vector<Token> tokens = tokens_of(driver);
  for (std::size_t at = tokens.size(); at > 1; --at) {
    if (toolchain::contains("(<", tokens[at - 1].text) && defined.contains(tokens[at - 2].text))
      return std::string(tokens[at - 2].text);
  }
  return task.function;
}

// The task's further sources and the headers that it asks for, which the compiler did not get.
std::set<std::string> files_lacking(const Task& task, const Upload::Texts& read) {
  std::set<std::string> names;
  for (const std::string& source : task.sources) names.insert(folded_name(source));
  for (const auto& [name, text] : read) names.merge(quoted_includes(text));
  for (const auto& [name, text] : read) names.erase(folded_name(name));
  return names;
}

}  // namespace

Upload::Upload(const Assignment& assignment, std::filesystem::path root, std::vector<std::string> files,
               std::vector<UnpackFailure> losses, bool staff)
    : assignment_(assignment),
      root_(std::move(root)),
      paths_(std::move(files)),
      losses_(std::move(losses)),
      staff_(staff) {
  for (const Task& task : assignment.tasks) functions_[task.name] = function_to_write(task);
}

std::optional<Upload::File> Upload::survey(const std::string& path, std::set<std::string>& included) const {
  File file{.path = path, .name = folded_name(path)};
  const auto is_provided = [&](const Task& task) {
    return std::ranges::any_of(task.provided,
                               [&](const auto& it) { return folded_name(it.first) == file.name; });
  };
  if (has_extension(file.name, " .o .obj .d .ii .ptx .cubin .exe .in .out .log .csv .json ") ||
      std::ranges::any_of(assignment_.tasks, is_provided))
    return std::nullopt;
  const auto text = read_submitted_file(root_, path);
  // Programs and our own reports name the tasks, but are nobody's source.
  if (!text || text->starts_with("\177ELF") || toolchain::contains(*text, "<footer>warpgrade "))
    return std::nullopt;
  if (text->find('\0') != std::string::npos) return file;
  if (text->size() > largest_braceless_source && !toolchain::contains(*text, "{")) return file;
  const std::vector<Token> tokens = tokens_of(*text);
  if (tokens.empty()) return std::nullopt;
  included.merge(quoted_includes(*text));
  // In a page or a script, code lies within strings and between stray quotes.
  const auto has = [&](std::string_view word) {
    return is_compilable(file.name) ? std::ranges::count(tokens, word, &Token::text) > 0
                                    : toolchain::contains(*text, word);
  };
  file.has_kernel = has("__global__");
  if (functions_in(tokens, false).contains("main")) file.defined.insert("main");
  for (const Task& task : assignment_.tasks) {
    const std::string& function = function_of(task);
    if (task.is_program || !has(function)) continue;
    file.mentioned.insert(function);
    if (functions_in(tokens, !task.driver.empty()).contains(function)) file.defined.insert(function);
  }
  return file;
}

const std::vector<Upload::File>& Upload::files() const {
  std::call_once(surveyed_, [&] {
    std::set<std::string> included;
    for (const std::string& path : paths_) {
      if (auto file = survey(path, included)) files_.push_back(std::move(*file));
    }
    for (File& file : files_) file.is_included = included.contains(file.name);
  });
  return files_;
}

bool Upload::is_stub(const Task& task, const std::string& path) const {
  if (!read_submitted_file(root_, path)) return false;
  if (content_of(task, root_, path) != Content::work) return true;
  // In a student's copy, student/ holds the work.
  return staff_ && task.stub_fingerprint.empty() &&
         fingerprint_of_files(task, root_, path) == fingerprint_of_files(task, task.stub_folder(), task.file);
}

// The stub's first file, with none of the task's other sources beside it.
bool Upload::is_stray_stub(const Task& task, const std::string& path) const {
  const bool stubs_hold_the_work = is_within(root_, task.stub_folder()) || root_ == task.course_folder();
  const auto stub = read_submitted_file(task.stub_folder(), task.file);
  return stub && !stubs_hold_the_work && fingerprint_of_files(task, root_, path) == fingerprint(*stub);
}

bool Upload::belongs_to_another_task(const Task& task, const std::string& name) const {
  const auto owns = [&](const Task& owner) {
    return folded_name(owner.file) == name || is_further_source(owner, name);
  };
  return !owns(task) && std::ranges::any_of(assignment_.tasks, owns);
}

bool Upload::has_common_function(const Task& task) const {
  return task.is_program || std::ranges::any_of(assignment_.tasks, [&](const Task& other) {
           return other.file != task.file && function_of(other) == function_of(task);
         });
}

bool Upload::is_named_for_another(const Task& task, const std::string& name) const {
  return belongs_to_another_task(task, name) ||
         std::ranges::any_of(assignment_.tasks,
                             [&](const Task& other) { return likeness(name, other) > likeness(name, task); });
}

bool Upload::defines(const Task& task, const File& file) const {
  if (!file.defined.contains(function_of(task)) || is_further_source(task, file.name)) return false;
  const bool is_test_program = task.is_program && !file.mentioned.empty();
  return !is_test_program && !(has_common_function(task) && is_named_for_another(task, file.name)) &&
         !is_stub(task, file.path);
}

bool Upload::may_be_work(const Task& task, const File& file) const {
  const bool mentions_it = file.mentioned.contains(function_of(task));
  const bool is_told_by_name = !mentions_it || has_common_function(task);
  const bool serves_another = belongs_to_another_task(task, file.name) || file.is_included ||
                              (!file.mentioned.empty() && !mentions_it) ||
                              (is_told_by_name && is_named_for_another(task, file.name));
  if (serves_another || is_further_source(task, file.name)) return false;
  const bool is_cuda = has_extension(file.name, " .cu ") && !file.defined.contains("main");
  const bool has_code =
      is_compilable(file.name) ? file.has_kernel || is_cuda : file.has_kernel && mentions_it;
  return (has_code || likeness(file.name, task) > 0) &&
         std::ranges::none_of(assignment_.tasks, [&](const Task& any) { return is_stub(any, file.path); });
}

// Copies count once, whatever their comments.
std::vector<std::string> Upload::distinct_work(const Task& task,
                                               const std::vector<std::string>& paths) const {
  std::vector<std::string> work;
  std::set<std::string> seen;
  for (const std::string& path : paths) {
    if (!is_stub(task, path) && seen.insert(fingerprint_of_files(task, root_, path)).second)
      work.push_back(path);
  }
  return work;
}

std::vector<std::string> Upload::choose(const Task& task, const std::vector<std::string>& named) const {
  std::vector<std::string> work = distinct_work(task, named);
  if (work.size() > 1)
    std::erase_if(work, [&](const std::string& path) { return is_stray_stub(task, path); });
  if (work.size() > 1) return work;
  if (!work.empty()) {
    const std::string text = read_submitted_file(root_, work[0]).value_or("");
    const bool is_elsewhere = task.sources.empty() && task.driver.empty() && !task.is_program &&
                              !toolchain::contains(text, task.function) && quoted_includes(text).empty();
    if (!is_elsewhere) return work;
  }
  std::vector<std::string> others;
  for (const File& file : files()) {
    if (is_compilable(file.name) && defines(task, file)) others.push_back(file.path);
  }
  const auto is_like = [&](const std::string& path) { return likeness(folded_name(path), task) > 0; };
  if (has_common_function(task) && std::ranges::any_of(others, is_like))
    std::erase_if(others, std::not_fn(is_like));
  if (!others.empty()) return distinct_work(task, others);
  return named.empty() || !work.empty() ? work : std::vector{named[0]};
}

std::vector<std::string> Upload::other_candidates(const Task& task, const Texts& read) const {
  std::set<std::string> known;
  for (const auto& [name, text] : read) known.insert(fingerprint(text));
  std::set<std::string> needed = files_lacking(task, read);
  for (const std::string& source : task.sources) {
    needed.insert(folded_name(source));
    known.insert(fingerprint(read_submitted_file(task.stub_folder(), source).value_or("")));
  }

  std::vector<std::string> found;
  for (const File& file : files()) {
    const bool is_version =
        defines(task, file) && (!has_common_function(task) || likeness(file.name, task) > 0);
    const bool is_part =
        is_compilable(file.name) && !belongs_to_another_task(task, file.name) &&
        std::ranges::any_of(needed, [&](const std::string& name) { return resembles(file.name, name); });
    if (read.contains(file.path) || !(is_version || is_part || (read.empty() && may_be_work(task, file))))
      continue;
    if (known.insert(fingerprint(read_submitted_file(root_, file.path).value_or(""))).second)
      found.push_back(file.path);
  }
  return found;
}

std::string Upload::losses_for(const Task& task, const Texts& read) const {
  const std::set<std::string> lacking = files_lacking(task, read);
  std::string reasons;
  for (const auto& [reason, file] : losses_) {
    const std::string name = folded_name(file);
    const bool is_needed = std::ranges::any_of(
        lacking, [&](const std::string& wanted) { return name.empty() || resembles(name, wanted); });
    const bool may_be_it =
        name.empty() || (!belongs_to_another_task(task, name) &&
                         (has_extension(name, " .cu ") || resembles(name, folded_name(task.file))));
    if (is_needed || (read.empty() && may_be_it)) reasons += (reasons.empty() ? "" : " ") + reason;
  }
  return reasons;
}

}  // namespace warpgrade::judge
