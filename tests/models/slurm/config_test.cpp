#include <fmt/format.h>
#include <gmock/gmock.h>

#include "models/slurm/config/read_config.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenario.hpp"

namespace schedcast::slurm {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Texts = std::vector<std::string>;

constexpr std::string_view small_site = R"(ClusterName=lab
SchedulerParameters=bf_continue,bf_window=2880
PriorityDecayHalfLife=14-0
DefMemPerCPU=2000
NodeName=c[01-04] CPUs=16 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=64000
PartitionName=batch Nodes=c[01-03] Default=YES
PartitionName=long Nodes=c04
)";

constexpr std::string_view small_accounts = R"(add qos high Priority=10
add account phys Fairshare=50 QOS=normal,high
add account astro Parent=phys
add user j.doe Account=astro,phys DefaultAccount=phys
)";

class SlurmConfig : public testing::Test {
 protected:
  Config read(const std::string& place, const Texts& sets = {}) const {
    Policy policy = place == "slurm" ? Policy{.name = place} : load_policy(place);
    for (const std::string& assignment : sets) apply_setting(policy, assignment);
    return read_config(policy, trace_, options_);
  }
  Config read_small(const Texts& sets = {}) const {
    folder_.write("slurm.conf", small_site);
    folder_.write("sacctmgr.txt", small_accounts);
    return read(folder_.path(), sets);
  }
  Config read_text(std::string_view conf) const { return read(folder_.write("slurm.conf", conf)); }

  test::Scratch folder_;
  BindOptions options_;
  Trace trace_ = test::Scenario{}
                     .job("1", {.submit = 100s, .user = "bob", .account = "bio", .options = "qos=high"})
                     .job("2", {.submit = 200s, .user = "al"})
                     .trace();
};

template <class Items, class Show>
Texts each(const Items& items, Show show) {
  Texts texts;
  texts.reserve(items.size());
  for (const auto& item : items) texts.push_back(show(item));
  return texts;
}

Texts nodes_of(const Config& config) {
  return each(config.cluster.nodes, [](const Node& node) {
    std::string text = fmt::format("{} {}/{}/{} {}M", node.name, node.cpus / one_cpu, node.sockets,
                                   node.threads_per_core, node.memory_mib);
    for (const GpuKind& kind : node.gpus) text += fmt::format(" {}:{}", kind.type, kind.count);
    return text;
  });
}

Texts tree_of(const Config& config) {
  return each(config.associations, [&](const Association& one) {
    return fmt::format("{}>{}{} {} {}", config.associations[one.parent].account,
                       one.user.empty() ? one.account : one.user, one.is_default ? "*" : "",
                       one.shares ? std::to_string(*one.shares) : "parent", fmt::join(one.qos, ","));
  });
}

Texts outages_of(const Config& config) {
  return each(config.cluster.outages, [&](const Outage& one) {
    return fmt::format("{} {} {} {}", config.cluster.nodes[index(one.node)].name,
                       one.kind == OutageKind::down ? "down" : "drain", format_instant(one.from),
                       one.until == never ? "never" : format_instant(one.until));
  });
}

Texts unmodelled_of(const Config& config) {
  return each(config.unmodelled,
              [](const Unmodelled& one) { return fmt::format("{}:{}", one.setting, one.where.line); });
}

std::string notes_of(const Config& config) {
  return fmt::format("{}",
                     fmt::join(each(config.notes, [](const Note& note) { return note.text + note.first; }), "\n"));
}

Texts changes(const Config& before, const Config& after, const Texts& waived = {}) {
  return each(changed_settings(before.settings, after.settings, waived), [](const SettingChange& change) {
    return fmt::format("{} {} -> {}", change.setting, change.before.value_or("unset"), change.after.value_or("unset"));
  });
}

