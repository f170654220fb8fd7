find_package(benchmark REQUIRED)

# Speed targets are ratios to this program, so its optimisation does not follow the build type.
add_executable(yardstick yardstick.cpp)
target_compile_options(yardstick PRIVATE -O2)

add_executable(schedcast_bench library_bench.cpp)
target_link_libraries(schedcast_bench PRIVATE schedcast_studies benchmark::benchmark_main)
