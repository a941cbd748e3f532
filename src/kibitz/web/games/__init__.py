"""Replays and play: the part of the dashboard that runs rules, always in workers."""
