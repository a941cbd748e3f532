extends "res://addons/kibitz/game.gd"
## A game whose state holds all that a default copy must get right. Seat 0 wins only by "strike".

const MAP := {"rooms": [1, 2]}


class Weapon:
	static var sword := Weapon.new(1)
	var damage: int

	func _init(given: int) -> void:
		assert(given > 0)
		damage = given


class Ogre:
	signal hurt(health: int)
	var cave: Cave
	var den: WeakRef
	var hits := 0
	var health := 2:
		set(value):
			health = value
			hits += 1
			hurt.emit(value)


class Cave:
	var ogre := Ogre.new()
	var awake := {}
	var weapons: Array[Weapon]
	var map := MAP
	var chest := {"gold": 0, "marks": PackedInt32Array()}
	var rooms := []
	var reward: Callable
	var roars := 0
	var turn := 0

	func roar(_health: int, loudness: int) -> void:
		roars += loudness

	func pay(purse: Dictionary) -> void:
		purse.gold += 10


@export var loose := false
var club := Weapon.new(2)


func setup(_rng: Rng) -> Cave:
	var cave := Cave.new()
	cave.ogre.cave = cave
	cave.ogre.den = weakref(cave)
	cave.awake[cave.ogre] = true
	cave.weapons = [Weapon.sword, club]
	cave.rooms = [cave.chest, cave.chest.duplicate(true), cave.chest.marks]
	cave.chest.rooms = cave.rooms
	cave.reward = cave.pay.bind(cave.chest)
	if loose:
		cave.ogre.hurt.connect(func(health: int) -> void: cave.roar(health, 3))
	else:
		cave.ogre.hurt.connect(cave.roar.bind(3))
	return cave


func actions(_cave: Cave, player: int) -> Array:
	return ["rest", "strike"] if player == 0 else []


func apply(cave: Cave, _player: int, action: String, _rng: Rng) -> Cave:
	if action == "strike":
		cave.awake.keys()[0].health -= 1
	cave.reward.call()
	cave.rooms[2].append(1)
	cave.ogre.den.get_ref().ogre.cave.turn += 1
	return cave


func outcome(cave: Cave) -> Variant:
	if cave.turn < 2:
		return null
	var armed: bool = cave.weapons == [Weapon.sword, club] and is_same(cave.map, MAP)
	var gold := [cave.rooms[0].gold, cave.rooms[1].gold, cave.chest.marks.size()]
	var struck := [cave.ogre.health, cave.ogre.hits, cave.roars]
	return [1, 0] if armed and gold + struck == [20, 0, 2, 0, 2, 6] else [0, 1]
