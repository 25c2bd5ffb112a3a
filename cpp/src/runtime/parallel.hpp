// Threads that live for one call, so that a fork or an exit never meets a pool.
#pragma once

#include <cstddef>
#include <functional>

namespace imbstats {

// The cores that this process may use: its affinity mask, capped by OMP_NUM_THREADS.
int available_cores();

// Runs task(index, worker) for every index below `count`, handing indices out in order. Worker 0
// is the calling thread. With `workers` = 0 there are up to available_cores() workers, which give
// way to the process's other callers. The first exception stops the rest and is rethrown.
void parallel_for(std::size_t count, int workers,
                  const std::function<void(std::size_t index, int worker)>& task);

}  // namespace imbstats
