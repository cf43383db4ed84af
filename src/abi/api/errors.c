#include "abi/api/errors.h"

#include "base/view.h"

const char *gpuld_version(void) {
  return GPULD_VERSION;
}

const char *gpuld_error_kind(const gpuld_error *error) {
  static const char *const names[] = {
      [ERROR_HOST_MEMORY] = "host-memory",
      [ERROR_DEVICE_MEMORY] = "device-memory",
      [ERROR_NOT_PRESENT] = "not-present",
      [ERROR_UNDEFINED_SYMBOL] = "undefined-symbol",
      [ERROR_LINK] = "link",
      [ERROR_NO_CODE] = "no-code",
      [ERROR_NO_DEVICE] = "no-device",
      [ERROR_DEVICE_FAULT] = "device-fault",
      [ERROR_MALFORMED] = "malformed",
      [ERROR_UNSUPPORTED] = "unsupported",
      [ERROR_USAGE] = "usage",
      [ERROR_COMPILE] = "compile",
  };
  enum error_kind kind = ((const struct error *)error)->kind;
  return kind < COUNT_OF(names) && names[kind] ? names[kind] : "other";
}

const char *gpuld_error_message(const gpuld_error *error) {
  return ((const struct error *)error)->message;
}

void gpuld_error_free(gpuld_error *error) {
  error_free((struct error *)error);
}
