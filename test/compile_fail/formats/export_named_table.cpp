// error: sinter: to_arrow takes a table that it can keep
// culprit: basic_table

#include "prelude.hpp"

struct features : decltype(sn::pipeline(sn::output<"age">(age))){};

void use(sn::table<features>& table, ArrowArrayStream* stream) {
#ifdef MENDED
  sn::to_arrow(std::move(table), stream);
#else
  sn::to_arrow(table, stream);
#endif
}
