// The records are assembler text, written after GCC has finished with the unit: by then every kernel has its final
// argument block, and the device code has long been written. Every label is local to the object, and no record
// refers to a function, so a linker may discard any COMDAT group or unused function.
#include "plugin/print/writers.h"

#include "plugin/model/unit.h"

namespace gpuld {

static_assert(sizeof(variable_record) == 40 && sizeof(object_record) == 32 && sizeof(item_record) == 24 &&
                  sizeof(route_record) == 56 && sizeof(loan_record) == 56 && sizeof(routine_record) == 56 &&
                  sizeof(trip_step) == 16 && sizeof(site_record) == 72,
              "this file spells out each record, field by field");

static const char OBJECT_LABEL[] = ".Lgpuld.object";
static const char VARIABLES_LABEL[] = ".Lgpuld.variables";
static const char MANIFEST_LABEL[] = ".Lgpuld.manifest";

namespace {

class Assembly {
public:
  // Sections nest, so the rest of GCC's output stays where GCC believes it is.
  void begin_section(const char *name, const char *flags) {
    fprintf(file, "\t.pushsection %s,\"%s\",@progbits\n\t.balign 8\n", name, flags);
  }
  void end_section() { fputs("\t.popsection\n", file); }
  void label(const std::string &name) { fprintf(file, "%s:\n", name.c_str()); }
  void hidden(const char *name) { fprintf(file, "\t.hidden %s\n", name); }
  void weak(const std::string &name) { fprintf(file, "\t.weak %s\n", name.c_str()); }
  void object(const std::string &name, size_t size) {
    fprintf(file, "\t.type %s, @object\n\t.size %s, %zu\n", name.c_str(), name.c_str(), size);
    label(name);
  }
  void word(uint32_t value) { fprintf(file, "\t.long %u\n", value); }
  void quad(int64_t value) { fprintf(file, "\t.quad %lld\n", static_cast<long long>(value)); }
  void pointer(const std::string &name) { fprintf(file, "\t.quad %s\n", name.c_str()); }

  void address(tree variable, int64_t offset) {
    fputs("\t.quad ", file);
    assemble_name(file, IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(variable)));
    fprintf(file, "%+lld\n", static_cast<long long>(offset));
  }

  // A pointer to the text, or null if it is empty.
  void string(const std::string &text) {
    if (text.empty())
      quad(0);
    else
      pointer(string_label(strings.insert({text, strings.size()}).first->second));
  }

  void write_strings() {
    begin_section(".rodata", "a");
    for (const auto &entry : strings) {
      label(string_label(entry.second));
      fputs("\t.asciz \"", file);
      for (unsigned char byte : entry.first)
        fprintf(file, ISPRINT(byte) && byte != '"' && byte != '\\' ? "%c" : "\\%03o", byte);
      fputs("\"\n", file);
    }
    end_section();
  }

private:
  static std::string string_label(size_t number) { return ".Lgpuld.string." + std::to_string(number); }

  FILE *file = asm_out_file;
  std::map<std::string, size_t> strings;
};

} // namespace

static void write_object(Assembly &out) {
  out.begin_section(".data.rel.ro", "aw");
  out.label(VARIABLES_LABEL);
  for (const DeclaredVariable &variable : unit.variables) {
    out.address(variable.declaration, 0);
    out.quad(variable.size);
    out.string(ptx_name(variable.declaration));
    out.word(variable.flags);
    out.word(variable.rank);
    out.quad(variable.element_size);
  }
  out.label(OBJECT_LABEL);
  out.word(GPULD_FORMAT);
  out.word(unit.variables.size());
  out.pointer(unit.variables.empty() ? "0" : VARIABLES_LABEL);
  out.pointer(MANIFEST_LABEL);
  out.pointer(LIBRARY_SYMBOL);
  out.hidden(LIBRARY_SYMBOL);
  out.end_section();

  out.begin_section(OBJECTS_SECTION, "awR");
  out.pointer(OBJECT_LABEL);
  out.end_section();

  // The compile step replaces this with the device object.
  out.begin_section(MANIFEST_SECTION, "aR");
  out.label(MANIFEST_LABEL);
  out.quad(0);
  out.end_section();
}

static std::string routine_symbol(const std::string &name) {
  return "\"" ROUTINE_PREFIX + name + "\"";
}

