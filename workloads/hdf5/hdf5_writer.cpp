#include <hdf5.h>

#include <algorithm>
#include <utility>

#include "workloads/hdf5/hdf5_file.hpp"

namespace schedcast {
namespace {

// Without times of change, the same table gives the same bytes.
hid_t timeless(hid_t list_class) {
  const hid_t list = H5Pcreate(list_class);
  H5Pset_obj_track_times(list, false);
  return list;
}

hid_t create_file(const OutputFile& output) {
  prepare_hdf5();
  const Hdf5Id creation(timeless(H5P_FILE_CREATE));
  const Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
  // Nobody else knows the draft's name, and many cluster file systems have no locks.
  H5Pset_file_locking(access, false, true);
  return H5Fcreate(output.draft_path().c_str(), H5F_ACC_TRUNC, creation, access);
}

hid_t text_type(std::size_t width) {
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, width);
  H5Tset_cset(type, H5T_CSET_UTF8);
  if (width != H5T_VARIABLE) H5Tset_strpad(type, H5T_STR_NULLPAD);
  return type;
}

hid_t create_column(hid_t group, const Column& column, hid_t type, hsize_t rows) {
  const Hdf5Id space(H5Screate_simple(1, &rows, nullptr));
  const Hdf5Id creation(timeless(H5P_DATASET_CREATE));
  return H5Dcreate2(group, std::string(column.name).c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
}

}  // namespace

void prepare_hdf5() {
  // The library's own clean-up at exit crashes on a file that could not be written.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

bool Hdf5Id::close() { return id_ < 0 || H5Idec_ref(std::exchange(id_, -1)) >= 0; }

Hdf5Writer::Hdf5Writer(OutputFile& file) : output_(file), file_(checked(create_file(file))) {}

std::int64_t Hdf5Writer::checked(std::int64_t result) const {
  if (result < 0) output_.fail();
  return result;
}

void Hdf5Writer::set_text(std::int64_t object, const char* name, std::string_view text) {
  const Hdf5Id type(text_type(H5T_VARIABLE));
  const Hdf5Id space(H5Screate(H5S_SCALAR));
  const Hdf5Id attribute(checked(H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT)));
  const std::string ended(text);
  const char* const pointer = ended.c_str();
  checked(H5Awrite(attribute, type, static_cast<const void*>(&pointer)));
}

void Hdf5Writer::set_attribute(const char* name, std::string_view text) { set_text(file_, name, text); }

void Hdf5Writer::set_attribute(const char* name, std::int64_t number) {
  const Hdf5Id space(H5Screate(H5S_SCALAR));
  const Hdf5Id attribute(checked(H5Acreate2(file_, name, H5T_STD_I64LE, space, H5P_DEFAULT, H5P_DEFAULT)));
  checked(H5Awrite(attribute, H5T_NATIVE_INT64, &number));
}

void Hdf5Writer::add_table(const char* group, const Table& table) {
  const Hdf5Id creation(timeless(H5P_GROUP_CREATE));
  const Hdf5Id folder(checked(H5Gcreate2(file_, group, H5P_DEFAULT, creation, H5P_DEFAULT)));
  for (const Column& column : table.columns) {
    column.text ? write_texts(folder, column, table.rows) : write_numbers(folder, column, table.rows);
  }
}

void Hdf5Writer::write_numbers(std::int64_t group, const Column& column, std::size_t rows) {
  std::vector<double> numbers(rows);
  for (std::size_t row = 0; row < rows; ++row) numbers[row] = column.number(row);
  const Hdf5Id dataset(checked(create_column(group, column, column.is_whole ? H5T_STD_U32LE : H5T_IEEE_F64LE, rows)));
  checked(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers.data()));
  set_text(dataset, "units", column.unit);
}

// Texts of one width are read many times faster, so they are used unless a few long ones would bloat the file.
void Hdf5Writer::write_texts(std::int64_t group, const Column& column, std::size_t rows) {
  constexpr std::size_t bytes_beside_a_variable_text = 40;
  std::size_t width = 1;
  std::size_t total = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t length = column.text(row).size();
    width = std::max(width, length);
    total += length;
  }
  const bool fixed = width * rows <= total + bytes_beside_a_variable_text * rows;
  std::string bytes(fixed ? width * rows : total + rows, '\0');
  std::vector<const char*> pointers;
  for (std::size_t row = 0, at = 0; row < rows; ++row) {
    const std::string_view text = column.text(row);
    std::ranges::copy(text, &bytes[at]);
    if (!fixed) pointers.push_back(&bytes[at]);
    at += fixed ? width : text.size() + 1;
  }
  const Hdf5Id type(text_type(fixed ? width : H5T_VARIABLE));
  const Hdf5Id dataset(checked(create_column(group, column, type, rows)));
  const void* data = fixed ? static_cast<const void*>(bytes.data()) : static_cast<const void*>(pointers.data());
  checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
}

void Hdf5Writer::close() {
  checked(H5Fflush(file_, H5F_SCOPE_GLOBAL));
  if (!file_.close()) output_.fail();
}

}  // namespace schedcast
