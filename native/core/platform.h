#pragma once

// GA_LINUX allows what only Linux has. With GA_PORTABLE a Linux build does without, as macOS has to, so that
// the code for macOS is tested there too.
#if defined(__linux__) && !defined(GA_PORTABLE)
#define GA_LINUX
#endif