template <class Work>
std::string error_of(Work work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST_F(SlurmConfig, ReadsTheSyntaxOfSlurmConf) {
  folder_.write("nodes.conf", R"(nodename=DEFAULT Sockets=2 CoresPerSocket=4 RealMemory=1000
NodeName=n10,n2 Feature=ib ThreadsPerCore=2 Weight=5  # in another order
NodeName=g1 CPUs=8 ThreadsPerCore=2 Gres=gpu:3 \
    CoreSpecCount=1 MemSpecLimit=100
)");
  folder_.write("gres.conf", "NodeName=g1 Name=gpu Type=a File=/dev/nvidia[0-1]\nName=gpu Type=b File=/dev/nvidia2\n");
  const Config config = read_text(R"(PriorityDecayHalfLife = 1-12
SchedulerParameters=defer,bf_interval=-1,max_job_bf=7
DownNodes=n2 State=DRAIN Reason="bad disk"
Include /etc/slurm/nodes.conf
NodeSet=fast Feature=ib
PartitionName=DEFAULT MaxTime=1:00:01 DefMemPerNode=500
PartitionName=p Nodes=fast Priority=7 DefMemPerCPU=10 TRESBillingWeights="CPU=2,Mem=0.5G"
)");
  EXPECT_THAT(nodes_of(config), ElementsAre("g1 7/2/1 900M a:2 b:1", "n2 16/2/2 1000M", "n10 16/2/2 1000M"));
  EXPECT_THAT(config.node_weights, ElementsAre(1, 5, 5));
  EXPECT_THAT(outages_of(config), ElementsAre("n2 drain 1970-01-01T00:01:40Z never"));
  EXPECT_EQ(config.priority.half_life, 36h);
  EXPECT_FALSE(config.backfill.interval);
  EXPECT_EQ(config.backfill.max_job_test, 7);
  const Partition& partition = config.partitions.at(0);
  EXPECT_THAT(partition.nodes, ElementsAre(NodeId{1}, NodeId{2}));
  EXPECT_EQ(partition.max_time, 61min);
  EXPECT_EQ(partition.tier, 7);
  EXPECT_EQ(partition.job_factor, 7);
  EXPECT_EQ(partition.defaults.default_memory, (MemoryRule{10, true}));
  EXPECT_EQ(partition.billing_weights, (TresWeights{{"cpu", 2}, {"mem", 0.5 / 1024}}));
  EXPECT_THAT(config.unmodelled, IsEmpty());
}

TEST_F(SlurmConfig, NamesTheLineThatItCannotUse) {
  const std::pair<const char*, const char*> cases[] = {
      {"include absent.conf", "there is no 'absent.conf' to include"},
      {"SchedulerParameters=defer, bf_continue", "'bf_continue' is not Key=Value"},
      {"NodeName=c02", "node 'c02' is already defined"},
      {"NodeName=x RealMemory=lots", "RealMemory is 'lots'"},
      {"NodeName=x Gres=gpu:999", "the number of GPUs is '999'"},
      {"PartitionName=x Nodes=c09", "partition 'x' lists unknown node 'c09'"},
      {"PartitionName=x Nodes=\"c01", "a double quote is not closed"},
      {"SchedulerType=sched/backfil", "SchedulerType is 'sched/backfil'\n  did you mean 'sched/backfill'?"},
      {"SelectTypeParameters=CR_CPU,CR_Core", "has both CR_CPU and CR_Core"},
      {"PriorityCalcPeriod=0", "PriorityCalcPeriod is 0"},
  };
  for (const auto& [line, fault] : cases) {
    const std::string conf = std::string(small_site) + line;
    EXPECT_THAT(error_of([&] { read_text(conf); }), testing::AllOf(HasSubstr("slurm.conf:8: "), HasSubstr(fault)));
  }
  EXPECT_THAT(error_of([&] { read_text("include slurm.conf"); }), HasSubstr("slurm.conf:1: includes are nested too"));
}

TEST_F(SlurmConfig, DefaultsFollowTheRelease) {
  const Config newest = read_small();
  EXPECT_TRUE(newest.priority.multifactor);
  EXPECT_EQ(newest.selection.granule, Granule::core);
  EXPECT_THAT(notes_of(newest), HasSubstr("26.05 is assumed"));

  const Config old = read_small({"release=22.05"});
  EXPECT_FALSE(old.priority.multifactor);
  EXPECT_EQ(old.selection.granule, Granule::node);
  EXPECT_FALSE(old.selection.schedules_memory);
  EXPECT_THAT(notes_of(old), Not(HasSubstr("assumed")));
}

TEST_F(SlurmConfig, ListsOnlyUnmodelledSettingsThatDoSomething) {
  folder_.write("sacctmgr.txt", "add account a MaxJobs=0 GrpJobs=-1 Description=x\n");
  const std::string conf = R"(PreemptMode=OFF
PreemptType=preempt/qos
SchedulerParameters=bf_continue,bf_busy_nodes,max_script_size=9
SlurmctldPort=1 Novelty=1
NodeName=n Gres=shard:8
PartitionName=p Nodes=n OverSubscribe=FORCE:2 MaxCPUsPerNode=UNLIMITED AllowGroups=ALL
)";
  Texts expected{"PreemptType:2", "SchedulerParameters.bf_busy_nodes:3", "Novelty:4", "node.n.Gres.shard:5",
                 "partition.p.OverSubscribe:6"};
  folder_.write("slurm.conf", conf);
  EXPECT_EQ(unmodelled_of(read(folder_.path())), expected);
  folder_.write("slurm.conf", conf + "AccountingStorageEnforce=limits\n");
  expected.emplace_back("account.a.MaxJobs:1");
  EXPECT_EQ(unmodelled_of(read(folder_.path())), expected);
}

