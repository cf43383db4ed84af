// The GCC plugin: its arguments, and where each of its steps runs.
//
//     after parsing      kernels/      split `kernels` regions into parallel and serial constructs
//                        generic.cc    name the clauses; mend defaults
//                        pointees.cc, structures.cc, constants.cc   map the data that GCC would leave out
//     before omplower    declared.cc   keep the clauses that GCC would drop
//                        descriptors.cc   regroup GCC 14's clauses for Fortran descriptors
//                        members.cc    pass the pointer to a structure whose members are mapped
//     after omplower     sites.cc      list each construct's items
//     after ompexp       calls.cc      call gpuld, with the site
//     after ssa          kernel.cc     tune each outlined region, before GCC streams it to the offload compiler
//     after inlining     callees.cc    offload the functions that device code still calls
//     throughout         openmp/       target regions, and their two flavours of device code
//     end of the unit    records.cc, notes.cc
//
// Arguments: -fplugin-arg-gpuld-notes=FILE, -fplugin-arg-gpuld-twin (openmp/openmp.h),
// -fplugin-arg-gpuld-common=LIST of the common blocks under `declare`,
// -fplugin-arg-gpuld-source=FILE, the user's name for the Fortran source,
// -fplugin-arg-gpuld-report (-Minfo), and -fplugin-arg-gpuld-disable=LIST of the optimisations below.
#include "plugin/model/unit.h"

#include "plugin/callees.h"
#include "plugin/data/commons.h"
#include "plugin/data/declared.h"
#include "plugin/data/descriptors.h"
#include "plugin/data/members.h"
#include "plugin/data/sites.h"
#include "plugin/generic.h"
#include "plugin/hidden.h"
#include "plugin/lower/calls.h"
#include "plugin/lower/kernel.h"
#include "plugin/model/report.h"
#include "plugin/openmp/openmp.h"
#include "plugin/pragmas.h"
#include "plugin/print/writers.h"

#include "plugin-version.h"

#define EXPORT __attribute__((visibility("default")))

EXPORT int plugin_is_GPL_compatible;

// Only f951 has it. Some run-time errors quote it, whatever the line markers say.
extern const char *gfc_source_file __attribute__((weak));

