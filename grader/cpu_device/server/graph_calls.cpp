#include "cpu_device/server/calls.hpp"

namespace warpgrade::cpu_device::calls {
namespace {

std::shared_ptr<const Graph>& graph_at(Context& context, u64 handle) {
  const auto found = context.graphs.find(handle);
  if (found == context.graphs.end())
    throw Refusal{Status::invalid_value, "the graph was never made, or has been destroyed"};
  return found->second;
}

void hand_out(Context& context, Exchange& call, std::shared_ptr<const Graph> graph) {
  call.values = {context.new_handle()};
  context.graphs[call.values[0]] = std::move(graph);
}

}  // namespace

void begin_capture(Context& context, Exchange& call) {
  context.stream(call.argument(0));
  context.captures.begin(call.argument(0), call.thread(), protocol::CaptureMode{call.argument(1)});
}

void end_capture(Context& context, Exchange& call) {
  hand_out(context, call, std::make_shared<Graph>(context.captures.end(call.argument(0))));
}

void count_nodes(Context& context, Exchange& call) {
  call.values = {graph_at(context, call.argument(0))->size()};
}

void copy_graph(Context& context, Exchange& call) {
  hand_out(context, call, graph_at(context, call.argument(0)));
}

void update_graph(Context& context, Exchange& call) {
  auto& instance = graph_at(context, call.argument(0));
  const auto& graph = graph_at(context, call.argument(1));
  if (!std::ranges::equal(*instance, *graph, {}, &Operation::prerequisites, &Operation::prerequisites)) {
    throw Refusal{Status::graph_update_failure, "the graphs differ in their nodes or in their order",
                  "Instantiate the new graph."};
  }
  instance = graph;
}

// The nodes keep only the order that was captured, so a missing event between them is a race.
void launch_graph(Context& context, Exchange& call) {
  const std::shared_ptr<const Graph> graph = graph_at(context, call.argument(0));
  context.captures.forbid_wait(call.argument(1));
  const u64 start = context.submit(call.argument(1), {});
  std::vector<u64> tickets;
  for (Operation node : *graph) {
    for (u64& earlier : node.prerequisites) earlier = tickets[earlier];
    node.prerequisites.push_back(start);
    tickets.push_back(context.queue.enqueue(std::move(node)));
  }
  context.submit(call.argument(1), {.prerequisites = std::move(tickets)});
}

void destroy_graph(Context& context, Exchange& call) {
  graph_at(context, call.argument(0));
  context.graphs.erase(call.argument(0));
}

}  // namespace warpgrade::cpu_device::calls
