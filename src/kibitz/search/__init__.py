"""The searches. The inner loop of each is a kernel: written once, run interpreted or compiled.

The SDKs repeat the bots' searches step for step, so a change to a move must be made there too.
"""
