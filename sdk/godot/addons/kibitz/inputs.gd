extends RefCounted
## Turns JSON data into a learned bot's inputs: named numbers, such as sides[me].hand[]=Fireball
## with weight 1.
##
## Each of these is a place: one path into the data as one seat sees it. That seat is "me", and the
## next "me+1".

const _BotFile := preload("bot_file.gd")
const _Place := preload("inputs.gd")

const USUAL_SCALE := 10.0

## A list of more cells than this is a board.
const _LONG_LIST := 8
const _DEEPEST := 10
const _MOST_ITEMS := 500
const _LONGEST_TEXT := 80
const _EXACT := 12
const _EXACT_IN_LISTS := 255
const _LARGEST := 3.0
const _BITS := 128
## What redeal has drawn is a fair guess, but a noisy one.
const _SECRET_WEIGHT := 0.25

var _file: _BotFile
var _seat: int
var _players: int
var _path := ""
var _shape := ""
var _kind := ""
var _depth := 0
var _weight := 1.0
## It is in a pile or on a board, where a number is as likely a name as an amount.
var _is_item := false
## How many cells the board has on which it lies.
var _cells_around := 1.0
var _fields: Dictionary[String, _Place] = {}
var _cells: Array[_Place] = []
## The places of a pile's size, of any of its items, and of its last.
var _pile: Array[_Place] = []
## The inputs of each plain value that it has held.
var _known: Dictionary[Variant, PackedFloat32Array] = {}


## The place of all that a seat sees.
func _init(file: _BotFile, seat: int, players: int) -> void:
	_file = file
	_seat = seat
	_players = players


## A number's size, and the two nearest marks on a ruler on which 3 is far from 4, but 90 near 100.
## Each input is a [name, weight].
static func number_inputs(path: String, number: float, scale: float) -> Array:
	if not absf(number) < 1e300:
		return []
	var inputs := [[path, clampf(number / scale, -_LARGEST, _LARGEST)]]
	if number == floorf(number) and absf(number) <= _EXACT:
		inputs.append(["%s=%d" % [path, int(number)], 1.0])
	var spot := signf(number) * 2 * log(1 + absf(number)) / log(2.0)
	var mark := floori(spot)
	inputs.append(["%s~%d" % [path, mark], mark + 1 - spot])
	inputs.append(["%s~%d" % [path, mark + 1], spot - mark])
	return inputs


## Add the inputs of all that a value holds.
func walk(value: Variant, sums: Dictionary[int, float]) -> void:
	if not _weight:
		return
	if typeof(value) < TYPE_DICTIONARY:
		var inputs := inputs_of(value)
		for at in range(0, inputs.size(), 2):
			var number := int(inputs[at])
			sums[number] = sums.get(number, 0.0) + inputs[at + 1]
	elif value is Array and (_kind == "by seat" or _kind == "cells"):
		_walk_cells(value, sums)
	elif value is Array:
		_walk_pile(value, sums)
	elif _kind == "by seat":
		var seats: Array = value.keys()
		seats.sort_custom(_comes_first)
		_walk_cells(seats.map(func(key: String) -> Variant: return value[key]), sums)
	else:
		for name: String in value:
			field(name).walk(value[name], sums)


func field(name: String) -> _Place:
	if name not in _fields:
		# These marks end the path in an input's name.
		var plain := name.replace("=", "_").replace("~", "_").replace("&", "_")
		var step := "." + plain if _path else plain
		var is_apart := _file.apart and _depth == 0 and name == "state"
		_fields[name] = _below("state of %d" % _seat if is_apart else step, step)
	return _fields[name]


## Those of a text, a number, a bool or null.
func inputs_of(value: Variant) -> PackedFloat32Array:
	if value not in _known:
		var named := []
		if value != null:
			named = _text_inputs(value) if value is String else _number_inputs(value)
		# Each cell of a board counts for less, or the board would drown all else.
		_known[value] = _file.numbered(named, _weight * sqrt(minf(1, _LONG_LIST / _cells_around)))
	return _known[value]


func _walk_cells(items: Array, sums: Dictionary[int, float]) -> void:
	for index in mini(items.size(), _MOST_ITEMS):
		if index == _cells.size():
			_cells.append(_cell(index))
		_cells[index].walk(items[index], sums)


func _cell(index: int) -> _Place:
	var place := _below("[%s]" % (_seat_name(index) if _kind == "by seat" else str(index)), "[]")
	place._cells_around = _cells_around * _file.scales.get(_shape + "#", 1.0)
	place._is_item = _kind == "cells" and place._cells_around > _LONG_LIST
	return place


## How many it holds, each wherever it lies, and which is the last if all are plain.
func _walk_pile(items: Array, sums: Dictionary[int, float]) -> void:
	if items.is_empty():
		return
	if _pile.is_empty():
		_pile = [_below("#", "#"), _below("[]", "[]"), _below("[last]", "[]")]
		_pile[1]._is_item = true
		_pile[2]._is_item = true
	_pile[0].walk(items.size(), sums)
	var all_plain := true
	for index in range(maxi(items.size() - _MOST_ITEMS, 0), items.size()):
		_pile[1].walk(items[index], sums)
		all_plain = all_plain and typeof(items[index]) < TYPE_DICTIONARY
	if all_plain:
		_pile[2].walk(items[-1], sums)


func _below(step: String, shape_step: String) -> _Place:
	var place := _Place.new(_file, _seat, _players)
	place._path = _path + step
	place._shape = _shape + shape_step
	place._kind = _file.kinds.get(place._shape, "")
	place._depth = _depth + 1
	place._weight = _weight
	if place._path in _file.secrets:
		# Without previews it practised on true states, and so was not let look at secrets.
		place._weight = _SECRET_WEIGHT if _file.previews else 0.0
	if place._kind == "ignored" or place._depth > _DEEPEST:
		place._weight = 0.0
	return place


func _text_inputs(text: String) -> Array:
	return [["%s=%s%s" % [_path, text.left(_LONGEST_TEXT), _for_seat()], 1.0]] if text else []


func _number_inputs(value: Variant) -> Array:
	var number := float(value)
	var is_whole := number == floorf(number)
	if _kind == "seat" and is_whole and number >= 0 and number < _players:
		return [["%s=%s" % [_path, _seat_name(int(value))], 1.0]]
	if _kind == "bits" and is_whole:
		var inputs := []
		for bit in _BITS:
			if int(value) & (1 << mini(bit, 63)):  # a negative number's high bits are all set
				inputs.append(["%s&%d" % [_path, bit], 0.5])
		return inputs
	if _is_item and is_whole and absf(number) <= _EXACT_IN_LISTS:
		return [["%s=%d%s" % [_path, int(value), _for_seat()], 1.0]]
	return number_inputs(_path, number, _file.scales.get(_shape, USUAL_SCALE)) if number else []


## Who owns a mark on a board is not known, so each seat has learned it apart.
func _for_seat() -> String:
	return " for %d" % _seat if _cells_around > _LONG_LIST and _players > 1 else ""


func _seat_name(other: int) -> String:
	var after := posmod(other - _seat, _players)
	return "me+%d" % after if after else "me"


static func _comes_first(one: String, other: String) -> bool:
	return one < other if one.length() == other.length() else one.length() < other.length()
