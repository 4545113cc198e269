#include "judge/task/fingerprint.hpp"

#include <algorithm>
#include <span>
#include "common/sha256.hpp"
#include "common/tokens.hpp"
#include "judge/task/submitted_file.hpp"

namespace warpgrade::judge {

namespace {

using Definition = std::span<const Token>;

std::string text_of_files(const Task& task, const std::filesystem::path& root,
                          const std::filesystem::path& file) {
  std::string text = read_submitted_file(root, file).value_or("");
  for (const std::string& source : task.sources) {
    const std::string more = read_submitted_file(root, file.parent_path() / source).value_or("");
    text += '\n' + more.substr(more.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  }
  return text;
}

// Directives, and whatever ends with a ; or a } outside all braces but those of namespaces.
std::vector<Definition> definitions_in(const std::vector<Token>& tokens) {
  std::vector<Definition> found;
  int depth = 0;
  for (auto first = tokens.begin(), at = first; at != tokens.end(); ++at) {
    const bool opens_scope = depth == 0 && at->text == "{" &&
                             (first->text == "namespace" || (first->text == "extern" && at - first == 2));
    if (!opens_scope) depth = std::max(0, depth + (at->text == "{") - (at->text == "}"));
    const bool ends = first->text == "#"
                          ? at + 1 == tokens.end() || (at[1].line != at->line && at->text != "\\")
                          : opens_scope || (depth == 0 && (at->text == ";" || at->text == "}"));
    if (!ends) continue;
    found.emplace_back(std::exchange(first, at + 1), at + 1);
    depth = 0;
  }
  return found;
}

// The last name before the parameters, the value or the body. A method goes by its class.
std::string_view name_of(Definition definition) {
  if (definition.front().text == "#") return definition.size() > 2 ? definition[2].text : "";
  std::string_view name;
  int nesting = 0;
  for (const Token& token : definition) {
    const bool opens = token.text == "<" || (token.text == "(" && (nesting > 0 || name.starts_with("__")));
    nesting += opens ? 1 : nesting > 0 && (token.text == ">" || token.text == ")") ? -1 : 0;
    if (nesting > 0) continue;
    if (token.text.find_first_of("({=[;:") == 0) break;
    if (is_in_name(token.text.front())) name = token.text;
  }
  return name;
}

}  // namespace

std::string fingerprint(std::string_view source) {
  std::string code;
  for (const Token& token : tokens_of(source)) code += token.text;
  return sha256(code).substr(0, 16);
}

std::string fingerprint_of_files(const Task& task, const std::filesystem::path& root,
                                 const std::filesystem::path& file) {
  return fingerprint(text_of_files(task, root, file));
}

std::string fingerprint_of_part(const Task& task, const std::vector<Task>& others,
                                const std::filesystem::path& root, const std::filesystem::path& file) {
  const std::string driver = task.driver.empty() ? "" : read_file(task.provided.at(task.driver)).value_or("");
  std::set<std::string_view> reached{task.is_program ? "main" : std::string_view(task.function)};
  for (const Token& token : tokens_of(driver)) reached.insert(token.text);
  const auto belongs_to_another_task = [&](std::string_view name) {
    return std::ranges::count(others, name, &Task::function) > 0;
  };

  const std::string text = text_of_files(task, root, file);
  const std::vector<Token> tokens = tokens_of(text);
  std::multimap<std::string_view, Definition> definitions;
  for (const Definition definition : definitions_in(tokens))
    definitions.emplace(name_of(definition), definition);
  std::string code;
  for (std::vector unread(reached.begin(), reached.end()); !unread.empty();) {
    const auto [first, last] = definitions.equal_range(unread.back());
    unread.pop_back();
    for (auto entry = first; entry != last; ++entry) {
      for (const Token& token : entry->second) {
        code += token.text;
        if (!belongs_to_another_task(token.text) && reached.insert(token.text).second)
          unread.push_back(token.text);
      }
    }
  }
  return sha256(code).substr(0, 16);
}

Content content_of(const Task& task, const std::filesystem::path& root, const std::filesystem::path& file) {
  const std::string found = fingerprint_of_files(task, root, file);
  if (task.stub_fingerprint.starts_with(found)) return Content::stub;
  return found == fingerprint("") ? Content::no_code : Content::work;
}

bool is_stub_part(const Task& task, const std::vector<Task>& others, const std::filesystem::path& root,
                  const std::filesystem::path& file) {
  return task.shares_file &&
         task.stub_fingerprint.ends_with('-' + fingerprint_of_part(task, others, root, file));
}

std::string stub_fingerprint(const Task& task, const std::vector<Task>& others,
                             const std::filesystem::path& root, const std::filesystem::path& file) {
  return fingerprint_of_files(task, root, file) +
         (task.shares_file ? '-' + fingerprint_of_part(task, others, root, file) : "");
}

}  // namespace warpgrade::judge
