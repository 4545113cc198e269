#pragma once

#include "judge/task/table.hpp"
#include "judge/task/task.hpp"

namespace warpgrade::judge {

// A value for each of the task's scalars, held to their limits. With `some`, any may be left out.
Scalars read_scalars(Table& table, const Task& task, bool some = false);

// Reads the cases and timed workloads of one task, whose arguments and oracle are known.
class CaseReader {
 public:
  CaseReader(Table& description, const Task& task);

  Case read_case(Table& table, bool hidden) const;
  // What a workload calls the task with. Its scalars are under `at`.
  Case read_workload(Table& table) const;
  Scalars read_size(Table& parent, const std::string& key) const;

 private:
  Case read_call(Table& table, Table& scalars) const;
  void read_literals(Table& table, Case& result) const;
  void read_invocation(Table& table, Case& result) const;
  void read_content(Table& table, const std::string& key, bool is_path, Contents& contents) const;
  void read_files(Table& table, const std::string& key, const std::vector<std::string>& args,
                  Contents& contents) const;
  std::filesystem::path existing_file(Table& table, const std::string& key, const std::string& path) const;
  std::string usual_name(const Case& read) const;

  const Task& task_;
  std::vector<std::string> usual_args_;
};

// Whether the case can't be graded without the task's oracle.
bool needs_oracle(const Task& task, const Case& graded);

}  // namespace warpgrade::judge
