"""Seeded OpenACC programs whose answer is that of the same source with its directives ignored.

A seed makes one program: a function that runs a random construct, and the routines that it calls. The seed also picks
the language and the -O level. `python3 -m generator`, run in tests/, prints programs and builds them.

Every program is free of races and does only exact arithmetic, so its answer is the same on any device. Beyond the
standard it relies only on gpuld's implicit reductions, its implicit private scalars, and flags that several iterations
set to one value.
"""
