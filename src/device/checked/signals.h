/* Turns the CPU's own faults in device code, such as a division by zero, into reports. The process's handlers are
 * replaced only while a kernel runs, and other threads' faults still reach them. */
#ifndef GPULD_DEVICE_CHECKED_SIGNALS_H
#define GPULD_DEVICE_CHECKED_SIGNALS_H

void signals_catch(void);
void signals_release(void);

#endif
