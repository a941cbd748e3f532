"""Kernels: each is written once, and runs interpreted or compiled."""
