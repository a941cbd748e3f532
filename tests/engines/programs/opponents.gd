extends SceneTree
## Plays the cases of test_opponents.py and test_learned.py, and prints the opponents' moves.

const Rules := preload("res://addons/kibitz/game.gd")
const Garden := preload("res://garden.gd")
const Joust := preload("res://joust.gd")
const Opponent := preload("res://addons/kibitz/opponent.gd")
const Rng := preload("res://addons/kibitz/rng.gd")
const Tick := preload("res://addons/kibitz/tick.gd")

enum { STEP, ROLL, HIT, SHOW, BANK }
const CAP := 7


# The twins of melee.py.
class Bare:
	extends "res://addons/kibitz/game.gd"

	var sides: int
	var die: int
	var brawl: bool
	var goal: int
	var length: int
	var stake: int
	var applied := 0

	func _init() -> void:
		hidden = false

	func setup(rng: Rng) -> Dictionary:
		var points := range(players).map(func(_seat: int) -> int: return 0)
		var hands := points.map(func(_seat: int) -> int: return rng.randrange(4))
		return {points = points, hands = hands, turn = 0, clock = 0, banked = false}

	func simultaneous(state: Dictionary) -> bool:
		return brawl and state.clock % 7 == 5

	func actions(state: Dictionary, player: int) -> Array:
		if state.clock >= length or not (brawl or player == state.turn):
			return []
		if player == state.turn:
			var moves := [[STEP, 1], [STEP, 2], [HIT, 1], [SHOW, 0]]
			if die:
				moves.append([ROLL, die])
			if stake:
				moves.append([BANK, 0])
			if state.clock % 9 == 8:
				return moves.slice(0, 1)
			return moves + moves.slice(0, state.points[player] % 2)
		if state.points[player] % 3 == 1:
			return [[HIT, 2], WAIT]
		return [[STEP, 1], [HIT, 1]] if state.clock % 7 in [3, 5] else []

	func apply(state: Dictionary, player: int, action: Array, rng: Rng) -> Dictionary:
		var after := (player + 1) % players
		if action[0] == HIT:
			state.points[after] = maxi(0, state.points[after] - action[1] - state.hands[player] % 2)
		elif action[0] == SHOW:
			state.points[player] += state.hands[player]
			state.hands[player] = (state.hands[player] + state.hands[after] + 1) % 4
		else:
			state.points[player] += rng.randrange(action[1]) if action[0] == ROLL else action[1]
		state.banked = state.banked or action[0] == BANK
		if stake:
			state.points[player] = mini(state.points[player], CAP)
		if player == state.turn and action != [STEP, 1]:
			state.turn = after
		state.clock += 1
		applied += 1
		return state

	func outcome(state: Dictionary) -> Variant:
		if state.banked:
			return state.points.map(func(points: int) -> float: return float(points) / stake)
		if state.points.max() < goal:
			return null
		return state.points.map(func(points: int) -> int: return int(points >= goal))

	func stalled(state: Dictionary) -> Variant:
		if state.clock < length or length % 2:
			return null
		return state.points.map(func(points: int) -> float: return float(points) / goal)

	func teams(_state: Dictionary) -> Array:
		return range(players).map(func(seat: int) -> int: return seat % sides)

	func copy(state: Dictionary) -> Dictionary:
		return state.duplicate(true)


class Open:
	extends Bare

	func features(state: Dictionary, player: int) -> Dictionary:
		var points: int = state.points[player]
		return {points = points, hand = state.hands[player] / 3.0, "odd one" = points % 2}

	func progress(state: Dictionary) -> float:
		return float(state.clock) / (length - 3)


class Secret:
	extends Open

	func redeal(state: Dictionary, player: int, rng: Rng) -> Dictionary:
		for seat in players:
			if seat != player:
				state.hands[seat] = rng.randrange(4)
		return state

	func describe(_state: Dictionary, _player: int, action: Array) -> String:
		return "%d by %d" % action

	func _kibitz_name() -> String:  # Godot does not tell an inner class's name
		return "Secret"


# It has no redeal, and `secret` says what it keeps from seat 1.
class Shy:
	extends "res://addons/kibitz/game.gd"

	var secret: String

	func setup(rng: Rng) -> Array:
		return [0, rng.randrange(9) if secret == "deal" else 0, 0]  # clock, card, die

	func actions(state: Array, player: int) -> Array:
		return [1, 2] if state[0] % 2 == player else []

	func apply(state: Array, _player: int, action: int, rng: Rng) -> Array:
		if state[0] == 30 and secret != "choice":
			return [31, rng.randrange(9), action]
		if state[0] == 4 and secret == "choice":
			return [5, action, 0]
		return [state[0] + 1, state[1], action]

	func outcome(state: Array) -> Variant:
		return null if state[0] < 40 else [1, 0]

	func show(state: Array, player: int) -> String:
		return str(state if player == 0 or not secret else [state[0], state[2]])


var _to_hurry: Array[Opponent] = []


func _initialize() -> void:
	OS.low_processor_usage_mode_sleep_usec = 1
	var cases: Array = JSON.parse_string(FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0]))
	for case: Dictionary in cases:
		print(JSON.stringify(await _play(case)))
	quit()


func _process(_delta: float) -> bool:
	for cpu in _to_hurry:
		cpu.hurry()
	return false


func _play(case: Dictionary) -> Dictionary:
	var kinds := {Bare = Bare, Open = Open, Secret = Secret, Shy = Shy, Joust = Joust, Garden = Garden}
	var game: Rules = kinds[case.kind].new()
	for name: String in case.numbers:
		game.set(name, case.numbers[name])
	var cpus: Array[Opponent] = []
	for own: Dictionary in case.seats:
		cpus.append(Opponent.new(game, own.path, own.level, Rng.new(case.seed, 2 + cpus.size())))
		if cpus[-1].error:
			return {"refused": cpus[-1].error}
	_to_hurry.assign(cpus if case.mode == "hurry" else [])
	var chance := Rng.new(case.seed)
	var tick := Tick.new(game, Rng.new(case.seed, 1))
	var state: Variant = game.setup(chance)
	var moves := []
	var first_frame := Engine.get_process_frames()
	var count := tick.open(state)
	while count > 0 and moves.size() < case.most:
		var picks := {}
		for seat: int in tick.seats.slice(0, count):
			var action: Variant = await _ask(cpus[seat], state, seat, case.mode)
			moves.append("%d %d %s" % [seat, tick.offers[seat].find(action), cpus[seat].strategy])
			if action != null:
				picks[seat] = action
				if not tick.together:
					break
		for seat: int in picks:
			state = game.apply(state, seat, picks[seat], chance)
		count = tick.open(state)
	var pauses := Engine.get_process_frames() - first_frame
	var blind := cpus.map(func(cpu: Opponent) -> int: return cpu.blind_moves)
	return {"moves": moves, "pauses": pauses, "applied": game.get("applied"), "blind": blind}


func _ask(cpu: Opponent, state: Variant, seat: int, mode: String) -> Variant:
	if mode == "choose":
		return cpu.choose(state, seat)
	if mode != "thread":
		return await cpu.think(state, seat, 0.0)
	var thread := Thread.new()
	thread.start(cpu.choose.bind(state, seat))
	return thread.wait_to_finish()
