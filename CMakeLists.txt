cmake_minimum_required(VERSION 3.25)
project(schedcast VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
option(SCHEDCAST_DEVELOPER "Build the tests and benchmarks too" OFF)

# No fused multiply-add: a schedule must not depend on the processor that computed it.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -ffp-contract=off)

# Sets of nodes are counted all the time, and every x86 server since 2008 has the instruction.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  add_compile_options(-mpopcnt)
endif()

find_package(absl REQUIRED)
find_package(Boost REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)

# A layer is a folder and a library. It is included through a link of its own, so a layer can see only the headers of
# the layers that it links to.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(schedcast_${name} STATIC ${sources})
  set(include_dir ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_dir})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${include_dir}/${name} SYMBOLIC)
  target_include_directories(schedcast_${name} PUBLIC ${include_dir})
  target_link_libraries(schedcast_${name} ${ARGN})
endfunction()

add_layer(sim PUBLIC fmt::fmt absl::flat_hash_map absl::strings absl::time PRIVATE LibArchive::LibArchive)
add_layer(workloads PUBLIC schedcast_sim PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json)
add_layer(models PUBLIC schedcast_workloads PRIVATE nlohmann_json::nlohmann_json)
# Its loops over sets of nodes are vectorised only with this.
set_source_files_properties(models/slurm/plan.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
add_layer(studies PUBLIC schedcast_models)
add_layer(cli PUBLIC schedcast_studies PRIVATE Boost::program_options nlohmann_json::nlohmann_json)
target_compile_definitions(schedcast_cli PRIVATE SCHEDCAST_VERSION="${PROJECT_VERSION}")

# The capture scripts are built in, each as a string literal.
file(GLOB capture_scripts CONFIGURE_DEPENDS workloads/capture/*.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${capture_scripts})
foreach(script IN LISTS capture_scripts)
  cmake_path(GET script FILENAME name)
  file(READ ${script} text)
  file(CONFIGURE OUTPUT include/workloads/capture/${name}.inc CONTENT "R\"script(@text@)script\",\n" @ONLY)
endforeach()

add_executable(simulate cli/main.cpp)
target_link_libraries(simulate PRIVATE schedcast_cli)

if(SCHEDCAST_DEVELOPER)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
