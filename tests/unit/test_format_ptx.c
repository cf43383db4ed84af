#include "format/ptx.h"
#include "unit.h"

static const char sample[] = ".version 7.8\n"
                             ".target sm_80, debug\n"
                             ".address_size 64\n"
                             ".file 1 \"a;b.c\"\n"
                             "// .visible .func hidden_by_a_comment;\n"
                             ".extern .func (.param .u32 out) add (.param .u64 in);\n"
                             ".visible .global .align 8 .u64 grid[3][2] = { generic(other), 1 };\n"
                             ".extern .shared .v4 .f32 open[];\n"
                             ".weak .global .attribute(.managed) .v2 .u32 pair;\n"
                             ".entry main$_omp_fn$0 (.param .u64 block) .maxntid 32, 1, 1\n"
                             "{ /* } */ { call (%r1), add, (%r2); } @!%p exit; ld.shared::cta.u32 %r1, [open]; }\n";

static const struct ptx_declaration *named(const struct ptx_module *module, const char *name) {
  VECTOR_EACH (struct ptx_declaration, declaration, &module->declarations)
    if (view_is(declaration->name, name))
      return declaration;
  return NULL;
}

static size_t token_from(const struct ptx_module *module, size_t token, const char *text) {
  while (!ptx_is(module, token, text))
    assert_true(token++ < module->tokens.count);
  return token;
}

static struct ptx_module parsed(void) {
  struct ptx_module module;
  assert_success(ptx_parse(view_of_string(sample), &module));
  return module;
}

TEST(the_header_gives_version_and_target) {
  struct ptx_module module = parsed();
  assert_int_equal(module.version, 78);
  assert_int_equal(module.sm, 80);
  assert_int_equal(module.declarations.count, 9);
  ptx_free(&module);
}

TEST(functions_have_results_parameters_and_bodies) {
  struct ptx_module module = parsed();
  const struct ptx_declaration *add = named(&module, "add"), *kernel = named(&module, "main$_omp_fn$0");
  assert_true(add->kind == PTX_FUNCTION && add->linkage == PTX_EXTERN && !add->defines);
  assert_view(ptx_range_text(&module, add->results), ".param .u32 out");
  assert_view(ptx_range_text(&module, add->parameters), ".param .u64 in");
  assert_true(kernel->kind == PTX_KERNEL && kernel->linkage == PTX_LOCAL && kernel->defines);
  assert_true(view_starts_with(ptx_range_text(&module, kernel->body), "{ call"));
  assert_true(view_ends_with(ptx_range_text(&module, kernel->body), "[open];"));
  assert_null(named(&module, "hidden_by_a_comment"));
  ptx_free(&module);
}

TEST(variables_have_spaces_and_sizes) {
  struct ptx_module module = parsed();
  const struct ptx_declaration *grid = named(&module, "grid"), *open = named(&module, "open");
  assert_true(grid->space == PTX_GLOBAL && grid->defines && !grid->managed);
  assert_int_equal(grid->size, 48);
  assert_view(ptx_range_text(&module, grid->body), "{ generic(other), 1 }");
  assert_true(open->space == PTX_SHARED && !open->defines && open->size == 0);
  const struct ptx_declaration *pair = named(&module, "pair");
  assert_true(pair->managed && pair->linkage == PTX_WEAK && pair->size == 8);
  ptx_free(&module);
}

TEST(only_its_place_tells_a_name_from_an_instruction) {
  struct ptx_module module = parsed();
  struct buffer symbols = {0};
  VECTOR_EACH (struct ptx_declaration, declaration, &module.declarations)
    for (size_t token = declaration->body.first; token < declaration->body.end; token++)
      if (ptx_may_be_symbol(&module, token))
        buffer_printf(&symbols, "%.*s ", VIEW_ARGUMENTS(ptx_text(&module, token)));
  assert_string_equal(buffer_text(&symbols), "other add open ");
  buffer_free(&symbols);
  ptx_free(&module);
}

TEST(editing_keeps_all_other_text) {
  struct ptx_module module;
  struct buffer output = {0};
  assert_success(ptx_parse(view_of_string("// x\n.global .u32 x; /* x */ .global .u32 y;\n"), &module));
  struct ptx_writer writer = {.module = &module, .output = &output};
  buffer_add_string(ptx_replace_token(&writer, 0), ".visible .global");
  buffer_add_string(ptx_replace_token(&writer, token_from(&module, 0, "x")), "x$1");
  ptx_replace(&writer, named(&module, "y")->all);
  ptx_finish(&writer);
  assert_string_equal(buffer_text(&output), "// x\n.visible .global .u32 x$1; /* x */ \n");
  assert_false(output.failed);
  ptx_replace_token(&writer, 0);
  assert_true(output.failed);
  buffer_free(&output);
  ptx_free(&module);
}

TEST(what_is_not_ptx_is_refused_by_place) {
  const char *bad[] = {".version 7.8 junk", ".version 7.8 .global .u64 x[0xffffffffffffffff];", ".version 7.8 .func f(",
                       ".version 7.8 .global .u8 x = {1"};
  for (size_t i = 0; i < COUNT_OF(bad); i++) {
    struct ptx_module module;
    assert_error(ptx_parse(view_of_string(bad[i]), &module), ERROR_MALFORMED, "at byte 13");
    ptx_free(&module);
  }
}

TEST(a_cut_kernel_is_never_accepted) {
  size_t kernel = (size_t)(strstr(sample, ".entry") - sample), end = sizeof sample - 2;
  for (size_t size = 0; size < end; size++) {
    struct view cut = cut_copy(view_of_string(sample), size);
    struct ptx_module module;
    struct error *error = ptx_parse(cut, &module);
    assert_true(size <= kernel || error);
    error_free(error);
    ptx_free(&module);
    free((void *)cut.data);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_header_gives_version_and_target),
      cmocka_unit_test(functions_have_results_parameters_and_bodies),
      cmocka_unit_test(variables_have_spaces_and_sizes),
      cmocka_unit_test(only_its_place_tells_a_name_from_an_instruction),
      cmocka_unit_test(editing_keeps_all_other_text),
      cmocka_unit_test(what_is_not_ptx_is_refused_by_place),
      cmocka_unit_test(a_cut_kernel_is_never_accepted),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
