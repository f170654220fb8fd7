// What sacctmgr takes as input: the file of `dump` and `load`, and lists of commands. See sacctmgr(1).
#include <fmt/format.h>

#include <algorithm>

#include "models/slurm/config/readers.hpp"
#include "sim/text/line_reader.hpp"
#include "sim/text/units.hpp"

namespace schedcast::slurm {
namespace {

using Words = std::vector<std::string>;

// Splits at separators outside quotes, as far as a comment.
Words split_unquoted(std::string_view text, std::string_view separators) {
  Words words(1);
  char open_quote = '\0';
  for (const char letter : text) {
    if (open_quote == '\0' && letter == '#') break;
    if (letter == open_quote || (open_quote == '\0' && (letter == '\'' || letter == '"'))) {
      open_quote = open_quote == '\0' ? letter : '\0';
    } else if (open_quote == '\0' && separators.find(letter) != std::string_view::npos) {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  if (open_quote != '\0') throw ValueError("a quote is not closed", "close it on this line");
  std::erase(words, "");
  return words;
}

// "QOS+=a,b" is kept as the value "+a,+b", which is how a dump has it.
Entry to_entry(std::string_view word, const Location& where) {
  const std::size_t equals = word.find('=');
  std::string_view key = trim(word.substr(0, equals));
  std::string value(trim(word.substr(equals + 1)));
  if (key.ends_with('+') || key.ends_with('-')) {
    value = fmt::format("{}{}", key.back(), fmt::join(split(value, ","), std::string{',', key.back()}));
    key.remove_suffix(1);
  }
  return {std::string(key), value, where};
}

void amend(Section& section, const std::vector<Entry>& settings) {
  for (Entry entry : settings) {
    entry.key = usual_name(section.scope, entry.key);
    if (is_one_of(entry.key, "QOS DefaultQOS Parent")) entry.value = lower(entry.value);
    if (!same_word(entry.key, "DefaultAccount")) section.amend(std::move(entry));
  }
}

enum class Entity : std::uint8_t { cluster, account, user, qos };

std::optional<Entity> entity_of(std::string_view word) {
  if (is_one_of(word, "cluster clusters")) return Entity::cluster;
  if (is_one_of(word, "account accounts acct")) return Entity::account;
  if (is_one_of(word, "user users")) return Entity::user;
  if (same_word(word, "qos")) return Entity::qos;
  return std::nullopt;
}

// What one command is about, and what it sets.
struct Command {
  Entity entity;
  Location where;
  Words names;
  Words accounts;  // of a user
  Words partitions;
  Words clusters;
  std::vector<Entry> settings;

  // Takes a word that says which objects are meant, if it is one.
  bool select(std::string_view word) {
    const bool bare = word.find('=') == std::string_view::npos;
    const Entry entry = bare ? Entry{"Name", std::string(word)} : to_entry(word, where);
    const std::optional<Entity> named = entity_of(entry.key);
    Words* list = nullptr;
    if (is_one_of(entry.key, "Partition Partitions")) list = &partitions;
    if (named == Entity::account) list = &accounts;
    if (named == Entity::cluster) list = &clusters;
    if (named == entity || is_one_of(entry.key, "Name Names")) list = entity == Entity::cluster ? &clusters : &names;
    if (list == nullptr) return false;
    const bool keeps_case = list == &partitions || (list == &names && entity == Entity::user);
    for (const std::string_view name : split(entry.value, ",")) {
      list->push_back(keeps_case ? std::string(name) : lower(name));
    }
    return true;
  }

  [[nodiscard]] std::string default_account() const {
    const auto found =
        std::ranges::find_if(settings, [](const Entry& e) { return same_word(e.key, "DefaultAccount"); });
    return found == settings.end() ? "" : lower(found->value);
  }

  [[nodiscard]] bool covers(const AssociationKey& key) const {
    const auto among = [](const std::string& name, const Words& list) {
      return list.empty() || std::ranges::find(list, name) != list.end();
    };
    if (entity == Entity::cluster) return key.user.empty() && key.account == root_account;
    if (entity == Entity::account) return key.user.empty() && among(key.account, names);
    return !key.user.empty() && among(key.user, names) && among(key.account, accounts) &&
           among(key.partition, partitions);
  }
};

void add_user(const std::string& user, const Command& command, Site& site) {
  const std::string preferred = command.default_account();
  const Words accounts = command.accounts.empty() ? Words{preferred} : command.accounts;
  for (const std::string& account : accounts) {
    if (account.empty()) throw ValueError(fmt::format("user {} is given no account", quote(user)), "add Account=NAME");
    for (const std::string& partition : command.partitions.empty() ? Words{""} : command.partitions) {
      amend(site.association({account, user, partition}, command.where), command.settings);
    }
  }
  site.default_accounts.try_emplace(user, accounts.front());
  if (!preferred.empty()) site.default_accounts[user] = preferred;
}

void add(const Command& command, Site& site) {
  if (command.entity == Entity::cluster) {
    amend(site.association({std::string(root_account)}, command.where), command.settings);
    return;
  }
  if (command.names.empty()) throw ValueError("the command names nothing to add", "give Name=");
  for (const std::string& name : command.names) {
    if (command.entity == Entity::user) add_user(name, command, site);
    if (command.entity == Entity::account) amend(site.association({name}, command.where), command.settings);
    if (command.entity == Entity::qos) amend(site.qos_named(name, command.where), command.settings);
  }
}

void modify(const Command& command, Site& site) {
  bool found = false;
  if (command.entity == Entity::qos) {
    site.qos_named("normal", command.where);
    for (Section& qos : site.qos) {
      if (!command.names.empty() && std::ranges::count(command.names, qos.name) == 0) continue;
      amend(qos, command.settings);
      found = true;
    }
  } else {
    site.association({std::string(root_account)}, command.where);
    const std::string preferred = command.default_account();
    for (auto& [key, section] : site.associations) {
      if (!command.covers(key)) continue;
      amend(section, command.settings);
      if (!preferred.empty()) site.default_accounts[key.user] = preferred;
      found = true;
    }
  }
  if (!found) throw ValueError("the command modifies nothing", "check the name, or add it on an earlier line");
}

void remove(const Command& command, Site& site) {
  if (command.entity == Entity::qos) {
    std::erase_if(site.qos, [&](const Section& qos) { return std::ranges::count(command.names, qos.name) > 0; });
    return;
  }
  std::erase_if(site.associations, [&](const auto& entry) {
    return command.covers(command.entity == Entity::user ? entry.first : AssociationKey{entry.first.account});
  });
}

Command parse_command(Entity entity, std::span<const std::string> words, bool adds, const Location& where) {
  Command command{entity, where};
  bool after_set = false;
  for (const std::string& word : words) {
    if (is_one_of(word, "set where")) {
      after_set = same_word(word, "set");
    } else if (after_set && word.find('=') != std::string::npos) {
      command.settings.push_back(to_entry(word, where));
    } else if (!command.select(word)) {
      if (!adds)
        throw ValueError(fmt::format("cannot select by {}", quote(word)), "select by Name, Account or Partition");
      command.settings.push_back(to_entry(word, where));
    }
  }
  return command;
}

void run_command(Words words, const Location& where, Site& site) {
  std::erase_if(words,
                [](const std::string& word) { return word.starts_with('-') || is_one_of(word, "sudo sacctmgr"); });
  if (words.empty() || is_one_of(words[0], "list show dump exit quit set")) return;
  const bool adds = is_one_of(words[0], "add create");
  const bool modifies = is_one_of(words[0], "modify update mod");
  if (words.size() < 2 || !(adds || modifies || is_one_of(words[0], "remove delete del"))) {
    throw ValueError(fmt::format("{} is not a command of sacctmgr", quote(words[0])),
                     "write one add, modify or delete a line, with no shell variables or loops");
  }
  if (is_one_of(words[1], "coordinator wckey")) return;
  const std::optional<Entity> entity = entity_of(words[1]);
  if (!entity) throw ValueError(fmt::format("cannot read {}", quote(words[1])), "use cluster, account, user or qos");
  const Command command = parse_command(*entity, std::span(words).subspan(2), adds, where);
  const std::string own = lower(site.cluster.value("ClusterName"));
  if (!own.empty() && !command.clusters.empty() && std::ranges::count(command.clusters, own) == 0) {
    site.notes.push_back({.text = fmt::format("{} is for another cluster, and is left out.", where.text())});
    return;
  }
  (adds ? add : modifies ? modify : remove)(command, site);
}

// Whether a colon stood inside a value, as in MaxWall=1:00:00 or GrpTRES=gres/gpu:a100=2.
bool continues(const Entry& last, std::string_view field) {
  const std::string_view item = std::string_view(last.value).substr(last.value.rfind(',') + 1);
  return to_number(field) || (item.starts_with("gres/") && item.find('=') == std::string_view::npos);
}

// "User - 'u01':DefaultAccount='phys':Fairshare=1"
void load_line(std::string_view line, const Location& where, std::string& parent, Site& site) {
  const std::size_t dash = line.find('-');
  const std::string_view kind = trim(line.substr(0, dash));
  const Words fields = split_unquoted(dash == std::string_view::npos ? "" : trim(line.substr(dash + 1)), ":");
  const std::optional<Entity> entity = entity_of(kind);
  if (fields.empty() || (!entity && !same_word(kind, "Parent"))) {
    throw ValueError(fmt::format("{} is not a line of a dump", quote(line)),
                     "write it as in Account - 'phys':Fairshare=50");
  }
  if (!entity) {
    parent = lower(trim(fields[0]));
    return;
  }
  Command command{.entity = *entity, .where = where, .accounts = {parent}};
  if (entity == Entity::account) command.settings.push_back({"Parent", parent, where});
  command.select(fields[0]);
  for (const std::string& field : std::span(fields).subspan(1)) {
    if (is_one_of(field, "Partition=*")) {
      command.select(field);
    } else if (!command.settings.empty() && continues(command.settings.back(), field)) {
      command.settings.back().value += ":" + field;
    } else if (field.find('=') != std::string::npos) {
      command.settings.push_back(to_entry(field, where));
    } else {
      throw ValueError(fmt::format("{} is not Key=Value", quote(field)), "write it as in Fairshare=50");
    }
  }
  add(command, site);
}

}  // namespace

void read_sacctmgr_dump(const std::filesystem::path& path, Site& site) {
  LineReader lines(path);
  std::string parent(root_account);
  while (const std::optional<std::string_view> line = lines.next()) {
    if (trim(*line).empty() || trim(*line).starts_with('#')) continue;
    located(lines.location(), [&] { load_line(trim(*line), lines.location(), parent, site); });
  }
}

void read_sacctmgr_script(const std::filesystem::path& path, Site& site) {
  LineReader lines(path);
  while (const std::optional<std::string_view> line = lines.next()) {
    const Location where = lines.location();
    std::string text(trim(*line));
    while (text.ends_with('\\')) text.replace(text.size() - 1, 1, " ").append(trim(lines.next().value_or("")));
    located(where, [&] { run_command(split_unquoted(text, " \t"), where, site); });
  }
}

}  // namespace schedcast::slurm
