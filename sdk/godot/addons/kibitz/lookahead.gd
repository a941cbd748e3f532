extends RefCounted
## One decision's search by greedy, beam or alphabeta. It takes Python's steps in Python's order.
##
## Every value is the searcher's expected score, which its own side raises and all others lower.

const _Budget := preload("budget.gd")
const _Candidate := preload("candidate.gd")
const _Frame := preload("lookahead_frame.gd")
const _Game := preload("game.gd")
const _Judge := preload("judge.gd")
const _Rng := preload("rng.gd")
const _Tick := preload("tick.gd")

const _DEFAULT_NODES := 10_000
const _MOST_DEPTH := 100
const _MOST_ENTRIES := 1 << 18
## A beam looks at every first action to this depth, since a set-up gains nothing by itself.
const _WHOLE_DEPTH := 2
# Nearer the horizon than these, the table and the ranking of actions cost more than they save.
const _TABLE_DEPTH := 2
const _RANKING_DEPTH := 3

var _game: _Game
var _judge: _Judge
var _player: int
var _budget: _Budget
var _depth: int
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


func _init(judge: _Judge, player: int, skill: float, budget: _Budget, has_secrets: bool) -> void:
	var options := judge.personality.options
	var nodes: float = options.nodes
	_game = judge.game
	_judge = judge
	_player = player
	_budget = budget
	_width = options.get("width", 0)
	_depth = 1 if judge.personality.search == "greedy" else options.depth
	if not (nodes or _depth or options.seconds):
		nodes = _DEFAULT_NODES
		_depth = 3 if _width else 0
	if not (nodes or options.seconds):
		_depth = 1 + int(skill * (_depth - 1) + 0.5)
	budget.limit(nodes, options.seconds)
	_depth = mini(_depth, _MOST_DEPTH) if _depth else _MOST_DEPTH
	_worlds = options.redeals if has_secrets else 1
	_every_value = skill < 1 or _worlds > 1 or _width > 0
	_tick = _Tick.new(_game, _Rng.new())


## Search one action deeper each time, until the budget is spent or the answer is sure. Returns
## candidates, the best first.
func run(state: Variant, actions: Array, number: int) -> Array:
	var enough: float = _judge.personality.options.enough
	var lead := _judge.lead(_judge.worths(state), _player) if enough else 0.0
	var standing := []
	for action: Variant in _Rng.new(number).sample(actions, actions.size()):
		standing.append(_Candidate.new(action, 0.5))
	var result := standing.slice(0, 1)
	_seed = number
	for depth in range(1, _depth + 1):
		var tried := standing.slice(0, _width) if _width and depth > _WHOLE_DEPTH else standing
		var roots: Array[_Frame] = []
		var whole := await _iterate(state, tried, depth, roots)
		var fresh := _averaged(roots)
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
		_load_dice(_seed + frame.luck, frame.sample, frame.samples)
		after = _step(frame, action)
	_nodes += 1
	var child := _Frame.new(after, frame.ply + 1, frame.depth - 1)
	var scores: Variant = _game.outcome(after)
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
	if not frame.together:
		return state if action == null else _game.apply(state, frame.seat, action, _chance)
	var pick := func(seat: int, options: Array) -> Variant:
		if seat == frame.seat:
			return action
		return _chance.choice(options) if options.size() > 1 else options[0]
	for index in _tick.poll(_tick.open(state), pick):
		state = _game.apply(state, _tick.seats[index], _tick.picks[index], _chance)
	return state


## All actions meet the same samples, whose first draws are spread evenly: twelve samples of a die
## show each face twice. For that, the generator's output function is run backwards.
func _load_dice(number: int, sample: int, samples: int) -> void:
	const MASK := 0xFFFFFFFF
	var a := _Rng.mix(_Rng.mix(number) + sample)
	@warning_ignore("integer_division")
	var first := ((sample << 32) + _Rng.mix(number)) / samples * 0x38E38E39 & MASK
	var b := -((first >> 7 | first << 25) & MASK) * 0x33333333 & MASK
	_chance.set_words([a, b, _Rng.mix(a), _Rng.mix(_Rng.mix(a))])


func _value_of(state: Variant, scores: Variant) -> float:
	if scores != null:
		return _judge.side_mean(scores, _player)
	return _judge.prospect(_judge.worths(state), _player)


## List the frame's options, unless the table or the lack of any action settles it.
func _open(frame: _Frame) -> void:
	var before := _tick.order.words()
	var asked := _tick.open(frame.state)
	if asked <= _Tick.STUCK:
		var scores: Variant = _game.stalled(frame.state)
		frame.best = 0.5 if scores == null else _judge.side_mean(scores, _player)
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
