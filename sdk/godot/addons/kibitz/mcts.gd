extends RefCounted
## One decision's Monte Carlo tree search. It takes Python's steps in Python's order.
##
## The tree holds sequences of (seat, action), not states. Each simulation starts from a fresh
## redeal and draws its own chance, so one node averages over all that the searcher cannot know.

const _Budget := preload("budget.gd")
const _Candidate := preload("candidate.gd")
const _Game := preload("game.gd")
const _Judge := preload("judge.gd")
const _Rng := preload("rng.gd")
const _Tick := preload("tick.gd")

const _DEFAULT_SIMS := 100
const _HORIZON := 1000
const _NO_REACH := 1 << 40
const _MOST_DEPTH := 256
const _MOST_NODES := 1 << 22
const _BLIND_AFTER := 4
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


## No simulation reached an outcome, so the search gave up.
var blind := false

var _game: _Game
var _judge: _Judge
var _player: int
var _budget: _Budget
var _sims: float
var _depth: int
## After this many ticks beyond the tree, the judge scores a simulation.
var _reach := _NO_REACH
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
var _cut_short := 0


func _init(judge: _Judge, player: int, budget: _Budget, has_features: bool) -> void:
	var options := judge.personality.options
	_game = judge.game
	_judge = judge
	_player = player
	_budget = budget
	_sims = options.sims if options.sims else options.nodes
	if not (_sims or options.seconds):
		_sims = _DEFAULT_SIMS
	budget.limit(_sims, options.seconds)
	_depth = options.depth
	_curiosity = options.exploration * options.exploration
	if has_features and (judge.personality.has_taste() or _depth):
		_reach = options.rollout if judge.personality.has_taste() else _depth


## Returns candidates, the best first, each with its visits as its value.
func run(state: Variant, actions: Array, number: int) -> Array:
	_tick = _Tick.new(_game, _Rng.new(number, _Rng.SEAT_ORDER))
	_chance = _Rng.new(number, _Rng.CHANCE)
	_rng = _Rng.new(number, _Rng.FIRST_BOT + _game.players)
	var streams: Array[_Rng] = []
	for seat in _game.players:
		streams.append(_Rng.new(number, _Rng.FIRST_BOT + seat))
	_rollout = _Tick.random_seats(streams)
	# A low level would otherwise pick among the few actions that it had tried.
	var limit := maxf(_budget.nodes, minf(2 * actions.size(), _sims))
	var done := 0
	while done < limit and not blind and not (done and _budget.is_out_of_time()):
		_simulate(state)
		done += 1
		blind = not _depth and _cut_short == done and done >= _BLIND_AFTER
		if _budget.needs_pause():
			await _budget.pause()
	return _candidates(actions)


func _candidates(actions: Array) -> Array:
	var identities := actions.map(_Candidate.identity_of)
	var found := []
	for place in _root.children.size():
		var child := _root.children[place]
		if child.seat == _player and child.visits and child.identity in identities:
			var action: Variant = actions[identities.find(child.identity)]
			found.append(_Candidate.new(action, child.reward / child.visits, place))
	_Candidate.rank(found)  # which settles ties between visits
	for candidate: _Candidate in found:
		candidate.value = _root.children[candidate.origin].visits
	_Candidate.rank(found)
	return found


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
	if count > 0 and _reach != _NO_REACH:
		var worths := _judge.worths(state)
		return seats.map(func(seat: int) -> float: return _judge.prospect(worths, seat))
	var scores: Variant = _game.outcome(state) if count == _Tick.OVER else _game.stalled(state)
	if scores != null:
		return seats.map(func(seat: int) -> float: return _judge.side_mean(scores, seat))
	_cut_short += int(count > 0)
	seats.fill(1.0 / _game.players if _game.players > 1 else 0.0)
	return seats
