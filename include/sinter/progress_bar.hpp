#pragma once

#include <sinter/core/error.hpp>
#include <sinter/runtime/options.hpp>

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <memory>
#include <mutex>
#include <string>

namespace sinter {
namespace detail {

/// Three digits and a prefix: "950", "12.3k", "1.20M".
inline std::string short_count(std::uint64_t count, std::string_view gap, std::string_view unit) {
  constexpr std::string_view prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
  auto value = static_cast<double>(count);
  std::size_t prefix = 0;
  for (; value >= 999.5; value /= 1000) ++prefix;
  int const places = prefix == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  char digits[8];
  char const* const end =
      std::to_chars(digits, std::end(digits), value, std::chars_format::fixed, places).ptr;
  return join({{std::cbegin(digits), end}, gap, prefixes[prefix], unit});
}

/// "0:07" or "1:02:03".
inline std::string clock_time(double seconds) {
  auto const whole = static_cast<std::uint64_t>(std::min(seconds + 0.5, 1e12));
  auto const two_digits = [](std::uint64_t part) {
    return std::to_string(100 + part % 60).substr(1);
  };
  if (whole < 3600) return join({std::to_string(whole / 60), ":", two_digits(whole)});
  return join({std::to_string(whole / 3600), ":", two_digits(whole / 60), ":", two_digits(whole)});
}

/// From 0 to 1, or 0 if the source does not know its size.
inline double share_done(progress const& at) {
  bool const by_bytes = at.total_bytes != 0;
  auto const total = static_cast<double>(by_bytes ? at.total_bytes : at.total_rows);
  return total == 0 ? 0 : std::min(1.0, static_cast<double>(by_bytes ? at.bytes : at.rows) / total);
}

/// What the bar shows when a pass has taken `seconds` so far, in at most `width` characters.
inline std::string progress_line(progress const& at, double seconds, std::size_t width) {
  std::string const phase =
      at.phase < at.phases
          ? join({"fit ", std::to_string(at.phase + 1), "/", std::to_string(at.phases)})
          : "transform";
  std::string figures = join({short_count(at.rows, "", ""), " rows"});
  if (at.bytes != 0) figures += join({"  ", short_count(at.bytes, " ", "B")});
  double const share = share_done(at);
  if (share == 0) return join({phase, "  ", figures, "  ", clock_time(seconds)}).substr(0, width);

  figures += share == 1 ? join({"  in ", clock_time(seconds)})
                        : join({"  ", clock_time(seconds * (1 - share) / share), " left"});
  constexpr std::size_t cells = 20;
  std::string bar(static_cast<std::size_t>(share * cells), '#');
  bar.resize(cells, '.');
  std::string const percent = join({" ", std::to_string(static_cast<int>(100 * share)), "%  "});
  std::string const line = join({phase, " [", bar, "]", percent, figures});
  return line.size() <= width ? line : join({phase, percent, figures}).substr(0, width);
}

/// The line that a bar and its copies draw.
class progress_display {
 public:
  using clock = std::chrono::steady_clock;

  explicit progress_display(std::FILE* out)
      : out_(out), is_terminal_(::isatty(::fileno(out)) != 0) {}
  progress_display(progress_display const&) = delete;
  progress_display& operator=(progress_display const&) = delete;
  ~progress_display() { end_pass(); }

  void update(progress const& at, clock::time_point now) {
    using namespace std::chrono_literals;
    std::scoped_lock const lock(mutex_);
    if (!has_pass_ || at.phase != latest_.phase || at.rows <= latest_.rows) {
      end_pass();
      has_pass_ = true;
      started_ = now;
      next_drawing_ = now + (is_terminal_ ? 100ms : 10s);
    }
    bool const completes = share_done(at) == 1 && !is_ended_;
    latest_ = at;
    latest_time_ = now;
    is_drawn_ = false;
    if (!completes && (now < next_drawing_ || is_ended_)) return;
    next_drawing_ = now + (is_terminal_ ? 100ms : 10s);
    draw(completes);
    is_ended_ = completes;
  }

 private:
  void end_pass() {
    if (has_pass_ && !is_ended_ && (is_terminal_ || !is_drawn_)) draw(true);
    has_pass_ = false;
    is_ended_ = false;
  }

  /// A terminal's line is drawn over. A log gets whole lines, and no control codes.
  void draw(bool is_last) {
    winsize size{};
    bool const knows_width =
        is_terminal_ && ::ioctl(::fileno(out_), TIOCGWINSZ, &size) == 0 && size.ws_col != 0;
    std::string const line =
        progress_line(latest_, std::chrono::duration<double>(latest_time_ - started_).count(),
                      knows_width ? size.ws_col - 1U : 79);
    std::string const drawn =
        is_terminal_ ? join({"\r", line, "\x1B[K", is_last ? "\n" : ""}) : join({line, "\n"});
    // A bar that cannot be drawn is no reason to end the job.
    static_cast<void>(std::fputs(drawn.c_str(), out_));
    static_cast<void>(std::fflush(out_));
    is_drawn_ = true;
  }

  std::FILE* out_;
  bool is_terminal_;
  std::mutex mutex_;
  bool has_pass_ = false;
  bool is_ended_ = false;
  /// Whether `latest_` has been shown.
  bool is_drawn_ = false;
  progress latest_;
  clock::time_point started_;
  clock::time_point latest_time_;
  clock::time_point next_drawing_;
};

}  // namespace detail

/// A ready-made `.on_progress`. It shows a line for each pass: the phase, rows, bytes and time
/// left.
class progress_bar {
 public:
  /// `out` must outlive the bar and its copies.
  explicit progress_bar(std::FILE* out = stderr)
      : display_(std::make_shared<detail::progress_display>(out)) {}

  void operator()(progress const& at) const {
    display_->update(at, std::chrono::steady_clock::now());
  }

 private:
  std::shared_ptr<detail::progress_display> display_;
};

}  // namespace sinter