static void write_routes(Assembly &out, const Journey &journey, const std::string &label) {
  out.label(label + ".routes");
  for (const Route &route : journey.routes) {
    out.string(route.name.empty() ? "?" : route.name);
    for (uint32_t word :
         {static_cast<uint32_t>(route.item), static_cast<uint32_t>(route.parent), route.flags, uint32_t{route.extent}})
      out.word(word);
    if (route.variable)
      out.address(route.variable, 0);
    else
      out.quad(route.offset);
    for (int64_t quad : {route.stride, route.count, route.size})
      out.quad(quad);
  }
}

// The record, and after it all that it points to but its routes.
static void write_journey(Assembly &out, const Journey &journey, const std::string &label) {
  out.label(label + ".journey");
  out.word(journey.routes.size());
  out.word(journey.loans.size());
  out.quad(journey.flags);
  for (const char *part : {".routes", ".places", ".loans"})
    out.pointer(label + part);
  out.label(label + ".places");
  for (const Route &route : journey.routes)
    out.string(route.place);
  out.label(label + ".loans");
  for (const Loan &loan : journey.loans) {
    out.weak(routine_symbol(loan.routine));
    out.pointer(routine_symbol(loan.routine));
    out.string(loan.name);
    for (int word : {loan.route, loan.parameter, static_cast<int>(loan.flags), loan.inside})
      out.word(word);
    for (int64_t quad : {loan.offset, loan.stride, loan.count})
      out.quad(quad);
  }
}

// It is weak, so that a routine which is defined twice is reported once, by its own name.
static void write_routine(Assembly &out, const Routine &routine, const std::string &label) {
  std::string symbol = routine_symbol(routine.name);
  out.begin_section(".data.rel.ro", "aw");
  out.weak(symbol);
  if (routine.is_hidden)
    out.hidden(symbol.c_str());
  out.object(symbol, sizeof(routine_record));
  out.pointer(LIBRARY_SYMBOL);
  out.string(routine.name);
  write_journey(out, routine.journey, label);
  write_routes(out, routine.journey, label);
  out.end_section();
}

static bool has_journey(const Site &site) {
  return !site.journey.routes.empty() || !site.journey.loans.empty();
}

static void write_items(Assembly &out, const Site &site, const std::string &label) {
  std::vector<Item> items = site.items;
  if (has_journey(site)) {
    items.resize(std::max<size_t>(items.size(), 1));
    items[0].flags |= ITEM_HAS_ROUTES | ITEM_HAS_JOURNEY;
  }
  for (const Item &item : items) {
    out.string(item.name);
    out.word(item.flags);
    out.word(item.inline_offset);
    out.quad(item.extent);
  }
  if (!has_journey(site))
    return;
  write_routes(out, site.journey, label);
  out.quad(0);
  out.pointer(label + ".journey");
  write_journey(out, site.journey, label);
}

static void write_trip(Assembly &out, const Site &site) {
  for (const TripStep &step : site.trip) {
    out.word(step.operation);
    out.word(step.size);
    if (step.variable)
      out.address(step.variable, step.value);
    else
      out.quad(step.value);
  }
}

static void write_site(Assembly &out, const Site &site, const std::string &symbol) {
  std::string items = ".L" + symbol + ".items", trip = ".L" + symbol + ".trip";
  out.begin_section(".data.rel.ro", "aw");
  out.label(items);
  write_items(out, site, items);
  out.label(trip);
  write_trip(out, site);
  out.end_section();

  out.begin_section(".data", "aw");
  out.label(symbol);
  out.pointer(OBJECT_LABEL);
  out.string(site.file);
  out.string(site.function);
  out.word(site.line);
  out.word(site.items.size());
  out.pointer(site.items.empty() && !has_journey(site) ? "0" : items);
  out.string(site.kernel ? ptx_name(site.kernel) : "");
  out.word(site.block_size);
  out.word(site.trip.size());
  out.pointer(site.trip.empty() ? "0" : trip);
  out.quad(0);
  out.end_section();
}

void write_records() {
  Assembly out;
  write_object(out);
  for (size_t index = 0; index < unit.sites.size(); index++) {
    const Site &site = unit.sites[index];
    // A kernel that was not printed went with its only caller.
    if (site.called && (!site.kernel || site.is_printed))
      write_site(out, site, site_symbol(index));
  }
  for (size_t index = 0; index < unit.routines.size(); index++)
    write_routine(out, unit.routines[index], ".Lgpuld.routine." + std::to_string(index));
  out.write_strings();
}

} // namespace gpuld
