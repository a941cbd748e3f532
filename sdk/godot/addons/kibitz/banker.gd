extends RefCounted
## What one bot remembers from one decision to the next, to know when to end a game for a score.

const _Walker := preload("walker.gd")

const _GIVE_UP_AFTER := 1000
const _LONGEST_WALK := 2000

## Following the features leads to no score. Only a side with no rivals gets stuck.
var stuck := false

var _values := {}
var _record := -1.0
## How many decisions in a row have brought nothing new.
var _stale := 0
var _patience := 50
## For so many more decisions, playing on is known to pay.
var _grace := 0


## The least ending that is worth a thought. In the end, a stuck bot even resigns.
func least_score() -> float:
	return 0.0 if stuck and is_weary() else _Walker.SLACK


## Whether it should take the next ending on offer.
func is_weary() -> bool:
	return _stale >= _GIVE_UP_AFTER


## Whether playing on beats the score, or null if there was no time to tell.
func pays(walker: _Walker, onward: Array, score: float) -> Variant:
	if _grace:
		_grace -= 1
		return true
	var rounds := await walker.paying_rounds(onward, score)
	_grace = maxi(rounds, 0) >> 2
	if rounds == _Walker.UNKNOWN:
		return null
	return rounds != _Walker.NEVER


## Take the value of a decision's best action.
func note(value: float) -> void:
	_stale += 1
	if value > _record or not (stuck or value in _values):
		_stale = 0
		stuck = false
	_record = maxf(_record, value)
	_values[value] = true


## Whether it is time to [method review].
func may_be_stuck() -> bool:
	return _stale >= _patience and not stuck


## Find out whether it is going round in circles, or only playing a long game.
func review(walker: _Walker, actions: Array) -> void:
	stuck = await walker.walk(actions, _LONGEST_WALK, 0, 0, false) <= 0
	_patience *= 1 if stuck else 2
