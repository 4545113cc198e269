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
#include "judge/commands/request.hpp"
#include "judge/report/findings_report.hpp"
#include "judge/report/task_report.hpp"
#include "judge/values/data_file.hpp"

namespace warpgrade::judge {
namespace {

using nlohmann::json;

// The task as it is when one case earns all of its correctness points.
Task with_one_case(Task task, Case only, const Scalars& scalars) {
  const auto size = [&](const Scalars& of) { return task.elements(&Argument::is_read, of); };
  only.judges_rules = std::ranges::any_of(task.cases, [&](const Case& each) {
    return each.judges_rules && task.is_complete(each.scalars) && task.is_complete(scalars) &&
           size(each.scalars) <= size(scalars);
  });
  only.points = task.public_points += std::exchange(task.hidden_points, 0);
  task.key += " " + only.name;
  task.cases = {std::move(only)};
  task.timed.clear();
  return task;
}

std::vector<Loss> losses_in(const json& request) {
  std::vector<Loss> losses;
  for (const auto& [reason, file] : request.value("losses", std::map<std::string, std::string>()))
    losses.push_back({reason, file});
  return losses;
}

// One request's work. A worker that is stuck past the deadline keeps it alive until the process ends.
class Grading : public std::enable_shared_from_this<Grading> {
 public:
  explicit Grading(const json& request)
      : session_(open_session(request)),
        upload_(session_->assignment, request.at("submission").get<std::string>(),
                request.value("all_files", std::vector<std::string>()), losses_in(request),
                session_->settings.staff),
        shows_progress_(request.value("progress", false)) {
    std::vector<const Task*> tasks = chosen_tasks(request, session_->assignment);
    if (const json file = request.value("input", json()); !file.is_null()) tasks = {read_input(file, tasks)};
    if (const json size = request.value("case", json()); !size.is_null()) tasks = {read_case(size, tasks)};
    for (const Task* task : tasks) {
      Job job{.task = task,
              .upload = &upload_,
              .failure = request.value("failure", ""),
              .given = given_ ? &*given_ : nullptr};
      // A JSON value that is no list iterates over itself, and null over nothing.
      for (const json& file : request.at("files").value(task->name, json())) job.named.push_back(file);
      const auto progress = [this, task](const char* stage, double done, double total) {
        announce_progress(*task, stage, done, total);
      };
      Entry& entry = entries_.emplace_back(*task, *session_, job, progress);
      entry.views = entry.run.abandoned();
    }
    // Whoever watches the progress is shown what is known after Ctrl-C.
    if (shows_progress_) std::signal(SIGINT, [](int) { interrupted = true; });
  }

  json run() {
    const Settings& settings = session_->settings;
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
    Entry(const Task& graded, const Session& session, const Job& job, const Progress& progress)
        : task(graded), run(session, job, progress) {}

    const Task& task;
    JobRun run;
    json views;  // The latest.
    bool begun = false;
    bool finished = false;
  };

  const Task* read_input(const std::string& file, std::vector<const Task*> tasks) {
    std::erase_if(tasks, [](const Task* task) { return !task->data; });
    if (tasks.size() != 1) {
      throw BadInput(Mistake{
          .message = tasks.empty() ? "no chosen task reads data files" : "several tasks read data files",
          .cure = "Name one that does with --task."});
    }
    input_file_ = file;
    given_ = read_data_file(*tasks[0], file, session_->settings.threads);
    return &task_with_one_case_.emplace(with_one_case(
        *tasks[0], {.name = std::filesystem::path(file).filename(), .data = file}, given_->scalars));
  }

  const Task* read_case(const std::string& size, const std::vector<const Task*>& tasks) {
    if (tasks.size() != 1 || given_)
      throw BadInput(Mistake{.message = "a case belongs to one task, and takes no data file",
                             .cure = "Name the task with TASK= or --task."});
    if (tasks[0]->is_program)
      throw BadInput(Mistake{.message = tasks[0]->name + " is a whole program, and has no case to choose",
                             .cure = "Try it on your own input with: make run"});
    const Scalars scalars = scalars_named(*tasks[0], size);
    return &task_with_one_case_.emplace(with_one_case(
        *tasks[0], {.name = tasks[0]->size_name(scalars), .scalars = scalars, .shows_values = true},
        scalars));
  }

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
    ++session_->tasks_at_work;
    entry.run.begin();
    --session_->tasks_at_work;
    if (shows_progress_ && !session_->settings.staff)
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
    ++session_->tasks_at_work;
    json views = entry.run.finish();
    --session_->tasks_at_work;
    announce({{"task", entry.task.name}, {"stage", "done"}, {"verdict", views["report"]["verdict"]}});
    lock.lock();
    entry.views = std::move(views);
    entry.finished = true;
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
    if (task_with_one_case_ && !given_) report["notices"].push_back("This is one case, not your grade.");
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

  std::unique_ptr<Session> session_;
  Upload upload_;
  bool shows_progress_;
  std::string input_file_;
  std::optional<Inputs> given_;
  std::optional<Task> task_with_one_case_;
  std::deque<Entry> entries_;
  std::atomic<std::size_t> next_turn_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace

json commands::grade(const json& request) { return std::make_shared<Grading>(request)->run(); }

}  // namespace warpgrade::judge
