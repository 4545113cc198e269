#include "judge/commands/job.hpp"

#include <fmt/format.h>

#include <future>
#include <nlohmann/json.hpp>

#include "common/sha256.hpp"
#include "judge/grading/submitted_file.hpp"
#include "judge/report/task_report.hpp"
#include "judge/task/fingerprint.hpp"

namespace warpgrade::judge {
namespace {

nlohmann::json views_of(const Session& session, const TaskResult& result) {
  nlohmann::json views;
  views["report"] = task_report(result, session.settings.staff ? View::staff : View::masked);
  if (session.settings.staff) views["student_view"] = task_report(result, View::public_only);
  return views;
}

// Notes what can be told without compiling, and whether there is anything to compile.
bool examine_files(const Session& session, const Job& job, TaskResult& result) {
  if (job.files.empty()) {
    result.not_started = job.task->file + " is missing";
    return false;
  }
  if (job.files.size() > 1) {
    std::string rivals;
    for (const std::string& file : job.files) rivals += (rivals.empty() ? "" : ", ") + file;
    result.failure = "several different files could be meant: " + rivals;
    return false;
  }
  result.root = job.root;
  result.file = job.files[0];
  const auto source = read_submitted_file(job.root, result.file);
  if (!source) return true;  // The toolchain says what is wrong with it.
  result.file_hashes[result.file] = sha256(*source);
  const std::string found = fingerprint(*source);
  if (session.settings.recognise_stubs && found == job.task->stub_fingerprint) {
    result.not_started = job.task->file + " is still the stub";
  } else if (found == fingerprint("")) {
    result.not_started = job.task->file + " holds no code";
  }
  return result.not_started.empty();
}

std::string result_key(const Session& session, const Job& job, const toolchain::Build& build) {
  const Settings& settings = session.settings;
  return "result-" + sha256(fmt::format("{} {} {} {} {} {} {} {} {}", session.key(), job.task->key, build.key,
                                        settings.staff, settings.seed, settings.secret_seed,
                                        static_cast<int>(settings.runtime),
                                        settings.gpu ? settings.gpu->name : "", job.files[0]));
}

nlohmann::json build_and_grade(const Session& session, const Job& job, const Progress& progress,
                               TaskResult& result) {
  session.settings.deadline.check();
  progress("compile", 0, 1);
  auto oracle = std::async(session.settings.threads > 1 ? std::launch::async : std::launch::deferred,
                           [&] { return session.load_oracle(*job.task); });
  const toolchain::Build build = session.build_submission(*job.task, job.root, result.file);
  result.build_findings = build.findings;
  result.compiler_output = build.diagnostics;
  for (const auto& [file, hash] : build.file_hashes) result.file_hashes[file] = hash;
  const Verdict built = verdict_of(build.findings);
  if (built != Verdict::passed && built != Verdict::not_graded) return views_of(session, result);

  const std::string key = result_key(session, job, build);
  const auto known =
      session.settings.reuse && job.given == nullptr ? session.results.recall(key) : std::nullopt;
  if (auto views = nlohmann::json::parse(known.value_or(""), nullptr, false); views.is_object()) {
    for (auto& view : views) view["cached"] = true;
    return views;
  }
  grade_program(session, oracle.get(), build, job.given, progress, result);
  nlohmann::json views = views_of(session, result);
  // Points that a mishap left open, or a GPU that failed, may be better the next time.
  const bool never_timed = session.settings.runtime == RuntimeSource::none ||
                           (session.settings.runtime == RuntimeSource::gpu && !session.settings.gpu);
  const bool is_final = views["report"]["verdict"] != "not_graded" &&
                        (views["report"]["open_points"] == 0 || never_timed) &&
                        result.on_gpu == session.settings.gpu.has_value();
  if (is_final && job.given == nullptr) {
    session.results.remember(key, views.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }
  return views;
}

}  // namespace

nlohmann::json run_job(const Session& session, const Job& job, const Progress& progress) {
  TaskResult result(*job.task);
  try {
    if (examine_files(session, job, result)) return build_and_grade(session, job, progress, result);
  } catch (const std::exception& error) {
    result.failure = error.what();
  }
  return views_of(session, result);
}

nlohmann::json abandon_job(const Session& session, const Job& job) {
  TaskResult result(*job.task);
  if (examine_files(session, job, result)) result.failure = deadline_message;
  return views_of(session, result);
}

}  // namespace warpgrade::judge
