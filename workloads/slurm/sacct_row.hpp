#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>

#include "sim/ids.hpp"
#include "sim/text/error.hpp"

namespace schedcast {

// The export that holds all that we use.
inline constexpr std::string_view sacct_advice =
    "export with: sacct -a -P -D --noconvert -S FROM -E TO -o JobID,Cluster,User,Account,Partition,QOS,Submit,Eligible,"
    "Start,End,Elapsed,Suspended,Timelimit,State,Flags,ReqTRES,AllocTRES,NodeList,Constraints,Reservation,ReqMem,"
    "JobName,SubmitLine";

// The NodeList of a job that never ran.
inline constexpr std::string_view no_nodes = "None assigned";

enum class SacctField : std::uint8_t {
  // Those that describe the request come first, up to `alloc_nodes`.
  user,
  account,
  partition,
  qos,
  reservation,
  constraints,
  licenses,
  time_limit,
  time_limit_raw,
  req_tres,
  req_cpus,
  req_nodes,
  req_mem,
  req_gres,
  alloc_tres,
  alloc_cpus,
  alloc_nodes,
  job_id,
  job_id_raw,
  cluster,
  job_name,
  submit,
  eligible,
  start,
  end,
  elapsed,
  elapsed_raw,
  suspended,
  state,
  flags,
  node_list,
  submit_line,
  // Only JSON has these two.
  array_limit,
  script,
  unused,
};

struct RowFlaws {
  bool has_cut_cells = false;
  bool lacks_last_cell = false;
  bool split_is_guessed = false;
};

// One row of sacct's output, in whatever shape it came. The cells are as `sacct -P` prints them.
class SacctRow {
 public:
  [[nodiscard]] std::string_view operator[](SacctField field) const { return cells_[index(field)]; }
  // Whether the export has the column, even if this cell is empty.
  [[nodiscard]] bool has(SacctField field) const { return cells_[index(field)].data() != nullptr; }
  void set(SacctField field, std::string_view cell) { cells_[index(field)] = cell; }

  std::int64_t line = 0;  // 0 in JSON
  RowFlaws flaws;

 private:
  std::array<std::string_view, index(SacctField::unused) + 1> cells_;
};

// The row's text lasts only for the call.
using SacctRowSink = std::function<void(const SacctRow&)>;

}  // namespace schedcast
