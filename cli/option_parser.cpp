#include "cli/option_parser.hpp"

#include <fmt/format.h>

#include <boost/program_options.hpp>
#include <ostream>

#include "sim/text/units.hpp"

namespace schedcast::cli {
namespace {

namespace po = boost::program_options;

po::options_description describe(const Syntax& syntax) {
  constexpr unsigned width = 110;
  po::options_description description("Options", width);
  for (const Option& option : syntax.options) {
    if (option.value == nullptr) {
      description.add_options()(option.name, option.help);
    } else {
      description.add_options()(option.name, po::value<std::string>()->value_name(option.value), option.help);
    }
  }
  description.add_options()("help,h", "show this help");
  return description;
}

}  // namespace

std::optional<Given> Given::parse(const Syntax& syntax, const Arguments& arguments, Console console) {
  const po::options_description description = describe(syntax);
  const Location place{std::string(syntax.command)};
  const std::string see_help = fmt::format("see '{} --help'", syntax.command);
  Given given;
  given.command_ = syntax.command;
  given.example_ = syntax.example;
  try {
    // An abbreviation that works today would break when an option is added.
    const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    for (const po::option& option :
         po::command_line_parser(arguments).options(description).style(style).run().options) {
      if (option.string_key.empty() && syntax.positional == nullptr) {
        throw InputError(place, fmt::format("{} follows no option", quote(option.value.front())), see_help);
      }
      given.values_[option.string_key.empty() ? syntax.positional : option.string_key].push_back(
          option.value.empty() ? "" : option.value.front());
    }
  } catch (const po::unknown_option& error) {
    std::vector<std::string> names;
    for (const auto& option : description.options()) names.push_back("--" + option->long_name());
    const std::string typed = error.get_option_name();
    const std::vector<std::string_view> known(names.begin(), names.end());
    throw InputError(place, fmt::format("unknown option {}", quote(typed)),
                     suggest(std::string_view(typed).substr(0, typed.find('=')), known));
  } catch (const po::error& error) {
    throw InputError(place, printable(error.what()), see_help);
  }
  if (given.has("help")) {
    console.out << "Usage: " << syntax.usage << "\n\n" << description << "\nExample:\n  " << syntax.example << '\n';
    return std::nullopt;
  }
  for (const Option& option : syntax.options) {
    const std::string name(split(option.name, ",").front());
    if (!option.repeats && given.all(name).size() > 1)
      throw InputError({"--" + name}, "it is given twice", "give it once");
  }
  return given;
}

const Arguments& Given::required(const std::string& name) const {
  if (has(name)) return values_.at(name);
  throw InputError({command_}, fmt::format("no {} is given", name),
                   fmt::format("try '{}', or see '{} --help'", example_, command_));
}

std::int64_t Given::count(const std::string& name, std::int64_t least, std::int64_t most,
                          std::int64_t otherwise) const {
  const auto read = [&](std::string_view text, std::string_view what) {
    std::ignore = parse_number(text, what, static_cast<double>(least), static_cast<double>(most));
    return parse_count(text, what, most);
  };
  return get(name, read, otherwise);
}

}  // namespace schedcast::cli
