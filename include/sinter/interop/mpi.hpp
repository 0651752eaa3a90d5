#pragma once

// Fitting across the ranks of an MPI job. It uses MPI's C interface, from the calling thread only.

#include <sinter/parts.hpp>

#include <mpi.h>

#include <algorithm>
#include <exception>
#include <string>
#include <vector>

namespace sinter {
namespace detail::mpi {

/// Bytes, or why there are none. A failure travels as a result would, so no rank is left waiting.
struct outcome {
  enum class kind : std::uint8_t { done, failed, stopped };
  kind status = kind::done;
  std::string bytes;
};

/// A communicator of its own, so that no message can be taken for one of the program's.
class channel {
 public:
  explicit channel(MPI_Comm ranks) {
    check(MPI_Comm_dup(ranks, &ranks_));
    check(MPI_Comm_rank(ranks_, &rank_));
    check(MPI_Comm_size(ranks_, &size_));
  }
  channel(channel const&) = delete;
  channel& operator=(channel const&) = delete;
  ~channel() { MPI_Comm_free(&ranks_); }

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  void send(outcome message, int to) const {
    transfer(message,
             [&](void* data, int count) { return MPI_Send(data, count, MPI_BYTE, to, 0, ranks_); });
  }
  [[nodiscard]] outcome receive(int from) const {
    outcome message;
    transfer(message, [&](void* data, int count) {
      return MPI_Recv(data, count, MPI_BYTE, from, 0, ranks_, MPI_STATUS_IGNORE);
    });
    return message;
  }
  void broadcast(outcome& message) const {
    transfer(message,
             [&](void* data, int count) { return MPI_Bcast(data, count, MPI_BYTE, 0, ranks_); });
  }

  static void check(int code) {
    if (code == MPI_SUCCESS) return;
    char cause[MPI_MAX_ERROR_STRING] = {};
    int length = 0;
    MPI_Error_string(code, cause, &length);
    fail({"MPI: ", cause});
  }

 private:
  /// In pieces, since MPI counts with `int`.
  template <class Move>
  static void transfer(outcome& message, Move move) {
    constexpr std::size_t piece = std::size_t{1} << 30U;
    struct {
      std::uint64_t status;
      std::uint64_t size;
    } header{static_cast<std::uint64_t>(message.status), message.bytes.size()};
    check(move(&header, sizeof header));
    message.status = static_cast<outcome::kind>(header.status);
    message.bytes.resize(header.size);
    for (std::size_t first = 0; first < header.size; first += piece) {
      check(move(&message.bytes[first], static_cast<int>(std::min(piece, header.size - first))));
    }
  }

  MPI_Comm ranks_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
};

/// One phase. States are merged up a binomial tree, in the order of the ranks. Rank 0 extracts the
/// statistics and sends them to all, so every rank has the same bits.
class phase_round {
 public:
  phase_round(channel const& ranks, partial_fit& known, run_options const& options)
      : ranks_(ranks), known_(known), options_(options), state_(known.plan(), known.phase()) {}

  void run(std::span<any_source const> parts) {
    for (any_source const part : parts) {
      attempt([&] { state_.merge(known_.accumulate(part, options_), options_); });
    }
    int step = 1;
    for (; step < ranks_.size() && (ranks_.rank() & step) == 0; step *= 2) {
      if (ranks_.rank() + step < ranks_.size()) take_from(ranks_.rank() + step);
    }
    if (ranks_.rank() == 0) {
      attempt([&] { known_.finish_phase(state_, options_); });
      attempt([&] { result_.bytes = encode(known_); });
    } else {
      attempt([&] { result_.bytes = encode(state_); });
      ranks_.send(std::move(result_), ranks_.rank() - step);
      result_ = {};
    }

    ranks_.broadcast(result_);
    if (result_.status == outcome::kind::stopped) throw stopped();
    if (result_.status == outcome::kind::failed) fail({result_.bytes});
    if (ranks_.rank() != 0)
      known_ = parts_loader(known_.plan(), "rank 0", result_.bytes).load_partial_fit();
  }

