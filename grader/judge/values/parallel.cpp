#include "judge/values/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <exception>
#include <thread>
#include <vector>

namespace warpgrade::judge {

void in_parallel(long total, long piece, unsigned threads, const std::function<void(long, long)>& work) {
  std::atomic<long> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
  const auto take_pieces = [&] {
    try {
      for (long first = 0; (first = next.fetch_add(piece)) < total;)
        work(first, std::min(piece, total - first));
    } catch (...) {
      next = total;
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (long helper = 1; helper < threads && helper * piece < total; ++helper)
      helpers.emplace_back(take_pieces);
    take_pieces();
  }
  if (failure) std::rethrow_exception(failure);
}

void copy_in_parallel(std::byte* to, const std::byte* from, std::size_t bytes, unsigned threads) {
  // A few threads fill the memory bus.
  in_parallel(static_cast<long>(bytes), 4 << 20, std::min(threads, 4U),
              [&](long first, long count) { std::memcpy(to + first, from + first, count); });
}

}  // namespace warpgrade::judge
