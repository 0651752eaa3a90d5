// Small pipelines for test_variants.py. Two modules stand for two commits of this one file.

#include <sinter/interop/python.hpp>
#include <sinter/serve.hpp>

namespace sn = sinter;

constexpr auto x = sn::column<"x", float>;
constexpr auto y = sn::column<"y", float>;

#if defined(VARIANT_ONE)
struct scaled : decltype(sn::pipeline(sn::output<"x">(sn::scale_to_z_score(x)))){};
struct ordered : decltype(sn::pipeline(sn::output<"x">(x), sn::output<"y">(y))){};
constexpr float growth = 2;
#else
struct scaled : decltype(sn::pipeline(sn::output<"x">(sn::scale_to_0_1(x)))){};
struct ordered : decltype(sn::pipeline(sn::output<"y">(y), sn::output<"x">(x))){};
constexpr float growth = 3;
#endif

struct grow {
  float operator()(float value) const { return value * growth; }
};

// The fit needs only x, so y is read just for its witnesses.
struct applied : decltype(sn::pipeline(sn::output<"x">(sn::scale_to_0_1(x)),
                                       sn::output<"y">(sn::apply<"grown">(grow{}, y)))){};

static void bind_both(pybind11::module_& module) {
  sn::python::bind(module, "Scaled", scaled{});
  sn::python::bind(module, "Ordered", ordered{});
  sn::python::bind(module, "Applied", applied{});
}

#if defined(VARIANT_ONE)
constexpr auto id = sn::column<"user.id", std::optional<std::int64_t>>;
constexpr auto tags = sn::column<"user.home.tags", std::optional<sn::list<std::int32_t>>>;

namespace sales {

inline constexpr auto name = sn::column<"name", std::optional<std::string_view>>;
inline constexpr auto amount = sn::column<"amount", std::optional<double>>;
inline constexpr auto definition =
    sn::pipeline(sn::output<"name">(name), sn::output<"amount">(amount));

struct features : decltype(definition) {};

}  // namespace sales

PYBIND11_MODULE(variant_one, module) {
  bind_both(module);
  sn::python::bind(module, "Orders", sn::pipeline(sn::output<"id">(id), sn::output<"tags">(tags)));
  sn::python::bind(module, "Sales", sales::features{});
}
#else
PYBIND11_MODULE(variant_two, module) { bind_both(module); }
#endif
