extends SceneTree
## Lets an opponent think about lair.gd while a screen listens.

const Lair := preload("lair.gd")
const Opponent := preload("addons/kibitz/opponent.gd")

var heard := 0


func _init() -> void:
	var game := Lair.new()
	var cave := game.setup(Lair.Rng.new())
	cave.ogre.hurt.connect(draw)
	cave.ogre.hurt.connect(func(_health: int) -> void: heard += 1)
	var file := FileAccess.open("res://searcher.json", FileAccess.WRITE)
	file.store_string('{"version": 1, "search": "mcts:sims=50"}')
	file.close()
	var opponent := Opponent.new(game, "res://searcher.json")
	var action: Variant = opponent.choose(cave, 0)
	var part := {"gold": 1}
	var states := [[part, part], [part, part.duplicate()], {1: 0, 2: 0}, {2: 0, 1: 0}, {"1": 0, 2: 0}]
	var keys := {}
	for state: Variant in states:
		keys[game.key(state)] = true
	var exact_keys := keys.size() == states.size() and game.key(cave) == game.key(game.copy(cave))
	print(JSON.stringify([action, heard, cave.ogre.health, exact_keys]))
	quit()


func draw(_health: int) -> void:
	heard += 1
