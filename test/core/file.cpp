#include <sinter/core/file.hpp>

#include <support/checks.hpp>

#include <sys/resource.h>

#include <csignal>

namespace {

namespace fs = std::filesystem;
using sinter::detail::replacing_file;

void replace(std::string const& path, std::string_view bytes) {
  replacing_file file(path);
  file.write(bytes);
  file.commit();
}

TEST_CASE("a write that fails leaves the old file whole, and nothing beside it") {
  support::scratch_folder const folder;
  std::string const path = folder.write("model", "old");

  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  rlimit const tiny{.rlim_cur = 10, .rlim_max = usual.rlim_max};
  auto* const handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &tiny);
  std::string const message = folder.error_of([&] { replace(path, std::string(100, 'x')); });
  ::setrlimit(RLIMIT_FSIZE, &usual);
  static_cast<void>(std::signal(SIGXFSZ, handler));

  CHECK(message == "model: cannot write: File too large");
  CHECK(support::read_file(path) == "old");
  CHECK(folder.entries() == 1);
}

TEST_CASE("replacing a file keeps it private, and keeps a link to it") {
  support::scratch_folder const folder;
  std::string const path = folder.write("model", "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, folder.path("link"));

  replace(folder.path("link"), "new");
  CHECK(support::read_file(path) == "new");
  CHECK(fs::is_symlink(folder.path("link")));
  CHECK((fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write)));
}

TEST_CASE("only a regular file is replaced") {
  support::scratch_folder const folder;
  REQUIRE(::mkfifo(folder.path("pipe").c_str(), 0600) == 0);
  CHECK(folder.error_of([&] { replace(folder.path("pipe"), "x"); }) ==
        "pipe: cannot write: it is not a regular file");
  CHECK(folder.error_of([&] { replace(folder.path("absent/model"), "x"); }) ==
        "absent/model: cannot write: No such file or directory");
}

}  // namespace
