# PKG_CONFIG_PATH=$(mmdcore config --pkgconfigdir) cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(path LANGUAGES CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(mmdcore REQUIRED IMPORTED_TARGET mmdcore)

add_executable(path path.cpp)
target_link_libraries(path PkgConfig::mmdcore)
