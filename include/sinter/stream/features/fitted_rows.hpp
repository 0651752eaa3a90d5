#pragma once

#include <sinter/core/training_rows.hpp>
#include <sinter/runtime/row_origin.hpp>
#include <sinter/stream/features/owned_row.hpp>
#include <sinter/stream/features/transform.hpp>
#include <sinter/stream/stages/enumerate.hpp>

#include <cstdint>
#include <memory>

// Rows that remember which of the fitted rows they are, so that target encoding can leave out their
// own labels however they are shuffled and batched afterwards.

namespace sinter {
namespace mistakes {

template <class Given>
struct not_a_stream_of_rows {
  static_assert(accepts_type<Given>,
                "sinter: fitted_rows takes the stream of rows that was fitted, which must give the "
                "same rows each time it is read, and then the fitted pipeline");
};

}  // namespace mistakes

namespace detail {

/// In transform.hpp, which whoever fits has included.
template <class Features, class Source>
struct batch_path;

}  // namespace detail

namespace stream {
namespace detail {

template <class Row>
using numbered_row =
    boost::mp11::mp_push_back<owned_row_for<sinter::detail::row_access<Row>>,
                              field<sinter::detail::fitted_row_column, std::uint64_t>>;

struct numbering {
  std::shared_ptr<growable<std::uint64_t> const> part_starts;

  template <class Row>
  numbered_row<Row> operator()(std::int64_t position, Row const& row) const {
    using access = sinter::detail::row_access<Row>;
    numbered_row<Row> numbered{};
    auto const cells = access::addresses(row);
    boost::mp11::mp_for_each<boost::mp11::mp_iota_c<cells.size()>>([&](auto index) {
      using cell = boost::mp11::mp_at<typename access::cells, decltype(index)>;
      detail::overwrite(boost::hana::at_c<index>(numbered.fields).value,
                        *static_cast<cell const*>(cells[index]));
    });
    boost::hana::at_c<cells.size()>(numbered.fields).value = training_rows{
        {part_starts->begin(), part_starts->end()}}.number_of(static_cast<std::uint64_t>(position));
    numbered.place = detail::place_of(row);
    return numbered;
  }
};

}  // namespace detail

/// `rows`, marked as those that `fitted` was fitted on. It reads them once to make sure of that.
/// Shuffle, repeat and batch the result, and then `transform` it.
template <class Stream, fitted_like Fitted>
auto fitted_rows(Stream const& rows, Fitted const& fitted) {
  if constexpr (reported<Stream>) {
    return invalid{};
  } else if constexpr (!requires {
                         requires !Stream::one_shot;
                         typename Stream::is_stream;
                       }) {
    return mistake<mistakes::not_a_stream_of_rows<Stream>>{};
  } else {
    using path = sinter::detail::batch_path<typename Fitted::features_type, Stream>;
    auto starts = std::make_shared<growable<std::uint64_t> const>(
        path::fitted_part_starts(fitted.statistics(), rows));
    return rows | stream::enumerate() | stream::map(detail::numbering{std::move(starts)});
  }
}

}  // namespace stream
}  // namespace sinter
