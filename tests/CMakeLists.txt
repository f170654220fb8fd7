find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(schedcast_tests ${sources})
target_include_directories(schedcast_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(schedcast_tests PRIVATE schedcast_cli nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main)
target_compile_definitions(schedcast_tests PRIVATE SCHEDCAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The tests' own code is not worth the optimiser's time.
target_compile_options(schedcast_tests PRIVATE -O0)
gtest_discover_tests(schedcast_tests DISCOVERY_MODE PRE_TEST)

# It runs in real time, so nothing may compete with it. It skips unless it has root and the packages of `./dev rigs`.
add_test(NAME LiveSlurm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/live/slurm_test.py $<TARGET_FILE:simulate>)
set_tests_properties(LiveSlurm PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON TIMEOUT 300 LABELS live)
