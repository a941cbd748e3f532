extends RefCounted
## Plays on from a position, with every seat choosing greedily by its features.
##
## Features rank unfinished positions, but they cannot say whether one is worth more than a score of
## 0.4. So when such an ending is on offer, the bot plays on in its head and compares real scores.

const _Judge := preload("judge.gd")
const _Problem := preload("problem.gd")
const _Rng := preload("rng.gd")
const _Sampling := preload("sampling.gd")
const _Tick := preload("tick.gd")

## Scores that are this close are equal.
const SLACK := 1e-9
## An ending that scores this much needs no comparing.
const NEARLY_WON := 0.999
const NEVER := -1
const UNKNOWN := -2

const _WALKS := 12
## How long walks play on before they bank, in ticks a seat.
const _ROUNDS: Array[int] = [0, 2, 8, 32, 128, 512]
## Longer walks are tried only while the features keep rising.
const _USUAL_ROUNDS := 32
## How many random ticks a walk then has to find an ending.
const _WAY_OUT := 64

## The first action of the walk that scored most, if any beat the ending.
var favourite := []

var _problem: _Problem
var _judge: _Judge
var _tick: _Tick
var _chance := _Rng.new()
## Whether the last walk drew chance.
var _drew := false
## How things looked when it began to leave.
var _outlook := 0.0
var _opening: Variant


func _init(problem: _Problem) -> void:
	_problem = problem
	_judge = problem.judge
	_tick = _Tick.new(_judge.game, _Rng.new())


## For how many rounds playing on beats the score, with one of the [param onward] actions first.
## Or else NEVER, or UNKNOWN if time ran out.
func paying_rounds(onward: Array, score: float) -> int:
	var last_outlook := 0.0
	var highest := score
	for rounds in _ROUNDS:
		var total := 0.0
		var outlook := 0.0
		var walks := 0
		while walks == 0 or (walks < _WALKS and _drew):
			var result := await walk(onward, rounds * _judge.game.players, _WAY_OUT, walks, true)
			if _problem.budget.is_out_of_time():
				return UNKNOWN
			if result > highest:
				highest = result
				favourite = [_opening]
			total += score if result == NEVER else result
			outlook += _outlook
			walks += 1
		if total / walks > score + SLACK:
			return rounds
		if rounds >= _USUAL_ROUNDS and outlook / walks <= last_outlook:
			break
		last_outlook = outlook / walks
	return NEVER


## Take one of the [param first] actions, and play on for so many ticks. Then look for an ending at
## random, for [param way_out] more. Returns the score, or NEVER if the game did not end.
func walk(first: Array, ticks: int, way_out: int, sample: int, timed: bool) -> float:
	var game := _judge.game
	var player := _problem.player
	_Sampling.load_dice(_chance, _problem.number, sample, _WALKS)
	_tick.order.reseed(_problem.number + sample, _Rng.SEAT_ORDER)
	var before := _chance.words() + _tick.order.words()
	var state: Variant = game.redeal(game.copy(_problem.state), player, _tick.order)
	_judge.sides = game.teams(state)
	var asked := _tick.open(state)
	_outlook = 0.0
	for step in 1 + ticks + way_out:
		if asked <= 0 or (timed and _problem.budget.is_out_of_time()):
			break
		var together := asked > 1 and _tick.together
		var seats := _tick.seats.slice(0, asked)
		var seat: int = player if step == 0 or (together and player in seats) else seats[-1]
		var options := _tick.offers[seat] if step else first
		var action: Variant = _choose(state, seat, options, together, step > ticks)
		_opening = _opening if step else action
		state = _Sampling.play_action(_tick, state, seat, action, together, _chance)
		asked = _tick.open(state)
		if step == ticks and asked > 0:
			_outlook = _judge.prospect(_judge.worths(state), player)
		if _problem.budget.needs_pause():
			await _problem.budget.pause()
	_drew = sample > 0 or before != _chance.words() + _tick.order.words()
	if asked > 0:
		return NEVER
	var scores: Variant = game.outcome(state) if asked == _Tick.OVER else game.stalled(state)
	return float(NEVER) if scores == null else _judge.result(scores, player)


## Whether this is just what the position is judged to be worth now.
func stands_still(value: float) -> bool:
	return absf(value - _judge.prospect(_judge.worths(_problem.state), _problem.player)) < SLACK


## A win, or else the best position, or if the seat is [param leaving] the best ending.
func _choose(state: Variant, seat: int, options: Array, together: bool, leaving: bool) -> Variant:
	if options.size() == 1:
		return options[0]
	var banks: bool = leaving and _judge.sides[seat] == _judge.sides[_problem.player]
	var best := []
	var top := -INF
	for action: Variant in options:
		var after: Variant = _judge.game.copy(state)
		after = _Sampling.play_action(_tick, after, seat, action, together, _tick.order)
		var scores: Variant = _judge.game.outcome(after)
		var rank := 0.5
		if scores != null:
			rank = _judge.result(scores, seat)
			rank += 1 if rank == 1 or (banks and rank > 0) else -1
		elif not leaving:
			rank = _judge.prospect(_judge.worths(after), seat)
		if rank > top:
			top = rank
			best.clear()
		if rank == top:
			best.append(action)
	return _tick.order.choice(best) if best.size() > 1 else best[0]
