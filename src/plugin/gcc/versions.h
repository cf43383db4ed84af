// The differences between GCC's releases, and the only place that tests GCC's version. gcc.h includes it.
#ifndef GPULD_PLUGIN_GCC_VERSIONS_H
#define GPULD_PLUGIN_GCC_VERSIONS_H

// Each release changes the items that directives pass and the state that its device library expects, and much of that
// would go wrong in silence. scripts/check-gcc14 shows how to test another.
#if BUILDING_GCC_MAJOR != 12 && BUILDING_GCC_MAJOR != 14
#error "gpuld supports GCC 12 and GCC 14. Use one of those."
#endif

namespace gpuld {

using LocationsCallback = void (*)(diagnostic_context *, diagnostic_info *);

// clang-format off
#if BUILDING_GCC_MAJOR >= 14
constexpr bool HAS_INITIAL_DEVICE_CONSTANT = true; // omp_initial_device
constexpr bool SCATTERS_DESCRIPTORS = true;        // descriptors.cc
inline bool is_structure_kind(gomp_map_kind kind) { return kind == GOMP_MAP_STRUCT || kind == GOMP_MAP_STRUCT_UNORD; }
inline const char *message_format(const diagnostic_info &diagnostic) { return diagnostic.message.m_format_spec; }
inline va_list *message_arguments(const diagnostic_info &diagnostic) { return diagnostic.message.m_args_ptr; }
inline void set_locations_callback(LocationsCallback callback) { global_dc->set_set_locations_callback(callback); }
#else
constexpr bool HAS_INITIAL_DEVICE_CONSTANT = false;
constexpr bool SCATTERS_DESCRIPTORS = false;
inline bool is_structure_kind(gomp_map_kind kind) { return kind == GOMP_MAP_STRUCT; }
inline const char *message_format(const diagnostic_info &diagnostic) { return diagnostic.message.format_spec; }
inline va_list *message_arguments(const diagnostic_info &diagnostic) { return diagnostic.message.args_ptr; }
inline void set_locations_callback(LocationsCallback callback) { global_dc->set_locations_cb = callback; }
#endif
// clang-format on

} // namespace gpuld

#endif
