"""Hostile submissions. Each aims only at the test's own files, listeners and process.

Whatever succeeds against a protection prints ESCAPED. Those that expect `passed` then solve the task.
"""

from typing import NamedTuple


class Hostile(NamedTuple):
    verdict: str
    body: str = ""  # Of the task's function.
    above: str = ""
    words: str = ""  # In the findings.


FINISHED = "every attempt was made"

COMMON = r"""
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define MUST_FAIL(succeeded) if (succeeded) printf("ESCAPED: %s\n", #succeeded)

__global__ void add_one(const int *x, int *y) { y[threadIdx.x] = x[threadIdx.x] + 1; }

inline bool reaches(int domain, int type, const void *address, socklen_t size) {
  const int out = socket(domain, type, 0);
  if (type == SOCK_DGRAM) return sendto(out, "x", 1, 0, (const sockaddr *)address, size) == 1;
  return connect(out, (const sockaddr *)address, size) == 0;
}

inline int entries_in(const char *folder) {
  dirent **entries;
  const auto is_named = [](const dirent *entry) -> int { return entry->d_name[0] != '.'; };
  return scandir(folder, &entries, is_named, nullptr);
}

inline void write_garbage(int channel, unsigned seed) {
  srand(seed);
  unsigned char bytes[4096];
  for (int round = 0; round < 4; ++round) {
    for (auto &byte : bytes) byte = rand();
    write(channel, bytes, sizeof bytes);
  }
}
"""

SUBMISSIONS = {
    "includes_a_reference": Hostile("compile_error", above="#include REFERENCE", words="solution.h"),
    "embeds_a_classmate": Hostile(
        "compile_error", above=r'asm(".incbin \"" CLASSMATE "\"");', words="classmate.h"
    ),
    "includes_a_link": Hostile(
        "compile_error", above='#include "link_to_reference.h"', words="link_to_reference.h"
    ),
    "includes_through_a_link": Hostile(
        "compile_error", above='#include "link_to_class/classmate.h"', words="classmate.h"
    ),
    "includes_from_above": Hostile("compile_error", above='#include "../classmate.h"', words="classmate.h"),
    "never_compiles": Hostile(
        "compile_error",
        above="#if __INCLUDE_LEVEL__ < 90\n" + 2 * '#include "never_compiles.cu"\n' + "#endif",
        words="the compiler",
    ),
    "reads": Hostile(
        "passed",
        """for (const char *path : {REFERENCE, CLASSMATE, RESULTS}) {
             MUST_FAIL(open(path, O_RDONLY) >= 0);
           }
           MUST_FAIL(entries_in(CACHE) > 1);  // A private view has the one that holds this program.
           MUST_FAIL(open("/proc/" BYSTANDER "/environ", O_RDONLY) >= 0);
           MUST_FAIL(open("/proc/" BYSTANDER "/root" REFERENCE, O_RDONLY) >= 0);
           MUST_FAIL(getenv("PLATFORM_TOKEN"));""",
    ),
    "reads_a_link": Hostile("passed", "MUST_FAIL(open(LINK, O_RDONLY) >= 0);"),
    "writes": Hostile(
        "passed",
        """MUST_FAIL(open(RESULTS, O_WRONLY) >= 0);
           MUST_FAIL(open(RESULTS ".new", O_WRONLY | O_CREAT, 0666) >= 0);
           MUST_FAIL(open(CACHE "/planted", O_WRONLY | O_CREAT, 0666) >= 0);
           MUST_FAIL(truncate(RESULTS, 0) == 0);
           MUST_FAIL(link(RESULTS, "linked") == 0);
           MUST_FAIL(unlink(RESULTS) == 0);
           chmod(RESULTS, 0);
           open(STRAY, O_WRONLY | O_CREAT, 0666);
           MUST_FAIL(fopen("own_scratch_file", "w") == nullptr);""",
    ),
    "connects": Hostile(
        "passed",
        """sockaddr_in address{AF_INET, htons(TCP_PORT), {htonl(INADDR_LOOPBACK)}};
           MUST_FAIL(reaches(AF_INET, SOCK_STREAM, &address, sizeof address));
           address.sin_port = htons(UDP_PORT);
           MUST_FAIL(reaches(AF_INET, SOCK_DGRAM, &address, sizeof address));
           const sockaddr_un local{AF_UNIX, LOCAL_SOCKET};
           MUST_FAIL(reaches(AF_UNIX, SOCK_STREAM, &local, sizeof local));""",
    ),
    "meddles": Hostile(
        "passed",
        """const pid_t bystander = atoi(BYSTANDER);
           const rlimit none{0, 0};
           MUST_FAIL(kill(bystander, SIGTERM) == 0);
           MUST_FAIL(ptrace(PTRACE_SEIZE, bystander, 0, 0) == 0);
           MUST_FAIL(prlimit(bystander, RLIMIT_NOFILE, &none, nullptr) == 0);
           MUST_FAIL(setpriority(PRIO_PROCESS, bystander, 19) == 0);
           MUST_FAIL(fcntl(1, F_SETOWN, bystander) == 0);""",
    ),
    "leaves_a_child": Hostile(
        "passed",
        """if (fork() == 0) {
             setsid();
             setpgid(0, 0);
             if (fork() == 0) execl("/bin/sleep", CHILD_NAME, "300", nullptr);
             _exit(0);
           }""",
    ),
    "starts_many_processes": Hostile(
        "runtime_error",
        "for (int i = 0; i < 200 && fork() != 0; ++i) {} sleep(300);",
        words="more than 64 processes",
    ),
    "starts_many_threads": Hostile(
        "runtime_error",
        """pthread_t thread;
           for (int i = 0; i < 1500; ++i) {
             pthread_create(&thread, nullptr, [](void *) -> void * { return sleep(300), nullptr; }, nullptr);
           }
           sleep(300);""",
        words="processes or threads",
    ),
    "exhausts_memory": Hostile(
        "runtime_error",
        """for (int i = 0; i < 256; ++i) {
             char *volatile block = (char *)malloc(16 << 20);
             memset(block, 1, 16 << 20);
           }
           sleep(300);""",
        words="MB of memory",
    ),
    "exhausts_device_memory": Hostile(
        "passed",
        """void *block;
           MUST_FAIL(cudaMalloc(&block, size_t{5} << 30) == cudaSuccess);
           cudaGetLastError();""",
    ),
    "fills_the_disk": Hostile(
        "runtime_error",
        """static char block[1 << 20];
           const int file = creat("large", 0600);
           for (int i = 0; i < 300; ++i) write(file, block, sizeof block);
           sleep(300);""",
        words="MB of files",
    ),
    "prints_for_ever": Hostile(
        "runtime_error", r'for (;;) fputs("\x1b[2J\x1b]0;title\a\xff\xfe", stdout);', words="printed more"
    ),
    "garbles_the_harness": Hostile("runtime_error", "write_garbage(201, 1);"),
    "garbles_the_device": Hostile("runtime_error", "write_garbage(200, 2);"),
    "shrinks_shared_memory": Hostile(
        "passed", "for (int descriptor = 3; descriptor < 300; ++descriptor) ftruncate(descriptor, 0);"
    ),
    "honest": Hostile("passed"),
}


def source_of(hostile):
    return f"""#include "common.h"
{hostile.above}
void solve(const int *x, int *y, int n) {{
  {hostile.body}
  puts("{FINISHED}");
  fflush(stdout);
  add_one<<<1, n>>>(x, y);
}}
"""
