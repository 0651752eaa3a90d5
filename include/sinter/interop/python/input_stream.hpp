#pragma once

#include <sinter/interop/python/interruptible.hpp>
#include <sinter/io/arrow/abi.hpp>

#include <cerrno>
#include <memory>
#include <utility>

#pragma GCC visibility push(hidden)
namespace sinter::detail::python {

/// The Arrow stream that a capsule held, for threads that Python does not know.
///
/// Python code may lie behind it, and such code may belong to one thread, as an SQLite cursor does.
/// So its callbacks run on the calling thread, unless it only hands out a table in memory.
class input_stream {
 public:
  input_stream(py::handle capsule, calling_thread& caller, bool is_in_memory)
      : stream_(held_by(capsule)), caller_(caller), is_in_memory_(is_in_memory) {
    if (stream_.empty()) fail({"the Arrow stream has been read already"});
  }

  /// A view of it that ends on a request to stop, since a producer may be slow or endless.
  ArrowArrayStream* until(std::stop_token stop) {
    stop_ = std::move(stop);
    view_ = {.get_schema = &get_schema,
             .get_next = &get_next,
             .get_last_error = &get_last_error,
             .release = &release,
             .private_data = this};
    return &view_;
  }

 private:
  static ArrowArrayStream* held_by(py::handle capsule) {
    void* const held = PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream");
    if (held == nullptr) throw py::error_already_set();
    return static_cast<ArrowArrayStream*>(held);
  }

  static input_stream& behind(ArrowArrayStream* view) {
    return *static_cast<input_stream*>(view->private_data);
  }

  template <class Callback, class... Arguments>
  auto call(Callback callback, Arguments... arguments) {
    decltype(callback(stream_.get(), arguments...)) result{};
    auto const task = [&] { result = callback(stream_.get(), arguments...); };
    is_in_memory_ ? task() : caller_.run(task);
    return result;
  }

  static int get_schema(ArrowArrayStream* view, ArrowSchema* schema) {
    input_stream& self = behind(view);
    return self.call(self.stream_->get_schema, schema);
  }

  static int get_next(ArrowArrayStream* view, ArrowArray* batch) {
    input_stream& self = behind(view);
    if (self.stop_.stop_requested()) return ECANCELED;
    auto given = std::make_unique<ArrowArray>();
    int const code = self.call(self.stream_->get_next, given.get());
    if (code != 0 || given->release == nullptr) return code;
    *batch = *given;
    batch->private_data = given.release();
    batch->release = &release_batch;
    return 0;
  }

  /// Freeing memory that NumPy owns takes the GIL. At exit, it is left to the system.
  static void release_batch(ArrowArray* batch) {
    std::unique_ptr<ArrowArray> const given(static_cast<ArrowArray*>(batch->private_data));
    if (entry_permit const permit; permit.is_granted()) given->release(given.get());
    batch->release = nullptr;
  }

  static char const* get_last_error(ArrowArrayStream* view) {
    input_stream& self = behind(view);
    if (self.stop_.stop_requested()) return "stopped on request";
    return self.call(self.stream_->get_last_error);
  }

  /// This closes a generator, which runs its `finally` blocks.
  static void release(ArrowArrayStream* view) {
    input_stream& self = behind(view);
    self.caller_.run([&] { self.stream_ = {}; });
    view->release = nullptr;
  }

  arrow_io::owned<ArrowArrayStream> stream_;
  calling_thread& caller_;
  bool is_in_memory_;
  ArrowArrayStream view_{};
  std::stop_token stop_;
};

}  // namespace sinter::detail::python
#pragma GCC visibility pop
