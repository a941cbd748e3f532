"""Run every benchmark. Each file also runs alone."""

import compiled
import deals
import opponents
import plain
import scaling
import solver

for benchmark in (compiled, plain, scaling, opponents, solver, deals):
    benchmark.main()
