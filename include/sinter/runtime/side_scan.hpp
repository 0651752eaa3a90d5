#pragma once

#include <sinter/runtime/tile_runner.hpp>

#include <new>

// A side scan looks at a source beside the passes that a job needs. The source need not have its
// columns, or good values in them, so its failure is no failure of the job.

namespace sinter::detail {

/// A side scan's job throws this to end it early.
struct seen_enough {};

/// Calls `scan(options)` with options that report no progress. False if it did not reach the end.
template <class Scan>
bool try_side_scan(run_options options, Scan scan) {
  options.on_progress = nullptr;
  try {
    scan(options);
    return true;
  } catch (stopped const&) {
    throw;
  } catch (std::bad_alloc const&) {
    throw;
  } catch (std::exception const&) {
    return false;
  } catch (seen_enough const&) {
    return false;
  }
}

}  // namespace sinter::detail
