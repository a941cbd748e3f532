"""Tests of a user's rules against the contract."""
