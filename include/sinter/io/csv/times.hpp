#pragma once

#include <sinter/core/error.hpp>
#include <sinter/io/csv/values.hpp>

#include <chrono>
#include <cstdint>
#include <span>
#include <string_view>

// Reads one field as a time. `strptime` would not do: it follows the locale, accepts 30 February,
// and has no fractions of a second.

namespace sinter::detail::csv {

constexpr std::int64_t ticks_per_second(element_type type) {
  if (type == element_type::time_s) return 1;
  if (type == element_type::time_ms) return 1'000;
  return type == element_type::time_us ? 1'000'000 : 1'000'000'000;
}

class time_reader {
 public:
  time_reader(std::string_view text, std::int64_t ticks_per_second)
      : at_(text.data()), end_(text.data() + text.size()), ticks_per_second_(ticks_per_second) {}

  /// ISO 8601, or the same with a date that cannot be misread either.
  [[gnu::always_inline]] reading read_plain(std::int64_t& ticks) {
    char const* const start = at_;
    bool const has_date =
        (digits<4>(year_) && take('-') && digits<2>(month_) && take('-') && digits<2>(day_)) ||
        other_date(start);
    return has_date && after_date() ? finish(ticks) : reading::malformed;
  }

  /// `format` has passed `check_time_format`.
  [[gnu::noinline]] reading read(std::string_view format, std::int64_t& ticks) {
    if (format == "%Q") return read_value({at_, end_}, '.', ticks);
    if (format == "%s") return read_unix_seconds(ticks);
    return follow(format) ? finish(ticks) : reading::malformed;
  }

 private:
  /// Perhaps `T` or a space and a time of day; then perhaps an offset.
  [[gnu::always_inline]] bool after_date() {
    if (at_ == end_) return true;
    bool ok = (take('T') || take(' ') || take('t')) && digits<2>(hour_) && take(':') &&
              digits<2>(minute_);
    if (ok && take(':')) ok = digits<2>(second_) && fraction(take('.') || take(','));
    if (!ok || at_ == end_) return ok;
    take(' ');
    return offset();
  }

  /// With another reader, so that this one can stay in registers.
  [[gnu::always_inline]] bool other_date(char const* start) {
    *this = past_other_date({start, end_}, ticks_per_second_);
    return month_ != 0;
  }

  /// Its month is 0 if there is no such date.
  [[gnu::noinline]] static time_reader past_other_date(std::string_view text, std::int64_t ticks) {
    for (std::string_view const format :
         {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"}) {
      if (time_reader tried(text, ticks); tried.follow(format)) return tried;
    }
    return {text, ticks};
  }

  [[gnu::always_inline]] bool take(char wanted) {
    bool const found = at_ != end_ && *at_ == wanted;
    at_ += found ? 1 : 0;
    return found;
  }

  [[nodiscard]] bool at_digit() const { return at_ != end_ && *at_ >= '0' && *at_ <= '9'; }

  template <int Count>
  [[gnu::always_inline]] bool digits(int& value) {
    if (end_ - at_ < Count) return false;
    bool ok = true;
    value = 0;
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) {
      int const digit = at_[i] - '0';
      ok &= static_cast<unsigned>(digit) < 10;
      value = 10 * value + digit;
    }
    at_ += ok ? Count : 0;
    return ok;
  }

  [[gnu::always_inline]] bool fraction(bool has_mark) {
    if (!has_mark) return true;
    if (!at_digit()) return false;
    std::int64_t scale = 1;
    for (; scale < ticks_per_second_; scale *= 10)
      fraction_ = 10 * fraction_ + (at_digit() ? *at_++ - '0' : 0);
    for (; at_digit(); ++at_) is_too_fine_ |= *at_ != '0';
    return true;
  }

  bool word(std::string_view wanted) {
    bool const found =
        equal_ignoring_case(std::string_view(at_, end_).substr(0, wanted.size()), wanted);
    at_ += found ? wanted.size() : 0;
    return found;
  }

  /// A name in full or as its first three letters. The first is number 1.
  bool name(std::span<std::string_view const> names, int& number) {
    for (number = 1; std::string_view const each : names) {
      if (word(each) || word(each.substr(0, 3))) return true;
      ++number;
    }
    return false;
  }

  /// `Z`, `UTC`, `GMT`, `+01`, `+0100` or `+01:00`.
  [[gnu::always_inline]] bool offset() {
    if (take('Z') || take('z')) return true;
    int const sign = take('+') ? 1 : take('-') ? -1 : 0;
    if (sign == 0) return word("UTC") || word("GMT");
    int hours = 0;
    int minutes = 0;
    if (!digits<2>(hours) || ((take(':') || at_digit()) && !digits<2>(minutes))) return false;
    offset_minutes_ = sign * (60 * hours + minutes);
    return hours < 24 && minutes < 60;
  }

  bool follow(std::string_view format) {
    // In "%Y%m%d", 2024111 could be January or November, so packed numbers have all their digits.
    bool follows_number = false;
    for (std::size_t i = 0; i < format.size(); ++i) {
      if (format[i] != '%') {
        if (!take(format[i])) return false;
        while (format[i] == ' ' && format.substr(i + 1, 1) != " " && take(' ')) continue;
        follows_number = false;
        continue;
      }
      std::string_view const rest = format.substr(++i + 1);
      bool const precedes_number = rest.size() > 1 && rest[0] == '%' && is_number(rest[1]);
      if (!part(format[i], follows_number || precedes_number)) return false;
      follows_number = is_number(format[i]);
    }
    return true;
  }

