#include "judge/commands/job.hpp"

#include <fmt/format.h>

#include <future>
#include <nlohmann/json.hpp>

#include "common/sha256.hpp"
#include "judge/report/task_report.hpp"
#include "judge/task/fingerprint.hpp"
#include "judge/task/submitted_file.hpp"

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
  const std::string found = fingerprint_of_files(*job.task, job.root, result.file);
  if (session.settings.recognise_stubs && job.task->stub_fingerprint.starts_with(found)) {
    result.not_started = job.task->file + " is still the stub";
  } else if (found == fingerprint("")) {
    result.not_started = job.task->file + " holds no code";
  }
  return result.not_started.empty();
}

// In a file that several tasks share. The task has been run all the same, so only a zero is ever renamed.
bool is_untouched_part(const Session& session, const TaskResult& result) {
  const Task& task = result.task;
  for (std::size_t index = 0; index < task.cases.size(); ++index) {
    const Verdict verdict = verdict_of(result.cases[index].findings);
    if (!task.cases[index].hidden && (verdict == Verdict::passed || verdict == Verdict::not_graded))
      return false;
  }
  return task.shares_file && session.settings.recognise_stubs &&
         task.stub_fingerprint.ends_with(
             '-' + fingerprint_of_part(task, session.assignment.tasks, result.root, result.file));
}

std::string result_key(const Session& session, const Job& job, const toolchain::Build& build) {
  const Settings& settings = session.settings;
  return "result-" + sha256(fmt::format("{} {} {} {} {} {} {} {} {} {}", session.key(), job.task->key,
                                        build.key, settings.staff, settings.quick, settings.seed,
                                        settings.secret_seed, static_cast<int>(settings.runtime),
                                        settings.gpu ? settings.gpu->name : "", job.files[0]));
}

}  // namespace

JobRun::JobRun(const Session& session, Job job, Progress progress)
    : session_(session),
      job_(std::move(job)),
      progress_(std::move(progress)),
      result_(*job_.task),
      has_code_(examine_files(session, job_, result_)) {}

void JobRun::build_and_check() {
  session_.settings.deadline.check();
  progress_("compile", 0, 1);
  auto oracle = std::async(session_.settings.threads > 1 ? std::launch::async : std::launch::deferred,
                           [&] { return session_.load_oracle(*job_.task); });
  build_ = session_.build_submission(*job_.task, job_.root, result_.file);
  result_.build_findings = build_.findings;
  result_.compiler_output = build_.diagnostics;
  result_.note_files_of(build_);
  const Verdict built = verdict_of(build_.findings);
  if (built != Verdict::passed && built != Verdict::not_graded) return;

  if (session_.settings.reuse && job_.given == nullptr) {
    const auto known = session_.results.recall(result_key(session_, job_, build_));
    known_views_ = nlohmann::json::parse(known.value_or("null"));
    for (auto& view : known_views_) view["cached"] = true;
    if (known) return;
  }
  result_.quick = session_.settings.quick;
  oracle_.emplace(oracle.get());
  grader_.emplace(session_, *oracle_, build_, job_.given, progress_, result_);
  grader_->check_small_cases();
  if (!is_untouched_part(session_, result_)) return;
  grader_.reset();
  result_.not_started = fmt::format("this task's part of {} is still the stub", job_.task->file);
  result_.cases.assign(result_.cases.size(), {});
  result_.build_findings.clear();
  result_.condition_of_failure.reset();
}

void JobRun::begin() try {
  if (has_code_) build_and_check();
} catch (const std::exception& error) {
  result_.failure = interrupted ? Deadline::message() : error.what();
  grader_.reset();
}

nlohmann::json JobRun::report_on_small_cases() const {
  if (!known_views_.is_null()) return known_views_["report"];
  TaskResult small = result_;
  for (CaseResult& outcome : small.cases) outcome.finished |= grader_.has_value();
  return task_report(small, View::public_only);
}

nlohmann::json JobRun::abandoned() const {
  if (!known_views_.is_null()) return known_views_;
  TaskResult result = result_;
  if (has_code_ && result.failure.empty()) result.failure = Deadline::message();
  return views_of(session_, result);
}

// Points that a mishap left open, or a GPU that failed, may be better the next time.
bool JobRun::is_final(const nlohmann::json& views) const {
  const Settings& settings = session_.settings;
  const bool never_timed =
      settings.runtime == RuntimeSource::none || (settings.runtime == RuntimeSource::gpu && !settings.gpu);
  return job_.given == nullptr && result_.failure.empty() && !result_.was_disturbed && !interrupted &&
         views["report"]["verdict"] != "not_graded" && (views["report"]["open_points"] == 0 || never_timed) &&
         result_.on_gpu == settings.gpu.has_value();
}

nlohmann::json JobRun::finish() {
  if (!known_views_.is_null()) return known_views_;
  if (!grader_) return views_of(session_, result_);
  try {
    grader_->finish();
  } catch (const std::exception& error) {
    result_.failure = interrupted ? Deadline::message() : error.what();
  }
  grader_.reset();
  nlohmann::json views = views_of(session_, result_);
  try {
    if (is_final(views))
      session_.results.remember(result_key(session_, job_, build_),
                                views.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  } catch (const GraderError&) {  // NOLINT(bugprone-empty-catch): the grade stands without being kept.
  }
  return views;
}

}  // namespace warpgrade::judge
