extends RefCounted
## One decision's Monte Carlo tree search. It takes Python's steps in Python's order.
##
## The tree holds sequences of (seat, action), not states. Each simulation starts from a fresh
## redeal and draws its own chance, so one node averages over all that the searcher cannot know.

const _Candidate := preload("candidate.gd")
const _Game := preload("game.gd")
const _Judge := preload("judge.gd")
const _Problem := preload("problem.gd")
const _Rng := preload("rng.gd")
const _Tick := preload("tick.gd")

const NO_REACH := 1 << 40

const _HORIZON := 1000
const _MOST_DEPTH := 256
const _MOST_NODES := 1 << 22
## Seats that choose together would otherwise fall into step and try only a few pairs of actions.
const _JOINT_NOISE := 0.15


class _Branch:
	var seat: int
	var identity: Variant
	var visits := 0
	## How often its action was available, which varies with the deal.
	var offered := 0
	## The sum of the scores that its seat got.
	var reward := 0.0
	var children: Array[_Branch] = []


## The simulations gave nothing to tell the actions apart by.
var blind := true
## How many simulations it has played.
var done := 0
## With [member visits], what it learnt of the actions that it tried: by their index, the best first.
var means := {}
var visits := {}

var _problem: _Problem
var _game: _Game
var _judge: _Judge
var _player: int
var _depth: int
var _reach: int
var _guided: bool
var _curiosity: float
var _tick: _Tick
var _chance: _Rng
var _rng: _Rng
var _rollout: Callable
var _root := _Branch.new()
var _node: _Branch
var _size := 1
var _path: Array[_Branch] = []
## The simulation has reached something new, and goes on at random.
var _leaving := false
var _noisy := false
## How many simulations were stopped before the game ended.
var _cut_short := 0
## With [member _highest], the range of the searcher's scores.
var _lowest := 1.0
var _highest := 0.0


## A simulation may run [param reach] ticks beyond the tree. If it is [param guided], the judge
## scores one that has not ended.
func _init(problem: _Problem, reach: int, guided: bool) -> void:
	var options := problem.judge.personality.options
	var number := problem.number
	_problem = problem
	_judge = problem.judge
	_game = _judge.game
	_player = problem.player
	_depth = options.depth
	_reach = reach
	_guided = guided
	_curiosity = options.exploration * options.exploration
	_tick = _Tick.new(_game, _Rng.new(number, _Rng.SEAT_ORDER))
	_chance = _Rng.new(number, _Rng.CHANCE)
	_rng = _Rng.new(number, _Rng.FIRST_BOT + _game.players)
	var streams: Array[_Rng] = []
	for seat in _game.players:
		streams.append(_Rng.new(number, _Rng.FIRST_BOT + seat))
	_rollout = _Tick.random_seats(streams)


## Play simulations. It gives up if the first [param patience] of them are endless.
func run(sims: float, patience: float) -> void:
	var budget := _problem.budget
	var alone := _judge.count_sides() == 1
	while done < sims and not (done and budget.is_out_of_time()):
		_simulate(_problem.state)
		done += 1
		if budget.needs_pause():
			await budget.pause()
		if done >= patience and is_endless():
			break
	# Equal scores from real endings are an answer, unless a lone side has only ever lost.
	blind = _lowest == _highest and (_cut_short > 0 or (_highest == 0 and alone))
	_rank_children()


## Whether it is blind, and no simulation reached the end of the game.
func is_endless() -> bool:
	return _cut_short == done and _lowest == _highest


func _rank_children() -> void:
	var identities := _problem.actions.map(_Candidate.identity_of)
	var found := []
	for child in _root.children:
		var index := identities.find(child.identity)
		if child.seat == _player and child.visits and index >= 0:
			found.append(_Candidate.new(child, child.reward / child.visits, index))
	_Candidate.rank(found)  # which settles ties between visits
	for each: _Candidate in found:
		each.value = each.action.visits
	_Candidate.rank(found)
	for each: _Candidate in found:
		if each.origin not in means:
			means[each.origin] = each.action.reward / each.value
			visits[each.origin] = each.value


