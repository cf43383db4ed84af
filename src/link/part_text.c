/* The order is that of a merged image: declarations, variables, bodies. Names are chosen afresh, since the image's
 * depend on all its objects. */
#include "link/parts.h"
#include "link/ptx_copy.h"
#include "link/ptx_object.h"
#include "link/reach.h"

struct writer {
  struct part_text *text;
  struct copier copier;
  struct reach reach;
  struct table taken;
  VECTOR(const struct object *) objects; /* of what is copied */
};

static bool is_kernel(const struct reached *reached) {
  return reached->definition && reached->definition->kind == SYMBOL_KERNEL;
}

static bool is_bound(const struct reached *reached) {
  return reached->definition ? symbol_has_home(reached->definition) : view_is(reached->name, IMAGE_STATE_SYMBOL);
}

static bool is_copied(const struct reached *reached) {
  return reached->definition && !is_bound(reached);
}

static bool keeps_its_name(const struct reached *reached) {
  return !reached->definition || is_kernel(reached);
}

static struct error *choose_name(struct writer *writer, const struct reached *reached) {
  struct view wanted = reached->definition ? reached->definition->name : reached->name;
  struct buffer name = {0};
  buffer_add_view(&name, wanted);
  bool is_free = keeps_its_name(reached) || !(name_is_reserved(wanted) || table_get(&writer->taken, wanted));
  for (size_t serial = writer->taken.count; !is_free && !name.failed; serial++) {
    buffer_truncate(&name, wanted.size);
    buffer_printf(&name, "$%zu", serial);
    is_free = !table_get(&writer->taken, buffer_view(&name));
  }
  struct error *error = name.failed ? error_no_memory() : table_put(&writer->text->names, reached->name, name.data);
  if (!error)
    return table_put(&writer->taken, buffer_view(&name), writer);
  buffer_free(&name);
  return error;
}

static struct error *choose_names(struct writer *writer) {
  VECTOR_EACH (const struct reached, reached, &writer->reach.all)
    if (keeps_its_name(reached))
      TRY(choose_name(writer, reached));
  VECTOR_EACH (const struct reached, reached, &writer->reach.all)
    if (!keeps_its_name(reached))
      TRY(choose_name(writer, reached));
  return NULL;
}

static struct error *note_object(struct writer *writer, const struct object *object) {
  VECTOR_EACH (const struct object *, known, &writer->objects)
    if (*known == object)
      return NULL;
  return VECTOR_PUSH(&writer->objects, object);
}

static struct error *write_header(struct writer *writer) {
  struct ptx_header header = {0};
  VECTOR_EACH (const struct reached, reached, &writer->reach.all)
    if (is_copied(reached))
      TRY(note_object(writer, reached->definition->object));
  VECTOR_EACH (const struct object *, object, &writer->objects)
    header_admit(&header, *object);
  header_write(header, &writer->text->ptx);
  return NULL;
}

static struct view alignment_of(const struct symbol *variable) {
  const struct ptx_declaration *declaration = ptx_declaration_of(variable);
  for (uint32_t token = declaration->all.first; token < declaration->name_token; token++)
    if (ptx_is(&variable->object->ptx, token, ".align"))
      return ptx_text(&variable->object->ptx, token + 1);
  return view_of_string("1");
}

/* A whole program cannot leave a variable undefined, and the driver would set aside whatever size it is given. */
static struct error *write_placeholder(struct writer *writer, const struct reached *reached) {
  buffer_printf(&writer->text->ptx, ".visible .global .align %.*s .b8 %s[1];\n",
                VIEW_ARGUMENTS(alignment_of(reached->mention)),
                (const char *)table_get(&writer->text->names, reached->name));
  writer->text->has_state |= !reached->definition;
  return reached->definition ? VECTOR_PUSH(&writer->text->variables, reached->definition) : NULL;
}

static void write_copy(struct writer *writer, const struct reached *reached, bool whole) {
  struct member member = member_for(writer->copier.plan, reached->definition);
  copy_declaration(&writer->copier, &member, reached->definition, is_kernel(reached) ? ".visible " : "", whole);
}

static struct error *write_declarations(struct writer *writer) {
  VECTOR_EACH (const struct reached, reached, &writer->reach.all) {
    if (is_bound(reached))
      TRY(write_placeholder(writer, reached));
    else if (!reached->definition)
      copy_declaration(&writer->copier, plan_member(writer->copier.plan, reached->mention->object), reached->mention,
                       ".extern ", false);
    else if (!is_kernel(reached))
      write_copy(writer, reached, reached->definition->kind == SYMBOL_VARIABLE);
  }
  return NULL;
}

static void write_bodies(struct writer *writer, const struct object *object) {
  copy_files(&writer->copier, plan_member(writer->copier.plan, object));
  VECTOR_EACH (const struct reached, reached, &writer->reach.all)
    if (is_copied(reached) && reached->definition->object == object && reached->definition->kind != SYMBOL_VARIABLE)
      write_copy(writer, reached, true);
}

static struct error *write_part(struct writer *writer, const struct parts *parts, const struct part *part) {
  for (size_t i = part->first; i < part->first + part->count; i++)
    TRY(reach_add(&writer->reach, writer->copier.plan, parts->kernels.items[i]));
  TRY(choose_names(writer));
  TRY(write_header(writer));
  TRY(write_declarations(writer));
  VECTOR_EACH (const struct object *, object, &writer->objects)
    write_bodies(writer, *object);
  return buffer_check(&writer->text->ptx);
}

struct error *part_write(const struct parts *parts, const struct part *part, const struct plan *plan,
                         struct part_text *text) {
  struct writer writer = {.text = text, .copier = {.plan = plan, .text = &text->ptx, .names = &text->names}};
  struct error *error = write_part(&writer, parts, part);
  text->has_line_info = writer.copier.next_file_base > 0;
  reach_free(&writer.reach);
  table_free(&writer.taken);
  VECTOR_FREE(&writer.objects);
  return error;
}