  static bool is_number(char code) {
    return std::string_view("YymdHIMS").find(code) != std::string_view::npos;
  }

  bool part(char code, bool is_packed) {
    constexpr std::string_view months[] = {"january",   "february", "march",    "april",
                                           "may",       "june",     "july",     "august",
                                           "september", "october",  "november", "december"};
    constexpr std::string_view weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                             "friday", "saturday", "sunday"};
    auto const number = [&](int& value) {
      return digits<2>(value) || (!is_packed && digits<1>(value));
    };
    switch (code) {
      case 'Y':
        return digits<4>(year_);
      case 'y': {
        bool const ok = digits<2>(year_);
        year_ += year_ < 69 ? 2000 : 1900;
        return ok;
      }
      case 'm':
        return number(month_);
      case 'b':
      case 'B':
        return name(months, month_);
      case 'a':
      case 'A':
        return name(weekdays, weekday_);
      case 'd':
        return number(day_);
      case 'H':
        return number(hour_);
      case 'I': {
        bool const ok = number(hour_) && hour_ >= 1 && hour_ <= 12;
        hour_ %= 12;
        return ok;
      }
      case 'p':
        is_afternoon_ = word("pm");
        return is_afternoon_ || word("am");
      case 'M':
        return number(minute_);
      case 'S':
        return number(second_) && fraction(take('.') || take(','));
      case 'z':
        return offset();
      default:
        return take('%');
    }
  }

  reading read_unix_seconds(std::int64_t& ticks) {
    bool const is_negative = at_ != end_ && *at_ == '-';
    std::int64_t seconds = 0;
    auto const read = std::from_chars(at_, end_, seconds);
    if (read.ec == std::errc::result_out_of_range) return reading::out_of_range;
    at_ = read.ptr;
    if (read.ec != std::errc{} || !fraction(take('.')) || at_ != end_) return reading::malformed;
    // Past the year 9999, it is far more likely to be a count of milliseconds.
    if (seconds >= 253'402'300'800) return reading::out_of_range;
    fraction_ = is_negative ? -fraction_ : fraction_;
    return scale(seconds, ticks);
  }

  [[gnu::always_inline]] reading finish(std::int64_t& ticks) const {
    namespace chrono = std::chrono;
    chrono::year_month_day const date(chrono::year(year_),
                                      chrono::month(static_cast<unsigned>(month_)),
                                      chrono::day(static_cast<unsigned>(day_)));
    if (at_ != end_ || !date.ok() || hour_ > 23 || minute_ > 59 || second_ > 59)
      return reading::malformed;
    chrono::sys_days const day(date);
    if (weekday_ != 0 && static_cast<int>(chrono::weekday(day).iso_encoding()) != weekday_)
      return reading::malformed;
    int const minutes = 60 * (hour_ + (is_afternoon_ ? 12 : 0)) + minute_ - offset_minutes_;
    return scale(std::int64_t{86'400} * day.time_since_epoch().count() + 60 * minutes + second_,
                 ticks);
  }

  [[gnu::always_inline]] reading scale(std::int64_t seconds, std::int64_t& ticks) const {
    __int128_t const exact = __int128_t{seconds} * ticks_per_second_ + fraction_;
    ticks = static_cast<std::int64_t>(exact);
    if (ticks != exact) return reading::out_of_range;
    return is_too_fine_ ? reading::fractional : reading::ok;
  }

  char const* at_;
  char const* end_;
  std::int64_t ticks_per_second_;
  int year_ = 0;
  int month_ = 0;
  int day_ = 1;
  /// 0 if the text gives none.
  int weekday_ = 0;
  int hour_ = 0;
  int minute_ = 0;
  int second_ = 0;
  int offset_minutes_ = 0;
  std::int64_t fraction_ = 0;
  bool is_afternoon_ = false;
  bool is_too_fine_ = false;
};

/// Refuses a format that leaves anything to a guess.
[[gnu::cold]] inline void check_time_format(std::string_view format) {
  if (format == "%s" || format == "%Q") return;
  auto const refuse = [&](std::string_view cause) {
    fail({"csv: the time format ", excerpt(format), " ", cause});
  };
  std::string codes;
  for (std::size_t at = format.find('%'); at != std::string_view::npos;
       at = format.find('%', at + 2)) {
    codes += at + 1 < format.size() ? format[at + 1] : ' ';
  }
  if (codes.find_first_not_of("YymbBaAdHIpMSz%") != std::string::npos)
    refuse(
        "has an unknown code; use %Y %y %m %b %B %d %a %A %H %I %p %M %S %z %%, or %s or %Q alone");
  auto const count = [&](std::string_view any) {
    std::size_t total = 0;
    for (char const code : codes) total += any.find(code) != std::string_view::npos ? 1U : 0U;
    return total;
  };
  if (count("Yy") != 1 || count("mbB") != 1)
    refuse("needs one year and one month (%m; %M is minutes)");
  if (count("d") > 1 || count("HI") > 1 || count("M") > count("HI") || count("S") > count("M"))
    refuse("repeats a part of the time, or has one without the next larger");
  if (count("I") != count("p")) refuse("needs %I and %p together; %H is the 24-hour clock");
}

}  // namespace sinter::detail::csv
