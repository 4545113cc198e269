#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <thread>

#include "judge/commands/commands.hpp"
#include "judge/commands/job.hpp"
#include "judge/commands/request.hpp"
#include "judge/report/findings_report.hpp"
#include "judge/report/task_report.hpp"
#include "judge/values/data_file.hpp"

namespace warpgrade::judge {
namespace {

using nlohmann::json;

// The task as it is when one data file earns all of its correctness points.
Task task_for_file(Task task, const std::filesystem::path& file, const Inputs& inputs) {
  const auto size = [&](const Scalars& scalars) { return task.elements(&Argument::is_read, scalars); };
  const bool judges_rules = std::ranges::any_of(task.cases, [&](const Case& each) {
    return each.judges_rules && each.data.empty() && size(each.scalars) <= size(inputs.scalars);
  });
  task.public_points += std::exchange(task.hidden_points, 0);
  task.cases = {
      {.name = file.filename(), .data = file, .points = task.public_points, .judges_rules = judges_rules}};
  task.timed.reset();
  return task;
}

// One request's work. A worker that is stuck past the deadline keeps it alive until the process ends.
class Grading : public std::enable_shared_from_this<Grading> {
 public:
  explicit Grading(const json& request)
      : session_(open_session(request)), shows_progress_(request.value("progress", false)) {
    std::vector<const Task*> tasks = chosen_tasks(request, session_->assignment);
    if (const json file = request.value("input", json()); !file.is_null()) tasks = {read_input(file, tasks)};
    for (const Task* task : tasks) {
      Job job{.task = task,
              .root = request.at("submission").get<std::string>(),
              .given = given_ ? &*given_ : nullptr};
      // A JSON value that is no list iterates over itself, and null over nothing.
      for (const json& file : request.at("files").value(task->name, json())) job.files.push_back(file);
      jobs_.push_back(job);
    }
    views_.resize(jobs_.size());
  }

  json run() {
    const Settings& settings = session_->settings;
    for (std::size_t worker = 0; worker < std::min<std::size_t>(settings.jobs, jobs_.size()); ++worker) {
      std::thread([self = shared_from_this()] { self->work(); }).detach();
    }
    // Workers watch the deadline themselves, except while the compiler or the oracle runs.
    const auto latest =
        std::min(settings.deadline.at, Clock::now() + std::chrono::days(365)) + std::chrono::seconds(1);
    std::unique_lock lock(mutex_);
    all_done_.wait_until(lock, latest, [&] { return std::ranges::none_of(views_, &json::is_null); });
    for (std::size_t index = 0; index < jobs_.size(); ++index) {
      if (views_[index].is_null()) views_[index] = abandon_job(*session_, jobs_[index]);
    }
    json report = assemble("report");
    if (settings.staff) report["student_view"] = assemble("student_view");
    return report;
  }

 private:
  const Task* read_input(const std::string& file, std::vector<const Task*> tasks) {
    std::erase_if(tasks, [](const Task* task) { return !task->data; });
    if (tasks.size() != 1) {
      throw BadInput(Mistake{
          .message = tasks.empty() ? "no chosen task reads data files" : "several tasks read data files",
          .cure = "Name one that does with --task."});
    }
    input_file_ = file;
    given_ = read_data_file(*tasks[0], file, session_->settings.threads);
    return &task_for_input_.emplace(task_for_file(*tasks[0], file, *given_));
  }

  void work() {
    for (std::size_t index = 0; (index = next_job_++) < jobs_.size();) {
      const Job& job = jobs_[index];
      const auto progress = [&](const char* stage, std::size_t done, std::size_t total) {
        announce({{"task", job.task->name}, {"stage", stage}, {"done", done}, {"total", total}});
      };
      ++session_->tasks_at_work;
      json views = run_job(*session_, job, progress);
      --session_->tasks_at_work;
      announce({{"task", job.task->name}, {"stage", "done"}, {"verdict", views["report"]["verdict"]}});
      const std::scoped_lock lock(mutex_);
      views_[index] = std::move(views);
      all_done_.notify_one();
    }
  }

  void announce(const json& event) const {
    if (shows_progress_) std::fputs((event.dump() + "\n").c_str(), stderr);
  }

  std::string toolchain_version() const try {
    return "nvcc " + session_->compiler.version();
  } catch (const GraderError&) {
    return "";  // Each task that needed it says why.
  }

  json assemble(const std::string& view) const {
    const Settings& settings = session_->settings;
    json report;
    report["format"] = 1;
    report["title"] = session_->assignment.title;
    report["mode"] = settings.staff && view == "report" ? "staff" : "student";
    report["device"] = settings.gpu ? "gpu" : "cpu";
    report["gpu"] = settings.gpu ? json(settings.gpu->name) : json();
    report["seed"] = settings.seed;
    report["input"] = given_ ? json(report_text(input_file_)) : json();
    report["toolchain"] = toolchain_version();
    report["notices"] = settings.notices;
    report["tasks"] = json::array();
    for (const json& views : views_) report["tasks"].push_back(views.at(view));
    for (const char* key : {"score", "max_score", "open_points", "hidden_points"}) {
      double total = 0;
      for (const json& task : report["tasks"]) total += task.at(key).get<double>();
      report[key] = rounded_points(total);
    }
    return report;
  }

  std::unique_ptr<Session> session_;
  bool shows_progress_;
  std::string input_file_;
  std::optional<Inputs> given_;
  std::optional<Task> task_for_input_;
  std::vector<Job> jobs_;
  std::atomic<std::size_t> next_job_ = 0;
  std::mutex mutex_;
  std::condition_variable all_done_;
  std::vector<json> views_;
};

}  // namespace

json commands::grade(const json& request) { return std::make_shared<Grading>(request)->run(); }

}  // namespace warpgrade::judge
