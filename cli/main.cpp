#include <iostream>

#include "cli/commands.hpp"

int main(int argc, char** argv) { return schedcast::cli::run({argv + 1, argv + argc}, {std::cout, std::cerr}); }
