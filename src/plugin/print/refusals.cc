#include "plugin/print/refusals.h"

#include "format/notes.h"
#include "plugin/model/unit.h"

namespace gpuld {

static std::map<tree, Use> callers;
static Text notes_of_refusals;
static size_t refusal_count;

void note_caller(tree function, Use use) {
  if (use.function && function != use.function)
    callers.insert({function, use});
}

Text display_name(tree declaration) {
  Text name = DECL_NAME(declaration) ? lang_hooks.decl_printable_name(declaration, 1) : "";
  return "'" + name.substr(startswith(name.c_str(), "__builtin_") ? strlen("__builtin_") : 0) + "'";
}

static Text diagnostic_line(location_t location, const char *kind, const Text &message) {
  expanded_location place = expand_location(location);
  Text line = text(place.file ? place.file : main_input_filename, ":", place.line, ":", place.column, ": ", kind, ": ",
                   message);
  std::replace_if(
      line.begin(), line.end(), [](char byte) { return ISCNTRL(byte); }, '?');
  return "\t" + line;
}

// The error stands at the first line that is the user's.
void refuse_symbol(const Text &symbol, Use use, const Text &message, const Text &fix) {
  std::vector<Use> chain = {use};
  std::set<tree> seen;
  while (callers.count(chain.back().function) && seen.insert(chain.back().function).second)
    chain.push_back(callers.at(chain.back().function));
  auto users = std::find_if(chain.begin(), chain.end(), [](Use step) { return !in_system_header_at(step.location); });
  location_t location = (users == chain.end() ? use : *users).location;
  notes_of_refusals += NOTE_REFUSAL "\t" + symbol + diagnostic_line(location, "error", message);
  for (size_t step = 1; step < chain.size(); step++)
    notes_of_refusals += diagnostic_line(chain[step].location, "note",
                                         "in " + display_name(chain[step - 1].function) + ", which is used here");
  tree root = chain.back().function;
  if (root && unit.site_of.count(root))
    notes_of_refusals += diagnostic_line(DECL_SOURCE_LOCATION(root), "note", "in this compute region");
  else if (root)
    notes_of_refusals +=
        diagnostic_line(DECL_SOURCE_LOCATION(root), "note", display_name(root) + " is declared for the device here");
  notes_of_refusals += diagnostic_line(location, "note", fix) + "\n";
}

static Text refusal_name(size_t number) {
  return text("gpuld_refused_", number);
}

Text refusal(Use use, const Text &message, const Text &fix) {
  static std::map<std::tuple<tree, int, Text>, size_t> numbers;
  auto known = numbers.emplace(std::make_tuple(use.function, LOCATION_LINE(use.location), message), refusal_count);
  if (known.second)
    refuse_symbol(refusal_name(refusal_count++), use, message, fix);
  return refusal_name(known.first->second);
}

Text refusal_declarations() {
  Text all;
  for (size_t number = 0; number < refusal_count; number++)
    all += text("FUNCTION void ", refusal_name(number), "() SYMBOL(", quoted(refusal_name(number)), ");\n");
  return all;
}

const Text &refusal_notes() {
  return notes_of_refusals;
}

} // namespace gpuld
