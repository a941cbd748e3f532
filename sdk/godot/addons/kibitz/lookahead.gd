extends RefCounted
## One decision's search by greedy, beam or alphabeta. It takes Python's steps in Python's order.
##
## Every value is the searcher's expected score, which its own side raises and all others lower.

const _Budget := preload("budget.gd")
const _Candidate := preload("candidate.gd")
const _Frame := preload("lookahead_frame.gd")
const _Game := preload("game.gd")
const _Judge := preload("judge.gd")
const _Problem := preload("problem.gd")
const _Rng := preload("rng.gd")
const _Sampling := preload("sampling.gd")
const _Tick := preload("tick.gd")
const _Walker := preload("walker.gd")

const _DEFAULT_NODES := 10_000
const _MOST_DEPTH := 100
const _MOST_ENTRIES := 1 << 18
## A beam looks at every first action to this depth, since a set-up gains nothing by itself.
const _WHOLE_DEPTH := 2
## A stuck bot wanders: it picks any action that it does not see to lose within this depth.
const _WANDERING_DEPTH := 2
# Nearer the horizon than these, the table and the ranking of actions cost more than they save.
const _TABLE_DEPTH := 2
const _RANKING_DEPTH := 3

## It stopped at a choice between an ending, which is its first candidate, and playing on.
var may_bank := false
var most_depth: int

var _game: _Game
var _state: Variant
var _ceiling: float
var _judge: _Judge
var _player: int
var _budget: _Budget
var _width: int
var _worlds: int
## The first actions all get their true values, where only the best needs one.
var _every_value: bool
var _seed: int
var _tick: _Tick
var _chance := _Rng.new()
var _nodes := 0
## How often a deeper search might have seen more.
var _horizons := 0
var _table: Dictionary[String, _Frame._Entry] = {}
## For each ply, the action that last cut a search short.
var _killers := {}


## [param ceiling] is the most that an unfinished position can be worth.
func _init(problem: _Problem, stuck: bool, ceiling: float) -> void:
	var judge := problem.judge
	var options := judge.personality.options
	var nodes: float = options.nodes
	_game = judge.game
	_judge = judge
	_state = problem.state
	_player = problem.player
	_budget = problem.budget
	_seed = problem.number
	_ceiling = ceiling
	_width = options.get("width", 0)
	most_depth = 1 if judge.personality.search == "greedy" else options.depth
	if not (nodes or most_depth or options.seconds):
		nodes = _DEFAULT_NODES
		most_depth = 3 if _width else 0
	if not (nodes or options.seconds):
		most_depth = 1 + int(problem.skill * (most_depth - 1) + 0.5)
	if stuck:
		most_depth = mini(most_depth, _WANDERING_DEPTH) if most_depth else _WANDERING_DEPTH
	_budget.limit(nodes, options.seconds)
	most_depth = mini(most_depth, _MOST_DEPTH) if most_depth else _MOST_DEPTH
	_worlds = options.redeals if problem.has_redeal else 1
	_every_value = problem.skill < 1 or stuck or _worlds > 1 or _width > 0
	_tick = _Tick.new(_game, _Rng.new())


## Search one action deeper each time, until the budget is spent or the answer is sure. Returns
## candidates, the best first. If one action ends the game with [param least_bank] or more and
## another plays on, it stops there.
func run(actions: Array, least_bank: float) -> Array:
	var state: Variant = _state
	var enough: float = _judge.personality.options.enough
	var lead := _judge.lead(_judge.worths(state), _player) if enough else 0.0
	var standing := []
	for action: Variant in _Rng.new(_seed).sample(actions, actions.size()):
		standing.append(_Candidate.new(action, _ceiling * 0.5))
	var result := standing.slice(0, 1)
	for depth in range(1, most_depth + 1):
		var tried := standing.slice(0, _width) if _width and depth > _WHOLE_DEPTH else standing
		var roots: Array[_Frame] = []
		var whole := await _iterate(state, tried, depth, roots)
		var fresh := _averaged(roots)
		var choice := _choice_to_bank(fresh, roots, least_bank) if depth == 1 and whole else []
		if choice:
			may_bank = true
			return choice
		var refuted := false
		# Cut short, it still holds if the last best came first, and others had only to beat it.
		if fresh and (whole or depth == 1 or not _every_value):
			var best: _Candidate = fresh[0]
			# An action that is seen to lose falls behind even those not searched as deep.
			var all := fresh + standing.slice(fresh.size())
			standing = all.filter(func(each: _Candidate) -> bool: return each.value > 0)
			standing += all.filter(func(each: _Candidate) -> bool: return each.value == 0)
			refuted = best.value == 0 and standing[0].value > 0
			result = standing if refuted else fresh
			var worst := 1.0
			var solid := whole and tried.size() == actions.size()
			for root in roots:
				worst = minf(worst, root.worst[best.origin])
				solid = solid and root.solid
			var sure := depth == 1 and enough > 0 and _judge.lead_of(worst) - lead >= enough - 1e-9
			if sure or solid or best.value == 1:
				break
		if not whole or not (_horizons or refuted):
			break
	return result


## Add a searched root for each redeal of the secrets. Returns whether all were finished.
func _iterate(state: Variant, tried: Array, depth: int, roots: Array[_Frame]) -> bool:
	_horizons = 0
	for world in _worlds:
		_chance.reseed(_seed, world)
		_tick.order.reseed(_seed, world)
		var root := _Frame.new(_game.redeal(_game.copy(state), _player, _chance), 0, depth)
		_judge.sides = _game.teams(root.state)
		root.seat = _player
		root.together = _tick.open(root.state) > 1 and _tick.together
		root.begin(tried.map(func(each: _Candidate) -> Variant: return each.action))
		# The first look at each action is always finished, unless time runs out.
		var whole := await _search(root, INF if depth == 1 and world == 0 else _budget.nodes)
		if whole or world == 0:
			roots.append(root)
		if not whole:
			return false
	return true


