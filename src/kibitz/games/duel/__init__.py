"""A small card battler: the rules, their card table and an observer."""
