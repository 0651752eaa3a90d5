#pragma once

#include <sinter/analyzers/token_list.hpp>
#include <sinter/analyzers/token_literals.hpp>
#include <sinter/core/replacing_file.hpp>
#include <sinter/io/files/signatures.hpp>

#include <charconv>
#include <cmath>
#include <optional>

// tf.Transform's text files of vocabularies: a token on each line, in id order, with no escapes.
// With frequencies, each line starts with a score and one space.

namespace sinter {

struct read_vocabulary_options {
  /// Whether the lines start with scores. It must be given if every line looks as if it does.
  std::optional<bool> store_frequency{};
};

struct write_vocabulary_options {
  /// Start each line with the token's score, or else its count; a reserved token's is -1.
  bool store_frequency = false;
  /// The format has no place for OOV buckets between tokens, where they are after a `refit`. Such a
  /// vocabulary is refused, unless this says that its look-ups have no buckets.
  bool has_no_buckets = false;
};

namespace detail {

/// What tf.Transform's `compute_and_apply_vocabulary` writes for a space, beside frequencies.
inline constexpr std::string_view escaped_space = "__SPACE__";

template <class Number>
std::optional<Number> number_in(std::string_view text) {
  Number value{};
  auto const [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// The lines of a vocabulary file. Each step returns the cause of a failure, or nothing.
class token_lines {
 public:
  explicit token_lines(std::string path) : path_(std::move(path)) {}

  [[gnu::noinline]] std::string read(std::optional<bool> store_frequency) {
    std::string failure = read_bytes();
    if (failure.empty()) failure = split();
    if (failure.empty() && store_frequency.value_or(true)) failure = take_scores(store_frequency);
    return failure;
  }

  [[nodiscard]] std::string at_line(std::size_t index, std::string_view cause) const {
    return join({path_, ", line ", std::to_string(index + 1), ": ", cause});
  }

  [[nodiscard]] std::vector<std::string_view> const& tokens() const { return tokens_; }
  [[nodiscard]] std::vector<double> const& scores() const { return scores_; }
  /// Whether every score is written as a whole number.
  [[nodiscard]] bool has_counts() const { return has_counts_; }

 private:
  std::string read_bytes() {
    file_handle const file(path_, O_RDONLY);
    if (!file.is_open()) return system_failure(path_, "cannot open");
    for (ssize_t got = 1; got != 0; size_ += static_cast<std::size_t>(got)) {
      bytes_.reserve(size_ + 65536, size_);
      got = file.read(bytes_.data<char>() + size_, bytes_.capacity() - size_);
      if (got < 0) return system_failure(path_, "cannot read");
    }
    return {};
  }

  std::string split() {
    std::string_view rest(bytes_.data<char>(), size_);
    if (rest.starts_with("\x1F\x8B"))
      return join({path_, ": the file is gzipped; export it with file_format='text'"});
    if (rest.starts_with("\xFF\xFE") || rest.starts_with("\xFE\xFF"))
      return join({path_, ": the file is UTF-16; save it as UTF-8"});
    if (rest.starts_with(utf8_mark)) rest.remove_prefix(utf8_mark.size());
    rest = rest.substr(0, rest.find_last_not_of("\r\n") + 1);

    char const line_end = rest.find('\n') == std::string_view::npos ? '\r' : '\n';
    while (!rest.empty()) {
      std::string_view line = rest.substr(0, rest.find(line_end));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      if (line.ends_with('\r')) line.remove_suffix(1);
      if (line.empty()) return at_line(tokens_.size(), "the line is empty");
      if (line.find('\r') != std::string_view::npos)
        return at_line(tokens_.size(), "the line holds a carriage return");
      tokens_.push_back(line);
    }
    return {};
  }

  std::string take_scores(std::optional<bool> stated) {
    for (std::string_view const line : tokens_) {
      std::string_view const written = line.substr(0, line.find(' '));
      std::optional<double> const score = number_in<double>(written);
      if (!score || !std::isfinite(*score) || written.size() + 1 >= line.size()) {
        std::size_t const index = std::exchange(scores_, {}).size();
        return stated ? at_line(index, "expected a score, a space and a token") : "";
      }
      has_counts_ = has_counts_ && *score < 0x1p62 && number_in<std::int64_t>(written);
      scores_.push_back(*score);
    }
    if (!stated && !tokens_.empty()) {
      return join({path_,
                   ": every line starts with a number and a space; say with "
                   ".store_frequency whether those are frequencies"});
    }
    for (std::string_view& line : tokens_) line = with_spaces(line.substr(line.find(' ') + 1));
    return {};
  }

  /// Undoes `escaped_space`, in place.
  std::string_view with_spaces(std::string_view token) {
    if (token.find(escaped_space) == std::string_view::npos) return token;
    char* const start = bytes_.data<char>() + (token.data() - bytes_.data<char>());
    char* end = start;
    while (!token.empty()) {
      bool const is_space = token.starts_with(escaped_space);
      *end++ = is_space ? ' ' : token.front();
      token.remove_prefix(is_space ? escaped_space.size() : 1);
    }
    return {start, end};
  }

  std::string path_;
  buffer bytes_;
  std::size_t size_ = 0;
  std::vector<std::string_view> tokens_;
  std::vector<double> scores_;
  bool has_counts_ = true;
};

/// Why a line cannot hold this token so that it is read back, or nothing.
inline std::string_view why_unwritable(std::string_view token, bool starts_file, bool has_score) {
  if (token.empty()) return "is empty";
  if (token.find('\n') != std::string_view::npos || token.find('\r') != std::string_view::npos)
    return "holds a line break";
  if (has_score && token.find(escaped_space) != std::string_view::npos)
    return "holds __SPACE__, which stands for a space beside frequencies";
  for (std::string_view const mark : {utf8_mark, {"\xFF\xFE"}, {"\xFE\xFF"}, {"\x1F\x8B"}}) {
    if (starts_file && token.starts_with(mark)) return "starts as the mark of an encoding does";
  }
  return {};
}

template <class T>
void append_score(token_list<T> const& tokens, std::size_t id, std::string& text) {
  if (id < tokens.reserved_size() || tokens.scores().empty()) {
    text += std::to_string(id < tokens.reserved_size() ? -1 : tokens.counts()[id]);
  } else {
    char digits[32];
    std::string_view const score(
        digits, std::to_chars(digits, digits + sizeof digits, tokens.scores()[id]).ptr);
    text += score;
    if (score.find_first_of(".e") == std::string_view::npos) text += ".0";
  }
  text += ' ';
}

}  // namespace detail

/// Reads a vocabulary file, or says why not. Each token's id is its line, from 0.
template <class T = std::string_view>
  requires integer<T> || std::same_as<T, std::string_view>
[[nodiscard]] result<token_list<T>> try_read_vocabulary(
    std::string const& path, read_vocabulary_options const& options = {}) {
  detail::token_lines lines(path);
  if (std::string failure = lines.read(options.store_frequency); !failure.empty())
    return {std::nullopt, std::move(failure)};
  auto const& texts = lines.tokens();
  auto const& scores = lines.scores();
  if (texts.size() > token_list<T>::most_tokens)
    return {std::nullopt, join({path, ": there are more than 2^30 tokens"})};
  for (std::size_t id = 0; integer<T> && id < texts.size(); ++id) {
    if (!detail::number_in<std::conditional_t<integer<T>, T, int>>(texts[id])) {
      return {std::nullopt,
              lines.at_line(id, join({detail::quoted_token(texts[id]), " is not a valid ",
                                      name_of(element_type_of<T>)}))};
    }
  }

  detail::token_list_shape shape{texts.size(), 0, !scores.empty() && !lines.has_counts()};
  while (shape.reserved < scores.size() && scores[shape.reserved] == -1) ++shape.reserved;
  token_list<T> tokens(shape, [&](std::size_t id) {
    detail::scored_token<T> entry{};
    if constexpr (integer<T>) {
      entry.token = *detail::number_in<T>(texts[id]);
    } else {
      entry.token = texts[id];
    }
    if (id >= shape.reserved && id < scores.size()) entry.score = scores[id];
    if (!shape.has_scores) entry.count = static_cast<std::int64_t>(std::max(entry.score, 0.0));
    return entry;
  });
  if (std::size_t const id = tokens.first_repeat(); id != tokens.size()) {
    return {std::nullopt,
            lines.at_line(id, join({detail::quoted_token(tokens[id]), " is on a later line too"}))};
  }
  return result<token_list<T>>(std::move(tokens));
}

/// `try_read_vocabulary`, but a failure is thrown.
template <class T = std::string_view>
[[nodiscard]] token_list<T> read_vocabulary(std::string const& path,
                                            read_vocabulary_options const& options = {}) {
  return *try_read_vocabulary<T>(path, options);
}

/// Writes a file that TensorFlow reads with the same ids. A token that the format cannot hold is an
/// error, and then an older file of that name is left whole.
template <class T>
void write_vocabulary(token_list<T> const& tokens, std::string const& path,
                      write_vocabulary_options const& options = {}) {
  if (tokens.size() != tokens.original_size() && !options.has_no_buckets) {
    fail({path,
          ": cannot write: refit has appended tokens, whose ids come after any OOV buckets, and "
          "this format would put them before; set .has_no_buckets if no look-up has any"});
  }
  detail::replacing_file file(path);
  std::string text;
  for (std::size_t id = 0; id < tokens.size(); ++id) {
    detail::digit_space digits;
    std::string_view const token = detail::spelt(tokens[id], digits);
    std::string_view const cause =
        detail::why_unwritable(token, id == 0 && !options.store_frequency, options.store_frequency);
    if (!cause.empty())
      fail({path, ": cannot write: the token with id ", std::to_string(id), " ", cause});
    if (options.store_frequency) detail::append_score(tokens, id, text);
    text += token;
    text += '\n';
    if (text.size() < 65536) continue;
    file.write(text);
    text.clear();
  }
  file.write(text);
  file.commit();
}

}  // namespace sinter
