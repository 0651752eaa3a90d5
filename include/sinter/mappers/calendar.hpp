#pragma once

#include <sinter/expr/call.hpp>
#include <sinter/expr/cast.hpp>
#include <sinter/expr/operand.hpp>

#include <chrono>

// The parts of a time point, in UTC and the Gregorian calendar.

namespace sinter {
/// A part has a name, is below `end`, and is worked out from the time in whole seconds. `is_date`
/// says that it needs a year that the standard calendar has.
namespace detail::calendar {

using std::chrono::days;
using std::chrono::floor;
using std::chrono::sys_seconds;

inline std::chrono::year_month_day date_of(sys_seconds time) { return floor<days>(time); }

/// The seconds since midnight.
inline std::int32_t clock_of(sys_seconds time) {
  auto const rest = static_cast<std::int32_t>(time.time_since_epoch().count() % 86400);
  return rest < 0 ? rest + 86400 : rest;
}

struct year {
  static constexpr std::string_view name = "year";
  static constexpr bool is_date = true;
  static std::int32_t of(sys_seconds time) { return int{date_of(time).year()}; }
};

struct month {
  static constexpr std::string_view name = "month";
  static constexpr bool is_date = true;
  static constexpr std::int64_t end = 13;
  static unsigned of(sys_seconds time) { return unsigned{date_of(time).month()}; }
};

struct day {
  static constexpr std::string_view name = "day";
  static constexpr bool is_date = true;
  static constexpr std::int64_t end = 32;
  static unsigned of(sys_seconds time) { return unsigned{date_of(time).day()}; }
};

struct day_of_year {
  static constexpr std::string_view name = "day_of_year";
  static constexpr bool is_date = true;
  static constexpr std::int64_t end = 367;
  static auto of(sys_seconds time) {
    std::chrono::sys_days const new_year = date_of(time).year() / 1 / 1;
    return (floor<days>(time) - new_year).count() + 1;
  }
};

struct weekday {
  static constexpr std::string_view name = "weekday";
  static constexpr bool is_date = true;
  static constexpr std::int64_t end = 8;
  static unsigned of(sys_seconds time) {
    return std::chrono::weekday(floor<days>(time)).iso_encoding();
  }
};

struct hour {
  static constexpr std::string_view name = "hour";
  static constexpr bool is_date = false;
  static constexpr std::int64_t end = 24;
  static std::int32_t of(sys_seconds time) { return clock_of(time) / 3600; }
};

struct minute {
  static constexpr std::string_view name = "minute";
  static constexpr bool is_date = false;
  static constexpr std::int64_t end = 60;
  static std::int32_t of(sys_seconds time) { return clock_of(time) / 60 % 60; }
};

struct second {
  static constexpr std::string_view name = "second";
  static constexpr bool is_date = false;
  static constexpr std::int64_t end = 60;
  static std::int32_t of(sys_seconds time) { return clock_of(time) % 60; }
};

/// Rounds down. `std::chrono::floor` would overflow at the lowest times.
template <class Time>
std::int64_t whole_seconds(Time time) {
  constexpr std::int64_t per_second = Time::period::den;
  std::int64_t const count = time.time_since_epoch().count();
  return count / per_second - (count % per_second < 0 ? 1 : 0);
}

}  // namespace detail::calendar

namespace functions {

template <class Part, class Time>
struct calendar_part : row_function<checked<std::int32_t>(Time), evaluation::guarded> {
  static constexpr std::string_view name = Part::name;
  static constexpr std::string_view failure =
      "the time is over 30,000 years from 1970; is it in another unit than its type says?";

  static constexpr std::int64_t cardinality()
    requires requires { Part::end; }
  {
    return Part::end;
  }

  static checked<std::int32_t> eval(Time time) {
    constexpr std::int64_t farthest = 30'000 * std::chrono::seconds(std::chrono::years(1)).count();
    std::int64_t const seconds = detail::calendar::whole_seconds(time);
    if (Part::is_date && (seconds < -farthest || seconds > farthest)) return {0, false};
    std::chrono::sys_seconds const whole{std::chrono::seconds(seconds)};
    return {static_cast<std::int32_t>(Part::of(whole)), true};
  }
};

template <class Time>
struct epoch_seconds : row_function<std::int64_t(Time)> {
  static constexpr std::string_view name = "epoch_seconds";
  static std::int64_t eval(Time time) { return detail::calendar::whole_seconds(time); }
};

struct from_epoch_seconds : row_function<std::chrono::sys_seconds(std::int64_t)> {
  static constexpr std::string_view name = "from_epoch_seconds";
  static std::chrono::sys_seconds eval(std::int64_t seconds) {
    return std::chrono::sys_seconds(std::chrono::seconds(seconds));
  }
};

}  // namespace functions

namespace mistakes {

template <text Column>
struct needs_time {
  static_assert(accepts<Column>,
                "sinter: this function needs a time point; declare the column as "
                "std::chrono::sys_seconds, or use sinter::from_epoch_seconds on an integer");
};

}  // namespace mistakes

namespace detail {

template <template <class> class Function, class X>
constexpr auto find_time_work() {
  if constexpr (time_expression<X>) {
    return found<call<Function<value_t<X>>, X>>{};
  } else if constexpr (element_expression<X>) {
    return found<mistake<mistakes::needs_time<subject_of<X>>>>{};
  } else {
    return found<operand_mistake<"a calendar part", need::elements, X>>{};
  }
}

template <class Part>
struct calendar_mapper {
  template <class Time>
  using function = functions::calendar_part<Part, Time>;

  template <class X>
  constexpr auto operator()(X /*time*/) const {
    return typename decltype(find_time_work<function, X>())::type{};
  }
};

}  // namespace detail

/// Each gives an int32. Months and days count from 1, and weekdays from 1 for Monday to 7.
inline constexpr detail::calendar_mapper<detail::calendar::year> year;
inline constexpr detail::calendar_mapper<detail::calendar::month> month;
inline constexpr detail::calendar_mapper<detail::calendar::day> day;
inline constexpr detail::calendar_mapper<detail::calendar::day_of_year> day_of_year;
inline constexpr detail::calendar_mapper<detail::calendar::weekday> weekday;
inline constexpr detail::calendar_mapper<detail::calendar::hour> hour;
inline constexpr detail::calendar_mapper<detail::calendar::minute> minute;
inline constexpr detail::calendar_mapper<detail::calendar::second> second;

/// The whole seconds since 1970, rounded down: an int64.
template <class X>
constexpr auto epoch_seconds(X /*time*/) {
  return typename decltype(detail::find_time_work<functions::epoch_seconds, X>())::type{};
}

/// The time point that many seconds after 1970 began.
template <class X>
constexpr auto from_epoch_seconds(X seconds) {
  if constexpr (!integer_expression<X>) {
    return detail::operand_mistake<"from_epoch_seconds", detail::need::integers, X>{};
  } else if constexpr (!scalar_expression<X>) {
    return mistake<mistakes::needs_one_value_a_row<"from_epoch_seconds", detail::subject_of<X>>>{};
  } else {
    return call<functions::from_epoch_seconds, decltype(cast<std::int64_t>(seconds))>{};
  }
}

}  // namespace sinter
