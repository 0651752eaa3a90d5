#pragma once

#include <sinter/io/csv/times.hpp>

// The times that need no format, because they cannot be misread: ISO 8601, the internet's formats
// (RFC 3339, 9557, 5322 and 9110, and web servers' logs), and dates that have the year first or
// name their month.

namespace sinter::detail::csv {

class loose_time_reader : time_reader {
 public:
  [[gnu::noinline]] static reading read(std::string_view text, std::int64_t ticks_per_second,
                                        std::int64_t& ticks) {
    loose_time_reader reader(text, ticks_per_second);
    if (reader.weekday_name()) reader.gap();
    bool const has_year_first =
        reader.digits_ahead() >= 4 || text.starts_with('+') || text.starts_with('-');
    bool const is_read =
        has_year_first ? reader.year_first() && reader.time_of_day() : reader.month_named();
    return is_read ? reader.finish(ticks) : reading::malformed;
  }

 private:
  using time_reader::time_reader;

  [[nodiscard, gnu::noinline]] int digits_ahead() const {
    char const* at = at_;
    while (at != end_ && is_digit(*at) && at - at_ < 99) ++at;
    return static_cast<int>(at - at_);
  }

  /// The next `count` digits, which are there.
  [[gnu::noinline]] int number(int count) {
    int value = 0;
    for (; count != 0; --count) value = 10 * value + (*at_++ - '0');
    return value;
  }

  /// A number of at least `least` digits and at most `most`, which no other digit follows.
  [[gnu::noinline]] bool whole(int least, int most, int& value) {
    int const count = digits_ahead();
    if (count < least || count > most) return false;
    value = number(count);
    return true;
  }

  /// Perhaps a comma; then spaces, among them the no-break ones that locales put before AM.
  [[gnu::noinline]] bool gap() {
    char const* const start = at_;
    take(',');
    while (word(" |\u00A0|\u202F")) continue;
    return at_ != start;
  }

