// census.cpp without sinter: threads, checked parsing and the same results, but no quoted fields.

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <future>
#include <stdexcept>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

namespace {

constexpr std::array<std::size_t, 5> number_fields{0, 4, 10, 11, 12};
constexpr std::array<std::size_t, 8> category_fields{1, 3, 5, 6, 7, 8, 9, 13};

struct record {
  std::array<float, 5> numbers;
  std::array<std::string_view, 8> categories;
};

struct moments {
  double count = 0;
  double mean = 0;
  double squares = 0;

  void merge(moments const& other) {
    if (other.count == 0) return;
    double const distance = other.mean - mean;
    count += other.count;
    mean += distance * other.count / count;
    squares += other.squares + distance * (other.mean - mean) * other.count;
  }
};

struct statistics {
  std::array<moments, 5> numbers;
  std::array<std::unordered_map<std::string, std::int64_t>, 8> tokens;
};

struct outputs {
  std::array<std::vector<float>, 5> numbers;
  std::array<std::vector<std::int32_t>, 8> ids;
};

record parse(std::string_view line) {
  std::vector<std::string_view> fields;
  for (std::size_t start = 0; start <= line.size();) {
    std::size_t const end = std::min(line.find(',', start), line.size());
    start = std::min(line.find_first_not_of(' ', start), end);
    fields.push_back(line.substr(start, end - start));
    start = end + 1;
  }
  if (fields.size() != 15) throw std::runtime_error("expected 15 fields in " + std::string(line));

  record row{};
  for (std::size_t i = 0; i < number_fields.size(); ++i) {
    std::string_view const field = fields[number_fields[i]];
    char const* const end = field.data() + field.size();
    if (field.empty() || fast_float::from_chars(field.data(), end, row.numbers[i]).ptr != end) {
      throw std::runtime_error("not a number: " + std::string(field));
    }
  }
  for (std::size_t i = 0; i < category_fields.size(); ++i)
    row.categories[i] = fields[category_fields[i]];
  return row;
}

/// One `Part` for each thread, from `visit(part, record)` on its share of the lines.
template <class Part, class Visit>
std::vector<Part> scan(std::filesystem::path const& path, Visit visit) {
  std::string text(std::filesystem::file_size(path), '\0');
  std::ifstream(path, std::ios::binary)
      .read(text.data(), static_cast<std::streamsize>(text.size()));
  std::size_t const share = text.size() / std::max(1U, std::thread::hardware_concurrency());

  std::vector<std::future<Part>> running;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view const mine =
        rest.substr(0, std::min(rest.find('\n', share), rest.size() - 1) + 1);
    rest.remove_prefix(mine.size());
    running.push_back(std::async(std::launch::async, [=] {
      Part part;
      for (std::size_t start = 0; start < mine.size();) {
        std::size_t const end = std::min(mine.find('\n', start), mine.size());
        if (end != start) visit(part, parse(mine.substr(start, end - start)));
        start = end + 1;
      }
      return part;
    }));
  }
  std::vector<Part> parts;
  parts.reserve(running.size());
  for (auto& each : running) parts.push_back(each.get());
  return parts;
}

/// The tokens map to their ids.
statistics fit(std::filesystem::path const& path) {
  statistics total;
  auto const add = [](statistics& part, record const& row) {
    for (std::size_t i = 0; i < 5; ++i) part.numbers[i].merge({1, row.numbers[i], 0});
    for (std::size_t i = 0; i < 8; ++i) ++part.tokens[i][std::string(row.categories[i])];
  };
  for (statistics const& part : scan<statistics>(path, add)) {
    for (std::size_t i = 0; i < 5; ++i) total.numbers[i].merge(part.numbers[i]);
    for (std::size_t i = 0; i < 8; ++i) {
      for (auto const& [token, count] : part.tokens[i]) total.tokens[i][token] += count;
    }
  }
  for (auto& counts : total.tokens) {
    std::vector<std::pair<std::int64_t, std::string>> ranked;
    ranked.reserve(counts.size());
    for (auto const& [token, count] : counts) ranked.emplace_back(count, token);
    std::sort(ranked.begin(), ranked.end(), std::greater{});
    for (std::size_t id = 0; id < ranked.size(); ++id)
      counts[ranked[id].second] = static_cast<std::int64_t>(id);
  }
  return total;
}

outputs transform(statistics const& fitted, std::filesystem::path const& path) {
  auto const apply = [&](outputs& part, record const& row) {
    for (std::size_t i = 0; i < 5; ++i) {
      moments const& column = fitted.numbers[i];
      part.numbers[i].push_back(static_cast<float>((row.numbers[i] - column.mean) /
                                                   std::sqrt(column.squares / column.count)));
    }
    for (std::size_t i = 0; i < 8; ++i) {
      auto const found = fitted.tokens[i].find(std::string(row.categories[i]));
      part.ids[i].push_back(
          found == fitted.tokens[i].end() ? -1 : static_cast<std::int32_t>(found->second));
    }
  };
  outputs all;
  for (outputs const& part : scan<outputs>(path, apply)) {
    for (std::size_t i = 0; i < 5; ++i)
      all.numbers[i].insert(all.numbers[i].end(), part.numbers[i].begin(), part.numbers[i].end());
    for (std::size_t i = 0; i < 8; ++i)
      all.ids[i].insert(all.ids[i].end(), part.ids[i].begin(), part.ids[i].end());
  }
  return all;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  outputs const table = transform(fit(argv[1]), argv[2]);
  std::printf("%zu %.4f %d\n", table.numbers[0].size(), table.numbers[0][0], table.ids[0][0]);
}
