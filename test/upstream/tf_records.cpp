// For tf_records.py: `tf_records IN OUT NAME TYPE...` copies optional columns between TFRecord
// files.

#include <formats/untyped.hpp>

#include <sinter/io/tfrecord.hpp>
#include <sinter/runtime/write_job.hpp>

#include <cstdio>

int main(int argc, char** argv) {
  std::vector<sinter::column_spec> columns;
  for (int i = 3; i + 1 < argc; i += 2)
    columns.push_back({argv[i], support::type_named(argv[i + 1]), true});
  try {
    auto const source = sinter::tfrecord(argv[1], {.allow_absent_features = true});
    auto const table = support::read_table(source, columns, 2);
    sinter::detail::write_table(table, *sinter::to_tfrecord(argv[2]).open_writer(columns), {});
  } catch (sinter::error const& failure) {
    std::puts(failure.what());
    return 1;
  }
}
