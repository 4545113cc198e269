#pragma once

#include <cstddef>
#include <functional>

namespace warpgrade::judge {

// Calls work(first, count) for pieces of at most `piece` that cover [0, total), and rethrows the first
// exception.
void in_parallel(long total, long piece, unsigned threads, const std::function<void(long, long)>& work);

void copy_in_parallel(std::byte* to, const std::byte* from, std::size_t bytes, unsigned threads);

}  // namespace warpgrade::judge