TEST_F(SlurmConfig, ReadsOneTreeFromAScriptADumpAndListings) {
  const std::pair<const char*, const char*> files[] = {
      {"script", R"(sacctmgr -i add cluster lab QOS=normal
add account Name=Phys Fairshare=5
create account astro parent=phys Description="the stars"
add user u2,u1 DefaultAccount=astro
add user u1 Account=phys Fairshare=parent
add user gone Account=phys
delete user gone
modify account where name=phys set qos+=high
modify user u2 set Fairshare=3 QosLevel-=normal
)"},
      {"dump", R"(Cluster - 'lab':Fairshare=1:QOS='normal'
Parent - 'root'
Account - 'phys':Description='a: b':Fairshare=5:QOS='+high':GrpTRES=gres/gpu:a100=2:MaxWall=1:00:00
Parent - 'phys'
User - 'u1':DefaultAccount='astro':Fairshare=2147483647
Account - 'astro'
Parent - 'astro'
User - 'u2':DefaultAccount='astro':Fairshare=3:QOS='-normal'
User - 'u1':DefaultAccount='astro'
)"},
      {"parsable listing", R"(Cluster|Account|User|Par Name|Share|QOS|
lab|root|||1|normal|
lab|phys||root|5|high,normal|
lab|phys|u1||parent|high,normal|
lab|astro||phys|1|high,normal|
lab|astro|u1||1|high,normal|
lab|astro|u2||3|high|
other|astro|u3||3|high|
)"},
      {"tree in columns", R"(Account      User  Share         QOS
---------- ------ ------ -----------
root                   1      normal
 phys                  5 high,normal
  phys         u1 parent high,normal
  astro                1 high,normal
   astro       u1      1 high,normal
   astro       u2      3        high
)"},
  };
  for (const auto& [story, text] : files) {
    SCOPED_TRACE(story);
    options_.accounts = {folder_.write("given", text)};
    EXPECT_THAT(tree_of(read_text(small_site)),
                ElementsAre("root>root 1 normal", "root>root* 1 normal", "root>phys 5 high,normal",
                            "phys>u1 parent high,normal", "phys>astro 1 high,normal", "astro>u1* 1 high,normal",
                            "astro>u2* 3 high"));
  }
}

