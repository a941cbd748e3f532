"""Games in which lots decide which cards a side gets, in practice and in experiments."""
