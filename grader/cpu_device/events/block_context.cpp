#include "cpu_device/events/block_context.hpp"

#include "cpu_device/events/wording.hpp"

namespace warpgrade::cpu_device {
namespace {

u64 report_bit(FindingKind kind, Severity severity) {
  return u64{1} << (2 * static_cast<u32>(kind) + static_cast<u32>(severity));
}

}  // namespace

BlockContext::BlockContext(AttemptContext& attempt, FindingLog& log)
    : attempt(attempt),
      launch(attempt.launch),
      kernel(*launch.kernel),
      memory(attempt.environment.memory),
      checks(attempt.environment.options.checks),
      shared(kernel.shared_variables.size()),
      log_(log) {
  log.reported.resize(kernel.locations.size());
}

bool BlockContext::is_unreported(FindingKind kind, Severity severity, u32 location) const {
  // Without checks there is no way back.
  if (in_lockstep && checks) attempt.restart_with_turns_from(ordinal);
  return (log_.reported[location] & report_bit(kind, severity)) == 0;
}

void BlockContext::report(u32 location, Finding finding) {
  if (!is_unreported(finding.kind, finding.severity, location)) return;
  log_.reported[location] |= report_bit(finding.kind, finding.severity);
  finding.where = kernel.locations[location];
  if (finding.severity == Severity::error && attempt.environment.options.stops_at_error)
    attempt.record_fault(ordinal, Fault::error_found);
  log_.findings.push_back({ordinal, std::move(finding)});
}

void BlockContext::fail(Fault fault) {
  attempt.record_fault(ordinal, fault);
  throw BlockAborted{};
}

void halt(const Execution& where, u32 lane, Fault fault, FindingKind kind, std::string_view message,
          std::string_view cure) {
  where.block.report(where.instruction.location,
                     {.kind = kind,
                      .message = std::string(message),
                      .cure = std::string(cure),
                      .notes = {note_at(where, "in " + describe_thread(where, lane))}});
  where.block.fail(fault);
}

}  // namespace warpgrade::cpu_device