func _simulate(root: Variant) -> void:
	var state: Variant = _game.redeal(_game.copy(root), _player, _chance)
	_node = _root
	_path.clear()
	_leaving = false
	var count := _tick.open(state)
	if count == 1 or (count > 1 and not _tick.together):
		count = _begin_with_player(count)
	var horizon := _depth if _depth else _HORIZON
	var ticks := 0
	while count > 0 and ticks < horizon:
		var in_tree := not _leaving
		var acting := _poll_in_tree(count) if in_tree else _tick.poll(count, _rollout)
		ticks += 1
		if in_tree and _leaving:
			horizon = mini(horizon, ticks + _reach)
		for index in acting:
			state = _game.apply(state, _tick.seats[index], _tick.picks[index], _chance)
		count = _tick.open(state)
	var values := _score(state, count)
	_cut_short += int(count > 0)
	_lowest = minf(_lowest, values[_player])
	_highest = maxf(_highest, values[_player])
	for node in _path:
		node.visits += 1
		node.reward += values[node.seat]


## The searcher has been asked, so every seat ahead of it has waited.
func _begin_with_player(count: int) -> int:
	if _tick.offers[_player] and not _Tick.may_wait(_tick.offers[_player]):
		_tick.seats[0] = _player
		return 1
	while count > 1 and _tick.seats[0] != _player:
		_tick.seats.push_back(_tick.seats.pop_front())
		count -= 1
	return count


## Have the seats choose by the tree, and move to the node for their choices.
func _poll_in_tree(count: int) -> int:
	var since := _path.size()
	_noisy = count > 1 and _tick.together
	var acting := _tick.poll(count, _pick)
	if _leaving:
		return acting
	_node = _path[since if _noisy else -1]
	if _noisy:  # link nodes, under seats that do not exist, lead to a joint choice's subtree
		for edge: _Branch in _path.slice(since + 1):
			var place := _place_of(_game.players + edge.seat, edge.identity, 0)
			_node = _node.children[place]
	return acting


## The option with the highest upper confidence bound, or one not tried yet.
func _pick(seat: int, options: Array) -> Variant:
	var count := options.size()
	if _size + count >= _MOST_NODES or _path.size() >= _MOST_DEPTH:
		_leaving = true
		return _rng.choice(options)
	var forced := _rng.randrange(count) if _noisy and _rng.random() < _JOINT_NOISE else -1
	var fresh := _node.children.is_empty()
	var best: _Branch
	var best_index := 0
	var best_bound := -1.0
	var offset := -1
	var place := -1
	for index in count:
		var identity: Variant = _Candidate.identity_of(options[index])
		place = _add(seat, identity) if fresh else _place_of(seat, identity, place + 1)
		var child := _node.children[place]
		var bound := INF
		child.offered += 1
		if index != forced and child.visits:
			# Cut short, since runtimes disagree on a logarithm's last bit.
			var logarithm := floorf(log(child.offered) * 65536) / 65536
			bound = (child.reward + sqrt(_curiosity * logarithm * child.visits)) / child.visits
		elif index != forced:
			offset = _rng.randrange(count) if offset < 0 else offset
			bound = 1e9 + posmod(index - offset, count)
		if bound > best_bound:
			best = child
			best_index = index
			best_bound = bound
	_path.append(best)
	_leaving = _leaving or best.visits == 0
	return options[best_index]


## Where the current node's child for this action is, after adding it if it is new.
func _place_of(seat: int, identity: Variant, expected: int) -> int:
	var children := _node.children
	if expected < children.size() and _is_for(children[expected], seat, identity):
		return expected
	var place := children.find_custom(_is_for.bind(seat, identity))
	return _add(seat, identity) if place < 0 else place


static func _is_for(child: _Branch, seat: int, identity: Variant) -> bool:
	return child.seat == seat and is_same(child.identity, identity)


func _add(seat: int, identity: Variant) -> int:
	var child := _Branch.new()
	child.seat = seat
	child.identity = identity
	_node.children.append(child)
	_size += 1
	return _node.children.size() - 1


## Each seat's value: the mean score of its side, or an even share if nobody can tell.
func _score(state: Variant, count: int) -> Array:
	var seats := range(_game.players)
	_judge.sides = _game.teams(state)
	if count > 0 and _guided:
		var worths := _judge.worths(state)
		return seats.map(func(seat: int) -> float: return _judge.prospect(worths, seat))
	var scores: Variant = _game.outcome(state) if count == _Tick.OVER else _game.stalled(state)
	if scores != null:
		return seats.map(func(seat: int) -> float: return _judge.result(scores, seat))
	seats.fill(1.0 / _game.players if _game.players > 1 else 0.0)
	return seats
