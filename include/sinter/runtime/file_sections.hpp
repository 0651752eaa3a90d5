#pragma once

#include <sinter/core/error.hpp>
#include <sinter/core/fit_settings.hpp>
#include <sinter/core/serialize.hpp>

#include <string>
#include <string_view>

// From format version 2, a payload starts with a list of named sections. A reader passes over a
// section that it does not know, unless the section says that serving needs it. So new kinds of
// contents need no new version.

namespace sinter::detail {

/// What the sections of a fitted pipeline or of a state hold.
struct file_sections {
  fit_settings settings;
  /// A list of `witness`. It stays as bytes, so that only a pipeline that has some compiles their
  /// code.
  std::string witnesses{};
};

inline constexpr std::string_view settings_section = "settings";
inline constexpr std::string_view witnesses_section = "witnesses";

inline void write_sections(file_sections const& contents, byte_writer& payload) {
  byte_writer settings;
  settings(contents.settings.version, contents.settings.unicode, contents.settings.trims);
  payload(std::uint64_t{contents.witnesses.empty() ? 1U : 2U});
  payload(settings_section, true, settings.bytes());
  if (!contents.witnesses.empty()) payload(witnesses_section, false, contents.witnesses);
}

/// Returns why the file cannot be used, or nothing. A malformed one spoils the reader instead.
[[gnu::noinline]] inline std::string read_sections(byte_reader& payload,
                                                   std::uint32_t format_version,
                                                   file_sections& contents) {
  contents.settings = fit_settings::of_version_1();
  if (format_version == 1) return {};
  for (std::size_t left = payload.count(17); left != 0 && payload.ok(); --left) {
    std::string_view name;
    bool is_needed = false;
    std::uint64_t size = 0;
    payload(name, is_needed, size);
    byte_reader section(payload.raw(size));
    if (name == settings_section) {
      section(contents.settings.version, contents.settings.unicode, contents.settings.trims);
      if (contents.settings.version > fit_settings::latest_version)
        return "the file was fitted under the rules of a later release of sinter";
    } else if (name == witnesses_section) {
      contents.witnesses = section.raw(size);
    } else if (is_needed) {
      return join({"the file has a section '", name, "' that needs a later release of sinter"});
    } else {
      continue;
    }
    if (!section.ok() || !section.at_end()) payload.reject();
  }
  return {};
}

}  // namespace sinter::detail
