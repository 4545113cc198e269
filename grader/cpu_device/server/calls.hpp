#pragma once

#include "cpu_device/server/session.hpp"

// The device's side of each protocol::Call. They may throw Refusal, Unsupported and ProtocolBroken.
namespace warpgrade::cpu_device::calls {

void report_signal(Session& session, Exchange& call);
void report_bad_copy(Session& session, Exchange& call);

void allocate(Session& session, Exchange& call);
void release(Session& session, Exchange& call);
void describe_pointer(Session& session, Exchange& call);
void name_buffer(Session& session, Exchange& call);
void poison(Session& session, Exchange& call);
void reset(Session& session, Exchange& call);

void check_copy(Session& session, Exchange& call);
void copy(Session& session, Exchange& call);
void fill(Session& session, Exchange& call);

void create_texture(Session& session, Exchange& call);
void destroy_texture(Session& session, Exchange& call);

void describe_device(Session& session, Exchange& call);
void set_limits(Session& session, Exchange& call);
void load_module(Session& session, Exchange& call);
void find_variable(Session& session, Exchange& call);
void find_kernel(Session& session, Exchange& call);
void list_parameters(Session& session, Exchange& call);
void describe_kernel(Session& session, Exchange& call);
void set_dynamic_shared(Session& session, Exchange& call);
void count_resident(Session& session, Exchange& call);
void launch(Session& session, Exchange& call);

void create_stream(Session& session, Exchange& call);
void destroy_stream(Session& session, Exchange& call);
void describe_stream(Session& session, Exchange& call);
void synchronise_stream(Session& session, Exchange& call);
void query_stream(Session& session, Exchange& call);
void synchronise_device(Session& session, Exchange& call);
void create_event(Session& session, Exchange& call);
void destroy_event(Session& session, Exchange& call);
void record_event(Session& session, Exchange& call);
void synchronise_event(Session& session, Exchange& call);
void query_event(Session& session, Exchange& call);
void await_event(Session& session, Exchange& call);
void elapsed_time(Session& session, Exchange& call);
void launch_host_function(Session& session, Exchange& call);
void run_host_functions(Session& session, Exchange& call);

void begin_capture(Session& session, Exchange& call);
void end_capture(Session& session, Exchange& call);
void count_nodes(Session& session, Exchange& call);
void copy_graph(Session& session, Exchange& call);
void update_graph(Session& session, Exchange& call);
void launch_graph(Session& session, Exchange& call);
void destroy_graph(Session& session, Exchange& call);

}  // namespace warpgrade::cpu_device::calls
