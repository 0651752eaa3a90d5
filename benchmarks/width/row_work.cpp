// Arithmetic, logic, the maths functions and calendar parts.

#include "suite.hpp"

namespace bench::width {
namespace {

namespace chrono = std::chrono;

void check(bool is_fine) {
  if (!is_fine) throw std::range_error("the value does not fit");
}

std::int64_t checked_product(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  check(!__builtin_mul_overflow(a, b, &product));
  return product;
}

std::int64_t checked_sum(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  check(!__builtin_add_overflow(a, b, &sum));
  return sum;
}

std::int64_t python_remainder(std::int64_t a, std::int64_t b) {
  check(b != 0);
  std::int64_t const rest = b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

std::int32_t truncated(float value) {
  check(value >= -0x1p31F && value < 0x1p31F);
  return static_cast<std::int32_t>(value);
}

void add_arithmetic(suite& s) {
  s.mapper(
      "arithmetic", (x + y) * -x / y - x, [](float a, float b) { return (a + b) * -a / b - a; }, x,
      y);
  s.mapper("add", x + y, std::plus{}, x, y);
  s.mapper(
      "add, missing", sparse + y,
      [](std::optional<float> a, float b) { return a ? std::optional(*a + b) : a; }, sparse, y);
  s.mapper(
      "add, int64", whole + label, [](auto a, auto b) { return checked_sum(a, b); }, whole, label);
  s.mapper(
      "multiply, int64", whole * label, [](auto a, auto b) { return checked_product(a, b); }, whole,
      label);
  s.mapper("remainder", whole % 7_k, [](std::int64_t a) { return python_remainder(a, 7); }, whole);
  s.mapper(
      "abs, int64", sn::abs(whole),
      [](std::int64_t a) { return checked_product(a, a < 0 ? -1 : 1); }, whole);
  s.mapper(
      "cast to float", sn::cast<float>(whole), [](std::int64_t a) { return static_cast<float>(a); },
      whole);
  s.mapper("cast to int32", sn::cast<std::int32_t>(x), [](float a) { return truncated(a); }, x);
}

void add_logic(suite& s) {
  s.mapper(
      "compare", (x > y && y < 3_k) || !(x >= 1_k),
      [](float a, float b) { return (int{a > b} & int{b < 3}) != 0 || !(a >= 1); }, x, y);
  s.mapper("compare, strings", word < key, std::less<std::string>{}, word, key);
  s.mapper("where", sn::where(x > 2_k, y, x), [](float a, float b) { return a > 2 ? b : a; }, x, y);
  s.mapper(
      "minimum", sn::minimum(x, y), [](float a, float b) { return a < b || std::isnan(a) ? a : b; },
      x, y);
  s.mapper(
      "maximum", sn::maximum(x, y), [](float a, float b) { return a > b || std::isnan(a) ? a : b; },
      x, y);
  s.mapper(
      "apply", sn::apply<"square">([](float a) { return a * a; }, x), [](float a) { return a * a; },
      x);
  s.mapper(
      "check", sn::after(x * y, sn::check<"positive">(x > 0_k)),
      [](float a, float b) {
        check(a > 0);
        return a * b;
      },
      x, y);
}

void add_maths(suite& s) {
  s.mapper("abs", sn::abs(x), [](float a) { return std::abs(a); }, x);
  s.mapper("sqrt", sn::sqrt(x), [](float a) { return std::sqrt(a); }, x);
  s.mapper("floor", sn::floor(x), [](float a) { return std::floor(a); }, x);
  s.mapper("ceil", sn::ceil(x), [](float a) { return std::ceil(a); }, x);
  s.mapper("round", sn::round(x), [](float a) { return std::nearbyint(a); }, x);
  s.mapper("exp", sn::exp(y), [](float a) { return std::exp(a); }, y);
  s.mapper("expm1", sn::expm1(y), [](float a) { return std::expm1(a); }, y);
  s.mapper("log", sn::log(x), [](float a) { return std::log(a); }, x);
  s.mapper("log, double", sn::log(precise), [](double a) { return std::log(a); }, precise);
  s.mapper("log1p", sn::log1p(x), [](float a) { return std::log1p(a); }, x);
  s.mapper("log2", sn::log2(x), [](float a) { return std::log2(a); }, x);
  s.mapper("log10", sn::log10(x), [](float a) { return std::log10(a); }, x);
  s.mapper("tanh", sn::tanh(y), [](float a) { return std::tanh(a); }, y);
  s.mapper("sin", sn::sin(y), [](float a) { return std::sin(a); }, y);
  s.mapper("sin, double", sn::sin(precise), [](double a) { return std::sin(a); }, precise);
  s.mapper("cos", sn::cos(y), [](float a) { return std::cos(a); }, y);
  s.mapper("tan", sn::tan(y), [](float a) { return std::tan(a); }, y);
  s.mapper("pow", sn::pow(x, y), [](float a, float b) { return std::pow(a, b); }, x, y);
}

chrono::sys_days day_of(time_point time) {
  auto const day = chrono::floor<chrono::days>(time);
  check(std::abs(day.time_since_epoch().count()) < 11'000'000);
  return day;
}

chrono::year_month_day date_of(time_point time) { return day_of(time); }

chrono::hh_mm_ss<chrono::milliseconds> clock_of(time_point time) {
  return chrono::hh_mm_ss(time - chrono::floor<chrono::days>(time));
}

void add_calendar(suite& s) {
  auto const part = [&](char const* name, auto mapper, auto by_hand) {
    s.mapper(
        name, mapper(moment), [=](time_point t) { return static_cast<int>(by_hand(t)); }, moment);
  };
  part("year", sn::year, [](time_point t) { return date_of(t).year(); });
  part("month", sn::month, [](time_point t) { return unsigned{date_of(t).month()}; });
  part("day", sn::day, [](time_point t) { return unsigned{date_of(t).day()}; });
  part("day_of_year", sn::day_of_year, [](time_point t) {
    return (day_of(t) - chrono::sys_days(date_of(t).year() / 1 / 0)).count();
  });
  part("weekday", sn::weekday,
       [](time_point t) { return chrono::weekday(day_of(t)).iso_encoding(); });
  part("hour", sn::hour, [](time_point t) { return clock_of(t).hours().count(); });
  part("minute", sn::minute, [](time_point t) { return clock_of(t).minutes().count(); });
  part("second", sn::second, [](time_point t) { return clock_of(t).seconds().count(); });
  s.mapper(
      "epoch_seconds", sn::epoch_seconds(moment),
      [](time_point t) { return chrono::floor<chrono::seconds>(t).time_since_epoch().count(); },
      moment);
  s.mapper(
      "from_epoch_seconds", sn::from_epoch_seconds(whole),
      [](std::int64_t a) { return chrono::sys_seconds(chrono::seconds(a)); }, whole);
}

}  // namespace
}  // namespace bench::width

PYBIND11_MODULE(bench_width_row_work, module) {
  using namespace bench::width;
  suite cases(module);
  add_arithmetic(cases);
  add_logic(cases);
  add_maths(cases);
  add_calendar(cases);
}