TEST_F(SlurmConfig, RefusesAccountsThatMakeNoTree) {
  const std::pair<const char*, const char*> cases[] = {
      {"add user u Account=absent", "given:1: there is no account 'absent'"},
      {"add account a Parent=b\nadd account b Parent=a", "account 'a' is not under root"},
      {"add account a\nmodify account b set Fairshare=2", "given:2: the command modifies nothing"},
      {"add account a\nfor u in x y; do", "given:2: 'for' is not a command of sacctmgr"},
      {"Account  User\n------- -----\nastrop+    u1", "given:3: Account is cut short to 'astrop+'"},
      {"Account|User|Share\nphys|u1", "given:2: the row has 2 fields, but the header has 3"},
      {"Account\tUser\nphys\tu1", "marked neither by | nor by a line of dashes"},
      {"add account a\radd account b\r", "end in a carriage return alone"},
      {"\n", "given: the file is empty"},
      {"lab|phys|u1|1", "nothing that scontrol or sacctmgr prints"},
  };
  for (const auto& [text, fault] : cases) {
    options_.accounts = {folder_.write("given", text)};
    EXPECT_THAT(error_of([&] { read_text(small_site); }), HasSubstr(fault));
  }
}

TEST_F(SlurmConfig, TurnsPastEventsIntoOutagesInTheFoldersZone) {
  folder_.write("timezone.txt", "Europe/Paris\n");
  folder_.write("sacctmgr-show-event.txt", R"(Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User
lab||2024-01-01T00:00:00|Unknown||Cluster Registered TRES|
lab|c01|2024-01-01T09:00:00|2024-01-01T09:00:01|UNK|cold-start|root(0)
lab|c01|2024-01-02T09:00:00|2024-01-02T09:00:00|DOWN|none|root(0)
lab|c02|2024-01-03T09:00:00|2024-01-03T10:00:00|DOWN*|fan | disk|root(0)
lab|c03|2024-01-04T09:00:00|Unknown|IDLE+DRAIN|repair|root(0)
lab|old|2024-01-04T09:00:00|Unknown|DOWN|sold|root(0)
)");
  const Config config = read_small();
  EXPECT_THAT(outages_of(config), ElementsAre("c02 down 2024-01-03T08:00:00Z 2024-01-03T09:00:00Z",
                                              "c03 drain 2024-01-04T08:00:00Z never"));
  EXPECT_THAT(notes_of(config), HasSubstr("1 event on nodes that the configuration lacks"));
}

TEST_F(SlurmConfig, ReadsOneLineListingsAndNotesWhereSlurmConfDiffers) {
  folder_.write("scontrol-show-config.txt", R"(Configuration data as of 2024-01-05T00:00:00
BOOT_TIME               = 2024-01-01T00:00:07
KillWait                = 45 sec
SchedulerType           = sched/builtin
SLURM_VERSION           = 24.11.5

Cgroup Support Configuration:
AllowedRAMSpace         = 100.0%
)");
  folder_.write("scontrol-show-nodes.txt",
                "NodeName=g1 CoresPerSocket=4 CPUTot=8 Gres=gpu:a100:2(S:0,1) RealMemory=900 Sockets=2 Boards=2 "
                "State=IDLE+DRAIN ThreadsPerCore=1 Weight=1 Reason=try Weight=9 [root@2024-01-02T03:00:00]\n");
  folder_.write("scontrol-show-partition.txt",
                "PartitionName=p Nodes=g1 MaxTime=02:00:00 State=UP TotalCPUs=8 JobDefaults=DefCpuPerGPU=3\n");
  const Config shown = read(folder_.path());
  EXPECT_THAT(nodes_of(shown), ElementsAre("g1 8/2/1 900M a100:2"));
  EXPECT_THAT(shown.node_weights, ElementsAre(1));
  EXPECT_THAT(outages_of(shown), ElementsAre("g1 drain 2024-01-02T03:00:00Z never"));
  EXPECT_EQ(shown.release, (Release{24, 11}));
  EXPECT_EQ(format_instant(shown.controller_start.value_or(Instant{})), "2024-01-01T00:00:07Z");
  EXPECT_EQ(shown.kill_wait, 45s);
  EXPECT_EQ(shown.partitions.at(0).defaults.cpus_per_gpu, 3);
  EXPECT_THAT(shown.unmodelled, IsEmpty());

  folder_.write("slurm.conf", R"(KillWait=45 SchedulerType=sched/builtin
NodeName=g1 Sockets=2 CoresPerSocket=4 RealMemory=900 Gres=gpu:a100:2
PartitionName=p Nodes=g1 MaxTime=60 DefCpuPerGPU=3
)");
  EXPECT_THAT(notes_of(read(folder_.path())), HasSubstr("in 1 setting.partition.p.MaxTime is 1h, and was shown as 2h"));
}

