#include "link/prototype.h"

#include <inttypes.h>

#define ALIGNED " aligned to "

enum { REGISTER_SIZE = 4 };

static void add_ptx_list(struct buffer *text, const struct ptx_module *module, struct ptx_range list,
                         bool with_alignment) {
  uint64_t size = 0, count = 0, alignment = 0;
  bool aggregate = false;
  for (uint32_t token = list.first; token < list.end; token++) {
    if (ptx_type_size(ptx_text(module, token)))
      size = ptx_type_size(ptx_text(module, token));
    else if (with_alignment && ptx_is(module, token, ".align"))
      view_to_number(ptx_text(module, token + 1), &alignment);
    else if (ptx_is(module, token, "["))
      aggregate = view_to_number(ptx_text(module, token + 1), &count);
    bool last = token + 1 == list.end;
    if (!last && !ptx_is(module, token, ","))
      continue;
    if (aggregate && alignment > REGISTER_SIZE)
      buffer_printf(text, "[%" PRIu64 ALIGNED "%" PRIu64 "]", size * count, alignment);
    else if (aggregate)
      buffer_printf(text, "[%" PRIu64 "]", size * count);
    else
      buffer_printf(text, "%" PRIu64, size < REGISTER_SIZE ? REGISTER_SIZE : size);
    buffer_add_string(text, last ? "" : ", ");
    aggregate = false;
    alignment = 0;
  }
}

void prototype_of_ptx(struct buffer *text, const struct ptx_module *module, struct ptx_range results,
                      struct ptx_range parameters) {
  if (results.first == results.end)
    buffer_add_string(text, "0");
  add_ptx_list(text, module, results, false);
  buffer_add_string(text, "(");
  add_ptx_list(text, module, parameters, true);
  buffer_add_string(text, ")");
}

static bool add_cubin_type(struct buffer *text, struct view *spelling) {
  char letter = spelling->data[0];
  size_t digits = 0;
  view_skip(spelling, 1);
  while (digits < spelling->size && spelling->data[digits] >= '0' && spelling->data[digits] <= '9')
    digits++;
  if (letter == 'b')
    buffer_printf(text, "[%.*s]", (int)digits, spelling->data);
  else
    buffer_add_string(text, letter == 'v' ? "0" : letter == 'i' ? "4" : "8");
  return view_skip(spelling, digits) && (letter == 'b' || (!digits && strchr("vil", letter)));
}

void prototype_of_cubin(struct buffer *text, struct view spelling) {
  size_t start = text->size;
  bool known = spelling.size && add_cubin_type(text, &spelling);
  buffer_add_string(text, "(");
  while (known && spelling.size) {
    known = add_cubin_type(text, &spelling);
    buffer_add_string(text, spelling.size ? ", " : "");
  }
  buffer_add_string(text, ")");
  if (!known)
    buffer_truncate(text, start);
}

static void skip_alignment(struct view *prototype) {
  if (view_starts_with(*prototype, ALIGNED))
    while (!view_starts_with(*prototype, "]") && view_skip(prototype, 1))
      continue;
}

bool prototypes_agree_in_size(struct view a, struct view b) {
  while (a.size && b.size && a.data[0] == b.data[0]) {
    view_skip(&a, 1), view_skip(&b, 1);
    skip_alignment(&a), skip_alignment(&b);
  }
  return !a.size && !b.size;
}

bool prototype_adds_aggregate(struct view longer, struct view shorter) {
  struct view skipped;
  view_split(&longer, '(', &skipped);
  view_split(&shorter, '(', &skipped);
  if (!view_starts_with(longer, "["))
    return false;
  view_split(&longer, ']', &skipped);
  if (view_starts_with(longer, ", "))
    view_skip(&longer, 2);
  return prototypes_agree_in_size(longer, shorter);
}

static uint64_t take_number(struct view *text) {
  size_t digits = 0;
  uint64_t number = 0;
  while (digits < text->size && text->data[digits] >= '0' && text->data[digits] <= '9')
    digits++;
  view_to_number(view_of(text->data, digits), &number);
  view_skip(text, digits);
  return number;
}

static void declare_parameter(struct buffer *text, struct view type, unsigned number) {
  bool aggregate = view_starts_with(type, "[") && view_skip(&type, 1);
  uint64_t size = take_number(&type), alignment = REGISTER_SIZE;
  if (view_starts_with(type, ALIGNED) && view_skip(&type, strlen(ALIGNED)))
    alignment = take_number(&type);
  if (aggregate)
    buffer_printf(text, ".param .align %" PRIu64 " .b8 value%u[%" PRIu64 "]", alignment, number, size);
  else
    buffer_printf(text, ".param .b%" PRIu64 " value%u", 8 * size, number);
}

/* Adds the result, `name` and the parameters, in the order of a declaration. */
static void add_signature(struct buffer *text, struct view name, struct view result, struct view list) {
  struct view type;
  if (!view_is(result, "0")) {
    buffer_add_string(text, "(");
    declare_parameter(text, result, 0);
    buffer_add_string(text, ") ");
  }
  buffer_printf(text, "%.*s(", VIEW_ARGUMENTS(name));
  for (unsigned number = 1; view_split(&list, ',', &type); number++) {
    buffer_add_string(text, number > 1 ? ", " : "");
    declare_parameter(text, view_trim(type), number);
  }
  buffer_add_string(text, ")");
}

static bool take_apart(struct view prototype, struct view *result, struct view *list) {
  return view_split(&prototype, '(', result) && view_split(&prototype, ')', list);
}

bool prototype_declare(struct buffer *text, struct view name, struct view prototype) {
  struct view result, list;
  if (!take_apart(prototype, &result, &list))
    return false;
  buffer_add_string(text, ".func ");
  add_signature(text, name, result, list);
  return true;
}

void prototype_call(struct buffer *text, const char *pointer, struct view prototype) {
  struct view result, list, type;
  if (!take_apart(prototype, &result, &list))
    return;
  bool has_result = !view_is(result, "0");
  unsigned count = 0;
  buffer_add_string(text, "signature: .callprototype ");
  add_signature(text, view_of_string("_"), result, list);
  buffer_add_string(text, ";\n{ ");
  if (has_result) {
    declare_parameter(text, result, 0);
    buffer_add_string(text, "; ");
  }
  while (view_split(&list, ',', &type)) {
    declare_parameter(text, view_trim(type), ++count);
    buffer_add_string(text, "; ");
  }
  buffer_printf(text, "call %s%s, (", has_result ? "(value0), " : "", pointer);
  for (unsigned number = 1; number <= count; number++)
    buffer_printf(text, "%svalue%u", number > 1 ? ", " : "", number);
  buffer_add_string(text, "), signature; }\n");
}
