// Names the release of GCC that takes a construct which this one refuses, or says that none does.
#ifndef GPULD_PLUGIN_GCC_NEWER_H
#define GPULD_PLUGIN_GCC_NEWER_H

#include <cstdarg>

namespace gpuld {

// Call these before and after the file is parsed.
void watch_for_newer_constructs();
void explain_newer_constructs();

// If this message is a crash that every gfortran has for some valid code, ends the process with an error instead.
void refuse_known_crash(const char *format, va_list *arguments);
// The format of one of gfortran's messages, with what to write instead where that is known.
const char *with_advice(const char *format);

} // namespace gpuld

#endif
