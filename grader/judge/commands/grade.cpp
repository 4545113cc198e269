#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <deque>
#include <nlohmann/json.hpp>
#include <thread>

#include "judge/commands/commands.hpp"
#include "judge/commands/job.hpp"
#include "judge/commands/older_gpu.hpp"
#include "judge/commands/request.hpp"
#include "judge/commands/single_case.hpp"
#include "judge/report/findings_report.hpp"
#include "judge/report/task_report.hpp"

namespace warpgrade::judge {
namespace {

using nlohmann::json;

std::vector<UnpackFailure> losses_in(const json& request) {
  std::vector<UnpackFailure> losses;
  for (const auto& [reason, file] : request.value("losses", std::map<std::string, std::string>()))
    losses.push_back({reason, file});
  return losses;
}

// One request's work. A worker that is stuck past the deadline keeps it alive until the process ends.
class Grading : public std::enable_shared_from_this<Grading> {
 public:
  explicit Grading(const json& request)
      : context_(open_context(request)),
        upload_(context_->assignment, request.at("submission").get<std::string>(),
                request.value("all_files", std::vector<std::string>()), losses_in(request),
                context_->settings.staff),
        shows_progress_(request.value("progress", false)) {
    std::vector<const Task*> tasks = chosen_tasks(request, context_->assignment);
    single_case_ = read_single_case(request, tasks, context_->settings.threads);
    if (single_case_) tasks.assign(1, &single_case_->task);
    for (const Task* task : tasks) {
      const Job job{.task = task,
                    .upload = &upload_,
                    .named = named_files(request, *task),
                    .failure = request.value("failure", ""),
                    .given = has_input_file() ? &*single_case_->inputs : nullptr};
      const auto progress = [this, task](const char* stage, double done, double total) {
        announce_progress(*task, stage, done, total);
      };
      Entry& entry = entries_.emplace_back(*task, *context_, job, progress);
      entry.views = entry.run.abandoned();
    }
    // Whoever watches the progress is shown what is known after Ctrl-C.
    if (shows_progress_) std::signal(SIGINT, [](int) { interrupted = true; });
  }

  json run() {
    const Settings& settings = context_->settings;
    for (std::size_t worker = 0; worker < std::min<std::size_t>(settings.jobs, entries_.size()); ++worker) {
      std::thread([self = shared_from_this()] { self->work(); }).detach();
    }
    // Workers watch the deadline themselves, except while the compiler or the oracle runs.
    std::unique_lock lock(mutex_);
    const auto is_done = [&] { return std::ranges::all_of(entries_, &Entry::finished); };
    while (!changed_.wait_for(lock, std::chrono::milliseconds(100), is_done) &&
           !settings.deadline.has_passed()) {
    }
    changed_.wait_for(lock, std::chrono::seconds(1), is_done);
    if (settings.older_gpu && is_done()) add_older_gpu_runs();
    for (Entry& entry : entries_) {
      if (entry.finished || !interrupted) continue;
      for (json& view : entry.views) {
        if (view["verdict"] == "not_graded") view["summary"] = Deadline::message();
      }
    }
    json report = assemble("report");
    if (settings.staff) report["student_view"] = assemble("student_view");
    return report;
  }

 private:
  struct Entry {
    Entry(const Task& graded, const GradingContext& context, const Job& job, const Progress& progress)
        : task(graded), run(context, job, progress) {}

    const Task& task;
    JobRun run;
    json views;  // The latest.
    bool begun = false;
    bool finished = false;
  };

  bool has_input_file() const { return single_case_ && single_case_->inputs; }

  // All jobs are begun before any is finished, since the first part is short and shows most faults.
  void work() {
    for (std::size_t turn = 0; (turn = next_turn_++) < 2 * entries_.size();) {
      Entry& entry = entries_[turn % entries_.size()];
      if (turn < entries_.size()) {
        begin(entry);
      } else {
        finish(entry);
      }
      changed_.notify_all();
    }
  }

  void begin(Entry& entry) {
    ++context_->tasks_at_work;
    entry.run.begin();
    --context_->tasks_at_work;
    if (shows_progress_ && !context_->settings.staff)
      announce(
          {{"task", entry.task.name}, {"stage", "small"}, {"report", entry.run.report_on_small_cases()}});
    json views = entry.run.abandoned();
    const std::scoped_lock lock(mutex_);
    entry.views = std::move(views);
    entry.begun = true;
  }

  void finish(Entry& entry) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return entry.begun; });
    lock.unlock();
    ++context_->tasks_at_work;
    json views = entry.run.finish();
    --context_->tasks_at_work;
    announce({{"task", entry.task.name}, {"stage", "done"}, {"verdict", views["report"]["verdict"]}});
    lock.lock();
    entry.views = std::move(views);
    entry.finished = true;
  }

  // Every grade is final by now, and no worker is left to be disturbed.
  void add_older_gpu_runs() {
    for (Entry& entry : entries_) {
      json& graded = entry.views["report"];
      if (graded["score"] == 0 || context_->settings.deadline.has_passed()) continue;
      announce_progress(entry.task, "gpu", 0, 1);
      graded["older_gpu"] = run_on_older_gpu(*context_, entry.task, upload_.root(), entry.run.file(), graded);
      announce({{"task", entry.task.name}, {"stage", "done"}, {"verdict", graded["verdict"]}});
    }
  }

  void announce_progress(const Task& task, const char* stage, double done, double total) const {
    thread_local json last;
    const json event{
        {"task", task.name}, {"stage", stage}, {"done", std::floor(50 * done) / 50}, {"total", total}};
    if (event != std::exchange(last, event)) announce(event);
  }

  void announce(const json& event) const {
    if (shows_progress_)
      std::fputs((event.dump(-1, ' ', false, json::error_handler_t::replace) + "\n").c_str(), stderr);
  }

  std::string toolchain_version() const try {
    return "nvcc " + context_->compiler.version();
  } catch (const GraderError&) {
    return "";  // Each task that needed it says why.
  }

  json assemble(const std::string& view) const {
    const Settings& settings = context_->settings;
    json report;
    report["format"] = 1;
    report["title"] = context_->assignment.title;
    report["mode"] = settings.staff && view == "report" ? "staff" : "student";
    report["device"] = settings.gpu ? "gpu" : "cpu";
    report["gpu"] = settings.gpu ? json(settings.gpu->name) : json();
    report["architecture"] = context_->assignment.target.architecture;
    report["seed"] = settings.seed;
    report["input"] =
        has_input_file() ? json(report_text(single_case_->task.cases[0].data.string())) : json();
    report["toolchain"] = toolchain_version();
    report["notices"] = settings.notices;
    if (single_case_ && !has_input_file())
      report["notices"].push_back("This run checked only one case, so its score is not your grade.");
    if (settings.quick) {
      report["notices"].push_back(
          "This score is provisional: a quick run leaves out the large sizes, and only samples the timed "
          "one.");
    }
    report["tasks"] = json::array();
    for (const Entry& entry : entries_) report["tasks"].push_back(entry.views.at(view));
    for (const char* key : {"score", "max_score", "open_points", "hidden_points"}) {
      double total = 0;
      for (const json& task : report["tasks"]) total += task.at(key).get<double>();
      report[key] = rounded_points(total);
    }
    return report;
  }

  std::unique_ptr<GradingContext> context_;
  Upload upload_;
  bool shows_progress_;
  std::optional<SingleCase> single_case_;
  std::deque<Entry> entries_;
  std::atomic<std::size_t> next_turn_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace

json commands::grade(const json& request) { return std::make_shared<Grading>(request)->run(); }

}  // namespace warpgrade::judge
