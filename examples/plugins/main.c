/* Loads each plugin named on the command line, applies it and unloads it. Any C compiler can build this. */
#include <dlfcn.h>
#include <stdio.h>

int set_gravity(double value);
int total_momentum(double *total);

int main(int count, char **paths) {
  if (set_gravity(2))
    return 1;
  for (int i = 1; i < count; i++) {
    void *plugin = dlopen(paths[i], RTLD_NOW);
    int (*apply)(void) = plugin ? (int (*)(void))dlsym(plugin, "apply") : NULL;
    double total;
    if (!apply) {
      fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
    if (apply() || total_momentum(&total))
      return 1;
    printf("after %s: %g\n", paths[i], total);
    dlclose(plugin);
  }
  return 0;
}