TEST_F(SlurmConfig, SetChangesWhatItNamesAndIsEchoedInHumanUnits) {
  const std::pair<const char*, Texts> cases[] = {
      {"prioritydecayhalflife=7", {"PriorityDecayHalfLife 14d -> 7m"}},
      {"PriorityDecayHalfLife=14-0:1", {"PriorityDecayHalfLife 14d -> 14d 1m"}},
      {"PriorityDecayHalfLife=20160", {}},
      {"SchedulerParameters.BF_WINDOW=4320", {"SchedulerParameters.bf_window 2d -> 3d"}},
      {"PriorityFlags.NO_FAIR_TREE=yes", {"PriorityFlags.NO_FAIR_TREE no -> yes"}},
      {"account.phys.Fairshare=20", {"account.phys.Fairshare 50 -> 20"}},
      {"account.phys.QOS=-high", {"account.phys.QOS high,normal -> normal"}},
      {"user.j.doe.Share=2", {"user.j.doe@phys.Fairshare 1 -> 2", "user.j.doe@astro.Fairshare 1 -> 2"}},
      {"user.j.doe@astro.Fairshare=parent", {"user.j.doe@astro.Fairshare 1 -> parent"}},
      {"QOS.High.Priority=11", {"qos.high.Priority 10 -> 11"}},
      {"partition.long.MaxTime=2-0", {"partition.long.MaxTime unlimited -> 2d"}},
      {"partition.long.Default=YES", {"partition.batch.Default yes -> no", "partition.long.Default no -> yes"}},
      {"node.c[02-03].Weight=9", {"node.c02.Weight 1 -> 9", "node.c03.Weight 1 -> 9"}},
      {"node.c01.CPUs=8", {"node.c01.CPUs 16 -> 8", "node.c01.ThreadsPerCore 2 -> 1"}},
  };
  for (const auto& [assignment, expected] : cases) {
    EXPECT_EQ(changes(read_small(), read_small({assignment})), expected) << assignment;
  }
  EXPECT_THAT(notes_of(read_small({"SlurmdDebug=9"})), HasSubstr("SlurmdDebug=9 has no effect on scheduling"));
  const JobDefaults defaults = read_small({"DefMemPerNode=1G"}).defaults;
  EXPECT_EQ(defaults.default_memory, (MemoryRule{1024, false}));
  EXPECT_EQ(defaults.recorded_default_memory, (MemoryRule{2000, true}));
}

