#include "link/module_code.h"

#include "format/fatbin.h"
#include "format/marks.h"
#include "link/cache.h"
#include "link/prototype.h"
#include "link/resolve.h"

/* Without what an editor or a C string adds at either end. */
static struct view as_text(struct view code) {
  if (view_starts_with(code, "\xef\xbb\xbf"))
    view_skip(&code, 3);
  while (code.size && !code.data[code.size - 1])
    code.size--;
  return code;
}

static bool is_ptx(struct view text) {
  for (const char *end; (text = view_trim(text)).size;) {
    const char *closer = view_starts_with(text, "//") ? "\n" : view_starts_with(text, "/*") ? "*/" : NULL;
    if (!closer || !(end = memmem(text.data, text.size, closer, strlen(closer))))
      break;
    view_skip(&text, (size_t)(end - text.data) + strlen(closer));
  }
  return view_starts_with(text, ".version");
}

static bool is_text(struct view code) {
  return !code.size || !memchr(code.data, 0, code.size);
}

bool module_code_is_source(struct view code) {
  return is_text(as_text(code)) && !is_ptx(as_text(code));
}

static struct error *describe_ptx(struct view text, struct fatbin_entry *entry) {
  struct ptx_module module = {0};
  struct error *error = ptx_parse(text, &module);
  *entry = (struct fatbin_entry){.kind = FATBIN_PTX, .sm = module.sm, .version = module.version, .stored = text};
  VECTOR_EACH (struct ptx_declaration, declaration, &module.declarations) {
    struct view target = ptx_text(&module, declaration->all.first + 1);
    if (view_is(declaration->name, ".target") && (view_ends_with(target, "a") || view_ends_with(target, "f")))
      entry->suffix = target.data[target.size - 1];
  }
  ptx_free(&module);
  return error;
}

static struct error *describe_cubin(struct view bytes, struct fatbin_entry *entry) {
  struct cubin cubin;
  TRY(cubin_open(bytes, &cubin));
  *entry = (struct fatbin_entry){.kind = FATBIN_CUBIN, .sm = cubin_sm(&cubin), .stored = bytes};
  if (cubin.file.header.e_type == ET_REL)
    return NULL;
  return error_note(error_new(ERROR_MALFORMED, "the cubin is linked already"), "fix", "compile it with -rdc=true");
}

struct error *module_code_wrap(struct view code, struct buffer *fatbin) {
  struct fatbin_entry entry;
  if (elf_has_magic(code))
    TRY(describe_cubin(code, &entry));
  else if (is_text(as_text(code)))
    TRY(describe_ptx(as_text(code), &entry));
  else
    return error_new(ERROR_MALFORMED, "this is neither a cubin, nor CUDA source or PTX in UTF-8");
  fatbin_add(fatbin, &entry, 1);
  return buffer_check(fatbin);
}

/* The PTX is for other GPUs, and tells the types of the kernels' parameters. */
static struct error *join(struct view ptx, struct view cubin, struct buffer *fatbin) {
  struct fatbin_entry entries[2];
  if (!ptx.size)
    return error_new(ERROR_USAGE, "with these options NVRTC makes no PTX");
  TRY(describe_ptx(ptx, &entries[0]));
  if (cubin.size)
    TRY(describe_cubin(cubin, &entries[1]));
  entries[1].suffix = entries[0].suffix;
  fatbin_add(fatbin, entries, cubin.size ? 2 : 1);
  return buffer_check(fatbin);
}

static struct error *compile_afresh(void *job, struct buffer *fatbin) {
  struct buffer ptx = {0}, cubin = {0};
  struct error *error = nvrtc_compile(job, &ptx, &cubin);
  if (!error)
    error = join(view_of_string(buffer_text(&ptx)), buffer_view(&cubin), fatbin);
  buffer_free(&ptx);
  buffer_free(&cubin);
  return error;
}

/* NVRTC does not say which headers it read, so what may read any is not cached. */
struct error *module_code_compile(const struct nvrtc_job *given, struct buffer *fatbin) {
  struct nvrtc_job job = *given;
  char identity[NVRTC_IDENTITY_SIZE];
  TRY(nvrtc_identity(identity));
  job.source = as_text(view_of_string(job.source)).data;
  struct digest key = digest_bytes(view_of_string(identity));
  digest_add(&key, view_of_string(GPULD_VERSION));
  digest_add(&key, view_of(&job.sm, sizeof job.sm));
  digest_add(&key, view_of_string(job.name));
  digest_add(&key, view_of_string(job.source));
  bool reads_files = strstr(job.source, "include");
  for (size_t i = 0; i < job.option_count; i++) {
    digest_add(&key, view_of_string(job.options[i]));
    reads_files |= strstr(job.options[i], "include") != NULL;
  }
  return reads_files ? compile_afresh(&job, fatbin) : cache_fetch(key, compile_afresh, &job, fatbin);
}

static struct error *require_seq(const struct symbol *function) {
  struct buffer mark = {0};
  buffer_printf(&mark, "%.*s" PARALLEL_ROUTINE_MARK, VIEW_ARGUMENTS(function->name));
  struct error *error = buffer_check(&mark);
  if (!error && object_symbol(function->object, buffer_view(&mark)))
    error = error_note(symbol_error(ERROR_USAGE, function, "is a gang, worker or vector routine, so it has no pointer"),
                       "fix", "make it `routine seq`, or call it by name from an OpenACC loop");
  buffer_free(&mark);
  return error;
}

/* A linker drops a variable that no kernel uses. */
struct error *module_code_of_pointer(const struct symbol *function, struct buffer *ptx) {
  TRY(require_seq(function));
  buffer_add_string(ptx, ".version 7.0\n.target sm_70\n.address_size 64\n.extern ");
  if (!prototype_declare(ptx, function->name, function->prototype))
    return error_new(ERROR_UNSUPPORTED, "the prototype of `%.*s` is not known", VIEW_ARGUMENTS(function->name));
  buffer_printf(ptx,
                ";\n.visible .global .align 8 .u64 " POINTER_VARIABLE " = %.*s;\n"
                ".visible .entry gpuld_keep_pointer(.param .u64 value) {\n"
                "  .reg .u64 %%value;\n"
                "  ld.param.u64 %%value, [value];\n"
                "  st.global.u64 [" POINTER_VARIABLE "], %%value;\n"
                "  ret;\n"
                "}\n",
                VIEW_ARGUMENTS(function->name));
  return buffer_check(ptx);
}
