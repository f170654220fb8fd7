#include "cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <ostream>

#include "sim/text/error.hpp"

namespace schedcast::cli {
namespace {

constexpr int bad_input = 2;

struct Command {
  std::string_view name;
  int (*run)(const Arguments& arguments, Console console);
};

constexpr std::array commands{
    Command{"capture", capture_command},
    Command{"convert", convert_command},
    Command{"generate", generate_command},
};

int dispatch(const Arguments& arguments, Console console) {
  if (arguments == Arguments{"--version"}) {
    console.out << "Schedcast " SCHEDCAST_VERSION "\n";
    return 0;
  }
  if (arguments.empty() || arguments.front().starts_with('-')) return replay_command(arguments, console);
  const auto* command = std::ranges::find(commands, arguments.front(), &Command::name);
  if (command != commands.end()) return command->run({arguments.begin() + 1, arguments.end()}, console);
  std::array<std::string_view, commands.size()> names;
  std::ranges::transform(commands, names.begin(), &Command::name);
  throw InputError({"simulate"}, fmt::format("unknown command {}", quote(arguments.front())),
                   "a replay is 'simulate --trace T --policy P'; otherwise " + suggest(arguments.front(), names));
}

}  // namespace

int run(const Arguments& arguments, Console console) {
  try {
    const int status = dispatch(arguments, console);
    if (!console.out.flush()) throw InputError({"standard output"}, "cannot write", "check that the disk has room");
    return status;
  } catch (const InputError& error) {
    console.err << error.what() << '\n';
  } catch (const ValueError& error) {
    console.err << "simulate: " << error.what() << "\n  " << error.mend() << '\n';
  } catch (const std::filesystem::filesystem_error& error) {
    console.err << error.path1().string() << ": " << error.code().message() << "\n  check the path and your access\n";
  } catch (const std::bad_alloc&) {
    console.err << "simulate: out of memory\n  replay a part of the trace, or use a larger machine\n";
  }
  return bad_input;
}

}  // namespace schedcast::cli
