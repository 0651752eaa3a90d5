#pragma once

#include <sinter/analyzers/token_list.hpp>
#include <sinter/analyzers/token_literals.hpp>
#include <sinter/core/limits.hpp>
#include <sinter/core/replacing_file.hpp>
#include <sinter/io/arrow/utf8.hpp>
#include <sinter/io/files/file_finder.hpp>
#include <sinter/io/files/file_reader.hpp>

#include <charconv>
#include <cmath>
#include <optional>

// tf.Transform's text files of vocabularies: a token on each line, in id order, with no escapes.
// With frequencies, each line starts with a score and one space.

namespace sinter {

struct read_vocabulary_options {
  /// Whether the lines start with scores. It must be given if every line looks as if it does.
  std::optional<bool> store_frequency{};
  /// A name that iconv knows, such as "windows-1252" or "UTF-16"; or "bytes" for tokens that are
  /// taken as they are. Empty means UTF-8.
  std::string encoding{};
  /// Whether to drop spaces and tabs at the ends of lines. It must be given if every line has some.
  std::optional<bool> trim{};
  /// `vocabulary_bytes` applies.
  sinter::limits limits{};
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

/// The lines of a vocabulary's files. Each step returns the cause of a failure, or nothing.
class token_lines {
 public:
  explicit token_lines(std::string const& path) : path_(path), files_(path) {}

  [[gnu::noinline]] std::string read(read_vocabulary_options const& options) {
    std::string failure = files_.failure();
    // All are read before any is split, since the bytes move as they grow.
    for (std::size_t i = 0; i < ends_.size() && failure.empty(); ++i)
      failure = read_bytes(i, options);
    for (std::size_t i = 0; i < ends_.size() && failure.empty(); ++i) failure = split(i, options);
    if (failure.empty() && !options.trim) failure = refuse_padding();
    if (failure.empty() && options.store_frequency.value_or(true))
      failure = take_scores(options.store_frequency);
    return failure;
  }

  [[nodiscard]] std::string at_line(std::size_t index, std::string_view cause) const {
    std::size_t file = 0;
    while (ends_[file].token <= index) ++file;
    std::size_t const line = index - (file == 0 ? 0 : ends_[file - 1].token) + 1;
    return join({files_.paths()[file], ", line ", std::to_string(line), ": ", cause});
  }

  [[nodiscard]] std::vector<std::string_view> const& tokens() const { return tokens_; }
  [[nodiscard]] std::vector<double> const& scores() const { return scores_; }
  /// Whether every score is written as a whole number.
  [[nodiscard]] bool has_counts() const { return has_counts_; }

 private:
  static constexpr std::string_view blanks = " \t";

  struct file_end {
    std::size_t byte = 0;
    /// Until the file has been split, it has all the tokens that follow.
    std::size_t token = ~std::size_t{0};
  };

  struct scored_line {
    std::string_view score;
    std::string_view token;
  };

  std::string read_bytes(std::size_t index, read_vocabulary_options const& options) {
    constexpr std::size_t step = 65536;
    file_reader file(files_.paths()[index]);
    file.start({.name = "text", .encoding = options.encoding});
    for (std::size_t got = 1; got != 0; bytes_.resize(bytes_.size() + got)) {
      if (bytes_.size() > options.limits.vocabulary_bytes) {
        return join({path_, ": the text is longer than ",
                     std::to_string(options.limits.vocabulary_bytes),
                     " bytes; raise .limits.vocabulary_bytes if that is right"});
      }
      got = file.read_some(bytes_.room(step), step);
    }
    ends_[index].byte = bytes_.size();
    return file.failure();
  }

  /// Unless `drops_spaces`, a line of spaces is a token.
  static std::string_view without_last_blank_lines(std::string_view text, bool drops_spaces) {
    std::size_t const last = text.find_last_not_of(drops_spaces ? " \t\r\n" : "\r\n");
    if (last == std::string_view::npos) return {};
    return text.substr(0, text.find_first_of("\r\n", last));
  }

