#pragma once

#include <sinter/core/error.hpp>
#include <sinter/io/csv/values.hpp>

#include <chrono>
#include <cstdint>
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

  /// The commonest forms of ISO 8601. time_forms.hpp has the rest.
  [[gnu::always_inline]] reading read_usual(std::int64_t& ticks) {
    bool const has_date =
        digits<4>(year_) && take('-') && digits<2>(month_) && take('-') && digits<2>(day_);
    return has_date && after_date() ? finish(ticks) : reading::malformed;
  }

  /// `format` has passed `check_time_format`.
  [[gnu::noinline]] reading read(std::string_view format, std::int64_t& ticks) {
    if (format == "%Q") return read_value({at_, end_}, '.', ticks);
    if (format == "%s") return read_unix_seconds(ticks);
    return follow(format) ? finish(ticks) : reading::malformed;
  }

 protected:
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

  /// Takes the first of some words, with bars between them, that comes next.
  [[gnu::noinline]] bool word(std::string_view words) {
    std::size_t const size = prefix_among({at_, end_}, words).size();
    at_ += size;
    return size != 0;
  }

  /// A name in full or as its first three letters. The first is number 1.
  [[gnu::noinline]] bool name(std::string_view names, int& number) {
    for (int count = 1; !names.empty() && at_ != end_; ++count) {
      std::string_view const each = take_until(names, '|');
      if (lower(*at_) != each[0] || !(word(each) || word({each.data(), 3}))) continue;
      number = count;
      return true;
    }
    return false;
  }

  bool month_name() {
    return name(
        "january|february|march|april|may|june|july|august|september|october|november|december",
        month_);
  }
  bool weekday_name() {
    return name("monday|tuesday|wednesday|thursday|friday|saturday|sunday", weekday_);
  }

  /// `Z`, `UTC`, `GMT`, `+01`, `+0100` or `+01:00`.
  [[gnu::always_inline]] bool offset() {
    if (take('Z') || take('z')) return true;
    int const sign = take('+') ? 1 : take('-') ? -1 : 0;
    if (sign == 0) {
      bool const is_named = is_one_of({at_, std::min(at_ + 3, end_)}, "UTC|GMT");
      at_ += is_named ? 3 : 0;
      return is_named;
    }
    int hours = 0;
    int minutes = 0;
    if (!digits<2>(hours) || ((take(':') || at_digit()) && !digits<2>(minutes))) return false;
    shift_ -= sign * 60 * (60 * hours + minutes);
    return hours < 24 && minutes < 60;
  }

  [[gnu::noinline]] bool follow(std::string_view format) {
    // In "%Y%m%d", 2024111 could be January or November, so packed numbers have all their digits.
    bool follows_number = false;
    for (std::size_t i = 0; i < format.size(); ++i) {
      if (format[i] != '%') {
        if (!take(format[i])) return false;
        while (format[i] == ' ' && (i + 1 == format.size() || format[i + 1] != ' ') && take(' '))
          continue;
        follows_number = false;
        continue;
      }
      ++i;
      std::string_view const rest(format.data() + i + 1, format.size() - i - 1);
      bool const precedes_number = rest.size() > 1 && rest[0] == '%' && is_number_code(rest[1]);
      if (!part(format[i], follows_number || precedes_number)) return false;
      follows_number = is_number_code(format[i]);
      // %S has read any fraction, and the value need not have one.
      if (format[i] == 'S' && (rest.starts_with(".%f") || rest.starts_with(",%f"))) i += 3;
    }
    return true;
  }

  static bool is_number_code(char code) { return contains("YymdjHIMSf", code); }

  bool part(char code, bool is_packed) {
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
        return month_name();
      case 'a':
      case 'A':
        return weekday_name();
      case 'd':
        return number(day_);
      case 'j': {
        int day = 0;
        return digits<3>(day) && move_to_day_of_year(day);
      }
      case 'F':
        return follow("%Y-%m-%d");
      case 'T':
        return follow("%H:%M:%S");
      case 'f':
        fraction_ = 0;
        return fraction(true);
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

  /// 1 is the first of January.
  bool move_to_day_of_year(int day) {
    month_ = 1;
    shift_ += 86'400 * (day - 1);
    return day >= 1 && day <= (std::chrono::year(year_).is_leap() ? 366 : 365);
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
    int const minutes = 60 * (hour_ + (is_afternoon_ ? 12 : 0)) + minute_;
    return scale(
        std::int64_t{86'400} * day.time_since_epoch().count() + 60 * minutes + second_ + shift_,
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
  /// Seconds to add, such as those that undo an offset.
  int shift_ = 0;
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
    char const code = at + 1 < format.size() ? format[at + 1] : ' ';
    codes += code == 'F'   ? "Ymd"
             : code == 'T' ? "HMS"
             : code == 'j' ? "md"
                           : std::string_view(&code, 1);
  }
  if (codes.find_first_not_of("YymbBaAdHIpMSfz%") != std::string::npos)
    refuse(
        "has an unknown code; use %Y %y %m %b %B %d %j %F %a %A %H %I %p %M %S %f %T %z %%, or %s "
        "or %Q alone");
  auto const count = [&](std::string_view any) {
    std::size_t total = 0;
    for (char const code : any) total += count_of(codes, code);
    return total;
  };
  if (count("Yy") != 1 || count("mbB") != 1)
    refuse("needs one year and one month (%m; %M is minutes)");
  if (count("d") > 1 || count("HI") > 1 || count("M") > count("HI") || count("S") > count("M") ||
      count("f") > count("S"))
    refuse("repeats a part of the time, or has one without the next larger");
  if (count("I") != count("p")) refuse("needs %I and %p together; %H is the 24-hour clock");
  if (contains(codes, 'f') && !contains(codes, "Sf")) refuse("needs %f right after %S");
  if (contains(format, "%j") && (count("aA") != 0 || codes.find_first_of("Yy") > codes.find('m')))
    refuse("needs the year before %j, and no weekday");
}

}  // namespace sinter::detail::csv
