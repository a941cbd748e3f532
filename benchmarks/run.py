"""Run every benchmark. Each file also runs alone."""

import balance
import compiled
import deals
import false_alarms
import loops
import opponents
import plain
import scaling
import solver

for benchmark in (compiled, plain, loops, balance, false_alarms, scaling, opponents, solver, deals):
    benchmark.main()
