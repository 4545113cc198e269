#pragma once

#include "cpu_device/server/context.hpp"

// The device's side of each protocol::Call. They may throw Refusal, Unsupported and ProtocolBroken.
namespace warpgrade::cpu_device::calls {

void report_signal(Context& context, Exchange& call);
void report_bad_copy(Context& context, Exchange& call);

void allocate(Context& context, Exchange& call);
void release(Context& context, Exchange& call);
void describe_pointer(Context& context, Exchange& call);
void name_buffer(Context& context, Exchange& call);
void poison(Context& context, Exchange& call);
void reset(Context& context, Exchange& call);

void check_copy(Context& context, Exchange& call);
void copy(Context& context, Exchange& call);
void fill(Context& context, Exchange& call);

void create_texture(Context& context, Exchange& call);
void destroy_texture(Context& context, Exchange& call);

void describe_device(Context& context, Exchange& call);
void set_limits(Context& context, Exchange& call);
void load_module(Context& context, Exchange& call);
void find_variable(Context& context, Exchange& call);
void find_kernel(Context& context, Exchange& call);
void list_parameters(Context& context, Exchange& call);
void describe_kernel(Context& context, Exchange& call);
void set_dynamic_shared(Context& context, Exchange& call);
void count_resident(Context& context, Exchange& call);
void launch(Context& context, Exchange& call);

void create_stream(Context& context, Exchange& call);
void destroy_stream(Context& context, Exchange& call);
void describe_stream(Context& context, Exchange& call);
void synchronise_stream(Context& context, Exchange& call);
void query_stream(Context& context, Exchange& call);
void synchronise_device(Context& context, Exchange& call);
void create_event(Context& context, Exchange& call);
void destroy_event(Context& context, Exchange& call);
void record_event(Context& context, Exchange& call);
void synchronise_event(Context& context, Exchange& call);
void query_event(Context& context, Exchange& call);
void await_event(Context& context, Exchange& call);
void elapsed_time(Context& context, Exchange& call);
void launch_host_function(Context& context, Exchange& call);
void run_host_functions(Context& context, Exchange& call);

void begin_capture(Context& context, Exchange& call);
void end_capture(Context& context, Exchange& call);
void count_nodes(Context& context, Exchange& call);
void copy_graph(Context& context, Exchange& call);
void update_graph(Context& context, Exchange& call);
void launch_graph(Context& context, Exchange& call);
void destroy_graph(Context& context, Exchange& call);

}  // namespace warpgrade::cpu_device::calls
