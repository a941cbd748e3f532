extends SceneTree
## A running game: it draws numbers, wins a pack's deals, and asks a served bot for its moves.

const Pack := preload("res://addons/kibitz/pack.gd")
const Rng := preload("res://addons/kibitz/rng.gd")
const ServedBot := preload("res://addons/kibitz/served_bot.gd")


func _initialize() -> void:
	await _run(OS.get_cmdline_user_args())
	quit()


func _run(arguments: PackedStringArray) -> void:
	var rng := Rng.new(-4611686018427387001)
	var deck := [1, 2, 3, 4, 5, 6]
	rng.shuffle(deck)
	var draws := [rng.random(), rng.randint(-3, 3), rng.randrange(2 ** 31 - 5), rng.randrange(2 ** 40)]
	draws += [deck, rng.choices(deck, [1, 0, 2, 0, 0, 0.5], 5), rng.sample(deck, 3)]

	var pack := Pack.new(FileAccess.get_file_as_string(arguments[0]))
	var wins := []
	for proved in pack.deals:
		var hops := preload("res://hops.gd").new()
		var stones: Variant = Pack.start(hops, proved)
		for text: String in proved.moves:
			assert(int(text) in hops.actions(stones, 0))
			stones = hops.apply(stones, 0, int(text), rng)
		wins.append(hops.outcome(stones)[0])

	var game := preload("res://joust.gd").new()
	var bot := ServedBot.new(game, int(arguments[1]))
	var chance := Rng.new(5)
	var state := game.setup(chance)
	var moves := []
	while moves.size() < 6:
		moves.append(await bot.think(state, state.turn % 2))
		state = game.apply(state, state.turn % 2, moves[-1], chance)
	var picked := str(pack.pick(Rng.new(1), "hard").id)
	print(JSON.stringify({"draws": draws, "wins": wins, "picked": picked, "moves": moves}, "", true, true))
