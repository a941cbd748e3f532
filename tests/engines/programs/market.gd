extends "res://addons/kibitz/game.gd"
## See twins.py.

@export var rounds := 4


func _init() -> void:
	players = 3
	hidden = false


func setup(rng):
	var trades = rng.choices(["baker", "smith"], [], 3)
	return {"coins": [1, 1, 1], "trades": trades, "round": 0, "bidding": true}


func actions(state, player):
	if state.round == 2 and state.coins[0] == 1:
		return []
	if state.bidding:
		return [["bid", 0], ["bid", 1]] + ([WAIT] if player == 0 else [])
	if player == 2 or (player == 1 and state.round % 2):
		return [["grab", 1], WAIT]
	return [["take", 2], ["roll", 3]]


func simultaneous(state):
	return state.bidding


func apply(state, player, action, rng):
	state.coins[player] += rng.randint(0, action[1]) if action[0] == "roll" else action[1]
	state.round += int(not state.bidding)
	state.bidding = not state.bidding or player < 2
	return state


func outcome(state):
	if state.round < rounds:
		return null
	return [1, 0, 1] if state.coins[0] + state.coins[2] > 2 * state.coins[1] else [0, 1, 0]


func stalled(_state):
	return [0.25, 0.25, 0.25]


func teams(_state):
	return [0, 1, 0]


func roles(state):
	return state.trades


func tags(_state, _player, action):
	return ["move:" + action[0]]


func events(before, player, _action, after):
	return [[player, "event:nothing"]] if before.coins[player] == after.coins[player] else []


func metrics(state):
	return {"coins": state.coins[0], "trade": state.trades[0]}


func describe(_state, _player, action):
	return "%s %d" % action
