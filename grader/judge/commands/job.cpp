#include "judge/commands/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <future>
#include <nlohmann/json.hpp>

#include "common/sha256.hpp"
#include "common/tokens.hpp"
#include "judge/report/task_report.hpp"
#include "judge/task/fingerprint.hpp"
#include "judge/task/submitted_file.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::judge {
namespace {

// Our own failures may quote an oracle, or name the staff's folders.
nlohmann::json student_view_of(TaskResult result) {
  if (!result.failure.empty() && result.failure != Deadline::message())
    result.failure = "the grader failed on this task, which is not your fault. The staff's report says why";
  for (RuntimeOutcome& runtime : result.runtimes) {
    if (result.was_disturbed && runtime.open) runtime.note = "The grader failed to find the runtime.";
  }
  const std::string course = result.task.course_folder() / "";
  result.compiler_output = toolchain::replaced(result.compiler_output, course, "");
  return task_report(result, View::public_only);
}

nlohmann::json views_of(const GradingContext& context, const TaskResult& result) {
  nlohmann::json views;
  views["report"] = task_report(result, context.settings.staff ? View::staff : View::masked);
  if (context.settings.staff) views["student_view"] = student_view_of(result);
  return views;
}

std::string listed(std::vector<std::string> files) {
  constexpr std::size_t most = 8;
  if (files.size() > most) {
    files.resize(most);
    files.back() = "others";
  }
  return fmt::format("{}", fmt::join(files, ", "));
}

void note_changed_provided_files(const Task& task, TaskResult& result) {
  for (const auto& [name, file] : task.provided) {
    const auto own = read_submitted_file(result.root, result.file.parent_path() / name);
    const std::string provided = read_file(file).value_or("");
    if (!own || std::ranges::equal(tokens_of(*own), tokens_of(provided), {}, &Token::text, &Token::text))
      continue;
    result.notices.push_back(
        fmt::format("Your copy of {} differs from the course's, so the course's was used.", name));
  }
}

// Notes what can be told without compiling, and whether there is anything to compile.
bool examine_files(const GradingContext& context, const Job& job, TaskResult& result) {
  if (!job.failure.empty()) {
    result.ungraded = {.reason = job.failure};
    return false;
  }
  const auto files = context.settings.recognise_stubs ? job.upload->choose(*job.task, job.named) : job.named;
  if (files.empty()) {
    result.not_started = job.task->file + " is missing";
    return false;
  }
  if (files.size() > 1) {
    result.ungraded = {"ambiguous", "it is not clear which of these files to grade: " + listed(files)};
    return false;
  }
  result.root = job.upload->root();
  result.file = files[0];
  if (std::ranges::count(job.named, files[0]) == 0) {
    const std::string notice =
        fmt::format("{} was graded in place of {}, because it is the only file that defines {}.", files[0],
                    job.task->file, job.upload->function_of(*job.task));
    result.notices.push_back(notice);
    result.flags.push_back({"other_file", notice});
  }
  note_changed_provided_files(*job.task, result);
  const auto source = read_submitted_file(result.root, result.file);
  if (!source) return true;  // The toolchain says what is wrong with it.
  result.file_hashes[result.file] = sha256(*source);
  const Content content = content_of(*job.task, result.root, result.file);
  if (context.settings.recognise_stubs && content == Content::stub) {
    result.not_started = job.task->file + " is still the stub";
  } else if (content == Content::no_code) {
    result.not_started = job.task->file + " holds no code";
  }
  return result.not_started.empty();
}

// In a file that several tasks share. The task has been run all the same, so only a zero is ever renamed.
bool is_untouched_part(const GradingContext& context, const TaskResult& result) {
  const Task& task = result.task;
  for (std::size_t index = 0; index < task.cases.size(); ++index) {
    const Verdict verdict = verdict_of(result.cases[index].findings);
    if (!task.cases[index].hidden && (verdict == Verdict::passed || verdict == Verdict::not_graded))
      return false;
  }
  return context.settings.recognise_stubs &&
         is_stub_part(task, context.assignment.tasks, result.root, result.file);
}

std::string result_key(const GradingContext& context, const TaskResult& result, const toolchain::Build& build,
                       const std::vector<std::string>& other_candidates) {
  const Settings& settings = context.settings;
  return "result-" +
         sha256(fmt::format("{} {} {} {} {} {} {} {} {} {} {} {}", context.key(), result.task.key, build.key,
                            settings.staff, settings.quick, settings.seed, settings.secret_seed,
                            static_cast<int>(settings.runtime), settings.gpu ? settings.gpu->name : "",
                            result.file.string(), other_candidates, result.notices));
}

}  // namespace

