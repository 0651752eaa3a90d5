#include <support/checks.hpp>

#include <sinter/core/cores.hpp>

#include <filesystem>
#include <string>

namespace {

namespace cgroup = sinter::detail::cgroup;

/// The files that the kernel shows, in a folder that stands for "/".
struct mock_system {
  support::scratch_folder folder;

  void write(std::string const& name, std::string_view text) const {
    std::filesystem::create_directories(std::filesystem::path(folder.path(name)).parent_path());
    folder.write(name, text);
  }
  [[nodiscard]] std::size_t quota() const { return cgroup::least_quota(folder.path(".")); }
};

TEST_CASE("a version 2 quota is the least on the way to the top, rounded up") {
  mock_system const system;
  CHECK(system.quota() == cgroup::no_quota);
  system.write("proc/self/cgroup", "0::/pods/web\n");
  system.write("proc/self/mountinfo",
               "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
               "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
  system.write("sys/fs/cgroup/pods/web/cpu.max", "max 100000\n");
  CHECK(system.quota() == cgroup::no_quota);
  system.write("sys/fs/cgroup/pods/cpu.max", "250000 100000\n");
  CHECK(system.quota() == 3);
  system.write("sys/fs/cgroup/pods/web/cpu.max", "5000 100000\n");
  CHECK(system.quota() == 1);

  system.write("proc/self/cgroup", "0::/\n");  // as in a container with its own namespace
  system.write("sys/fs/cgroup/cpu.max", "400000 100000\n");
  CHECK(system.quota() == 4);
}

TEST_CASE("a version 1 quota is found where a container sees only its own group") {
  mock_system const system;
  system.write("proc/self/cgroup", "5:cpuset:/other\n3:cpu,cpuacct:/docker/ab\n0::/\n");
  system.write(
      "proc/self/mountinfo",
      "40 36 0:35 /other /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
      "41 36 0:36 /docker/ab /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n");
  system.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000\n");
  system.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  CHECK(system.quota() == cgroup::no_quota);
  system.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
  CHECK(system.quota() == 2);
}

}  // namespace