TEST_F(SlurmConfig, RefusesAChangeThatTheReplayWouldNotShow) {
  const std::pair<const char*, const char*> cases[] = {
      {"PriorityDecayHalfLive=7-0", "did you mean 'PriorityDecayHalfLife'?"},
      {"SchedulerParameters.bf_windw=1", "did you mean 'SchedulerParameters.bf_window'?"},
      {"PreemptMode=REQUEUE", "--waive PreemptMode"},
      {"SchedulerParameters.bf_max_time=5", "--waive SchedulerParameters.bf_max_time"},
      {"SchedulerParameters=bf_window=60", "SchedulerParameters.bf_continue is changed but not modelled"},
      {"SchedulerParameters.bf_window=99999", "outside Slurm's range"},
      {"qos.high.MaxTRESPerUser.cpu=512", "--waive qos.high.MaxTRESPU.cpu"},
      {"partition.long.OverSubscribe=FORCE:2", "--waive partition.long.OverSubscribe"},
      {"account.phs.Fairshare=1", "there is no account 'phs'\n  did you mean 'phys'?"},
      {"account.phys.QOS=normal,hig", "there is no qos 'hig'"},
      {"account.phys=1", "write account.NAME.SETTING"},
      {"node.c[04-05].Weight=1", "there is no node 'c05'"},
      {"node.c01.CPUs=12", "set CPUs together with"},
  };
  for (const auto& [assignment, fault] : cases) {
    const Texts sets{assignment};
    EXPECT_THAT(error_of([&] { read_small(sets); }), HasSubstr(fault));
  }
  // With backfill off, its cut-offs cannot matter.
  EXPECT_THAT(changes(read_small(), read_small({"SchedulerType=sched/builtin", "SchedulerParameters.bf_continue=no"})),
              ElementsAre("SchedulerType sched/backfill -> sched/builtin"));
  options_.waived = {"preemptmode", "Novelty", "user.j.doe.MaxJobs"};
  const Config waived = read_small({"PreemptMode=REQUEUE", "Novelty=1", "user.j.doe@phys.MaxJobs=2"});
  EXPECT_THAT(changes(read_small(), waived, options_.waived), Contains("PreemptMode unset -> REQUEUE"));
  EXPECT_THAT(error_of([&] { changes(read_small(), waived, {"Novelty", "MaxJobs"}); }),
              HasSubstr("--waive PreemptMode"));
}

TEST_F(SlurmConfig, AppliesThePolicysNodes) {
  folder_.write("slurm.conf", small_site);
  const std::string policy = folder_.write("more.json", R"({ "config": ["slurm.conf", "accounts"],
    "nodes": [ { "names": "b1", "cpus": 4 }, { "names": "c02", "cpus": 7 } ] })");
  folder_.write("accounts", small_accounts);
  EXPECT_THAT(error_of([&] { read(policy); }), HasSubstr("the new node 'b1' is in no partition"));
  EXPECT_THAT(error_of([&] { read(policy, {"node.c02.CPUs=8"}); }), HasSubstr("change it there, under 'nodes'"));

  const Config config = read(policy, {"partition.long.Nodes=c04,b1", "node.b1.Weight=3"});
  EXPECT_THAT(nodes_of(config), ElementsAre("b1 4/1/1 0M", "c01 16/2/2 64000M", "c02 7/1/1 64000M", "c03 16/2/2 64000M",
                                            "c04 16/2/2 64000M"));
  EXPECT_THAT(config.node_weights, ElementsAre(3, 1, 1, 1, 1));
  EXPECT_THAT(config.partitions.at(1).nodes, ElementsAre(NodeId{0}, NodeId{4}));
  EXPECT_THAT(tree_of(config), Contains("root>phys 50 high,normal"));
}

TEST_F(SlurmConfig, TheBuiltInPolicyIsSizedFromTheTrace) {
  trace_.machine_cpus = 8;
  trace_.machine_nodes = 2;
  const Config config = read("slurm");
  EXPECT_THAT(nodes_of(config), ElementsAre("n1 4/4/1 0M", "n2 4/4/1 0M"));
  EXPECT_TRUE(config.cpus_only && config.any_queue && config.priority.multifactor);
  EXPECT_EQ(config.priority.half_life, 14 * 24h);
  EXPECT_THAT(tree_of(config), ElementsAre("root>root 1 ", "root>root* 1 ", "root>(none) 1 ", "(none)>al* 1 ",
                                           "root>bio 1 ", "bio>bob* 1 "));
  EXPECT_THAT(each(config.qos, [](const Qos& qos) { return qos.name; }), ElementsAre("normal", "high"));
  EXPECT_THAT(error_of([&] { read("slurm", {"node.n1.Gres=gpu:1"}); }), HasSubstr("has CPUs only"));

  trace_ = test::Scenario{}.job("1", {}).trace();
  options_.cpus = 3003;
  const Config guessed = read("slurm");
  EXPECT_THAT(notes_of(guessed), testing::AllOf(HasSubstr("1,001 nodes of 3 CPUs"), HasSubstr("has no users")));
}

