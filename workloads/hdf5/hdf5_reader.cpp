#include <fmt/format.h>
#include <hdf5.h>

#include <cstring>

#include "workloads/hdf5/hdf5_file.hpp"

namespace schedcast {
namespace {

constexpr std::size_t max_text_width = 1 << 16;

hid_t open_file(LineReader& source) {
  prepare_hdf5();
  const Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, true, true);
  if (source.is_plain_file()) return H5Fopen(source.location().file.c_str(), H5F_ACC_RDONLY, access);
  std::string image = source.rest();
  H5Pset_fapl_core(access, image.size(), false);
  H5Pset_file_image(access, image.data(), image.size());
  return H5Fopen("/unpacked/trace.h5", H5F_ACC_RDONLY, access);
}

// Some rows of a dataset, in the file and in memory.
struct Block {
  Block(hid_t dataset, hsize_t first, hsize_t count)
      : in_file(H5Dget_space(dataset)), in_memory(H5Screate_simple(1, &count, nullptr)) {
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, nullptr, &count, nullptr);
  }
  Hdf5Id in_file;
  Hdf5Id in_memory;
};

// Appends `count` texts of fixed or variable length, which `read` fetches into a buffer. Returns whether it could.
template <class Read>
bool read_texts(hid_t type, std::size_t count, TextColumn& texts, Read read) {
  if (H5Tget_class(type) != H5T_STRING) return false;
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    if (read(static_cast<void*>(pointers.data())) < 0) return false;
    for (char* text : pointers) {
      texts.push_back(text == nullptr ? "" : text);
      H5free_memory(text);
    }
    return true;
  }
  const std::size_t width = H5Tget_size(type);
  if (width > max_text_width) return false;
  std::string bytes(width * count, '\0');
  if (read(bytes.data()) < 0) return false;
  for (std::size_t at = 0; at < bytes.size(); at += width) texts.push_back({&bytes[at], strnlen(&bytes[at], width)});
  return true;
}

bool holds_one_value(hid_t attribute) { return H5Sget_simple_extent_npoints(Hdf5Id(H5Aget_space(attribute))) == 1; }

}  // namespace

Hdf5Reader::Hdf5Reader(LineReader& source) : name_(source.location().file), file_(open_file(source)) {
  if (file_ < 0) fail("the HDF5 file is cut off, damaged, or open for writing");
}

void Hdf5Reader::fail(std::string_view fault) const {
  throw InputError({name_}, fault, "copy it again, or make it anew with 'simulate convert'");
}

std::int64_t Hdf5Reader::checked(std::int64_t result, std::string_view what) const {
  if (result < 0) fail(fmt::format("cannot read {}: it is damaged or of the wrong type", quote(what)));
  return result;
}

std::optional<std::string> Hdf5Reader::text_attribute(const char* name) const {
  if (checked(H5Aexists(file_, name), name) == 0) return std::nullopt;
  const Hdf5Id attribute(checked(H5Aopen(file_, name, H5P_DEFAULT), name));
  const Hdf5Id type(H5Aget_type(attribute));
  TextColumn texts;
  const auto read = [&](void* buffer) { return H5Aread(attribute, type, buffer); };
  checked(holds_one_value(attribute) && read_texts(type, 1, texts, read) ? 0 : -1, name);
  return std::string(texts[0]);
}

std::optional<std::int64_t> Hdf5Reader::number_attribute(const char* name) const {
  if (checked(H5Aexists(file_, name), name) == 0) return std::nullopt;
  const Hdf5Id attribute(checked(H5Aopen(file_, name, H5P_DEFAULT), name));
  std::int64_t number = 0;
  checked(holds_one_value(attribute) ? H5Aread(attribute, H5T_NATIVE_INT64, &number) : -1, name);
  return number;
}

bool Hdf5Reader::has(const std::string& path) const {
  return checked(H5Lexists(file_, path.c_str(), H5P_DEFAULT), path) > 0;
}

std::size_t Hdf5Reader::rows(const std::string& group) const {
  const Hdf5Id folder(checked(H5Gopen2(file_, group.c_str(), H5P_DEFAULT), group));
  H5G_info_t contents{};
  checked(H5Gget_info(folder, &contents), group);
  hsize_t rows = 0;
  for (hsize_t i = 0; i < contents.nlinks; ++i) {
    const Hdf5Id dataset(checked(H5Oopen_by_idx(folder, ".", H5_INDEX_NAME, H5_ITER_INC, i, H5P_DEFAULT), group));
    const Hdf5Id space(checked(H5Dget_space(dataset), group));
    const auto length = static_cast<hsize_t>(H5Sget_simple_extent_npoints(space));
    if (H5Sget_simple_extent_ndims(space) != 1 || (i > 0 && length != rows)) {
      fail(fmt::format("the datasets of '{}' are not columns of one length", group));
    }
    if (length > 0 && H5Dget_storage_size(dataset) == 0) fail(fmt::format("a dataset of '{}' has no data", group));
    rows = length;
  }
  return rows;
}

void Hdf5Reader::read(const std::string& path, std::size_t first, std::size_t count,
                      std::vector<double>& numbers) const {
  numbers.resize(count);
  const Hdf5Id dataset(checked(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path));
  const Block block(dataset, first, count);
  checked(H5Dread(dataset, H5T_NATIVE_DOUBLE, block.in_memory, block.in_file, H5P_DEFAULT, numbers.data()), path);
}

void Hdf5Reader::read(const std::string& path, std::size_t first, std::size_t count, TextColumn& texts) const {
  texts.clear();
  const Hdf5Id dataset(checked(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path));
  const Hdf5Id type(H5Dget_type(dataset));
  const Block block(dataset, first, count);
  const auto read = [&](void* buffer) {
    return H5Dread(dataset, type, block.in_memory, block.in_file, H5P_DEFAULT, buffer);
  };
  checked(read_texts(type, count, texts, read) ? 0 : -1, path);
}

}  // namespace schedcast
