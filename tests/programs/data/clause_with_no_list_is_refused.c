// A data clause with no list is an error of the source, and no crash of the driver.
// flags: -acc
// refused with: expected .\(.
int main(void) {
#pragma acc enter data copyin
  return 0;
}
