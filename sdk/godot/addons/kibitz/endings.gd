extends RefCounted
## Finds the actions that end the game at once, and those that let a rival win at once.
##
## Random play can overlook both, so MCTS checks them apart. Every trial starts from a fresh redeal.
## A result that involved no draw is certain. Any other must hold in many samples.

const _Problem := preload("problem.gd")
const _Rng := preload("rng.gd")
const _Sampling := preload("sampling.gd")
const _Tick := preload("tick.gd")

const GOES_ON := -1.0
## The score of an action that won every sample, so that a certain win ranks above it.
const SAMPLED_WIN := 0.99999

const _WIN_SAMPLES := 256
const _LOSS_SAMPLES := 32
const _SCORE_SAMPLES := 12
## Taken in steps of this size, even the first few of the samples are spread evenly.
const _STRIDE := 159
const _NO_REPLY := -1

var _problem: _Problem
var _tick: _Tick
var _chance := _Rng.new()
var _together: bool
## The last trial rested on chance or on secrets.
var _drew := false
## How many replies the rival had in the last trial.
var _replies := 0
var _first_reply := 0
## How many more trials may go to rivals' replies.
var _left := 0


func _init(problem: _Problem) -> void:
	_problem = problem
	_tick = _Tick.new(problem.judge.game, _Rng.new(problem.number, _Rng.SEAT_ORDER))
	_together = _tick.game.simultaneous(problem.state)


## The mean score of each action that always ends the game. The others get GOES_ON.
func scores() -> Array:
	var found := []
	var has_win := false
	for action: Variant in _problem.actions:
		var score := 0.0
		var total := 0.0
		var sample := 0
		while true:
			score = _try(action, _NO_REPLY, sample)
			total += score
			sample += 1
			if _problem.budget.needs_pause():
				await _problem.budget.pause()
			var wanted := _WIN_SAMPLES if total == sample else _SCORE_SAMPLES
			if score == GOES_ON or not _drew or has_win or sample >= wanted:
				break
		if score != GOES_ON:
			score = SAMPLED_WIN if _drew and total == sample else total / sample
		found.append(score)
		has_win = has_win or score >= SAMPLED_WIN
	return found


## How many of the actions at these indexes, from the first on, hand a rival a win in one.
func losing(order: Array, trials: int) -> int:
	_left = trials
	for place in order.size():
		if not await _has_winning_reply(_problem.actions[order[place]]):
			return place
	return order.size()


func _has_winning_reply(action: Variant) -> bool:
	var tried := 0
	var replies := 1
	while tried < replies:
		var reply := _first_reply + tried
		for sample in _LOSS_SAMPLES:
			if _left == 0:
				return false
			_left -= 1
			var score := _try(action, reply, sample)
			replies = replies if tried or sample else _replies
			if _problem.budget.needs_pause():
				await _problem.budget.pause()
			if score != 0:
				break
			if not _drew or sample + 1 == _LOSS_SAMPLES:
				# It will probably win again, from about the same place among the replies.
				_first_reply = (reply + replies - 1) % replies
				return true
		tried += 1
	return false


## The searcher's score if the game ends with its action, or with a reply by which a rival wins.
## A reply is a place among the rival's actions, counted round and round.
func _try(action: Variant, reply: int, sample: int) -> float:
	var judge := _problem.judge
	var game := judge.game
	var player := _problem.player
	_Sampling.load_dice(_chance, _problem.number, sample * _STRIDE % _WIN_SAMPLES, _WIN_SAMPLES)
	var before := _chance.words() + _tick.order.words()
	var state: Variant = game.redeal(game.copy(_problem.state), player, _tick.order)
	state = _Sampling.play_action(_tick, state, player, action, _together, _chance)
	var asked := _tick.open(state)
	var mover := player
	_replies = 0
	if reply != _NO_REPLY:
		judge.sides = game.teams(state)
		mover = _tick.seats[0]
		if asked != 1 or judge.sides[mover] == judge.sides[player]:
			return GOES_ON
		_replies = _tick.offers[mover].size()
		state = game.apply(state, mover, _tick.offers[mover][reply % _replies], _chance)
		asked = _tick.open(state)
	if asked > 0:
		return GOES_ON
	_drew = before != _chance.words() + _tick.order.words()
	judge.sides = game.teams(state)
	var outcome: Variant = game.outcome(state) if asked == _Tick.OVER else game.stalled(state)
	if outcome == null or (mover != player and judge.result(outcome, mover) < 1):
		return GOES_ON
	return judge.result(outcome, player)
