#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace schedcast::cli {

using Arguments = std::vector<std::string>;

struct Console {
  std::ostream& out;
  std::ostream& err;
};

// The whole command line. Returns the exit status.
int run(const Arguments& arguments, Console console);

// Each throws InputError.
int replay_command(const Arguments& arguments, Console console);
int capture_command(const Arguments& arguments, Console console);
int convert_command(const Arguments& arguments, Console console);
int generate_command(const Arguments& arguments, Console console);

}  // namespace schedcast::cli
