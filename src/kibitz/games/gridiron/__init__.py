"""Gridiron, a swap puzzle that is scored as football."""
