// Every source and target behind a few C functions, for bridge.py.

#include <formats/untyped.hpp>

#include <sinter/io/arrow.hpp>
#include <sinter/io/csv.hpp>
#include <sinter/io/parquet.hpp>
#include <sinter/io/tfrecord.hpp>
#include <sinter/sinter.hpp>

#include <sstream>

namespace {

namespace sn = sinter;

/// bridge.py has the same struct. Lists are separated by line feeds.
struct request {
  /// "stream", "once", "array", "csv", "parquet" or "tfrecord".
  char const* source;
  char const* paths;
  ArrowArrayStream* stream;
  ArrowSchema* schema;
  ArrowArray* array;
  /// A name and a type for each, such as "age" and "float?".
  char const* columns;
  /// "stream", "array", "parquet" or "tfrecord". Arrow comes back in the structs above.
  char const* target;
  char const* target_path;
  std::size_t threads;
  std::size_t most_columns;
  bool drop_null_items;
  bool text_as_binary;
};

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines(1);
  for (char const byte : text)
    byte == '\n' ? void(lines.emplace_back()) : lines.back().push_back(byte);
  return lines;
}

struct erased_source {
  std::function<std::unique_ptr<sn::scan>(std::span<sn::column_spec const>)> open;
};

erased_source erase(auto const& source) {
  return {[source](std::span<sn::column_spec const> wanted) { return source.open(wanted); }};
}

erased_source source_for(request const& asked) {
  std::string_view const kind = asked.source;
  sn::arrow_options const options{.drop_null_items = asked.drop_null_items};
  if (kind == "stream") return erase(sn::from_arrow(asked.stream, options));
  if (kind == "once") return erase(sn::from_arrow_once(asked.stream, options));
  if (kind == "array") return erase(sn::from_arrow(asked.schema, asked.array, options));
  if (kind == "csv") return erase(sn::csv(lines_of(asked.paths)));
  if (kind == "tfrecord") return erase(sn::tfrecord(lines_of(asked.paths)));
  return erase(sn::from_parquet(
      lines_of(asked.paths),
      {.drop_null_items = asked.drop_null_items, .limits = {.columns = asked.most_columns}}));
}

/// A table with a schema that is chosen at run time.
struct owning_table {
  std::vector<std::string> words;
  std::vector<sn::column_spec> columns;
  std::optional<sn::detail::table_data> values;

  [[nodiscard]] sn::detail::table_data const& data() const { return *values; }
};

/// The library's name for a list of times leaves out the unit.
sn::element_type type_named(std::string_view name) {
  if (!name.starts_with("list<")) return support::type_named(name);
  return list_of(support::type_named(name.substr(5, name.size() - 6)));
}

void copy(request const& asked) {
  auto const table = std::make_shared<owning_table>();
  table->words = lines_of(asked.columns);
  for (std::size_t i = 0; i + 1 < table->words.size(); i += 2) {
    std::string_view const type = table->words[i + 1];
    table->columns.push_back(
        {table->words[i], type_named(type.substr(0, type.find('?'))), type.ends_with('?')});
  }
  table->values.emplace(support::read_table(source_for(asked), table->columns, asked.threads));

  std::string_view const kind = asked.target;
  bool const binary = asked.text_as_binary;
  if (kind == "stream") return sn::to_arrow(table, asked.stream, {.text_as_binary = binary});
  if (kind == "array")
    return sn::to_arrow(table, asked.schema, asked.array, {.text_as_binary = binary});
  auto const output = kind == "parquet"
                          ? sn::to_parquet(asked.target_path, {.text_as_binary = binary})
                                .open_writer(table->columns)
                          : sn::to_tfrecord(asked.target_path).open_writer(table->columns);
  sn::detail::write_table(table->data(), *output, {.threads = asked.threads});
}

constexpr auto fare = sn::column<"fare", float>;
constexpr auto seconds = sn::column<"trip_seconds", std::optional<std::int32_t>>;
constexpr auto payment = sn::column<"payment_type", std::string_view>;

/// Two phases, and statistics whose last bits depend on where the chunks are cut.
constexpr auto features = sn::pipeline(
    sn::output<"fare">(sn::scale_to_z_score(fare)),
    sn::output<"seconds">(sn::bucketize<{.buckets = 10}>(sn::scale_to_z_score(seconds))),
    sn::output<"payment">(sn::compute_and_apply_vocabulary(payment)));

char const* outcome_of(auto action) {
  static std::string text;
  try {
    text = "ok " + action();
  } catch (sn::error const& failure) {
    text = failure.what();
  }
  return text.c_str();
}

}  // namespace

// All return "ok " and a result, or the message of the error.

extern "C" char const* copy_columns(request const* asked) {
  return outcome_of([&] {
    copy(*asked);
    return std::string();
  });
}

/// The result is the fitted pipeline's digest. The transformed table comes back in the stream.
extern "C" char const* fit_trips(request const* asked) {
  return outcome_of([&] {
    erased_source const source = source_for(*asked);
    auto const fitted = sn::fit(features, source, {.threads = asked->threads});
    sn::to_arrow(fitted.transform(source, {.threads = asked->threads}), asked->stream);
    return fitted.digest();
  });
}

/// Statistics of the columns "number" and "text", one on each line.
extern "C" char const* describe_columns(request const* asked) {
  return outcome_of([&] {
    constexpr auto number = sn::column<"number", std::optional<double>>;
    constexpr auto words = sn::vocabulary(sn::column<"text", std::optional<std::string_view>>);
    auto const fitted = sn::fit(sn::pipeline(sn::keep(sn::mean(number), sn::var(number), words)),
                                source_for(*asked), {.threads = asked->threads});
    std::ostringstream lines;
    lines.precision(17);
    lines << fitted.value(sn::mean(number)) << '\n' << fitted.value(sn::var(number));
    for (std::size_t id = 0; std::string_view const token : fitted.value(words))
      lines << '\n' << fitted.value(words).counts()[id++] << ' ' << token;
    return lines.str();
  });
}
