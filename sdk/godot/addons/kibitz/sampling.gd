extends RefCounted
## Trying an action whose result rests on chance, or on the choices of other seats.

const _Rng := preload("rng.gd")
const _Tick := preload("tick.gd")


## Apply the mover's action, with random ones for all who choose [param together] with it.
static func play_action(
	tick: _Tick, state: Variant, mover: int, action: Variant, together: bool, chance: _Rng
) -> Variant:
	if not together:
		return state if action == null else tick.game.apply(state, mover, action, chance)
	var pick := func(seat: int, options: Array) -> Variant:
		if seat == mover:
			return action
		return chance.choice(options) if options.size() > 1 else options[0]
	for index in tick.poll(tick.open(state), pick):
		state = tick.game.apply(state, tick.seats[index], tick.picks[index], chance)
	return state


## All actions meet the same samples, whose first draws are spread evenly: twelve samples of a die
## show each face twice. For that, the generator's output function is run backwards.
static func load_dice(rng: _Rng, number: int, sample: int, samples: int) -> void:
	const MASK := 0xFFFFFFFF
	var a := _Rng.mix(_Rng.mix(number) + sample)
	@warning_ignore("integer_division")
	var first := ((sample << 32) + _Rng.mix(number)) / samples * 0x38E38E39 & MASK
	var b := -((first >> 7 | first << 25) & MASK) * 0x33333333 & MASK
	rng.set_words([a, b, _Rng.mix(a), _Rng.mix(_Rng.mix(a))])
