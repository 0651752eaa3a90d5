#pragma once

#include <sinter/core/hash_index.hpp>
#include <sinter/io/csv/words.hpp>

#include <string>
#include <vector>

namespace sinter::detail::csv {

/// Finds columns among the names of a header: exactly, else ignoring case and surrounding spaces.
class name_matcher {
 public:
  static constexpr int absent = hash_index::absent;
  static constexpr int ambiguous = -2;

  [[gnu::cold]] explicit name_matcher(std::vector<std::string> const& names)
      : exact_(static_cast<int>(names.size()) + 1), loose_(static_cast<int>(names.size()) + 1) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      for (int* const entry : {&exact_[fingerprint_of(names[i])], &loose_[loose_hash(names[i])]}) {
        *entry = *entry == absent ? static_cast<int>(i) : ambiguous;
      }
    }
  }

  [[gnu::cold]] int find(std::string_view name) {
    int const exact = exact_[fingerprint_of(name)];
    return exact != absent ? exact : loose_[loose_hash(name)];
  }

 private:
  [[gnu::cold]] static fingerprint loose_hash(std::string_view name) {
    std::string folded(name);
    for (char& letter : folded) letter = lower(letter);
    return fingerprint_of(trimmed(folded));
  }

  hash_index exact_;
  hash_index loose_;
};

}  // namespace sinter::detail::csv
