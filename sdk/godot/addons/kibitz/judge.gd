extends RefCounted
## Turns the seats' weighted features into an expected score.

const _Game := preload("game.gd")
const _Personality := preload("personality.gd")

## How far from even a judgement can be.
const FIRMEST := 0.499
const _HUGE := 1e15
## A score closer than this to 1 is 1.
const _ROUNDING := 1e-6

var game: _Game
var personality: _Personality
## Each seat's side. A redeal may change them.
var sides: Array

var _weights: Dictionary


## [param state] is where the decision is made.
func _init(rules: _Game, state: Variant, own: _Personality, strategy: String) -> void:
	game = rules
	personality = own
	sides = game.teams(state)
	_weights = personality.weights_at(strategy, game.progress(state))


## Each seat's features, times their weights.
func worths(state: Variant) -> Array:
	var totals := []
	for seat in sides.size():
		var features := game.features(state, seat)
		var total := 0.0
		for name: Variant in features:
			total += _weights.get(name, personality.other_weight) * float(features[name])
		totals.append(total)
	return totals


## The mean worth of the seat's side, less rivalry times that of the other seats.
func lead(totals: Array, seat: int) -> float:
	var others := 0.0
	var count := 0
	for other in sides.size():
		if sides[other] != sides[seat]:
			others += totals[other]
			count += 1
	var rivalry := personality.rivalry
	return side_mean(totals, seat) - (rivalry * others / count if count and rivalry else 0.0)


## The lead as a score. It never quite reaches 0 or 1, which are kept for real endings.
func prospect(totals: Array, seat: int) -> float:
	var ahead := lead(totals, seat)
	ahead = 0.0 if is_nan(ahead) else clampf(ahead, -_HUGE, _HUGE)
	return 0.5 + FIRMEST * ahead / (absf(ahead) + personality.scale)


## The lead that gives this prospect. An ending counts as a very large one.
func lead_of(score: float) -> float:
	var tilt := clampf((score - 0.5) / FIRMEST, -0.9999, 0.9999)
	return personality.scale * tilt / (1 - absf(tilt))


## It is 1 in a solo or co-operative game.
func count_sides() -> int:
	var seen := {}
	for side: Variant in sides:
		seen[side] = true
	return seen.size()


## The mean score of the seat's side in a game that has ended.
func result(scores: Array, seat: int) -> float:
	var rounded := []
	for score: float in scores:
		rounded.append(1.0 if score > 1 - _ROUNDING else maxf(score, 0))
	return side_mean(rounded, seat)


## The mean of the scores or worths of the seat's side.
func side_mean(values: Array, seat: int) -> float:
	var total := 0.0
	var count := 0
	for other in sides.size():
		if sides[other] == sides[seat]:
			total += float(values[other])
			count += 1
	return total / count
