# With gpuld's drivers on PATH: make && ./main ./fall.so ./wind.so ./fall.so
CORE = -L. -lcore -Wl,-rpath,'$$ORIGIN'

all: main fall.so wind.so

libcore.so: core.cu core.h
	gpuld-c++ -O2 -shared $< -o $@

fall.so: fall.cu core.h libcore.so
	gpuld-c++ -O2 -shared $< $(CORE) -o $@

wind.so: wind.c core.h libcore.so
	gpuld-cc -acc -O2 -shared $< $(CORE) -o $@

main: main.c libcore.so
	$(CC) $< $(CORE) -ldl -o $@