 private:
  void take_from(int other) {
    outcome received = ranks_.receive(other);
    if (result_.status == outcome::kind::done && received.status != outcome::kind::done) {
      result_ = std::move(received);
      return;
    }
    attempt([&] {
      parts_loader loader(known_.plan(), join({"the state of rank ", std::to_string(other)}),
                          received.bytes);
      state_.merge(loader.load_state(known_.phase()), options_);
    });
  }

  /// Does nothing after a failure, so the one reported is the first.
  template <class Work>
  void attempt(Work work) {
    if (result_.status != outcome::kind::done) return;
    std::string const here = join({"rank ", std::to_string(ranks_.rank()), ": "});
    try {
      work();
    } catch (stopped const&) {
      result_ = {outcome::kind::stopped, {}};
    } catch (std::exception const& failure) {
      result_ = {outcome::kind::failed, here + failure.what()};
    } catch (...) {
      result_ = {outcome::kind::failed, here + "an exception of an unknown type"};
    }
  }

  channel const& ranks_;
  partial_fit& known_;
  run_options const& options_;
  phase_state state_;
  outcome result_;
};

inline statistics fit_across(MPI_Comm communicator, partial_fit known,
                             std::span<any_source const> parts, run_options const& options) {
  channel const ranks(communicator);
  while (!known.is_complete()) phase_round(ranks, known, options).run(parts);
  return std::move(known).take_statistics();
}

/// What a rank passes: one source, or a vector of any number.
template <class Source>
struct part_of : found<Source> {};

template <scannable Source>
struct part_of<std::vector<Source>> : found<Source> {};

template <class Features, class Parts, class... Params>
using fit_result = detail::fit_result<Features, typename part_of<Parts>::type, false, Params...>;

}  // namespace detail::mpi

namespace mpi {

/// This rank's share of the files of a source that all ranks name alike. It may be empty.
template <class Source>
  requires requires(Source const& source) { source.parts(); }
[[nodiscard]] auto my_parts(Source const& source, MPI_Comm ranks) {
  int rank = 0;
  int size = 0;
  detail::mpi::channel::check(MPI_Comm_rank(ranks, &rank));
  detail::mpi::channel::check(MPI_Comm_size(ranks, &size));
  auto const all = source.parts();
  auto const start_of = [&](int which) { return all.begin() + std::ssize(all) * which / size; };
  return std::vector(start_of(rank), start_of(rank + 1));
}

/// Fits on the rows of all ranks. Each calls it with its own: a source, or a vector of sources.
/// Every rank gets the same fitted pipeline, or the same exception.
template <class Features, class Parts, class... Params>
[[nodiscard]] auto fit(Features const& /*features*/, Parts const& mine, MPI_Comm ranks,
                       param_list<Params...> const& params, run_options const& options = {})
    -> detail::mpi::fit_result<Features, Parts, Params...> {
  using fitted_type = detail::mpi::fit_result<Features, Parts, Params...>;
  if constexpr (reported<fitted_type>) {
    return {};
  } else {
    auto const fit_on = [&](std::span<detail::any_source const> parts) {
      return fitted_type(
          detail::mpi::fit_across(ranks, detail::begin_fit<Features>(params), parts, options));
    };
    if constexpr (source_like<Parts>) {
      auto const& scanned = detail::as_scannable(mine);
      return fit_on(std::array{detail::any_source::of(scanned)});
    } else {
      std::vector<detail::any_source> parts;
      parts.reserve(mine.size());
      for (auto const& part : mine) parts.push_back(detail::any_source::of(part));
      return fit_on(parts);
    }
  }
}

template <class Features, class Parts>
[[nodiscard]] auto fit(Features const& features, Parts const& mine, MPI_Comm ranks,
                       run_options const& options = {})
    -> detail::mpi::fit_result<Features, Parts> {
  return mpi::fit(features, mine, ranks, param_list<>{}, options);
}

}  // namespace mpi
}  // namespace sinter
