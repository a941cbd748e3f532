extends RefCounted
## The source of all chance: xoshiro128**, with the same streams as Python's kibitz.Rng.

## The streams of one game's seed. Seat n's bot has stream FIRST_BOT + n.
enum { CHANCE, SEAT_ORDER, FIRST_BOT }

const _MASK := 0xFFFFFFFF

var _a: int
var _b: int
var _c: int
var _d: int


func _init(number := 0, stream: int = CHANCE) -> void:
	reseed(number, stream)


## Start again as one of a seed's independent generators.
func reseed(number: int, stream: int = CHANCE) -> void:
	_c = mix(number & _MASK)
	_d = mix(_c ^ (number >> 32 & _MASK))
	_a = mix(_d ^ stream)
	_b = mix(_a)


## The whole state, as four 32-bit numbers.
func words() -> Array[int]:
	return [_a, _b, _c, _d]


## Go on from a state that [method words] gave.
func set_words(state: Array) -> void:
	_a = int(state[0])
	_b = int(state[1])
	_c = int(state[2])
	_d = int(state[3])


## A number from 0 up to, but not including, 1.
func random() -> float:
	var high := _next() >> 5
	return (high << 26 | _next() >> 6) / 9007199254740992.0


## A whole number from 0 up to, but not including, [param count].
func randrange(count: int) -> int:
	if count < 1 or count >= 0x80000000:
		return _below_wide(count)
	var product := _next() * count
	while product & _MASK < count and product & _MASK < 0x100000000 % count:
		product = _next() * count
	return product >> 32


## A whole number from [param low] to [param high], both included.
func randint(low: int, high: int) -> int:
	return low + randrange(high - low + 1)


## One of the items.
func choice(items: Array) -> Variant:
	return items[randrange(items.size())]


## [param count] items, which may repeat, each drawn in proportion to its weight.
func choices(items: Array, weights := [], count := 1) -> Array:
	var total := 0.0
	for weight: float in weights:
		assert(weight >= 0, "a weight is negative")
		total += weight
	assert(
		weights.is_empty() or (weights.size() == items.size() and total > 0),
		"choices() needs one weight an item, and one of them above 0"
	)
	var chosen := []
	for _draw in count:
		chosen.append(items[_weighted(weights, total)] if weights else choice(items))
	return chosen


## Put the items in a random order, in place.
func shuffle(items: Array) -> void:
	for last in range(items.size() - 1, 0, -1):
		var other := randrange(last + 1)
		var item: Variant = items[last]
		items[last] = items[other]
		items[other] = item


## Pool the piles, shuffle them, and deal them back at their old sizes.
func shuffle_together(piles: Array[Array]) -> void:
	var pool := []
	for pile in piles:
		pool.append_array(pile)
	shuffle(pool)
	for pile in piles:
		for place in pile.size():
			pile[place] = pool.pop_back()


## [param count] of the items in a random order, none taken twice.
func sample(items: Array, count: int) -> Array:
	assert(0 <= count and count <= items.size(), "sample() cannot take that many items")
	var pool := items.duplicate()
	for first in count:
		var other := first + randrange(pool.size() - first)
		var item: Variant = pool[first]
		pool[first] = pool[other]
		pool[other] = item
	return pool.slice(0, count)


## Scramble the low 32 bits of a number, one to one.
static func mix(word: int) -> int:
	word = (word + 0x9E3779B9) & _MASK
	word = (word ^ word >> 16) * 0x21F0AAAD & _MASK
	word = (word ^ word >> 15) * 0x735A2D97 & _MASK
	return word ^ word >> 15


func _next() -> int:
	var scaled := _b * 5 & _MASK
	var c := _c ^ _a
	var d := _d ^ _b
	_a ^= d
	_c = c ^ (_b << 9 & _MASK)
	_b ^= c
	_d = (d << 11 | d >> 21) & _MASK
	return (scaled << 7 | scaled >> 25) * 9 & _MASK


func _below_wide(count: int) -> int:
	if count < 1:
		push_error("there is nothing to draw from: the range or list is empty")
		return 0
	var value := count
	while value >= count:
		value = 0
		var bits := 0
		while (count - 1) >> bits:
			value = value << 1 | _next() >> 31
			bits += 1
	return value


func _weighted(weights: Array, total: float) -> int:
	var target := random() * total
	var reached := 0.0
	var chosen := 0
	for index in weights.size():
		if weights[index] > 0:
			chosen = index
			reached += weights[index]
			if target < reached:
				break
	return chosen
