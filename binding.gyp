{
  "variables": {
    "tbb_include": "<!(node scripts/tbb.mjs include)",
    "tbb_lib": "<!(node scripts/tbb.mjs lib)"
  },
  "targets": [
    {
      "target_name": "green_arena",
      "sources": ["<!@(sed 's|^|native/|' native/sources.txt)"],
      "include_dirs": ["native", "node_modules/node-addon-api", "<(tbb_include)"],
      "library_dirs": ["<(tbb_lib)"],
      "libraries": ["-ltbb"],
      "defines": ["NAPI_VERSION=8", "NAPI_CPP_EXCEPTIONS", "NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS"],
      "cflags_cc!": ["-fno-exceptions", "-fno-rtti", "-std=gnu++17"],
      "cflags_cc": ["-std=c++20", "-fvisibility=hidden", "-flto"],
      "conditions": [
        [
          "OS=='linux'",
          {
            # Before glibc 2.34 these are not part of libc.
            "libraries": ["-ldl", "-lrt"],
            # Without nodelete, a Worker's exit would unload code that other threads are running.
            "ldflags": ["-O3", "-flto=auto", "-Wl,-z,nodelete", "-Wl,-rpath,'$$ORIGIN/../../<(tbb_lib)'"]
          }
        ]
      ],
      "xcode_settings": {
        "CLANG_CXX_LANGUAGE_STANDARD": "c++20",
        "GCC_ENABLE_CPP_EXCEPTIONS": "YES",
        "GCC_ENABLE_CPP_RTTI": "YES",
        "GCC_SYMBOLS_PRIVATE_EXTERN": "YES",
        "LLVM_LTO": "YES",
        "MACOSX_DEPLOYMENT_TARGET": "11.0",
        # The padding leaves room for the longer name that a prebuild gives oneTBB.
        "OTHER_LDFLAGS": ["-Wl,-headerpad_max_install_names", "-Wl,-rpath,@loader_path/../../<(tbb_lib)"]
      }
    }
  ]
}
