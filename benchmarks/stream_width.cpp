// `bench_stream_width COUNT FOLDER [PART OF A NAME]`: every source and stage of streams, each
// beside a plain loop with the same meaning. Making the stream is timed too. Those that read or
// make rows are in formats.cpp.

#include "support/batches.hpp"

#include <glob.h>

#include <condition_variable>
#include <deque>
#include <fstream>
#include <map>
#include <mutex>
#include <random>
#include <thread>
#include <unordered_set>

namespace bench {
namespace {

using numbers = std::vector<int64_t>;
using purpose = st::detail::purpose;

/// The same for both sides, and new in each run.
struct setting {
  int64_t count;
  std::string folder;
  std::string wanted;
  int64_t seed = std::random_device{}();

  [[nodiscard]] auto value() const {
    return [seed = seed](int64_t i) { return scramble(i + seed); };
  }
  [[nodiscard]] auto values(int64_t size) const { return st::range(size) | st::map(value()); }
  [[nodiscard]] auto values() const { return values(count); }

  /// Both give a digest.
  void compare(std::string const& name, auto streams, auto loop) const {
    if (name.find(wanted) == std::string::npos) return;
    race(name, {digesting("sinter", streams), digesting("loop", loop)},
         count > 100'000 ? 0.15 : 0.03);
  }

  /// `make()` gives the stream, and `loop(count, value, add)` adds the same elements.
  template <class Make, class Loop>
  void stage(std::string const& name, Make make, Loop loop) const {
    using element = typename decltype(make())::element;
    compare(
        name, [=] { return consume_all(make() | st::batch(batch_size)); },
        [=, size = count, each = value()] {
          return in_batches<element>([&](auto add) { loop(size, each, add); });
        });
  }
};

constexpr auto every_value = [](int64_t count, auto value, auto add) {
  for (int64_t i = 0; i < count; ++i) add(value(i));
};

void sources(setting const& with) {
  with.stage("range, map, batch", [&] { return with.values(); }, every_value);
  with.stage(
      "counter, take", [&] { return st::counter() | st::map(with.value()) | st::take(with.count); },
      every_value);
  auto const generate = [i = int64_t{0}, count = with.count, value = with.value()]() mutable {
    return i < count ? std::optional(value(i++)) : std::nullopt;
  };
  with.stage("from_generator", [&] { return st::from_generator(generate); }, every_value);

  numbers const stored = with.values() | st::to_vector();
  auto const stored_values = [&](int64_t /*count*/, auto /*value*/, auto add) {
    for (int64_t const each : stored) add(scramble(each));
  };
  with.stage(
      "from_range", [&] { return st::from_range(stored) | st::map(scramble); }, stored_values);
  auto const cached = with.values() | st::cache();
  with.stage("cache, replaying", [&] { return cached | st::map(scramble); }, stored_values);
  with.stage(
      "cache, filling", [&] { return with.values() | st::cache(); },
      [](int64_t count, auto value, auto add) {
        numbers kept;
        for (int64_t i = 0; i < count; ++i) add(kept.emplace_back(value(i)));
      });
}

void ends(setting const& with) {
  auto const fold = [](std::uint64_t all, int64_t each) { return all * 3 + weight_of(each); };
  auto const folded = [=, count = with.count, value = with.value()] {
    std::uint64_t all = 0;
    for (int64_t i = 0; i < count; ++i) all = fold(all, value(i));
    return all;
  };
  with.compare(
      "reduce", [&] { return with.values() | st::reduce(std::uint64_t{0}, fold); }, folded);
  auto const iterate = [&] {
    std::uint64_t all = 0;
    for (int64_t const each : with.values()) all = fold(all, each);
    return all;
  };
  with.compare("a for loop over elements", iterate, folded);
  with.compare(
      "to_vector", [&] { return consume<int64_t>(0, with.values() | st::to_vector()); },
      [count = with.count, value = with.value()] {
        numbers all;
        all.reserve(static_cast<std::size_t>(count));
        for (int64_t i = 0; i < count; ++i) all.push_back(value(i));
        return consume<int64_t>(0, all);
      });
}

void selecting_stages(setting const& with) {
  auto const is_kept = [](int64_t x) { return x % 16 != 0; };
  with.stage(
      "filter", [&] { return with.values() | st::filter(is_kept); },
      [=](int64_t count, auto value, auto add) {
        for (int64_t i = 0; i < count; ++i) {
          if (is_kept(value(i))) add(value(i));
        }
      });
  with.stage(
      "take_while",
      [&] { return with.values() | st::take_while([](int64_t x) { return x != 7; }); },
      [](int64_t count, auto value, auto add) {
        for (int64_t i = 0; i < count && value(i) != 7; ++i) add(value(i));
      });
  with.stage(
      "skip", [&] { return with.values() | st::skip(10); },
      [](int64_t count, auto value, auto add) {
        for (int64_t i = 10; i < count; ++i) add(value(i));
      });
  // The loop counts positions too, since a stream cannot know that computing the others is idle.
  with.stage(
      "shard", [&] { return with.values() | st::shard(4, 1); },
      [](int64_t count, auto value, auto add) {
        int64_t const volatile shards = 4;
        for (int64_t i = 0, wait = 1, step = shards; i < count; ++i) {
          if (wait-- != 0) continue;
          wait = step - 1;
          add(value(i));
        }
      });
  with.stage(
      "split", [&] { return st::split(with.values(), 0.2).train; },
      [](int64_t count, auto value, auto add) {
        for (int64_t i = 0; i < count; ++i) {
          if (st::detail::draws_for(purpose::split, 0, 0, weight_of(i)).uniform() >= 0.2)
            add(value(i));
        }
      });
  with.stage(
      "unique", [&] { return with.values() | st::unique([](int64_t x) { return x % 4096; }); },
      [](int64_t count, auto value, auto add) {
        std::unordered_set<int64_t> seen;
        for (int64_t i = 0; i < count; ++i) {
          if (seen.insert(value(i) % 4096).second) add(value(i));
        }
      });

  auto const fragile = [](int64_t x) { return x % 100'000 == 0 ? throw std::range_error("") : x; };
  with.stage(
      "ignore_errors",
      [&] { return with.values() | st::map(fragile) | st::ignore_errors(st::error_log()); },
      [=](int64_t count, auto value, auto add) {
        for (int64_t i = 0; i < count; ++i) {
          try {
            add(fragile(value(i)));
          } catch (std::exception const&) {  // NOLINT(bugprone-empty-catch): that is the point
          }
        }
      });
}

void combining_stages(setting const& with) {
  auto const with_index = [](int64_t count, auto value, auto add) {
    for (int64_t i = 0; i < count; ++i) add(value(i) ^ i);
  };
  auto const both = st::map(std::bit_xor<int64_t>{});
  with.stage("zip", [&] { return st::zip(with.values(), st::counter()) | both; }, with_index);
  with.stage("enumerate", [&] { return with.values() | st::enumerate() | both; }, with_index);
  auto const jitter = [](int64_t x, st::random_draws random) {
    return x ^ int64_t(random.below(9));
  };
  with.stage(
      "with_random", [&] { return with.values() | st::with_random() | st::map(jitter); },
      [=](int64_t count, auto value, auto add) {
        for (int64_t i = 0; i < count; ++i)
          add(jitter(value(i), st::detail::draws_for(purpose::element, 0, 0, weight_of(i))));
      });

  auto const half = [&] { return with.values(with.count / 2); };
  auto const twice = [](int64_t count, auto value, auto add) {
    for (int round = 0; round < 2; ++round) every_value(count / 2, value, add);
  };
  with.stage("concatenate", [&] { return st::concatenate(half(), half()); }, twice);
  with.stage("repeat", [&] { return half() | st::repeat(2); }, twice);
  with.stage(
      "sample_from", [&] { return st::sample_from({.stop_on_empty = true}, half(), half()); },
      [](int64_t count, auto value, auto add) {
        auto random = st::detail::draws_for(purpose::sample, 0, 0);
        for (int64_t next[2] = {};;) {
          int64_t& chosen = next[random.below(2)];
          if (chosen == count / 2) return;
          add(value(chosen++));
        }
      });

  auto const hundred = [value = with.value()](int64_t i) {
    return st::range(i, i + 100) | st::map(value);
  };
  with.stage(
      "flat_map", [&] { return st::range(0, with.count, 100) | st::flat_map(hundred); },
      every_value);
  with.stage(
      "interleave", [&] { return st::range(0, with.count, 100) | st::interleave(hundred, 5); },
      [](int64_t count, auto value, auto add) {
        std::vector<std::pair<int64_t, int64_t>> open(5);
        for (int64_t next = 0, active = 0; next < count || active != 0;) {
          for (auto& [at, end] : open) {
            if (at == end && next == count) continue;
            if (at == end)
              std::tie(at, end, next, active) =
                  std::tuple(next, next + 100, next + 100, active + 1);
            add(value(at++));
            active -= at == end ? 1 : 0;
          }
        }
      });
  with.stage(
      "scan",
      [&] {
        return with.values() |
               st::scan(int64_t{0}, [](int64_t all, int64_t x) { return std::pair(all ^ x, all); });
      },
      [](int64_t count, auto value, auto add) {
        for (int64_t i = 0, all = 0; i < count; ++i) add(std::exchange(all, all ^ value(i)));
      });
}

/// A thread that makes batches, and hands them over through a queue of two.
template <class Fill>
std::uint64_t prefetch_by_hand(Fill fill) {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<numbers> ready;
  std::jthread const maker([&] {
    for (bool more = true; more;) {
      numbers batch = fill();
      more = !batch.empty();
      std::unique_lock lock(mutex);
      changed.wait(lock, [&] { return ready.size() < 2; });
      ready.push_back(std::move(batch));
      changed.notify_one();
    }
  });
  for (std::uint64_t digest = 0;;) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return !ready.empty(); });
    numbers const batch = std::move(ready.front());
    ready.pop_front();
    changed.notify_one();
    lock.unlock();
    if (batch.empty()) return digest;
    digest = consume<int64_t>(digest, batch);
  }
}

void batch_stages(setting const& with) {
  with.stage(
      "batch, unbatch", [&] { return with.values() | st::batch(100) | st::unbatch(); },
      [](int64_t count, auto value, auto add) {
        for (int64_t first = 0; first < count; first += 100) {
          numbers batch(100);
          for (int64_t i = first; int64_t& each : batch) each = value(i++);
          for (int64_t const each : batch) add(each);
        }
      });
  with.compare(
      "prefetch", [&] { return consume_all(with.values() | st::batch(1000) | st::prefetch(2)); },
      [count = with.count, value = with.value()] {
        return prefetch_by_hand([=, i = int64_t{0}]() mutable {
          numbers batch(i < count ? 1000 : 0);
          for (int64_t& each : batch) each = value(i++);
          return batch;
        });
      });
}

/// Stages that hold elements, which are numbers or long strings that `make` gives.
template <class Make>
void holding_stages(setting const& with, std::string const& kind, Make make) {
  using element = decltype(make(0));
  using elements = std::vector<element>;
  auto const made = [&] { return with.values() | st::map(make); };
  with.stage(
      "shuffle" + kind, [&] { return made() | st::shuffle(500); },
      [=](int64_t count, auto value, auto add) {
        auto random = st::detail::draws_for(purpose::shuffle, 0, 0);
        elements buffer;
        for (int64_t i = 0; i < count || !buffer.empty();) {
          while (i < count && buffer.size() < 500) buffer.push_back(make(value(i++)));
          std::swap(buffer[random.below(buffer.size())], buffer.back());
          add(std::move(buffer.back()));
          buffer.pop_back();
        }
      });
  with.compare(
      "window" + kind,
      [&] { return consume_all(made() | st::window(20, {.shift = 10, .drop_remainder = true})); },
      [=, count = with.count, value = with.value()] {
        std::uint64_t digest = 0;
        elements recent;
        for (int64_t i = 0; i < count; ++i) {
          recent.push_back(make(value(i)));
          if (recent.size() < 20) continue;
          digest = consume<element>(digest, elements(recent));
          recent.erase(recent.begin(), recent.begin() + 10);
        }
        return digest;
      });
  auto const key = [](element const& each) { return weight_of(each) % 8; };
  auto const group = [](std::uint64_t /*key*/, elements&& items) { return std::move(items); };
  with.compare(
      "group_by_window" + kind,
      [&] { return consume_all(made() | st::group_by_window(key, 64) | st::map(group)); },
      [=, count = with.count, value = with.value()] {
        std::uint64_t digest = 0;
        std::map<std::uint64_t, elements> open;
        for (int64_t i = 0; i < count; ++i) {
          element each = make(value(i));
          elements& items = open[key(each)];
          items.push_back(std::move(each));
          if (items.size() == 64) digest = consume<element>(digest, std::exchange(items, {}));
        }
        for (auto const& rest : open) {
          if (!rest.second.empty()) digest = consume<element>(digest, rest.second);
        }
        return digest;
      });
}

std::uint64_t consume_rows(std::uint64_t digest, std::vector<numbers> const& batch) {
  for (numbers const& row : batch) digest = consume<int64_t>(digest, row);
  return digest;
}

/// `boundaries` may be empty.
std::uint64_t pad_by_hand(setting const& with, auto row_of, numbers const& boundaries) {
  std::uint64_t digest = 0;
  auto const flush = [&](std::vector<numbers>& batch) {
    std::size_t longest = 0;
    for (numbers const& row : batch) longest = std::max(longest, row.size());
    for (numbers& row : batch) row.resize(longest);
    digest = consume_rows(digest, batch);
    batch.clear();
  };
  std::vector<std::vector<numbers>> open(boundaries.size() + 1);
  for (int64_t i = 0; i < with.count; ++i) {
    numbers row = row_of(with.value()(i));
    auto& batch = *(open.begin() +
                    (std::ranges::upper_bound(boundaries, std::ssize(row)) - boundaries.begin()));
    batch.push_back(std::move(row));
    if (batch.size() == 32) flush(batch);
  }
  std::ranges::for_each(open, flush);
  return digest;
}

void padding_stages(setting const& with) {
  auto const row_of = [](int64_t x) { return numbers(weight_of(x) % 40, x); };
  auto const rows = with.values() | st::map(row_of);
  auto const all = st::reduce(std::uint64_t{0}, &consume_rows);
  with.compare(
      "padded_batch", [&] { return rows | st::padded_batch(32) | all; },
      [&] { return pad_by_hand(with, row_of, {}); });
  auto const length = [](numbers const& row) { return row.size(); };
  with.compare(
      "bucket_by_sequence_length",
      [&] { return rows | st::bucket_by_sequence_length(length, {10, 25}, {32, 32, 32}) | all; },
      [&] { return pad_by_hand(with, row_of, {10, 25}); });
}

void file_sources(setting const& with, std::string const& kind, std::size_t length) {
  std::string const path = with.folder + "/lines";
  {
    std::ofstream file(path);
    for (int64_t const each : with.values())
      file << std::to_string(each).append(length, 'x').substr(0, length - 1) << '\n';
  }
  with.stage(
      "text_lines" + kind, [&] { return st::text_lines(path); },
      [&](int64_t /*count*/, auto /*value*/, auto add) {
        std::ifstream file(path);
        for (std::string line; std::getline(file, line);) add(line);
      });
  with.stage(
      "fixed_length_records" + kind,
      [&] { return st::fixed_length_records(path, static_cast<int64_t>(length)); },
      [&](int64_t /*count*/, auto /*value*/, auto add) {
        std::ifstream file(path);
        for (std::string record(length, 0); file.read(record.data(), std::ssize(record));)
          add(record);
      });
}

void listing(setting const& with) {
  for (int64_t i = 0; i < std::min<int64_t>(with.count, 20'000); ++i)
    std::ofstream(with.folder + "/part-" + std::to_string(with.value()(i))).put('\n');
  std::string const pattern = with.folder + "/part-*";
  with.stage(
      "list_files, of at most 20,000", [&] { return st::list_files(pattern); },
      [&](int64_t /*count*/, auto /*value*/, auto add) {
        glob_t found{};
        ::glob(pattern.c_str(), GLOB_MARK, nullptr, &found);
        for (std::string path : std::span(found.gl_pathv, found.gl_pathc)) {
          if (!path.ends_with('/')) add(std::move(path));
        }
        ::globfree(&found);
      });
}

void race_all(setting const& with) {
  for (auto* const group :
       {sources, ends, selecting_stages, combining_stages, batch_stages, listing})
    group(with);
  holding_stages(with, "", [](int64_t x) { return x; });

  // Each of these elements takes an allocation, so a tenth as many is the large size.
  setting fewer = with;
  fewer.count = std::max<int64_t>(with.count / 10, 1000);
  holding_stages(fewer, ", long strings", [](int64_t x) {
    return std::string(40 + weight_of(x) % 200, static_cast<char>('a' + x % 26));
  });
  padding_stages(fewer);
  file_sources(fewer, "", 12);
  file_sources(fewer, ", long strings", 200);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  bench::race_all({std::stoll(argv[1]), argv[2], argc > 3 ? argv[3] : ""});
}
