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
