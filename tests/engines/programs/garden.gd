extends "res://addons/kibitz/game.gd"
## The twin of garden.py.

const REST := -1
const PLOTS := 12
const WIDTH := 4

var veiled: bool:
	set(value):
		hidden = value
var fixed: bool:
	set(value):
		copyable = not value


func setup(_rng):
	var plots = [[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]
	var masks = {1: 0, 0: 0}
	return {plots = plots, masks = masks, turn = 0, diary = [], skies = [], "rain=mm" = 0.0, note = null}


func copy(state):
	assert(copyable, "Kibitz was told not to call this")
	return state.duplicate(true)


func actions(state, player):
	var free = range(PLOTS).filter(func(plot): return not state.plots[plot / WIDTH][plot % WIDTH])
	return free + [REST] if player == state.turn else []


func apply(state, player, plot, rng):
	if plot == REST:
		return state
	state.plots[plot / WIDTH][plot % WIDTH] = player + 1
	state.masks[player] += 16 ** plot
	state.diary.append({plot = plot, early = plot < 5})
	if plot % 5 == 0:
		state.skies.append(rng.choice(["", "{sun}", "雨", "🌧".repeat(90)]))
	state["rain=mm"] += 2.25 * (plot - 6)
	state.turn = 1 - player
	return state


func outcome(state):
	for row in state.plots:
		if row[1] and row[1] == row[2] and row[1] in [row[0], row[3]]:
			return [2 - row[1], row[1] - 1]
	return null if state.diary.size() < 9 else [0.25, 0.75]


func tags(_state, _player, plot):
	return ["edge", "west"] if plot % WIDTH == 0 else []


func describe(_state, _player, plot):
	return "+?" if plot == REST else "🌱🌱 %d, é_%d" % [plot, plot % WIDTH]


func show(state, player):
	var text = ""
	for row in state.plots:
		text += "".join(row.map(func(cell): return ".x🌳"[cell] + "|")) + "\n"
	return text + "\n%d rain %d %d {días} 1234567890" % [player, 4 * state["rain=mm"], state.diary.size()]
