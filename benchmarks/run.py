"""Run every benchmark. Each file also runs alone."""

import compiled
import deals
import plain
import scaling
import solver

for benchmark in (compiled, plain, scaling, solver, deals):
    benchmark.main()
