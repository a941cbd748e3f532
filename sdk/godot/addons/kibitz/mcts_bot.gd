extends RefCounted
## How mcts decides: it takes a win in one, searches, and avoids a loss in one.

const _Banker := preload("banker.gd")
const _Candidate := preload("candidate.gd")
const _Endings := preload("endings.gd")
const _Mcts := preload("mcts.gd")
const _Problem := preload("problem.gd")
const _Rng := preload("rng.gd")
const _Walker := preload("walker.gd")

const _DEFAULT_SIMS := 100.0
## How many of the rivals' replies it may try for each simulation, to avoid a loss in one.
const _TRIALS_A_SIM := 8
const _LEAST_PATIENCE := 4

# All of these count the decisions in a row at which whole simulations told nothing.
## Until then, a game without features gets the full budget of whole simulations.
const _PATIENT_STREAK := 8
## Until then, short simulations get the full budget.
const _FULL_STREAK := 100
const _LONGEST_REST := 256
const _GIVE_UP_AFTER := 2000

## How many of its choices were random, since its simulations told it nothing.
var blind_moves := 0

var _banker := _Banker.new()
## For how many decisions in a row whole simulations have told it nothing.
var _streak := 0
## The streak at which it plays whole simulations again.
var _next_try := 0


## Returns the candidates to pick from, the best first, each with its visits as its value.
func search(problem: _Problem, rng: _Rng) -> Array:
	var options := problem.judge.personality.options
	var actions := problem.actions
	var full: float = options.sims if options.sims else options.nodes
	full = full if full or options.seconds else _DEFAULT_SIMS
	problem.budget.limit(full, options.seconds)
	var endings := _Endings.new(problem)
	var scores := await endings.scores()
	var allowed := await _worth_trying(problem, scores)
	if allowed.is_empty():
		return [_Candidate.new(actions[scores.find(scores.max())])]
	if scores.max() > 0:  # an ending is in sight, so whole simulations have something to tell
		_next_try = 0
	# A low level would otherwise pick among the few actions that it had tried.
	var mcts := await _simulate(problem, maxf(problem.budget.nodes, minf(2 * actions.size(), full)))
	var order := _ranked(mcts, allowed, scores, problem.number)
	var together := problem.judge.game.simultaneous(problem.state)
	var safe := order.filter(func(index: int) -> bool: return scores[index] != 0)
	if not together:
		var trials := _TRIALS_A_SIM * (mcts.done if mcts.done else actions.size())
		safe = safe.slice(await endings.losing(safe, trials))
	var found := []
	for index: int in safe if safe else order:
		found.append(_Candidate.new(actions[index], mcts.visits.get(index, 0)))
	var blind := mcts.blind and found.size() > 1
	blind_moves += int(blind)
	if blind or found[0].value == 0:
		return found.slice(0, 1)
	if not together:
		return found.filter(func(each: _Candidate) -> bool: return each.value > 0)
	# A fixed choice could be read by those who choose along with it, so mix the good ones.
	var good := found.filter(func(each: _Candidate) -> bool: return 2 * each.value >= found[0].value)
	return rng.choices(good, good.map(func(each: _Candidate) -> float: return each.value))


## The indexes of the actions to choose among, or none if it should take the best ending.
func _worth_trying(problem: _Problem, scores: Array) -> Array:
	var best: float = scores.max()
	var resigns := best == 0 and _streak >= _GIVE_UP_AFTER and problem.judge.count_sides() == 1
	if best >= _Endings.SAMPLED_WIN or resigns:
		return []
	var everything := range(scores.size())
	var onward := everything.filter(func(index: int) -> bool: return scores[index] < 0)
	if not (best > 0 and best < _Walker.NEARLY_WON and onward and _is_guided(problem)):
		return everything
	var actions := onward.map(func(index: int) -> Variant: return problem.actions[index])
	var pays: Variant = await _banker.pays(_Walker.new(problem), actions, best)
	if pays == null:
		return everything
	return onward if pays else []


## Play whole simulations. Where those tell nothing, play short ones for any features to judge.
## So that an endless game stays quick, whole ones are then tried less and less often, and the short
## ones get fewer.
func _simulate(problem: _Problem, sims: float) -> _Mcts:
	var personality := problem.judge.personality
	var width := problem.actions.size()
	var streak := _streak
	var depth: int = personality.options.depth
	var guided := _is_guided(problem)
	var reach: int = _Mcts.NO_REACH
	if guided and personality.has_taste():
		reach = personality.options.rollout
	var mcts := _Mcts.new(problem, reach, guided)
	if streak >= _next_try:
		var patient := guided or depth > 0 or (streak < _PATIENT_STREAK and not problem.has_features)
		await mcts.run(sims, INF if patient else maxf(_LEAST_PATIENCE, width))
		if guided or not mcts.blind:
			_streak = 0
			_next_try = 0
			return mcts
		if mcts.is_endless() and not depth:
			_next_try = streak + 1 + mini(streak + 1, _LONGEST_REST)
	_streak += 1
	if problem.has_features:
		if streak >= _FULL_STREAK:
			var full := sims if sims < INF else _DEFAULT_SIMS
			sims = maxf(minf(full, width), floorf(full * _FULL_STREAK / streak))
		mcts = _Mcts.new(problem, 0, true)
		await mcts.run(sims, INF)
	return mcts


static func _is_guided(problem: _Problem) -> bool:
	var personality := problem.judge.personality
	return problem.has_features and (personality.has_taste() or personality.options.depth > 0)


## The allowed indexes of the actions, best first.
static func _ranked(mcts: _Mcts, allowed: Array, scores: Array, number: int) -> Array:
	if mcts.blind:
		return _Rng.new(number).sample(allowed, allowed.size())
	var means := mcts.means
	var tried := means.keys().filter(func(index: int) -> bool: return index in allowed)
	# An ending that is no worse goes first, or the bot might put it off for ever.
	var first := []
	for index: int in tried:
		var is_no_worse: bool = scores[index] > 0 and means[index] > means[tried[0]] - _Walker.SLACK
		if is_no_worse and (first.is_empty() or means[index] > means[first[0]]):
			first = [index]
	var order := {}
	for index: int in first + tried + allowed:
		order[index] = true
	return order.keys()
