#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/files.hpp"
#include "tests/support/scenario.hpp"

namespace schedcast::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class PolicyFile : public testing::Test {
 protected:
  [[nodiscard]] Model bind(std::string_view text) const {
    return bind_policy(load_policy(scratch.write("policy.json", text)), trace);
  }

  Scratch scratch;
  Trace trace = Scenario{}.job("job", {.memory_mib = 1}).trace();
};

TEST_F(PolicyFile, AmendsAndAddsToWhatItExtends) {
  scratch.write("site/nodes.csv",
                "names,cpus,memory,gpus,gpu_type,features\nc1,16,64G,0,,\ng[1-2],32,1T,4,a100,ib new\n");
  scratch.write("site/base.json", R"({"extends": "fcfs", "nodes": "nodes.csv", "set": {"requeue": false}})");
  const Model model = bind(R"({
    "extends": "site/base.json",  // paths are relative to the file that has them
    "set": {"requeue": true},
    "nodes": [{"names": "g2", "gpus": 2}, {"names": ["x"], "cpus": 8, "gpus": {"t4": 1, "l4": 2}}],
    "overcommit": {"extra_cpus_for_gpu_jobs": 4},
    "events": [{"drain": "g[1-2]", "at": "1970-01-01T01:00:00Z", "until": 7200}]
  })");
  EXPECT_EQ(model.scheduler_name, "fcfs");
  EXPECT_EQ(model.scheduler->pause_after_node_failure(RequestId{}), 0ms);
  const std::vector<Node>& nodes = model.cluster->nodes;
  ASSERT_EQ(nodes.size(), 4);
  EXPECT_EQ(nodes[0].schedulable(), (Resources{16'000, 16'000, 65'536}));
  EXPECT_EQ(nodes[1].schedulable(), (Resources{36'000, 32'000, 1'048'576, {4}}));
  EXPECT_EQ(nodes[2].schedulable(), (Resources{36'000, 32'000, 1'048'576, {2}}));
  EXPECT_EQ(nodes[2].gpus.at(0).type, "a100");
  EXPECT_THAT(nodes[2].features, ElementsAre("ib", "new"));
  EXPECT_EQ(nodes[3].schedulable(), (Resources{12'000, 8'000, 0, {1, 2}}));
  ASSERT_EQ(model.cluster->outages.size(), 2);
  const Outage& outage = model.cluster->outages[1];
  EXPECT_EQ(std::tuple(outage.node, outage.kind, outage.from, outage.until),
            std::tuple(NodeId{2}, OutageKind::drain, Instant{1h}, Instant{2h}));
  EXPECT_THAT(model.notes.at(0).text, HasSubstr("keep off the 1 node"));
}

TEST_F(PolicyFile, ThatCannotMeanWhatItSaysIsRefused) {
  scratch.write("totals.csv", "names,cpus\na,4\nTotal,4\n");
  scratch.write("points.csv", "names;cpus;memory\na;4;16.384\n");
  scratch.write("slip.csv", "names,cpus,gpu_typ\na,4,t4\n");
  const struct {
    const char* keys;
    const char* message;
  } cases[] = {
      {R"("set": {"reqeue": true})", "policy.json:2: easy has no setting 'reqeue'\n  did you mean 'requeue'?"},
      {R"("scheduler": "fcfs")", "policy.json:2: the key 'scheduler' stands twice"},
      {R"("set": {"cpus": 4},)", "policy.json:2: this is not valid JSON"},
      {R"("nodes": [{"names": "a", "cpu": 4}])", "policy.json:2: unknown key 'cpu'"},
      {R"("nodes": [{"names": "a", "gpus": 4}])", "policy.json:2: node 'a' has no CPUs"},
      {R"("nodes": [{"names": "a", "cpus": 4}], "set": {"cpus": 4})", "but the policy has nodes"},
      {R"("nodes": "totals.csv")", "totals.csv:3: this looks like a row of totals"},
      {R"("nodes": "points.csv")", "points.csv:2: memory is '16.384'"},
      {R"("nodes": "slip.csv")", "slip.csv:1: unknown column 'gpu_typ'"},
      {R"("set": {"cpus": 4}, "overcommit": {"extra_cpus_for_gpu_jobs": 4})", "no node has a GPU"},
      {R"("nodes": {"names": "a", "cpus": 4}, "events": {"down": "b", "at": 0})", "there is no node 'b'"},
      {R"("events": {"down": "a", "at": 9, "until": 5})", "the event ends before it begins"},
      {R"("events": [])", "the trace does not say how large its machine is"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT([&] { std::ignore = bind(std::string("{\"scheduler\": \"easy\",\n") + c.keys + "}"); },
                testing::ThrowsMessage<InputError>(HasSubstr(c.message)));
  }
}

}  // namespace
}  // namespace schedcast::test
