#pragma once

#include <sinter/core/fixed_array.hpp>
#include <sinter/core/growable.hpp>
#include <sinter/core/source.hpp>
#include <sinter/io/files/partition_values.hpp>
#include <sinter/io/files/source_file.hpp>

#include <memory>
#include <span>
#include <string>

// Adds partition columns to the scan of any format.

namespace sinter::detail {

/// A scan of files in turn, none of whose chunks spans two.
class multi_file_scan : public scan {
 public:
  /// The index of the file that the last claim came from.
  [[nodiscard]] virtual std::size_t current_file() const = 0;

  /// In place of any reading: whether the data starts with the columns asked for. A format may
  /// instead throw for no, here or while the scan is made.
  virtual bool finds_columns() { return true; }
};

/// The columns but for those that are surely partitions of this file.
[[gnu::cold]] inline growable<column_spec> without_partitions(std::span<column_spec const> columns,
                                                              source_file const& file) {
  growable<column_spec> others;
  for (column_spec const& spec : columns) {
    partition_folders folder(file.path());
    if (!folder.find(spec.name) || folder.offset() < file.given_bytes()) others.push_back(spec);
  }
  return others;
}

/// A format's files, and its way to scan the columns that they store.
class stored_columns {
 public:
  explicit stored_columns(std::span<source_file const> files) : files_(files) {}

  [[nodiscard]] std::span<source_file const> files() const { return files_; }
  [[nodiscard]] virtual multi_file_scan* new_scan(std::span<column_spec const> columns) const = 0;

  /// A folder that was found by looking in another, or by a pattern, is a partition. One that the
  /// user spelt out may have such a name by chance, so it yields to a column that the files store.
  [[nodiscard, gnu::cold]] bool is_partition(column_spec const& spec) const {
    bool is_named = false;
    for (source_file const& file : files_) {
      partition_folders folder(file.path());
      if (!folder.find(spec.name)) continue;
      if (folder.offset() >= file.given_bytes()) return true;
      is_named = true;
    }
    return is_named && !stores(spec);
  }

 protected:
  ~stored_columns() = default;

 private:
  /// Any other failure comes again when the files are read.
  [[nodiscard]] bool stores(column_spec spec) const {
    spec.optional = true;
    try {
      multi_file_scan* const probe = new_scan({&spec, 1});
      std::unique_ptr<scan> const owner(static_cast<scan*>(probe));
      return probe->finds_columns();
    } catch (error const&) {
      return false;
    }
  }

  std::span<source_file const> files_;
};

class partitioned_scan final : public scan {
 public:
  /// The format's own scan, if no column is a partition.
  [[gnu::noinline]] static std::unique_ptr<scan> open(stored_columns const& format,
                                                      std::span<column_spec const> wanted,
                                                      partition_parser parse) {
    growable<int> partitions;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (format.is_partition(wanted[i])) partitions.push_back(static_cast<int>(i));
    }
    if (partitions.empty())
      return std::unique_ptr<scan>(static_cast<scan*>(format.new_scan(wanted)));
    return make_as<scan, partitioned_scan>(format, wanted, partitions, parse);
  }

  /// `partitions` are places in `wanted`, in order.
  [[gnu::cold]] partitioned_scan(stored_columns const& format, std::span<column_spec const> wanted,
                                 growable<int> const& partitions, partition_parser parse)
      : wanted_(wanted),
        count_(static_cast<std::size_t>(partitions.size())),
        values_(format.files().size() * count_) {
    int found = 0;
    for (column_spec const& spec : wanted) {
      if (found == partitions.size() || partitions[found] != routes_.size()) {
        routes_.push_back(stored_.size());
        stored_.push_back(spec);
        continue;
      }
      for (auto at = static_cast<std::size_t>(found); source_file const& file : format.files()) {
        values_[at].read(file.path(), spec, parse);
        at += count_;
      }
      routes_.push_back(~found++);
    }
    inner_ = format.new_scan({stored_.begin(), stored_.end()});
    owner_.reset(inner_);
  }

  [[gnu::cold]] std::unique_ptr<chunk_reader> make_reader() override {
    return make_as<chunk_reader, reader>(*this);
  }
  [[nodiscard]] scan_extent extent() const override { return inner_->extent(); }
  void interrupt() noexcept override { inner_->interrupt(); }
  [[nodiscard]] bool trims_text() const override { return inner_->trims_text(); }

 private:
  /// A tile of one value, which serves until the file changes.
  struct constant_tile {
    partition_value const* value = nullptr;
    std::size_t rows = 0;
    buffer cells;
  };

  class reader final : public chunk_reader {
   public:
    explicit reader(partitioned_scan& shared)
        : shared_(shared), inner_(shared.inner_->make_reader()), tiles_(shared.count_) {}

    std::size_t claim() override {
      std::size_t const rows = inner_->claim();
      file_ = shared_.inner_->current_file();
      return rows;
    }
    void next_tile(std::size_t rows) override {
      rows_ = rows;
      inner_->next_tile(rows);
    }
    [[nodiscard]] std::string locate(std::size_t row) const override { return inner_->locate(row); }

    tile column(std::size_t index, tile_target scratch) override {
      int const route = shared_.routes_[static_cast<int>(index)];
      if (route >= 0) return inner_->column(static_cast<std::size_t>(route), scratch);
      auto const partition = ~static_cast<std::size_t>(route);
      partition_value const& value = shared_.values_[file_ * shared_.count_ + partition];
      constant_tile& made = tiles_[partition];
      if (made.value != &value || made.rows < rows_)
        fill(made, value, size_of(shared_.wanted_[index].type));
      // The cells of a missing value are zeros, so they serve as its flags too.
      return {made.cells.data(), value.is_present ? nullptr : made.cells.data<bool>()};
    }

   private:
    [[gnu::cold]] void fill(constant_tile& made, partition_value const& value,
                            std::size_t width) const {
      made.cells.reserve(rows_ * width);
      for (std::size_t row = 0; row < rows_; ++row)
        std::memcpy(made.cells.data() + row * width, value.cell, width);
      made.value = &value;
      made.rows = rows_;
    }

    partitioned_scan& shared_;
    std::unique_ptr<chunk_reader> inner_;
    fixed_array<constant_tile> tiles_;
    std::size_t file_ = 0;
    std::size_t rows_ = 0;
  };

  std::span<column_spec const> wanted_;
  std::size_t count_;
  /// For each file, the value of each partition column.
  fixed_array<partition_value> values_;
  /// For each wanted column, its place in `stored_`, or the complement of its place in a file's
  /// values.
  growable<int> routes_;
  growable<column_spec> stored_;
  multi_file_scan* inner_ = nullptr;
  std::unique_ptr<scan> owner_;
};

/// For a format whose `Scan` is made from its files, its options and the columns.
template <std::derived_from<multi_file_scan> Scan, class Options>
std::unique_ptr<scan> open_files(std::vector<source_file> const& files, Options const& options,
                                 std::span<column_spec const> wanted) {
  struct format final : stored_columns {
    Options const& options;

    format(std::span<source_file const> all, Options const& given)
        : stored_columns(all), options(given) {}
    [[nodiscard]] multi_file_scan* new_scan(std::span<column_spec const> columns) const override {
      return new Scan({files().begin(), files().end()}, options, columns);
    }
  };
  return partitioned_scan::open(format(files, options), wanted, &parse_partition<all_types>);
}

}  // namespace sinter::detail
