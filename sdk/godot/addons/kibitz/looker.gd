extends RefCounted
## How greedy, beam and alphabeta decide: by looking ahead, and by whether to bank a score.

const _Banker := preload("banker.gd")
const _Candidate := preload("candidate.gd")
const _Judge := preload("judge.gd")
const _Lookahead := preload("lookahead.gd")
const _Problem := preload("problem.gd")
const _Rng := preload("rng.gd")
const _Walker := preload("walker.gd")

var _banker := _Banker.new()


## Returns the candidates to pick from, the best first, each with its lead as its value.
func search(problem: _Problem, rng: _Rng) -> Array:
	var was_stuck := _banker.stuck
	var alone := problem.judge.count_sides() == 1
	var walker := _Walker.new(problem)
	var first := _Lookahead.new(problem, was_stuck, 1.0)
	var found := await first.run(problem.actions, _banker.least_score())
	if first.may_bank and _banker.is_weary():
		found = found.slice(0, 1)
	elif first.may_bank:
		# Against rivals, a deeper search may see threats that greedy play does not.
		found = await _bank_or_play_on(problem, found, walker, first.most_depth == 1 or alone)
	_banker.note(found[0].value)
	var wanders := was_stuck and _banker.stuck and not first.may_bank
	if _banker.may_be_stuck() and alone:
		await _banker.review(walker, problem.actions)
	var safe := found.filter(func(each: _Candidate) -> bool: return each.value > 0)
	if wanders and safe:
		return [rng.choice(safe)]
	for each: _Candidate in found:
		var tilt := each.value - 0.5
		each.value = tilt * INF if absf(tilt) > _Judge.FIRMEST else problem.judge.lead_of(tilt + 0.5)
	return found


## Search again, knowing whether playing on beats the ending that comes first in [param choice].
func _bank_or_play_on(problem: _Problem, choice: Array, walker: _Walker, trusted: bool) -> Array:
	var bank: _Candidate = choice[0]
	var onward := choice.slice(1).map(func(each: _Candidate) -> Variant: return each.action)
	var pays: Variant = await _banker.pays(walker, onward, bank.value)
	if pays == null:  # there is no time left, so the first look must do
		_Candidate.rank(choice)
		return choice
	var drops_endings: bool = pays and trusted
	var found := await _look(problem, onward if drops_endings else problem.actions, pays, bank)
	# To the features, doing nothing looks safer than the risk that the walks found to pay.
	if drops_endings and walker.favourite and walker.stands_still(found[0].value):
		return await _look(problem, walker.favourite, pays, bank)
	if pays or found[0].value > bank.value + _Walker.SLACK:
		return found
	return [bank] + found.filter(
		func(each: _Candidate) -> bool: return not is_same(each.action, bank.action)
	)


func _look(problem: _Problem, actions: Array, pays: bool, bank: _Candidate) -> Array:
	var lookahead := _Lookahead.new(problem, _banker.stuck, 1.0 if pays else bank.value)
	return await lookahead.run(actions, INF)
