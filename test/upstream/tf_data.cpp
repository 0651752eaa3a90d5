// sinter's side of tf_data.py: `tf_data NAME FILE PARAMETERS...` prints the elements of one stream,
// then its cardinality in tf.data's notation.

#include "../stream/written.hpp"

#include <sinter/stream.hpp>

#include <cstdint>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace st = sinter::stream;
using std::int64_t;
using numbers = std::vector<int64_t>;

namespace {

template <class Stream>
void print(Stream const& source) {
  st::cardinality const size = source.cardinality();
  std::string out;
  try {
    int64_t count = 0;
    for (auto const& element : source) {
      stream_test::write(out, element);
      out += ' ';
      ++count;
    }
    if (size.is_finite() && size != count) out += "wrong-cardinality";
  } catch (sinter::error const&) {
    out += 'E';
  }
  std::string const not_finite = size == st::infinite ? "-1" : "-2";
  std::cout << out << '\n'
            << (size.is_finite() ? std::to_string(size.count()) : not_finite) << '\n';
}

auto failing_at(int64_t bad) {
  return [bad](int64_t x) {
    if (x == bad) sinter::fail({"bad element"});
    return x;
  };
}

auto failing(int64_t count, int64_t bad) { return st::range(count) | st::map(failing_at(bad)); }
numbers copies(int64_t x) {
  numbers all(static_cast<std::size_t>(x * 7 % 5), x);
  return all;
}
auto counting(int64_t x) { return st::range(10 * x, 10 * x + x * 7 % 5); }
std::string in_quotes(std::string const& text) { return "'" + text + "'"; }

using pipelines = std::map<std::string, std::function<void()>>;

pipelines simple_stages(numbers const& p) {
  auto const square = [](int64_t x) { return x * x; };
  return {
      {"range", [&] { print(st::range(p[0], p[1], p[2])); }},
      {"counter", [&] { print(st::counter(p[0], p[1]) | st::take(p[2])); }},
      {"map_filter_batch",
       [&] {
         print(st::range(p[0]) | st::map([](int64_t x) { return 3 * x + 1; }) |
               st::filter([&](int64_t x) { return x % p[1] != 0; }) |
               st::batch(p[2], {.drop_remainder = p[3] == 1}));
       }},
      {"parallel_map_batch_prefetch",
       [&p, square] {
         print(st::range(p[0]) | st::map(square, {.threads = p[1]}) |
               st::batch(p[2], {.drop_remainder = p[3] == 1}) | st::prefetch(p[4]));
       }},
      {"skip_take", [&] { print(st::range(p[0]) | st::skip(p[1]) | st::take(p[2])); }},
      {"shard", [&] { print(st::range(p[0]) | st::shard(p[1], p[2])); }},
      {"take_while",
       [&] { print(st::range(p[0]) | st::take_while([&](int64_t x) { return x < p[1]; })); }},
      {"repeat_batch",
       [&] { print(st::range(p[0]) | st::repeat(p[1]) | st::batch(p[2]) | st::take(9)); }},
      {"batch_unbatch", [&] { print(st::range(p[0]) | st::batch(p[1]) | st::unbatch()); }},
      {"zip_enumerate",
       [&] { print(st::zip(st::range(p[0]), st::range(p[1]) | st::enumerate(p[2]))); }},
      {"concatenate", [&] { print(st::concatenate(st::range(p[0]), st::range(p[1]))); }},
      {"sample_from_one",
       [&] {
         double const second = p[2] == 1 ? 1 : 0;
         print(st::sample_from({.weights = {1 - second, second}}, st::range(p[0]),
                               st::range(-p[1], 0)));
       }},
  };
}

pipelines holding_stages(numbers const& p) {
  auto const residue = [&](int64_t x) { return x * x % p[1]; };
  return {
      {"flat_map", [&] { print(st::range(p[0]) | st::flat_map(counting)); }},
      {"interleave",
       [&] { print(st::range(p[0]) | st::interleave(counting, p[1], {.block_length = p[2]})); }},
      {"window",
       [&] {
         print(st::range(p[0]) |
               st::window(p[1], {.shift = p[2], .stride = p[3], .drop_remainder = p[4] == 1}));
       }},
      {"group_by_window",
       [&p, residue] {
         auto const whole = [&](int64_t, numbers const& window) {
           return st::from_range(window) | st::batch(p[2]);
         };
         print(st::range(p[0]) | st::group_by_window(residue, whole, p[2]));
       }},
      {"padded_batch",
       [&] {
         st::padding_options const options{.length = p[2] == 0 ? 0 : p[2] + 3,
                                           .drop_remainder = p[3] == 1};
         print(st::range(p[0]) | st::map(copies) | st::padded_batch(p[1], options, -1));
       }},
      {"bucket_by_sequence_length",
       [&] {
         print(st::range(p[0]) | st::map(copies) |
               st::bucket_by_sequence_length(std::ranges::size, {p[1], p[1] + p[2]},
                                             {p[3], p[3] + 1, 2}, {.drop_remainder = p[4] == 1}));
       }},
      {"unique", [&p, residue] { print(st::range(p[0]) | st::map(residue) | st::unique()); }},
      {"scan",
       [&] {
         print(st::range(p[0]) |
               st::scan(p[1], [](int64_t s, int64_t x) { return std::pair(s + x, s * x); }));
       }},
      {"reduce",
       [&] {
         print(st::from_range(
             {st::range(p[0]) | st::reduce(p[1], [](int64_t s, int64_t x) { return 2 * s + x; })}));
       }},
      {"cache_repeat", [&] { print(st::range(p[0]) | st::cache() | st::repeat(p[1])); }},
      {"shuffle_repeat",
       [&] {
         print(st::range(p[0]) | st::shuffle(p[1], static_cast<std::uint64_t>(p[2])) |
               st::repeat(2));
       }},
  };
}

pipelines failures(numbers const& p) {
  auto const ignore = [] { return st::ignore_errors({}); };
  return {
      {"failure_batch", [&] { print(failing(p[0], p[1]) | st::batch(p[2])); }},
      {"failure_threads",
       [&] {
         print(st::range(p[0]) | st::map(failing_at(p[1]), {.threads = p[2]}) | st::prefetch(3));
       }},
      {"ignore_batch", [&p, ignore] { print(failing(p[0], p[1]) | ignore() | st::batch(p[2])); }},
      {"zip_ignore",
       [&p, ignore] { print(st::zip(failing(p[0], p[1]), st::range(p[2])) | ignore()); }},
      {"batch_ignore", [=] { print(failing(6, 1) | st::batch(3) | ignore()); }},
      {"take_ignore", [=] { print(failing(6, 1) | st::take(3) | ignore()); }},
      {"skip_ignore", [=] { print(failing(6, 1) | st::skip(3) | ignore()); }},
      {"shard_ignore", [=] { print(failing(6, 1) | st::shard(2, 0) | ignore()); }},
  };
}

pipelines files(numbers const& p, std::string const& path) {
  return {
      {"text_lines", [&] { print(st::text_lines({path, path}) | st::map(in_quotes)); }},
      {"fixed_length_records",
       [&] {
         print(st::fixed_length_records({path, path}, p[1],
                                        {.header_bytes = p[2], .footer_bytes = p[3]}) |
               st::map(in_quotes));
       }},
  };
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> const arguments(argv, argv + argc);
  numbers parameters;
  for (std::size_t i = 3; i < arguments.size(); ++i) parameters.push_back(std::stoll(arguments[i]));

  pipelines all = simple_stages(parameters);
  all.merge(holding_stages(parameters));
  all.merge(failures(parameters));
  all.merge(files(parameters, arguments.at(2)));
  try {
    all.at(arguments.at(1))();
  } catch (sinter::error const&) {
    std::cout << "refused\n0\n";
  }
}
