#include <sinter/core/replacing_file.hpp>

#include <support/checks.hpp>

#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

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

TEST_CASE("replacing a file keeps its owner, or else gives its group no rights") {
  if (::geteuid() != 0) return;  // only root can make another's file
  support::scratch_folder const folder;
  std::string const path = folder.write("model", "old");
  if (::chown(path.c_str(), 1234, 1235) != 0) return;
  ::chmod(path.c_str(), 0640);
  auto const access = [&] {
    struct stat status{};
    ::stat(path.c_str(), &status);
    return std::vector<unsigned>{status.st_uid, status.st_gid, status.st_mode & 0777U};
  };
  replace(path, "new");
  CHECK((access() == std::vector<unsigned>{1234, 1235, 0640}));

  fs::permissions(folder.path(""), fs::perms::all);
  pid_t const child = ::fork();
  if (child == 0) {
    if (::setgid(77) == 0 && ::setuid(77) == 0) replace(path, "newer");
    std::_Exit(0);
  }
  ::waitpid(child, nullptr, 0);
  CHECK((access() == std::vector<unsigned>{77, 77, 0600}));
}

TEST_CASE("replacing a file keeps its access control list") {
  support::scratch_folder const folder;
  std::string const path = folder.write("model", "old");
  // Version 2, then a tag, rights and an id for: the owner, user 77, the group, the mask, others.
  std::string const list(
      "\2\0\0\0"
      "\1\0\6\0\xFF\xFF\xFF\xFF"
      "\2\0\4\0\x4D\0\0\0"
      "\4\0\0\0\xFF\xFF\xFF\xFF"
      "\x10\0\4\0\xFF\xFF\xFF\xFF"
      "\x20\0\0\0\xFF\xFF\xFF\xFF",
      44);
  char const* const name = "system.posix_acl_access";
  if (::setxattr(path.c_str(), name, list.data(), list.size(), 0) != 0) return;
  replace(path, "new");
  std::string kept(list.size(), '\0');
  CHECK(::getxattr(path.c_str(), name, kept.data(), kept.size()) == 44);
  CHECK(kept == list);
}

TEST_CASE("links that lead to no file yet are followed") {
  support::scratch_folder const folder;
  fs::create_directory(folder.path("models"));
  fs::create_symlink("models/latest", folder.path("link"));
  fs::create_symlink("../models/7", folder.path("models/latest"));
  replace(folder.path("link"), "new");
  CHECK(support::read_file(folder.path("models/7")) == "new");
  CHECK((fs::is_symlink(folder.path("link")) && fs::is_symlink(folder.path("models/latest"))));

  fs::create_symlink("loop", folder.path("loop"));
  CHECK(folder.error_of([&] { replace(folder.path("loop"), "x"); }) ==
        "loop: cannot write: Too many levels of symbolic links");
  CHECK(folder.error_of([&] { replace(folder.path("models"), "x"); }) ==
        "models: cannot write: it is a folder");
  CHECK(folder.error_of([&] { replace(folder.path("absent/model"), "x"); }) ==
        "absent/model: cannot write: No such file or directory");
}

TEST_CASE("a temporary file is hidden, and leaves room for the longest name") {
  support::scratch_folder const folder;
  std::string name = "x";
  while (name.size() < 255) name += "é";
  replacing_file file(folder.path(name));
  std::string const temporary = fs::directory_iterator(folder.path(""))->path().filename();
  CHECK(temporary.starts_with('.' + name.substr(0, 99) + '.'));
  file.write("new");
  file.commit();
  CHECK((support::read_file(folder.path(name)) == "new" && folder.entries() == 1));
}

TEST_CASE("an open descriptor, a pipe and a device are appended to") {
  support::scratch_folder const folder;
  for (int const flags : {O_WRONLY | O_APPEND, O_WRONLY}) {
    sinter::detail::file_handle const log(folder.write("log", "old "), flags);
    std::string const name = "/dev/fd/" + std::to_string(log.descriptor());
    fs::create_symlink(name, folder.path("stdout"));
    replace(name, "first ");
    CHECK(log.write("between "));
    replace(folder.path("stdout"), "last");
    CHECK(support::read_file(folder.path("log")) == "old first between last");
    fs::remove(folder.path("stdout"));
  }

  std::string const pipe = folder.path("pipe");
  REQUIRE(::mkfifo(pipe.c_str(), 0600) == 0);
  std::string const body(1'500'000, 'x');
  std::string received;
  std::jthread reader([&] { received = support::read_file(pipe); });
  {
    replacing_file file(pipe);
    file.allow_overwriting();
    file.write("size ?");
    file.write(body);
    file.overwrite(5, "7");
    file.commit();
  }
  reader.join();
  CHECK((received == "size 7" + body));
  CHECK(fs::is_fifo(pipe));

  sinter::detail::file_handle const screen("/dev/ptmx", O_RDWR | O_NOCTTY);
  if (!screen.is_open() || ::unlockpt(screen.descriptor()) != 0) return;
  replace(::ptsname(screen.descriptor()), "hello");
  char shown[5];
  CHECK(std::string(shown, static_cast<std::size_t>(screen.read(shown, 5))) == "hello");
}

}  // namespace
