"""Matches between bots: to rate them, to give one levels, or to breed a stronger one."""
