/* sanitizer.h - detects the build's sanitizers, which GCC and Clang report differently. */
#ifndef MACROC_BASE_SANITIZER_H
#define MACROC_BASE_SANITIZER_H

#ifdef __has_feature
#define COMPILER_HAS(feature) __has_feature(feature)
#else
#define COMPILER_HAS(feature) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || COMPILER_HAS(address_sanitizer)
#define SANITIZES_ADDRESSES
#endif

#if defined(__SANITIZE_THREAD__) || COMPILER_HAS(thread_sanitizer)
#define SANITIZES_THREADS
#endif

#endif
