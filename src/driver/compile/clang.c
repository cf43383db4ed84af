/* clang's compiler is run directly (-cc1). Its driver would spend time looking for a GCC and a CUDA toolkit, and let
 * what it finds, and a distribution's configuration files, change the code. */
#include "driver/compile/clang.h"

#include "base/file.h"
#include "driver/command/architecture.h"
#include "driver/compile/narrow_stores.h"
#include "driver/compile/parts.h"
#include "tool/path.h"
#include "tool/process.h"
#include "tool/scratch.h"

static void add_target(const struct options *options, int release, struct words *command) {
  const struct architecture *architecture = architecture_for(options->sm ? options->sm : DEFAULT_SM);
  while (architecture->oldest_clang > release)
    architecture = architecture_for(architecture->sm - 1);
  WORDS_ADD(command, "-triple", "nvptx64-nvidia-cuda", "-aux-triple", "x86_64-unknown-linux-gnu", "-fcuda-is-device",
            "-fgpu-rdc", "-target-cpu", text_format("sm_%u", architecture->sm), "-target-feature",
            text_format("+ptx%u", architecture->ptx_version));
}

static void add_arithmetic(const struct options *options, struct words *command) {
  WORDS_ADD(command, options->modes & MODE_NO_FMA ? "-ffp-contract=off" : "-ffp-contract=fast");
  if (options->modes & MODE_FLUSH_TO_ZERO)
    WORDS_ADD(command, "-fdenormal-fp-math-f32=preserve-sign,preserve-sign");
  if (options->modes & MODE_FAST_MATH)
    WORDS_ADD(command, "-mllvm", "-nvptx-prec-divf32=0", "-DFAST_MATH");
}

/* Neither a temporary folder nor the prefix may show in the object. */
static void add_lines(const char *text_path, struct words *command) {
  WORDS_ADD(command, "-debug-info-kind=line-directives-only", "-dwarf-version=2", "-fdebug-compilation-dir=.",
            "-fno-dwarf-directory-asm", text_format("-fdebug-prefix-map=%s=", path_folder(text_path)),
            text_format("-fdebug-prefix-map=%s=gpuld", toolchain_path(SOURCES_FOLDER)));
}

static struct error *own_fault(const struct options *options, struct error *error, const struct printed *printed) {
  if (process_was_interrupted())
    return error;
  if (options->modes & MODE_VERBOSE)
    process_show(printed);
  struct error *fault = error_new(ERROR_OTHER, "clang cannot compile the device code that gpuld wrote");
  if (!process_error_is_explained(error))
    error_note(fault, "cause", "%s", error->message);
  error_free(error);
  return error_note(fault, "fix", "this is gpuld's fault: report it, with the source and the output under -v");
}

struct error *clang_compile(const struct options *options, const char *text_path, struct view *ptx) {
  struct clang clang;
  struct words command = {0};
  const char *library, *libdevice, *output = scratch_path("device.ptx");
  TRY(toolchain_clang(&clang));
  TRY(toolchain_libdevice(&libdevice));
  TRY(parts_device_library(&clang, &library));
  WORDS_ADD(&command, clang.path, "-cc1");
  add_target(options, clang.release, &command);
  add_arithmetic(options, &command);
  if (options->modes & (MODE_DEVICE_DEBUG | MODE_DEVICE_LINES))
    add_lines(text_path, &command);
  WORDS_ADD(&command, "-std=c++17", "-O3", "-w", "-fno-rtti", "-fno-threadsafe-statics", "-disable-free",
            "-disable-llvm-verifier", "-discard-value-names", "-fno-verbose-asm", "-mllvm",
            "-enable-memcpyopt-without-libcalls", "-mllvm", "-unroll-max-count=4", "-nostdsysteminc", "-nobuiltininc",
            "-I", toolchain_path(SOURCES_FOLDER));
  WORDS_ADD(&command, "-mlink-builtin-bitcode", library, "-mlink-builtin-bitcode", libdevice);
  WORDS_ADD(&command, "-S", "-o", output, "-x", "cuda", text_path);
  struct printed printed;
  struct error *error = process_capture(&command, &printed);
  TRY(error ? own_fault(options, error, &printed) : file_map(output, ptx));
  *ptx = narrow_stores_copy_first(*ptx);
  return NULL;
}
