#include "judge/commands/request.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "common/cores.hpp"
#include "judge/context/installation.hpp"
#include "sandbox/machine.hpp"

namespace warpgrade::judge {
namespace {

// The commands read these themselves.
constexpr std::array other_keys = {"assignment", "submission", "files", "all_files", "losses",
                                   "failure",    "tasks",      "case",  "input",     "progress"};

void read_seeds(Table& table, Settings& settings) {
  const std::string secret = table.text("secret", "");
  if (settings.staff && secret.empty()) table.complain("secret", "staff mode needs the assignment's secret");
  // Students see the seed, so it gives away only a few bits that were drawn from the secret.
  const std::uint64_t usual = settings.staff ? derive_seed(0, "public/" + secret) % 1'000'000 : 1;
  const nlohmann::json& given = table.raw("seed");
  if (!given.is_null() && !given.is_number_unsigned())
    table.complain("seed", "a seed is a whole number from 0 up");
  settings.seed = given.is_number_unsigned() ? given.get<std::uint64_t>() : usual;
  settings.secret_seed = derive_seed(settings.seed, "private/" + secret);
}

std::string nvcc_version(const Settings& settings) try {
  return toolchain::Toolchain(toolchain_options(settings.nvcc, settings.cache)).version();
} catch (const GraderError&) {
  return "";  // Each task that needs the compiler says what is wrong with it.
}

void choose_gpu(std::size_t index, const Assignment& assignment, Settings& settings) {
  GpuSurvey survey = survey_gpus();
  if (!survey.gpus.empty()) survey = usable_with_nvcc(std::move(survey), nvcc_version(settings));
  if (index >= survey.gpus.size()) {
    if (!settings.gpu_demanded) return;
    const std::string why =
        survey.gpus.empty() ? survey.problem : fmt::format("there is no GPU number {}", index);
    throw BadInput(Mistake{.message = "no GPU can be used: " + why,
                           .cure = "Grade on the CPU device, with --device cpu."});
  }
  const InstalledGpu& gpu = survey.gpus[index];
  if (gpu.architecture >= assignment.target.architecture) {
    settings.gpu = gpu;
    return;
  }
  // A class's grades and a quick run have no use for times that count for nothing.
  if (!settings.staff && !settings.quick) settings.older_gpu = gpu;
  settings.notices.push_back(
      fmt::format("The {} (sm_{}) is older than this assignment's target (sm_{}), so the grade comes from "
                  "the CPU device.{}",
                  gpu.name, gpu.architecture, assignment.target.architecture,
                  settings.older_gpu ? " What happens on the GPU is for information only." : ""));
}

Settings read_request(const nlohmann::json& request, const Assignment& assignment,
                      std::vector<Mistake>& mistakes) {
  Table table(request, "the request", mistakes);
  for (const char* key : other_keys) table.raw(key);
  Settings settings{.nvcc = table.text("nvcc"), .cache = table.text("cache")};
  if (table.has("python")) {
    Table python = table.table("python");
    settings.python = {python.texts("command"), python.text("module_path"), python.text("version")};
  }
  if (table.has("deadline_seconds")) {
    const double seconds = std::clamp(table.number("deadline_seconds"), 0.0, 1e7);
    settings.deadline.at = Clock::now() + std::chrono::milliseconds(static_cast<long>(1e3 * seconds));
  }
  settings.staff = table.choice("mode", {"student", "staff"}, 0) == 1;
  read_seeds(table, settings);
  settings.runtime = static_cast<RuntimeSource>(
      table.choice("runtime", runtime_source_names, static_cast<std::size_t>(assignment.runtime_source)));
  settings.quick = table.flag("quick");
  if (settings.quick && settings.staff)
    table.complain("quick", "a quick run gives no grade", "Leave out --quick or --staff.");
  settings.reuse = table.flag("reuse", true);
  settings.recognise_stubs = table.flag("recognise_stubs", true);
  settings.threads = static_cast<unsigned>(table.number_within("threads", 1, 4096, usable_cores()));
  // A task's compiler, or its timed size on the CPU device, takes up to a gigabyte.
  const auto room = std::clamp<std::uint64_t>(sandbox::usable_memory() >> 30, 1, settings.threads);
  settings.jobs = static_cast<unsigned>(table.number_within("jobs", 1, 4096, room));

  const std::size_t device = table.choice("device", {"auto", "gpu", "cpu"}, 0);
  const auto index = static_cast<std::size_t>(table.number_within("gpu", 0, 1024, 0));
  settings.gpu_demanded = device == 1;
  if (device != 2 && (!settings.quick || settings.gpu_demanded)) choose_gpu(index, assignment, settings);
  return settings;
}

}  // namespace

std::unique_ptr<GradingContext> open_context(const nlohmann::json& request) {
  Assignment assignment = read_assignment(request.at("assignment"));
  std::vector<Mistake> mistakes;
  Settings settings = read_request(request, assignment, mistakes);
  if (!mistakes.empty()) throw BadInput(mistakes);
  return std::make_unique<GradingContext>(std::move(assignment), std::move(settings));
}

std::vector<const Task*> chosen_tasks(const nlohmann::json& request, const Assignment& assignment) {
  std::set<const Task*> named;
  const nlohmann::json names = request.value("tasks", nlohmann::json());
  for (const auto& name : names) named.insert(&assignment.task(name));
  std::vector<const Task*> tasks;
  for (const Task& task : assignment.tasks) {
    if (names.is_null() || named.contains(&task)) tasks.push_back(&task);
  }
  return tasks;
}

std::vector<std::string> named_files(const nlohmann::json& request, const Task& task) {
  std::vector<std::string> names;
  // A JSON value that is no list iterates over itself, and null over nothing.
  for (const nlohmann::json& file : request.at("files").value(task.name, nlohmann::json()))
    names.push_back(file);
  return names;
}

}  // namespace warpgrade::judge
