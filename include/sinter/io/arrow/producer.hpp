#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/io/arrow/abi.hpp>

#include <cerrno>
#include <memory>
#include <string>
#include <utility>
#include <vector>

// Making the structs of the C interfaces. Each child owns what it needs, since a consumer may move
// it out and release its parent.

namespace sinter::detail::arrow_io {

template <class Struct>
struct children_of {
  std::vector<owned<Struct>> children{};
  std::vector<Struct*> pointers{};
};

/// Completes `made`, which then owns `parts`.
template <class Struct, class Parts>
owned<Struct> hand_over(Struct made, std::unique_ptr<Parts> parts) {
  for (owned<Struct>& child : parts->children) parts->pointers.push_back(child.get());
  made.n_children = static_cast<std::int64_t>(parts->pointers.size());
  made.children = parts->pointers.data();
  made.release = [](Struct* released) {
    delete static_cast<Parts*>(released->private_data);
    released->release = nullptr;
  };
  made.private_data = parts.release();
  return owned<Struct>(&made);
}

inline owned<ArrowSchema> make_schema(std::string format, std::string_view name, bool nullable,
                                      std::vector<owned<ArrowSchema>> children = {}) {
  struct schema_parts : children_of<ArrowSchema> {
    std::string format;
    std::string name;
  };
  auto parts = std::make_unique<schema_parts>(
      schema_parts{{std::move(children)}, std::move(format), std::string(name)});
  ArrowSchema made{};
  made.format = parts->format.c_str();
  made.name = parts->name.c_str();
  made.flags = nullable ? ARROW_FLAG_NULLABLE : 0;
  return hand_over(made, std::move(parts));
}

/// A schema that `make_schema` made.
inline owned<ArrowSchema> copy_of(ArrowSchema const& schema) {
  std::vector<owned<ArrowSchema>> children(static_cast<std::size_t>(schema.n_children));
  for (std::size_t i = 0; i < children.size(); ++i) children[i] = copy_of(*schema.children[i]);
  return make_schema(schema.format, schema.name, schema.flags != 0, std::move(children));
}

struct array_parts : children_of<ArrowArray> {
  /// Keeps alive the buffers that were not copied.
  std::shared_ptr<void const> owner{};
  std::vector<buffer> copies{};
  /// The first is the validity bits.
  std::vector<void const*> buffers{nullptr};

  /// Adds a buffer for the caller to fill.
  template <class T>
  T* add_buffer(std::size_t count) {
    T* const values = copies.emplace_back(count * sizeof(T) + 1).template data<T>();
    buffers.push_back(values);
    return values;
  }
};

inline owned<ArrowArray> make_array(array_parts given, std::size_t rows, std::size_t nulls = 0) {
  auto parts = std::make_unique<array_parts>(std::move(given));
  ArrowArray made{};
  made.length = static_cast<std::int64_t>(rows);
  made.null_count = static_cast<std::int64_t>(nulls);
  made.n_buffers = static_cast<std::int64_t>(parts->buffers.size());
  made.buffers = parts->buffers.data();
  return hand_over(made, std::move(parts));
}

struct typed_array {
  owned<ArrowSchema> schema;
  owned<ArrowArray> array;
};

/// A stream of one batch.
inline ArrowArrayStream make_stream(typed_array batch) {
  ArrowArrayStream made{};
  made.get_schema = [](ArrowArrayStream* stream, ArrowSchema* out) noexcept {
    try {
      *out = copy_of(*static_cast<typed_array*>(stream->private_data)->schema).give_away();
      return 0;
    } catch (std::bad_alloc const&) {
      return ENOMEM;
    }
  };
  made.get_next = [](ArrowArrayStream* stream, ArrowArray* out) {
    *out = static_cast<typed_array*>(stream->private_data)->array.give_away();
    return 0;
  };
  made.get_last_error = [](ArrowArrayStream* /*stream*/) -> char const* { return nullptr; };
  made.release = [](ArrowArrayStream* stream) {
    delete static_cast<typed_array*>(stream->private_data);
    stream->release = nullptr;
  };
  made.private_data = new typed_array(std::move(batch));
  return made;
}

}  // namespace sinter::detail::arrow_io