TEST_F(SlurmConfig, EveryRecordingGivesTheSameFromItsFilesAsFromItsListings) {
  SKIP_WITHOUT_SHARED();
  int recordings = 0;
  for (const auto& entry : fs::recursive_directory_iterator(test::shared_path("recordings/slurm"))) {
    if (entry.path().filename() != "slurm.conf") continue;
    SCOPED_TRACE(entry.path());
    const fs::path recording = entry.path().parent_path();
    const test::Scratch listings;
    for (const auto& file : fs::directory_iterator(recording)) {
      const std::string name = file.path().filename();
      if (name.starts_with("scontrol-") || name.starts_with("sacctmgr-")) fs::copy(file, listings.path(name));
    }
    const Config written = read(recording);
    const Config shown = read(listings.path());
    Texts differences = changes(written, shown);
    // Under priority/basic, scontrol leaves out the settings of the other plug-in.
    std::erase_if(differences,
                  [&](const auto& text) { return !shown.priority.multifactor && text.starts_with("Priority"); });
    EXPECT_THAT(differences, IsEmpty());
    EXPECT_EQ(shown.priority.multifactor, written.priority.multifactor);
    EXPECT_EQ(nodes_of(shown), nodes_of(written));
    EXPECT_EQ(written.release, (Release{22, 5}));
    EXPECT_EQ(notes_of(written), "");
    ++recordings;
  }
  EXPECT_GE(recordings, 20);
}

TEST_F(SlurmConfig, EveryPublicSiteLoads) {
  SKIP_WITHOUT_SHARED();
  const struct {
    const char* folder;
    std::size_t nodes, partitions;
    const char* unmodelled;
  } sites[] = {
      {"site-configs/slurm/epcc-cirrus", 407, 11, "JobSubmitPlugins"},
      {"site-configs/slurm/nstda-tara-test", 10, 5, "PreemptType"},
      {"site-configs/slurm/pal-mps", 4, 5, "node.fear.Gres.mps"},
      {"site-configs/slurm/shine", 5, 2, nullptr},
      {"site-configs/slurm/single-gpu-2026", 1, 2, "partition.students.QOS"},
      {"site-configs/slurm/ub-ccr-model", 217, 2, "TopologyPlugin"},
      {"site-configs/slurm/uco-buddy", 127, 3, nullptr},
      {"site-configs/slurm/unsw-fyr", 33, 5, "Epilog"},
      {"traces/slurm-with-config/micro", 10, 2, "user.user1@account1.MaxSubmitJobs"},
      {"traces/slurm-with-config/ubhpc", 217, 2, "qos.debug.MaxSubmitPU"},
  };
  for (const auto& site : sites) {
    SCOPED_TRACE(site.folder);
    ASSERT_TRUE(is_config(test::shared_path(site.folder)));
    const Config config = read(test::shared_path(site.folder));
    EXPECT_EQ(config.cluster.nodes.size(), site.nodes);
    EXPECT_EQ(config.partitions.size(), site.partitions);
    const Texts names = each(config.unmodelled, [](const Unmodelled& one) { return one.setting; });
    EXPECT_TRUE(site.unmodelled == nullptr ? names.empty() : std::ranges::count(names, site.unmodelled) == 1);
  }
}

}  // namespace
}  // namespace schedcast::slurm
