"""How much time and memory a process has used, and may use."""
