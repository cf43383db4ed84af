// When a data directive's if clause is false its sections are not evaluated, so the clause can guard a null pointer.
// flags: -acc -O2
struct extra {
  int n;
  double *v;
};
struct extra *volatile optional;
int main(void) {
  struct extra *e = optional;
#pragma acc enter data copyin(e->v[0:e->n]) if (e != 0)
#pragma acc update self(e->v[0:e->n]) if (e != 0)
#pragma acc exit data delete(e->v[0:e->n]) if (e != 0)
  return 0;
}
