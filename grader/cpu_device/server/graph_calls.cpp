#include "cpu_device/server/calls.hpp"

namespace warpgrade::cpu_device::calls {
namespace {

std::shared_ptr<const Graph>& graph_at(Session& session, u64 handle) {
  const auto found = session.graphs.find(handle);
  if (found == session.graphs.end())
    throw Refusal{Status::invalid_value, "the graph was never made, or has been destroyed"};
  return found->second;
}

void hand_out(Session& session, Exchange& call, std::shared_ptr<const Graph> graph) {
  call.values = {session.new_handle()};
  session.graphs[call.values[0]] = std::move(graph);
}

}  // namespace

void begin_capture(Session& session, Exchange& call) {
  session.stream(call.argument(0));
  session.captures.begin(call.argument(0), call.thread(), protocol::CaptureMode{call.argument(1)});
}

void end_capture(Session& session, Exchange& call) {
  hand_out(session, call, std::make_shared<Graph>(session.captures.end(call.argument(0))));
}

void count_nodes(Session& session, Exchange& call) {
  call.values = {graph_at(session, call.argument(0))->size()};
}

void copy_graph(Session& session, Exchange& call) {
  hand_out(session, call, graph_at(session, call.argument(0)));
}

void update_graph(Session& session, Exchange& call) {
  auto& instance = graph_at(session, call.argument(0));
  const auto& graph = graph_at(session, call.argument(1));
  if (!std::ranges::equal(*instance, *graph, {}, &Operation::prerequisites, &Operation::prerequisites)) {
    throw Refusal{Status::graph_update_failure, "the graphs differ in their nodes or in their order",
                  "Instantiate the new graph."};
  }
  instance = graph;
}

// The nodes keep only the order that was captured, so a missing event between them is a race.
void launch_graph(Session& session, Exchange& call) {
  const std::shared_ptr<const Graph> graph = graph_at(session, call.argument(0));
  session.captures.forbid_wait(call.argument(1));
  const u64 start = session.submit(call.argument(1), {});
  std::vector<u64> tickets;
  for (Operation node : *graph) {
    for (u64& earlier : node.prerequisites) earlier = tickets[earlier];
    node.prerequisites.push_back(start);
    tickets.push_back(session.queue.enqueue(std::move(node)));
  }
  session.submit(call.argument(1), {.prerequisites = std::move(tickets)});
}

void destroy_graph(Session& session, Exchange& call) {
  graph_at(session, call.argument(0));
  session.graphs.erase(call.argument(0));
}

}  // namespace warpgrade::cpu_device::calls