namespace gpuld {

static const char *notes_path, *text_path, *users_source;
static Tuning tuning;
static kernels::LoopTuning loop_tuning;

static const struct {
  const char *name;
  bool *enabled;
} optimisations[] = {
    {"by-value", &tuning.by_value},
    {"atomic-reductions", &tuning.atomic_reductions},
    {"trip-counts", &tuning.trip_counts},
    {"flat-nests", &loop_tuning.flat_nests},
    {"ascending-loops", &loop_tuning.ascending},
};

static void disable(const std::string &name) {
  std::string known;
  for (const auto &optimisation : optimisations) {
    if (name == optimisation.name) {
      *optimisation.enabled = false;
      return;
    }
    known += std::string(known.empty() ? "" : ", ") + optimisation.name;
  }
  error("gpuld has no optimisation %qs; it has %s", name.c_str(), known.c_str());
}

static void read_argument(const plugin_argument &argument) {
  std::string key = argument.key, value = argument.value ? argument.value : "";
  if (key == "notes" && !value.empty()) {
    notes_path = argument.value;
  } else if (key == "text" && !value.empty()) {
    text_path = argument.value;
  } else if (key == "source" && !value.empty()) {
    users_source = argument.value;
  } else if (key == "twin") {
    unit.is_twin = true;
  } else if (key == "report" && value.empty()) {
    kernels::enable_report();
  } else if (key == "disable" || key == "common") {
    for (size_t start = 0, end; start <= value.size(); start = end + 1) {
      end = std::min(value.find(',', start), value.size());
      (key == "common" ? name_declared_common : disable)(value.substr(start, end - start));
    }
  } else {
    error("bad gpuld plugin argument %qs; it takes %<notes=FILE%>, %<source=FILE%>, %<common=LIST%>, "
          "%<disable=LIST%> and %<report%>",
          argument.key);
  }
}

struct Step {
  const char *name; // for -fdump-tree-all
  pass_positioning_ops position;
  const char *neighbour;
  void (*run)();
};

static const Step steps[] = {
    {"gpuld_descriptors", PASS_POS_INSERT_BEFORE, "omplower", regroup_descriptors},
    {"*gpuld_report_data", PASS_POS_INSERT_BEFORE, "omplower", kernels::report_data},
    {"gpuld_declared", PASS_POS_INSERT_BEFORE, "omplower", protect_declared_clauses},
    {"gpuld_members", PASS_POS_INSERT_BEFORE, "omplower", translate_structure_pointers},
    {"gpuld_atomics", PASS_POS_INSERT_BEFORE, "omplower", unshare_simd_atomics},
    {"gpuld_flat", PASS_POS_INSERT_BEFORE, "omplower", choose_flat_regions},
    {"*gpuld_unlock", PASS_POS_INSERT_AFTER, "omplower", unlock_flat_regions}, // runs after those below
    {"gpuld_sites", PASS_POS_INSERT_AFTER, "omplower", collect_sites},
    {"*gpuld_restore", PASS_POS_INSERT_AFTER, "omplower", restore_declared_variables},
    {"gpuld_calls", PASS_POS_INSERT_AFTER, "ompexp", redirect_calls},
    // An outlined function, which may hold a `wait`, skips the passes up to ompexp.
    {"gpuld_outlined", PASS_POS_INSERT_BEFORE, "ssa", redirect_calls},
    {"gpuld_flat_teams", PASS_POS_INSERT_BEFORE, "ssa", serialise_flat_teams},
    {"gpuld_host_teams", PASS_POS_INSERT_BEFORE, "ompdevlow", follow_teams_on_host},
    {"*gpuld_report_levels", PASS_POS_INSERT_AFTER, "ssa", kernels::report_levels},
    {"gpuld_kernel", PASS_POS_INSERT_AFTER, "ssa", [] { finish_device_function(tuning); }},
};

// This one runs once for the whole unit, beside the last pass before GCC chooses what to stream.
static const Step unit_step = {"*gpuld_callees", PASS_POS_INSERT_BEFORE, "emutls", [] {
                                 offload_callees();
                                 keep_hidden_definitions();
                                 stream_one_flavour();
                               }};

namespace {

template <class Base, opt_pass_type kind> class StepPass : public Base {
public:
  explicit StepPass(const Step &step)
      : Base({kind, step.name, OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0}, g), run(step.run) {}

  unsigned execute(function *) override {
    if (!seen_error())
      run();
    return 0;
  }

private:
  void (*run)();
};

} // namespace

// gfortran has now read its input, which may be the pre-pass's copy.
static void restore_source_path(void *, void *) {
  if (users_source && &gfc_source_file)
    gfc_source_file = users_source;
}

// GCC has now streamed what is left of its table, and pinned it.
static void note_streamed_kernels(void *, void *) {
  for (unsigned index = 0; index < vec_safe_length(offload_funcs); index++)
    if (symtab_node::get((*offload_funcs)[index]))
      unit.streamed_kernels.insert((*offload_funcs)[index]);
}

static void finish_unit(void *, void *) {
  if (!seen_error())
    kernels::print_report();
  if (seen_error() || (unit.sites.empty() && !g->have_offload))
    return;
  write_records();
  if (notes_path)
    write_notes(notes_path);
}

template <class Base, opt_pass_type kind> static void add_step(const char *plugin, const Step &step) {
  register_pass_info place = {new StepPass<Base, kind>(step), step.neighbour, 1, step.position};
  register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &place);
}

static void install(const char *plugin) {
  register_callback(plugin, PLUGIN_REGISTER_GGC_ROOTS, nullptr, const_cast<ggc_root_tab *>(unit_roots));
  register_callback(plugin, PLUGIN_PRAGMAS, register_pragmas, nullptr);
  register_callback(plugin, PLUGIN_START_UNIT, restore_source_path, nullptr);
  hook_generic(loop_tuning);
  for (const Step &step : steps)
    add_step<gimple_opt_pass, GIMPLE_PASS>(plugin, step);
  add_step<simple_ipa_opt_pass, SIMPLE_IPA_PASS>(plugin, unit_step);
  auto collect_variables = [](void *, void *) { collect_declared_variables(); };
  register_callback(plugin, PLUGIN_ALL_IPA_PASSES_START, collect_variables, nullptr);
  register_callback(plugin, PLUGIN_ALL_IPA_PASSES_END, note_streamed_kernels, nullptr);
  register_callback(plugin, PLUGIN_FINISH_UNIT, finish_unit, nullptr);
}

} // namespace gpuld

EXPORT int plugin_init(plugin_name_args *plugin_info, plugin_gcc_version *version) {
  if (!plugin_default_version_check(version, &gcc_version)) {
    error("the gpuld plugin was built for GCC %s (%s), not this GCC %s (%s); rebuild gpuld", gcc_version.basever,
          gcc_version.datestamp, version->basever, version->datestamp);
    return 1;
  }
  for (int index = 0; index < plugin_info->argc; index++)
    gpuld::read_argument(plugin_info->argv[index]);
  // A link with -flto loads plugins into lto1, where the work has already been done.
  if (strcmp(lang_hooks.name, "GNU GIMPLE") != 0)
    gpuld::install(plugin_info->base_name);
  return 0;
}