JobRun::JobRun(const GradingContext& context, Job job, Progress progress)
    : context_(context),
      job_(std::move(job)),
      progress_(std::move(progress)),
      result_(*job_.task),
      has_code_(examine_files(context, job_, result_)) {
  if (!has_code_) leave_unsure_zero_open();
}

// A grade of zero stands only if nothing else in the upload could be the task's work.
void JobRun::leave_unsure_zero_open() {
  if (!context_.settings.staff || result_.ungraded || !result_.failure.empty()) return;
  const Task& task = *job_.task;
  if (!has_code_) other_candidates_ = job_.upload->other_candidates(task, {});
  const Score score = score_task(result_, false);
  const bool was_run = score.verdict != Verdict::not_started && score.verdict != Verdict::compile_error;
  const std::string lost = was_run ? "" : job_.upload->losses_for(task, build_.texts);
  if (score.points > 0 || score.open_points > 0) {
    if (other_candidates_.empty() || score_task(result_, true).verdict == Verdict::passed) return;
    result_.flags.push_back(
        {"rival_file",
         fmt::format("{} does not pass, and {} may be the file that the student meant to hand in.",
                     result_.file.string(), listed(other_candidates_))});
    return;
  }
  const std::string zero =
      result_.not_started.empty() ? result_.file.string() + " earns no points" : result_.not_started;
  if (!lost.empty()) {
    result_.ungraded = {"unreadable", lost};
  } else if (!other_candidates_.empty()) {
    result_.ungraded = {"ambiguous",
                        fmt::format("{}, but {} could be this task's work", zero, listed(other_candidates_))};
  } else if (!result_.flags.empty() && job_.upload->has_common_function(task)) {
    result_.ungraded = {"ambiguous", zero + ", and may not be meant for this task"};
  } else {
    return;
  }
  result_.not_started.clear();
  result_.build_findings.clear();
  result_.cases.assign(result_.cases.size(), {});
  result_.runtimes.assign(result_.runtimes.size(), {.open = true});
  result_.condition_of_failure.reset();
}

void JobRun::build_and_check() {
  context_.settings.deadline.check();
  progress_("compile", 0, 1);
  auto oracle = std::async(context_.settings.threads > 1 ? std::launch::async : std::launch::deferred,
                           [&] { return context_.load_oracle(*job_.task); });
  build_ = context_.build_submission(*job_.task, result_.root, result_.file);
  if (context_.settings.staff) other_candidates_ = job_.upload->other_candidates(*job_.task, build_.texts);
  result_.build_findings = build_.findings;
  result_.compiler_output = build_.diagnostics;
  result_.note_files_of(build_);
  const Verdict built = verdict_of(build_.findings);
  if (built != Verdict::passed && built != Verdict::not_graded) return;

  cache_key_ = result_key(context_, result_, build_, other_candidates_);
  if (context_.settings.reuse && job_.given == nullptr) {
    const auto known = context_.results.recall(cache_key_);
    known_views_ = nlohmann::json::parse(known.value_or("null"));
    for (auto& view : known_views_) view["cached"] = true;
    if (known) return;
  }
  result_.quick = context_.settings.quick;
  oracle_.emplace(oracle.get());
  grader_.emplace(context_, *oracle_, build_, job_.given, progress_, result_);
  grader_->check_small_cases();
  if (!is_untouched_part(context_, result_)) return;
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
  return views_of(context_, result);
}

// Points that a failure of ours left open, or a GPU that failed, may be better the next time.
bool JobRun::is_final(const nlohmann::json& views) const {
  const Settings& settings = context_.settings;
  const bool never_timed =
      settings.runtime == RuntimeSource::none || (settings.runtime == RuntimeSource::gpu && !settings.gpu);
  return job_.given == nullptr && result_.failure.empty() && !result_.was_disturbed && !interrupted &&
         views["report"]["verdict"] != "not_graded" && (views["report"]["open_points"] == 0 || never_timed) &&
         result_.on_gpu == settings.gpu.has_value();
}

nlohmann::json JobRun::finish() {
  if (!known_views_.is_null()) return known_views_;
  if (!grader_) {
    if (has_code_) leave_unsure_zero_open();
    return views_of(context_, result_);
  }
  try {
    grader_->finish();
  } catch (const std::exception& error) {
    result_.failure = interrupted ? Deadline::message() : error.what();
  }
  grader_.reset();
  leave_unsure_zero_open();
  nlohmann::json views = views_of(context_, result_);
  try {
    if (is_final(views))
      context_.results.remember(cache_key_,
                                views.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  } catch (const GraderError&) {  // NOLINT(bugprone-empty-catch): the grade stands without being kept.
  }
  return views;
}

}  // namespace warpgrade::judge
