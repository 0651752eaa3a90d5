#pragma once

namespace sinter {

struct arrow_options {
  /// Leaves null items out of lists. Otherwise one is an error, since a `list` cannot hold it.
  bool drop_null_items = false;
};

/// For Arrow and Parquet output.
struct arrow_output_options {
  /// Gives text the type binary. Otherwise it is a string, and text that is not UTF-8 is an error.
  bool text_as_binary = false;
};

}  // namespace sinter
