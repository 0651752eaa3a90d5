// Small pipelines for test_variants.py.

#include <sinter/interop/python.hpp>
#include <sinter/serve.hpp>

namespace sn = sinter;

namespace orders {

inline constexpr auto id = sn::column<"user.id", std::optional<std::int64_t>>;
inline constexpr auto tags = sn::column<"user.home.tags", std::optional<sn::list<std::int32_t>>>;
inline constexpr auto definition = sn::pipeline(sn::output<"id">(id), sn::output<"tags">(tags));

struct features : decltype(definition) {};

}  // namespace orders

namespace sales {

inline constexpr auto name = sn::column<"name", std::optional<std::string_view>>;
inline constexpr auto amount = sn::column<"amount", std::optional<double>>;
inline constexpr auto definition =
    sn::pipeline(sn::output<"name">(name), sn::output<"amount">(amount));

struct features : decltype(definition) {};

}  // namespace sales

PYBIND11_MODULE(variant_one, module) {
  sinter::python::bind(module, "Orders", orders::features{});
  sinter::python::bind(module, "Sales", sales::features{});
}