  bool year_first() {
    int const sign = take('+') ? 1 : take('-') ? -1 : 0;
    int const count = digits_ahead();
    if (sign != 0) {
      if (!whole(4, 6, year_) || year_ > 32'767) return false;
      year_ *= sign;
      return follow("-%m-%d");
    }
    year_ = number(4);
    if (count == 8) return follow("%m%d");
    // Alone, 2024111 could as well be January or November.
    if (count == 7) return follow("%j") && at_ != end_ && *at_ == 'T';
    month_ = 1;
    if (count != 4 || at_ == end_) return count == 4;
    if (word("-W|W")) return week_date();
    if (word("\u5E74")) return follow("%m\u6708%d\u65E5");
    char const mark = *at_++;
    if (mark == '-' && digits_ahead() == 3) return follow("%j");
    if (mark == '-' && end_ - at_ == 2) return whole(2, 2, month_);
    return contains("-/.", mark) && (whole(1, 2, month_) || month_name()) && take(mark) &&
           whole(1, 2, day_);
  }

  /// Week 1 has the fourth of January, and a week belongs to the year that has its Thursday.
  bool week_date() {
    namespace chrono = std::chrono;
    if (digits_ahead() < 2) return false;
    int const week = number(2);
    int day = 1;
    if ((take('-') || at_digit()) && (!whole(1, 1, day) || day < 1 || day > 7)) return false;
    chrono::weekday const fourth(chrono::sys_days(chrono::year(year_) / 1 / 4));
    shift_ = 86'400 * (day - 4);
    return move_to_day_of_year(7 * week + 1 - static_cast<int>(fourth.iso_encoding()));
  }

  bool day_of_month() {
    if (!whole(1, 2, day_)) return false;
    word("st|nd|rd|th");
    return true;
  }

  bool month() {
    if (!month_name()) return false;
    if (month_ == 9) word("t");
    return true;
  }

  /// What may stand between a day, a month and a year.
  void punctuation() {
    word("-|/|.");
    gap();
  }

  bool month_named() {
    bool const has_day_first = at_digit();
    if (!(has_day_first ? day_of_month() : month())) return false;
    punctuation();
    if (!has_day_first && whole(4, 4, year_)) return true;
    if (!(has_day_first ? month() : day_of_month())) return false;
    punctuation();
    // `asctime` and `date` put the year last.
    if (!has_day_first && end_ - at_ > 2 && at_[2] == ':') {
      return clock(false) && gap() && (at_digit() || (zone() && gap())) && whole(4, 4, year_);
    }
    // The weekday confirms a year of two digits, which could otherwise be the day.
    bool const may_be_short = weekday_ != 0 && has_day_first;
    if (!whole(4, 4, year_) && (!may_be_short || !follow("%y"))) return false;
    has_mail_zones_ = has_day_first;
    return time_of_day();
  }

  bool time_of_day() {
    if (at_ == end_) return true;
    bool const is_iso = word("T");
    if (!is_iso && !take(':') && !gap()) return false;
    word("at ");
    if (!clock(is_iso)) return false;
    gap();
    if (at_ != end_ && !zone()) return false;
    // The day ends at 24:00. POSIX counts a leap second as the first of the next day.
    if (hour_ == 24 && minute_ == 0 && second_ == 0 && fraction_ == 0) {
      --hour_;
      shift_ += 3600;
    }
    if (second_ == 60 && (3600 * hour_ + 60 * minute_ + second_ + shift_) % 86'400 == 0) {
      --second_;
      ++shift_;
    }
    return true;
  }

  /// Only after a `T` can an hour stand alone, or have a fraction.
  bool clock(bool is_iso) {
    int const count = digits_ahead();
    if (count == 0 || count == 3 || count == 5 || count > 6) return false;
    hour_ = number(std::min(count, 2));
    int unit = 3600;
    for (int* const part : {&minute_, &second_}) {
      if (count > 2 ? !at_digit() : !take(':')) break;
      if (digits_ahead() < 2) return false;
      *part = number(2);
      unit /= 60;
    }
    bool const has_fraction = end_ - at_ > 1 && (*at_ == '.' || *at_ == ',') && is_digit(at_[1]);
    if (has_fraction && (unit == 1 || is_iso) && !fraction_of(unit)) return false;

    char const* const end_of_clock = at_;
    gap();
    is_afternoon_ = word("pm|p.m.");
    if (is_afternoon_ || word("am|a.m.")) {
      bool const is_valid = hour_ >= 1 && hour_ <= 12;
      hour_ %= 12;
      return is_valid;
    }
    at_ = end_of_clock;
    return unit != 3600 || (is_iso && count == 2);
  }

  /// Of an hour, a minute or a second.
  bool fraction_of(int unit) {
    ++at_;
    if (unit == 1) return fraction(true);
    int const count = digits_ahead();
    if (count > 6) return false;
    std::int64_t scale = 1;
    for (int i = 0; i < count; ++i) scale *= 10;
    std::int64_t const scaled = std::int64_t{number(count)} * unit * ticks_per_second_;
    fraction_ = scaled / scale;
    is_too_fine_ = scaled % scale != 0;
    return true;
  }

  /// An offset, perhaps with the zone's name after it; or a name that stands for one offset.
  bool zone() {
    // RFC 5322 defines these for mail. Elsewhere CST can be China's.
    std::string_view names = has_mail_zones_ ? "EDT|EST|CDT|CST|MDT|MST|PDT|PST" : "";
    for (int i = 0; !names.empty(); ++i) {
      if (!word(take_until(names, '|'))) continue;
      shift_ += 3600 * (4 + (i + 1) / 2);
      return true;
    }
    bool const is_named = word("UTC|GMT|UT|Z");
    int const sign = take('+') ? 1 : word("-|\u2212") ? -1 : 0;
    if (sign == 0 && !is_named) return false;
    if (sign != 0 && !signed_offset(sign, is_named)) return false;

    std::string_view const rest = trimmed({at_, end_});
    bool const is_remark = (rest.starts_with('(') && rest.ends_with(')')) ||
                           (rest.starts_with('[') && rest.ends_with(']'));
    bool const is_name =
        sign != 0 && rest.size() <= 5 && rest.data() != at_ &&
        rest.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == std::string_view::npos;
    if (is_remark || (is_name && !is_one_of(rest, "AM|PM|BC|BCE"))) at_ = end_;
    return true;
  }

  /// PostgreSQL gives the seconds of an offset from before there were zones.
  bool signed_offset(int sign, bool may_be_short) {
    int const count = digits_ahead();
    if (count != 2 && count != 4 && (count != 1 || !may_be_short)) return false;
    int const hours = number(std::min(count, 2));
    int minutes = count == 4 ? number(2) : 0;
    int seconds = 0;
    if (count != 4 && take(':') && (!whole(2, 2, minutes) || (take(':') && !whole(2, 2, seconds))))
      return false;
    shift_ -= sign * (3600 * hours + 60 * minutes + seconds);
    return hours < 24 && minutes < 60 && seconds < 60;
  }

  bool has_mail_zones_ = false;
};

/// A time in any of those forms.
[[gnu::always_inline]] inline reading read_plain_time(std::string_view text,
                                                      std::int64_t ticks_per_second,
                                                      std::int64_t& ticks) {
  reading const status = time_reader(text, ticks_per_second).read_usual(ticks);
  return status != reading::malformed ? status
                                      : loose_time_reader::read(text, ticks_per_second, ticks);
}

}  // namespace sinter::detail::csv
