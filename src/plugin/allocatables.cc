// gfortran rejects an allocatable in `host_data use_device`, though OpenACC allows it and the rest of GCC compiles it
// correctly, with the code that it has for OpenMP. The check only reports an error and changes nothing, and no hook
// comes before it. So this file withdraws that one error, in the callback that sees each diagnostic before GCC decides
// whether it is enabled. gfortran resets the callback when it has parsed the file.
#include "plugin/allocatables.h"

namespace gpuld {

static bool refuses_use_device(const diagnostic_info &diagnostic) {
  if (strcmp(message_format(diagnostic), _("ALLOCATABLE object %qs in %s clause at %L")) != 0)
    return false;
  va_list arguments;
  va_copy(arguments, *message_arguments(diagnostic));
  va_arg(arguments, const char *);
  bool use_device = strcmp(va_arg(arguments, const char *), "USE_DEVICE") == 0;
  va_end(arguments);
  return use_device;
}

static void screen(diagnostic_context *, diagnostic_info *diagnostic) {
  // The callback's own job, which is simple while nothing has been inlined.
  location_t location = diagnostic_location(diagnostic);
  diagnostic->m_iinfo.m_ilocs.safe_push(location);
  diagnostic->m_iinfo.m_allsyslocs = in_system_header_at(location);
  // An option for C++ alone is never enabled in Fortran.
  if (refuses_use_device(*diagnostic))
    diagnostic->option_index = OPT_Wabi_tag;
}

void allow_allocatables_in_host_data() {
  if (lang_GNU_Fortran())
    set_locations_callback(screen);
}

bool is_scalar_allocatable(tree variable) {
  return POINTER_TYPE_P(TREE_TYPE(variable)) && lang_hooks.decls.omp_is_allocatable_or_ptr(variable) &&
         lang_hooks.decls.omp_allocatable_p(variable);
}

} // namespace gpuld
