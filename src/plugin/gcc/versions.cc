#include "plugin/gcc/gcc.h"

namespace gpuld {

void unfold_device_queries() {
  static const built_in_function queries[] = {
    BUILT_IN_ACC_ON_DEVICE,
#if BUILDING_GCC_MAJOR >= 15
    BUILT_IN_OMP_IS_INITIAL_DEVICE,
    BUILT_IN_OMP_GET_NUM_DEVICES,
#endif
#if BUILDING_GCC_MAJOR >= 16
    BUILT_IN_OMP_GET_INITIAL_DEVICE,
#endif
  };
  for (built_in_function query : queries) {
    if (tree function = builtin_decl_explicit(query)) {
      set_decl_built_in_function(function, NOT_BUILT_IN, 0);
      TREE_READONLY(function) = DECL_PURE_P(function) = 0;
    }
  }
}

static MessageTest is_withdrawn;

// An option for C++ alone is never enabled in Fortran, and so neither is a message that is given to it.
#if BUILDING_GCC_MAJOR >= 16
static void screen(const diagnostics::context &, diagnostics::diagnostic_info *diagnostic) {
  if (is_withdrawn(diagnostic->m_message.m_format_spec, diagnostic->m_message.m_args_ptr))
    diagnostic->m_option_id = OPT_Wabi_tag;
#elif BUILDING_GCC_MAJOR == 15
static void screen(diagnostic_context *, diagnostic_info *diagnostic) {
  if (is_withdrawn(diagnostic->message.m_format_spec, diagnostic->message.m_args_ptr))
    diagnostic->option_id = OPT_Wabi_tag;
#elif BUILDING_GCC_MAJOR == 14
static void screen(diagnostic_context *, diagnostic_info *diagnostic) {
  if (is_withdrawn(diagnostic->message.m_format_spec, diagnostic->message.m_args_ptr))
    diagnostic->option_index = OPT_Wabi_tag;
#else
static void screen(diagnostic_context *, diagnostic_info *diagnostic) {
  if (is_withdrawn(diagnostic->message.format_spec, diagnostic->message.args_ptr))
    diagnostic->option_index = OPT_Wabi_tag;
#endif
  // The callback's own job, which is simple while nothing has been inlined.
  location_t location = diagnostic_location(diagnostic);
  diagnostic->m_iinfo.m_ilocs.safe_push(location);
  diagnostic->m_iinfo.m_allsyslocs = in_system_header_at(location);
}

// This callback sees each diagnostic before GCC decides whether it is enabled. gfortran resets it after parsing.
void withdraw_messages(MessageTest test) {
  is_withdrawn = test;
#if BUILDING_GCC_MAJOR >= 14
  global_dc->set_set_locations_callback(screen);
#else
  global_dc->set_locations_cb = screen;
#endif
}

} // namespace gpuld
