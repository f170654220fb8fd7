#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/text/line_reader.hpp"
#include "sim/text/output_file.hpp"
#include "sim/text/text_column.hpp"
#include "workloads/table.hpp"

// Tables and attributes in HDF5 files. Nothing else in the project sees the library.
namespace schedcast {

// Call before any other use of the library. Its errors are then ours to report.
void prepare_hdf5();

// Owns one of the library's ids.
class Hdf5Id {
 public:
  explicit Hdf5Id(std::int64_t id) : id_(id) {}
  Hdf5Id(const Hdf5Id&) = delete;
  Hdf5Id& operator=(const Hdf5Id&) = delete;
  ~Hdf5Id() { close(); }

  operator std::int64_t() const { return id_; }
  // Returns whether all went well.
  bool close();

 private:
  std::int64_t id_;
};

class Hdf5Writer {
 public:
  explicit Hdf5Writer(OutputFile& file);

  void set_attribute(const char* name, std::string_view text);
  void set_attribute(const char* name, std::int64_t number);
  // A group with a dataset for each column.
  void add_table(const char* group, const Table& table);
  void close();

 private:
  void write_numbers(std::int64_t group, const Column& column, std::size_t rows);
  void write_texts(std::int64_t group, const Column& column, std::size_t rows);
  void set_text(std::int64_t object, const char* name, std::string_view text);
  std::int64_t checked(std::int64_t result) const;

  OutputFile& output_;
  Hdf5Id file_;
};

// Faults are InputErrors. A column is read in blocks of rows.
class Hdf5Reader {
 public:
  explicit Hdf5Reader(LineReader& source);

  [[nodiscard]] std::optional<std::string> text_attribute(const char* name) const;
  [[nodiscard]] std::optional<std::int64_t> number_attribute(const char* name) const;

  [[nodiscard]] bool has(const std::string& path) const;
  // The length of the group's columns, which must all agree.
  [[nodiscard]] std::size_t rows(const std::string& group) const;
  void read(const std::string& path, std::size_t first, std::size_t count, std::vector<double>& numbers) const;
  void read(const std::string& path, std::size_t first, std::size_t count, TextColumn& texts) const;

  [[noreturn]] void fail(std::string_view fault) const;

 private:
  std::int64_t checked(std::int64_t result, std::string_view what) const;

  std::string name_;
  Hdf5Id file_;
};

}  // namespace schedcast
