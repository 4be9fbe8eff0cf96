# Builds the core's tests, with or without a sanitizer, and given Node's headers (CMAKE_JS_INC) the addon.
cmake_minimum_required(VERSION 3.19)
project(green_arena CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(SANITIZE "" CACHE STRING "What to pass to -fsanitize=")
set(DOCTEST_DIR "" CACHE PATH "The folder that holds doctest/doctest.h. Without it no test is built")

add_compile_options(-Wall -Wextra $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wthread-safety>)
if(SANITIZE)
  add_compile_options(-fsanitize=${SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1 -O1)
  add_link_options(-fsanitize=${SANITIZE})
endif()
if(SANITIZE STREQUAL "thread")
  # oneTBB resumes a stack on another thread without telling ThreadSanitizer, whose record of each
  # thread's calls would then overflow. Races are still found; reports show only their top frames.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=tsan-instrument-func-entry-exit=0>
                      "$<$<CXX_COMPILER_ID:Clang,AppleClang>:SHELL:-mllvm -tsan-instrument-func-entry-exit=0>")
  # Nor does it see how the oneTBB library orders the accesses of oneTBB's inline code. The files
  # that hold such code state those orderings instead.
  add_compile_definitions(GA_THREAD_SANITIZER)
  set_source_files_properties(native/tbb/algorithms.cc native/tbb/tbb_engine.cc native/tbb/tbb_group.cc
                              native/tbb/usher.cc PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
endif()

foreach(folder include lib)
  execute_process(COMMAND node scripts/tbb.mjs ${folder} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  OUTPUT_VARIABLE tbb_${folder} OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
set(tbb_library ${PROJECT_SOURCE_DIR}/${tbb_lib}/libtbb${CMAKE_SHARED_LIBRARY_SUFFIX})
find_package(Threads REQUIRED)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS native/sources.txt)
file(STRINGS native/sources.txt core_sources)
list(TRANSFORM core_sources PREPEND native/)
set(addon_sources ${core_sources})
list(FILTER addon_sources INCLUDE REGEX "^native/addon/")
list(FILTER core_sources EXCLUDE REGEX "^native/addon/")

add_library(core STATIC ${core_sources})
target_include_directories(core PUBLIC native)
target_include_directories(core SYSTEM PUBLIC ${tbb_include})
target_link_libraries(core PUBLIC ${tbb_library} Threads::Threads ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Linux>:rt>)

if(DOCTEST_DIR)
  file(GLOB test_sources CONFIGURE_DEPENDS test/native/*.cc)
  add_executable(core_tests ${test_sources} native/addon/v8_calls.cc)
  # One test defines functions for v8_calls.cc to find.
  set_target_properties(core_tests PROPERTIES ENABLE_EXPORTS ON)
  target_include_directories(core_tests SYSTEM PRIVATE ${DOCTEST_DIR})
  target_link_libraries(core_tests PRIVATE core)
endif()

if(CMAKE_JS_INC)
  add_library(green_arena MODULE ${addon_sources})
  set_target_properties(green_arena PROPERTIES PREFIX "" SUFFIX ".node")
  target_include_directories(green_arena SYSTEM PRIVATE ${CMAKE_JS_INC} node_modules/node-addon-api)
  target_compile_definitions(green_arena PRIVATE NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS
                                                 NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
  if(SANITIZE MATCHES "undefined")
    # This check reads an object's type information, and V8, whose shared_ptrs the glue holds, is built with none.
    target_compile_options(green_arena PRIVATE -fno-sanitize=vptr)
  endif()
  target_link_libraries(green_arena PRIVATE core)
  target_link_options(green_arena PRIVATE $<IF:$<PLATFORM_ID:Darwin>,LINKER:-undefined$<COMMA>dynamic_lookup,LINKER:-z$<COMMA>nodelete>)
endif()
