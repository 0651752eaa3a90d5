#pragma once

#include <sinter/expr/call.hpp>
#include <sinter/expr/cast.hpp>
#include <sinter/expr/operand.hpp>

#include <chrono>

// The parts of a time point, in UTC and the Gregorian calendar. A time is first cut down to its day
// or to its second of the day. The parts share that step, and the rest is 32-bit work that
// vectorises.

namespace sinter {
namespace detail {

/// Rounds down. `std::chrono::floor` would overflow at the lowest times.
template <std::int64_t Seconds, class Time>
std::int64_t whole_periods(Time time) {
  constexpr std::int64_t length = Seconds * Time::period::den;
  std::int64_t const count = time.time_since_epoch().count();
  return count / length - (count % length < 0 ? 1 : 0);
}

inline constexpr std::int32_t seconds_in_day = 86'400;

/// About 30,000 years, which the standard calendar can hold, and a whole number of weeks.
inline constexpr std::int32_t farthest_day = 7 * 1'565'325;

[[gnu::always_inline]] inline std::chrono::year_month_day date_of(std::int32_t day) {
  return std::chrono::sys_days(std::chrono::days(day));
}

}  // namespace detail

namespace functions {

template <class Time>
struct epoch_seconds : row_function<std::int64_t(Time)> {
  static constexpr std::string_view name = "epoch_seconds";
  static std::int64_t eval(Time time) { return detail::whole_periods<1>(time); }
};

struct from_epoch_seconds : row_function<std::chrono::sys_seconds(std::int64_t)> {
  static constexpr std::string_view name = "from_epoch_seconds";
  static std::chrono::sys_seconds eval(std::int64_t seconds) {
    return std::chrono::sys_seconds(std::chrono::seconds(seconds));
  }
};

/// The days since 1970.
template <class Time>
struct date : row_function<checked<std::int32_t>(Time), evaluation::guarded> {
  static constexpr std::string_view name = "date";
  static constexpr std::string_view failure =
      "the time is over 30,000 years from 1970; is it in another unit than its type says?";

  static checked<std::int32_t> eval(Time time) {
    std::int64_t const day = detail::whole_periods<detail::seconds_in_day>(time);
    bool const fits = std::abs(day) <= detail::farthest_day;
    return {fits ? static_cast<std::int32_t>(day) : 0, fits};
  }
};

/// The seconds since midnight.
template <class Time>
struct time_of_day : row_function<std::int32_t(Time)> {
  static constexpr std::string_view name = "time_of_day";

  static std::int32_t eval(Time time) {
    constexpr std::int64_t ticks_in_day = detail::seconds_in_day * Time::period::den;
    std::int64_t const rest = time.time_since_epoch().count() % ticks_in_day;
    auto const ticks = static_cast<std::uint64_t>(rest < 0 ? rest + ticks_in_day : rest);
    return static_cast<std::int32_t>(ticks / std::uint64_t{Time::period::den});
  }
};

struct year : row_function<std::int32_t(std::int32_t)> {
  static constexpr std::string_view name = "year";
  static std::int32_t eval(std::int32_t day) { return int{detail::date_of(day).year()}; }
};

/// A part that is always below `End`.
template <text Name, std::int64_t End>
struct calendar_part : row_function<std::int32_t(std::int32_t)> {
  static constexpr std::string_view name = label_of<Name>.text;
  static constexpr std::int64_t cardinality() { return End; }
};

struct month : calendar_part<"month", 13> {
  static std::int32_t eval(std::int32_t day) {
    return static_cast<std::int32_t>(unsigned{detail::date_of(day).month()});
  }
};

struct day : calendar_part<"day", 32> {
  static std::int32_t eval(std::int32_t number) {
    return static_cast<std::int32_t>(unsigned{detail::date_of(number).day()});
  }
};

struct day_of_year : calendar_part<"day_of_year", 367> {
  static std::int32_t eval(std::int32_t day) {
    std::chrono::sys_days const new_year = detail::date_of(day).year() / 1 / 1;
    return static_cast<std::int32_t>(day - new_year.time_since_epoch().count() + 1);
  }
};

struct weekday : calendar_part<"weekday", 8> {
  /// 1970 began on a Thursday.
  static std::int32_t eval(std::int32_t day) {
    std::uint32_t const since_monday = static_cast<std::uint32_t>(day) + detail::farthest_day + 3;
    return static_cast<std::int32_t>(since_monday % 7 + 1);
  }
};

struct hour : calendar_part<"hour", 24> {
  static std::int32_t eval(std::int32_t seconds) { return seconds / 3600; }
};

struct minute : calendar_part<"minute", 60> {
  static std::int32_t eval(std::int32_t seconds) { return seconds / 60 % 60; }
};

struct second : calendar_part<"second", 60> {
  static std::int32_t eval(std::int32_t seconds) { return seconds % 60; }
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

template <class Part, template <class> class FirstStep>
struct calendar_mapper {
  template <class X>
  constexpr auto operator()(X /*time*/) const {
    using first = typename decltype(find_time_work<FirstStep, X>())::type;
    if constexpr (reported<first>) {
      return first{};
    } else {
      return call<Part, first>{};
    }
  }
};

}  // namespace detail

/// Each gives an int32. Months and days count from 1, and weekdays from 1 for Monday to 7.
inline constexpr detail::calendar_mapper<functions::year, functions::date> year;
inline constexpr detail::calendar_mapper<functions::month, functions::date> month;
inline constexpr detail::calendar_mapper<functions::day, functions::date> day;
inline constexpr detail::calendar_mapper<functions::day_of_year, functions::date> day_of_year;
inline constexpr detail::calendar_mapper<functions::weekday, functions::date> weekday;
inline constexpr detail::calendar_mapper<functions::hour, functions::time_of_day> hour;
inline constexpr detail::calendar_mapper<functions::minute, functions::time_of_day> minute;
inline constexpr detail::calendar_mapper<functions::second, functions::time_of_day> second;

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