## The first actions that were searched, ranked by their mean value.
static func _averaged(roots: Array[_Frame]) -> Array:
	var fresh := []
	for at in roots[0].index:
		var total := 0.0
		for root in roots:
			total += root.options[at].value
		fresh.append(_Candidate.new(roots[0].options[at].action, total / roots.size(), at))
	_Candidate.rank(fresh)
	return fresh


## The best ending and then all that play on, or nothing if there is no such choice.
static func _choice_to_bank(ranked: Array, roots: Array[_Frame], least_bank: float) -> Array:
	var bank: _Candidate
	var onward := []
	onward.resize(ranked.size())
	for each: _Candidate in ranked:
		if roots.any(func(root: _Frame) -> bool: return not root.ends[each.origin]):
			onward[each.origin] = each
		elif bank == null:
			bank = each
	onward = onward.filter(func(each: Variant) -> bool: return each != null)
	if bank and onward and bank.value >= least_bank and bank.value < _Walker.NEARLY_WON:
		return [bank] + onward
	return []


## Returns whether it was finished.
func _search(frame: _Frame, most_nodes: float) -> bool:
	while _nodes < most_nodes and not _budget.is_out_of_time():
		var is_open := frame.alpha < frame.beta or (frame.ply == 0 and _every_value)
		if frame.index == frame.options.size() or not is_open:
			return true
		var child := _descend(frame)
		if child.options:
			if not await _search(child, most_nodes):
				return false
			child.remember()
		if frame.back_up(child.best, child.solid):
			_killers[frame.ply] = _Candidate.identity_of(frame.options[frame.best_at].action)
		if _budget.needs_pause():
			await _budget.pause()
	return false


## The position after the frame's next action or sample.
func _descend(frame: _Frame) -> _Frame:
	var action: Variant = frame.options[frame.index].action
	var after: Variant
	if not frame.samples:
		var before := _chance.words()
		after = _step(frame, action)
		if _chance.words() != before:
			var samples: int = _judge.personality.options.samples
			frame.samples = maxi(mini(2, samples), samples >> mini(frame.luck, 8))
	if frame.samples:
		_Sampling.load_dice(_chance, _seed + frame.luck, frame.sample, frame.samples)
		after = _step(frame, action)
	_nodes += 1
	var child := _Frame.new(after, frame.ply + 1, frame.depth - 1)
	var scores: Variant = _game.outcome(after)
	if scores == null and frame.ply == 0:
		frame.ends[frame.index] = false
	if scores != null or child.depth == 0:
		child.best = _value_of(after, scores)
		child.solid = scores != null
		_horizons += int(not child.solid)
		return child
	if not frame.samples and not (frame.ply == 0 and _every_value):
		child.narrow(frame.alpha, frame.beta)
	if action == null and not frame.together:
		child.waited = frame.waited | 1 << (frame.seat & 31)
	child.luck = frame.luck + int(frame.samples > 0)
	_open(child)
	return child


## A copy of the frame's state after this action, and random ones for all who choose along with it.
func _step(frame: _Frame, action: Variant) -> Variant:
	var state: Variant = _game.copy(frame.state)
	return _Sampling.play_action(_tick, state, frame.seat, action, frame.together, _chance)


func _value_of(state: Variant, scores: Variant) -> float:
	if scores != null:
		return _judge.result(scores, _player)
	return _ceiling * _judge.prospect(_judge.worths(state), _player)


## List the frame's options, unless the table or the lack of any action settles it.
func _open(frame: _Frame) -> void:
	var before := _tick.order.words()
	var asked := _tick.open(frame.state)
	if asked <= _Tick.STUCK:
		var scores: Variant = _game.stalled(frame.state)
		frame.best = _ceiling * 0.5 if scores == null else _judge.result(scores, _player)
		return
	frame.certain = _tick.order.words() == before
	frame.solid = frame.certain
	frame.together = asked > 1 and _tick.together
	# The first seat that has not waited. Of those who choose together, the searcher.
	for index in asked:
		frame.seat = _tick.seats[index]
		if frame.seat == _player if frame.together else not frame.waited >> (frame.seat & 31) & 1:
			break
	frame.raising = _judge.sides[frame.seat] == _judge.sides[_player]
	if frame.depth >= _TABLE_DEPTH and not frame.waited:
		var key := _game.key(frame.state)
		if key not in _table and _table.size() < _MOST_ENTRIES:
			_table[key] = _Frame._Entry.new()
		frame.entry = _table.get(key)
	if frame.recall():
		_horizons += int(not frame.solid)
	else:
		frame.begin(_tick.offers[frame.seat])
		_order(frame)


## Rank the options, put first the one that the table names or else the killer, and keep a beam.
func _order(frame: _Frame) -> void:
	var options := frame.options
	var narrows := _width > 0 and _width < options.size() and frame.depth > 1
	if narrows or (frame.depth >= _RANKING_DEPTH and options.size() > 1):
		for option in options:
			var after: Variant = _step(frame, option.action)
			option.value = _value_of(after, _game.outcome(after)) * (1 if frame.raising else -1)
		_Candidate.rank(options)
		_nodes += options.size()
	var by_killer := frame.hint < 0 and frame.depth < _RANKING_DEPTH and not narrows
	by_killer = by_killer and frame.ply in _killers
	for at in range(1, options.size()):
		if (
			is_same(_Candidate.identity_of(options[at].action), _killers[frame.ply])
			if by_killer
			else options[at].origin == frame.hint
		):
			options.push_front(options.pop_at(at))
			break
	if narrows:
		options.resize(_width)
		frame.solid = false
