extends "res://addons/kibitz/game.gd"
## See twins.py.

@export var bonus := 0


func _init() -> void:
	players = 1
	hidden = false


func deal(rng):
	return range(9).map(func(_stone): return rng.randint(1, 4))


func start(stones, _rng):
	return {"stones": stones, "at": 0}


func actions(state, _player):
	var hop = state.stones[state.at] + bonus
	return [state.at - hop, state.at + hop].filter(func(to): return to in range(9))


func apply(state, _player, action, _rng):
	state.at = action
	return state


func outcome(state):
	return [1] if state.at == 8 else null


func stalled(_state):
	return [0]


func solver_distance(state):
	return 8 - state.at
