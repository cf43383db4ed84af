#include "plugin/cxx/messages.h"

#include "plugin/gcc/gcc.h"

namespace gpuld {

#define NOT_MAPPABLE                                                                                                   \
  "; if it is complete, GCC 12 objects to its static members: use GCC 13 or later, or leave it out of the clause"

static const struct {
  const char *original, *better;
} rewordings[] = {
    {"%qD does not have a mappable type in %qs clause", "%qD does not have a mappable type in %qs clause" NOT_MAPPABLE},
    {"%qE does not have a mappable type in %qs clause", "%qE does not have a mappable type in %qs clause" NOT_MAPPABLE},
    {"array section does not have mappable type in %qs clause",
     "array section does not have mappable type in %qs clause" NOT_MAPPABLE},
    {"%qE does not have pointer or array type",
     "%qE does not have pointer or array type; name a container whole, or write %<v.data()[first:length]%>"},
    {"%qD is not a variable in clause %qs", "%qD is not a variable in clause %qs; name a member as %<this->member%>"},
    {"user defined reduction not found for %qE",
     "%qE is no number, complex number or array of numbers; name its members in the reduction"},
};

// A member of a base class in a data clause makes GCC take the address of `this`, complain, and go on as it should.
static const char *screen_message(const char *format, va_list *) {
  if (!strcmp(format, _("cannot take the address of %<this%>, which is an rvalue expression")))
    return nullptr;
  for (const auto &rewording : rewordings)
    if (!strcmp(format, _(rewording.original)) && (REFUSES_STATIC_MEMBERS || !strstr(format, "mappable")) &&
        (flag_openacc || strstr(format, "mappable")))
      return rewording.better;
  return format;
}

void screen_cxx_messages() {
  if (!lang_GNU_CXX())
    return;
  screen_messages(screen_message);
  map_classes_with_static_members();
}

} // namespace gpuld