  std::string split(std::size_t index, read_vocabulary_options const& options) {
    std::string_view rest = bytes_.view().substr(0, ends_[index].byte);
    rest.remove_prefix(index == 0 ? 0 : ends_[index - 1].byte);
    if (rest.starts_with(utf8_mark)) rest.remove_prefix(utf8_mark.size());
    bool const trims = options.trim.value_or(false);
    rest = without_last_blank_lines(rest, trims || options.store_frequency.value_or(false));
    bool const checks_utf8 = needs_utf8_check(options.encoding) && !arrow_io::is_ascii(rest);

    char const line_end = rest.find('\n') == std::string_view::npos ? '\r' : '\n';
    while (!rest.empty()) {
      std::string_view line = rest.substr(0, rest.find(line_end));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      if (line.ends_with('\r')) line.remove_suffix(1);
      if (trims) line = line.substr(0, line.find_last_not_of(blanks) + 1);
      if (line.empty()) return at_line(tokens_.size(), "the line is empty");
      if (line.find('\r') != std::string_view::npos)
        return at_line(tokens_.size(), "the line holds a carriage return");
      if (checks_utf8 && !arrow_io::is_utf8(line)) return at_line(tokens_.size(), not_utf8_cause);
      tokens_.push_back(line);
    }
    ends_[index].token = tokens_.size();
    return {};
  }

  /// A token may end with a space, but if all do, they are more likely to be padded.
  [[nodiscard]] std::string refuse_padding() const {
    for (std::string_view const line : tokens_) {
      if (blanks.find(line.back()) == std::string_view::npos) return {};
    }
    if (tokens_.size() < 2) return {};
    return join(
        {path_, ": every line ends with a space or a tab; say with .trim whether to drop those"});
  }

  /// `uniq -c` indents its counts, and some versions put a tab after them.
  static scored_line parts_of(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    std::size_t const blank = line.find_first_of(blanks);
    if (blank == std::string_view::npos) return {line, {}};
    return {line.substr(0, blank), line.substr(blank + 1)};
  }

  std::string take_scores(std::optional<bool> stated) {
    // `uniq -c` also counts empty lines, so a count without a token is no sign of plain tokens.
    std::size_t without_token = 0;
    for (std::string_view const line : tokens_) {
      auto const [written, token] = parts_of(line);
      if (!stated && written.empty() && token.empty()) {
        ++without_token;  // a line of spaces
        continue;
      }
      std::optional<double> const score = number_in<double>(written);
      bool const has_token = !token.empty();
      bool const is_bare_number = written.size() == line.size();
      without_token += has_token ? 0U : 1U;
      if (!score || !std::isfinite(*score) || (stated ? !has_token : is_bare_number)) {
        std::size_t const index = std::exchange(scores_, {}).size();
        return stated ? at_line(index, "expected a score, a space and a token") : "";
      }
      has_counts_ = has_counts_ && *score < 0x1p62 && number_in<std::int64_t>(written);
      scores_.push_back(*score);
    }
    if (stated) {
      for (std::string_view& line : tokens_) line = with_spaces(parts_of(line).token);
      return {};
    }
    scores_.clear();
    if (tokens_.size() == without_token) return {};
    return join({path_,
                 ": every line starts with a number and a space; say with "
                 ".store_frequency whether those are frequencies"});
  }

  /// Undoes `escaped_space`, in place.
  std::string_view with_spaces(std::string_view token) {
    if (token.find(escaped_space) == std::string_view::npos) return token;
    char* const start = bytes_.data() + (token.data() - bytes_.data());
    char* end = start;
    while (!token.empty()) {
      bool const is_space = token.starts_with(escaped_space);
      *end++ = is_space ? ' ' : token.front();
      token.remove_prefix(is_space ? escaped_space.size() : 1);
    }
    return {start, end};
  }

  std::string path_;
  file_finder files_;
  fixed_array<file_end> ends_{files_.paths().size()};
  byte_buffer bytes_;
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
  bool const is_marked =
      starts_file && (starts_with_any(token, {utf8_mark, "\xFF\xFE", "\xFE\xFF", gzip_signature}) ||
                      !other_format(token, {}).empty());
  return is_marked ? "starts as the mark of an encoding or a file format does" : "";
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

/// Reads a vocabulary file, or those of a folder or a pattern in turn, or says why not. Each
/// token's id is its line, from 0.
template <class T = std::string_view>
  requires integer<T> || std::same_as<T, std::string_view>
[[nodiscard]] result<token_list<T>> try_read_vocabulary(
    std::string const& path, read_vocabulary_options const& options = {}) {
  detail::token_lines lines(path);
  if (std::string failure = lines.read(options); !failure.empty())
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
