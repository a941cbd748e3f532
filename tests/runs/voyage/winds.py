def blow(gusts, rng):
    return int(rng.choice(gusts))
