#pragma once

#include <sinter/core/error.hpp>

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

// How many threads can really run at once: what the engine and streams mean by "all cores".

namespace sinter::detail {
namespace cgroup {

inline constexpr std::size_t no_quota = SIZE_MAX;

/// Empty if the file cannot be read.
[[gnu::cold]] inline std::string text_of(std::string const& path) {
  std::string text;
  std::FILE* const file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return text;
  char block[4096];
  for (std::size_t got = sizeof block; got == sizeof block; text.append(block, got))
    got = std::fread(block, 1, sizeof block, file);
  static_cast<void>(std::fclose(file));
  return text;
}

/// Takes what comes before the first `separator` off the text.
[[gnu::cold]] inline std::string_view take_until(std::string_view& text,
                                                 std::string_view separator) {
  std::string_view const first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), first.size() + separator.size()));
  return first;
}

[[gnu::cold]] inline bool lists_cpu(std::string_view controllers) {
  while (!controllers.empty()) {
    if (take_until(controllers, ",") == "cpu") return true;
  }
  return false;
}

/// One group's quota in cores, rounded up. No quota is "max" in version 2, and -1 in version 1.
[[gnu::cold]] inline std::size_t quota_of(std::string_view folder, bool is_version_2) {
  std::string const both = is_version_2 ? text_of(join({folder, "/cpu.max"}))
                                        : join({text_of(join({folder, "/cpu.cfs_quota_us"})),
                                                text_of(join({folder, "/cpu.cfs_period_us"}))});
  char* rest = nullptr;
  long long const quota = std::strtoll(both.c_str(), &rest, 10);
  long long const period = std::strtoll(rest, nullptr, 10);
  if (quota <= 0 || period <= 0) return no_quota;
  return static_cast<std::size_t>((quota - 1) / period + 1);
}

/// The process's group, from the lines "ID:CONTROLLERS:PATH" of /proc/self/cgroup.
[[gnu::cold]] inline std::string_view own_group(std::string_view lines, bool is_version_2) {
  while (!lines.empty()) {
    std::string_view line = take_until(lines, "\n");
    take_until(line, ":");
    std::string_view const controllers = take_until(line, ":");
    if (is_version_2 ? controllers.empty() : lists_cpu(controllers)) return line;
  }
  return {};
}

/// The least quota of the process's group and of those above it. `root` stands for "/" in tests.
[[gnu::cold]] inline std::size_t least_quota(std::string_view root = {}) {
  std::string const groups = text_of(join({root, "/proc/self/cgroup"}));
  std::string const mounts = text_of(join({root, "/proc/self/mountinfo"}));
  std::size_t least = no_quota;
  for (std::string_view lines = mounts; !lines.empty();) {
    // ID PARENT DEVICE TOP MOUNT_POINT ... - TYPE SOURCE OPTIONS
    std::string_view line = take_until(lines, "\n");
    for (int field = 0; field < 3; ++field) take_until(line, " ");
    std::string_view const top = take_until(line, " ");
    std::string_view const mount_point = take_until(line, " ");
    take_until(line, " - ");
    std::string_view const type = take_until(line, " ");
    take_until(line, " ");
    bool const is_version_2 = type == "cgroup2";
    if (!is_version_2 && (type != "cgroup" || !lists_cpu(line))) continue;

    // A container may see only a subtree, which starts at `top`.
    std::string_view group = own_group(groups, is_version_2);
    if (!group.starts_with(top)) continue;
    if (top != "/") group.remove_prefix(top.size());
    for (;; group = group.substr(0, group.rfind('/'))) {
      least = std::min(least, quota_of(join({root, mount_point, group}), is_version_2));
      if (!group.starts_with('/')) break;
    }
  }
  return least;
}

}  // namespace cgroup

/// The cores that this thread may run on, or fewer if a container's CPU quota pays for fewer. The
/// quota is read once.
[[gnu::noinline]] inline std::size_t usable_cores() {
  static std::size_t const quota = cgroup::least_quota();
  cpu_set_t allowed;
  bool const is_known = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  long const cores = is_known ? CPU_COUNT(&allowed) : ::sysconf(_SC_NPROCESSORS_ONLN);
  return std::min(quota, static_cast<std::size_t>(std::max(1L, cores)));
}

}  // namespace sinter::detail
