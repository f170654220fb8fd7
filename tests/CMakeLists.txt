find_package(GTest REQUIRED)
include(GoogleTest)

# The tests' own code is not worth the optimiser's time.
add_compile_options(-O0)

add_library(schedcast_test_support STATIC support/files.cpp agreement/decisions.cpp agreement/priorities.cpp
                                          agreement/recording.cpp agreement/whole_runs.cpp)
target_include_directories(schedcast_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(schedcast_test_support PUBLIC schedcast_cli PRIVATE LibArchive::LibArchive)
target_compile_definitions(schedcast_test_support PUBLIC SCHEDCAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(slurm_agreement agreement/main.cpp)
target_link_libraries(slurm_agreement PRIVATE schedcast_test_support)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/(agreement/[a-z_]+|support/files)\\.cpp$")
add_executable(schedcast_tests ${sources})
target_link_libraries(schedcast_tests PRIVATE schedcast_test_support nlohmann_json::nlohmann_json GTest::gmock
                                              GTest::gtest_main)
gtest_discover_tests(schedcast_tests DISCOVERY_MODE PRE_TEST)

# It runs in real time, so nothing may compete with it. It skips unless it has root and the packages of `./dev rigs`.
add_test(NAME LiveSlurm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/live/slurm_test.py $<TARGET_FILE:simulate>)
set_tests_properties(LiveSlurm PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON TIMEOUT 300 LABELS live)

# Debian's h5py is installed for the system's Python.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
foreach(page README.md docs/policies.md docs/results.md docs/traces.md scenarios/gpu-overcommit/README.md
             scenarios/slurm-fair-share/README.md)
  add_test(NAME Examples.${page} COMMAND ${SYSTEM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/run_examples.py
                                         $<TARGET_FILE:simulate> ${PROJECT_SOURCE_DIR}/${page})
endforeach()
