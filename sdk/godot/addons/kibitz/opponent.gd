extends RefCounted
## A CPU opponent that plays by a personality or a learned bot, and picks the moves Kibitz would.
##
## It remembers its strategy, so make one for each seat of each game.
## [codeblock]
## const Opponent := preload("res://addons/kibitz/opponent.gd")
## var cpu := Opponent.new(game, "res://knight.json", 3)
## var action: Variant = await cpu.think(state, 1)
## [/codeblock]

const _BotFile := preload("bot_file.gd")
const _Budget := preload("budget.gd")
const _Candidate := preload("candidate.gd")
const _Game := preload("game.gd")
const _Judge := preload("judge.gd")
const _LearnedBot := preload("learned_bot.gd")
const _Looker := preload("looker.gd")
const _MctsBot := preload("mcts_bot.gd")
const _Personality := preload("personality.gd")
const _Problem := preload("problem.gd")
const _Rng := preload("rng.gd")
const _Secrets := preload("secrets.gd")
const _Tick := preload("tick.gd")

## How far a bot of skill 0 misjudges an action, in standard deviations of the actions' values.
const _MOST_MISJUDGEMENT := 2.5

## Why it cannot play, if it cannot. That is also pushed as an error.
var error := ""
## The strategy that it follows, if it has any.
var strategy := ""
## How many levels of difficulty its file has.
var levels: int:
	get:
		return _personality.levels.size()
## How many moves mcts has chosen at random, since its simulations told it nothing.
var blind_moves: int:
	get:
		return _mcts.blind_moves

var _game: _Game
var _personality: _Personality
var _skill: float
var _rng: _Rng
var _has_redeal: bool
var _has_features: bool
## Whether it thinks on a copy of the state.
var _copies: bool
var _learned: _LearnedBot
var _turns := 0
var _new_turn := true
var _mcts := _MctsBot.new()
var _looker := _Looker.new()
## That of the decision under way.
var _budget: _Budget


## [param file] is the path of a file that `kibitz ship` wrote, or its parsed contents. Levels count
## from 1, and 0 is full strength.
func _init(game: _Game, file: Variant, level := 0, rng: _Rng = null) -> void:
	var bot := _BotFile.new(file, game._kibitz_name()) if _BotFile.is_bot_file(file) else null
	_game = game
	_personality = _Personality.new({"levels": bot.levels} if bot else file)
	_rng = rng if rng else _Rng.new(randi() << 30 | randi())
	_has_redeal = game._defines("redeal")
	_has_features = game._defines("features")
	var sees_state := not (bot and bot.sees_show)
	_copies = not bot or bot.previews or (_has_redeal and (sees_state or game.copyable))
	var problem := bot.problem if bot else _personality.problem
	var secret := _Secrets.new(game).find_sign() if sees_state else ""
	if problem:
		error = problem
	elif _copies and not game.copyable:
		error = "An opponent must copy states to look ahead or to redeal. Add copy(state)."
	elif secret:
		error = "An opponent could see this game's secrets: %s." % secret
		error += " Add redeal(), or set hidden to false if nothing is secret."
	elif level < 0 or level > levels:
		error = "There is no level %d: this file has %d." % [level, levels]
		error += " `kibitz calibrate` makes them."
	else:
		_skill = _personality.levels[level - 1] if level else _personality.options.skill
		_learned = _LearnedBot.new(game, bot) if bot else null
	if error:
		push_error(error)


## The seat's action, which is WAIT if it lets the tick go by. Await it: the search takes
## [param slice] seconds of each frame.
func think(state: Variant, seat: int, slice := 0.005) -> Variant:
	if error or _budget:
		return _fail(error if error else "This opponent is already thinking.")
	var actions := _game.actions(state, seat).duplicate() if _game.outcome(state) == null else []
	if actions.is_empty():
		return _fail("Seat %d has no actions to choose from." % seat)
	var view: Variant = _game.redeal(_game.copy(state), seat, _rng) if _copies else state
	if _personality.search == "alphabeta" and _judge_of(view).count_sides() > 2:
		return _fail("alphabeta plays at most two sides. Use mcts or beam.")
	var plans := not _personality.strategies.is_empty()
	if plans and _new_turn:
		var old := strategy
		var features := _game.features(view, seat)
		strategy = _personality.reconsider(old, _turns, features, _game.progress(view))
		_turns = _turns if strategy == old else 0
	_budget = _Budget.new(_skill, slice)
	var _alive := self  # Godot leaks a paused search whose owner is freed, so let it finish
	var action: Variant = await _search(view, seat, actions)
	_budget = null
	if plans and not _Tick.may_wait(actions):  # a response in another's turn is no turn of its own
		_new_turn = _ends_turn(view, seat, action)
		_turns += int(_new_turn)
	return action


## The same action, found in one go. This blocks, so it suits a thread.
func choose(state: Variant, seat: int) -> Variant:
	return think.call(state, seat, INF)


## Have it answer at once, with the best that it has found.
func hurry() -> void:
	var budget := _budget
	if budget:
		budget.hurry()


func _search(view: Variant, seat: int, actions: Array) -> Variant:
	if actions.size() == 1:
		return _rng.choice(actions)
	if _learned:
		return await _learned.decide(view, seat, actions, _budget, _rng)
	var problem := _Problem.new()
	problem.judge = _judge_of(view)
	problem.state = view
	problem.player = seat
	problem.actions = actions
	problem.budget = _budget
	problem.skill = _skill
	problem.number = _rng.randrange(1 << 30)
	problem.has_redeal = _has_redeal
	problem.has_features = _has_features
	if _personality.search == "mcts":
		return _misjudged(await _mcts.search(problem, _rng))
	return _misjudged(await _looker.search(problem, _rng))


func _judge_of(view: Variant) -> _Judge:
	return _Judge.new(_game, view, _personality, strategy)


## The action that seems best through noise. So it errs mostly between near equals, and never
## misses a win or walks into a loss that it has seen.
func _misjudged(candidates: Array) -> Variant:
	var values := candidates.map(func(each: _Candidate) -> float: return each.value)
	var open := values.filter(is_finite)
	if _skill == 1 or open.size() < 2:
		return candidates[0].action
	var middle := _mean_of(open)
	var squares := open.map(func(value: float) -> float: return (value - middle) * (value - middle))
	var blur := _MOST_MISJUDGEMENT * (1 - _skill) * (1 - _skill) * sqrt(_mean_of(squares))
	for index in values.size():
		values[index] += blur * 2 * (_rng.random() + _rng.random() + _rng.random() - 1.5)
	return candidates[values.find(values.max())].action


## Whether another seat must act next. Alone, or choosing together, each action is a turn.
func _ends_turn(view: Variant, seat: int, action: Variant) -> bool:
	if _game.players == 1 or _game.simultaneous(view):
		return true
	var after: Variant = _game.apply(_game.copy(view), seat, action, _rng)
	if _game.outcome(after) != null:
		return true
	for other in _game.players:
		var options := [] if other == seat else _game.actions(after, other)
		if options and not _Tick.may_wait(options):
			return true
	return false


static func _mean_of(values: Array) -> float:
	var total := 0.0
	for value: float in values:
		total += value
	return total / values.size()


static func _fail(message: String) -> Variant:
	push_error(message)
	return null
