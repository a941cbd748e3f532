extends RefCounted
## A learned bot's file: how it reads a game, the names of its inputs, and its weights.

const _Json := preload("json.gd")
const _Network := preload("network.gd")

const _FORMAT := "kibitz-bot"
const _VERSION := 1
const _DAMAGED := "it is damaged. Write it again with `kibitz ship`"

## Why the file cannot be used, if it cannot.
var problem := ""
## The skill of each level of difficulty, weakest first.
var levels := []
## It reads only what show gives its seat.
var sees_show := false
## It tries each action on a copy of the state.
var previews := false
## The seat's number is an input.
var tells_seat := false
## Each seat has its own inputs for the state.
var apart := false
## What each part is, by its shape: its path, with [] for any item.
var kinds := {}
## How large each number gets, by its shape.
var scales := {}
## The paths of the parts that redeal changes.
var secrets := []
## The network's rows, as little-endian 16-bit floats.
var weights := PackedByteArray()

var _numbers: Dictionary[String, int] = {}


## Reads the file from its path, or takes what was parsed from it. [param game] is what Kibitz
## calls the game that it is to play.
func _init(file: Variant, game: String) -> void:
	var data: Variant = _Json.parse(FileAccess.get_file_as_string(file)) if file is String else file
	if data is not Dictionary or not _is_number(data.get("version")):
		_refuse(_DAMAGED)
	elif data.version != _VERSION:
		var versions := "it has version %d, and this addon reads %d" % [data.version, _VERSION]
		_refuse(versions + ". Copy in the addon of the Kibitz that wrote it")
	elif not _is_well_formed(data):
		_refuse(_DAMAGED)
	elif data.game != game:
		_refuse("it learned %s, not %s. Train one with `kibitz learn`" % [data.game, game])
	else:
		_take(data)


## Whether a path or parsed JSON is meant as a learned bot, even if the file has been cut short.
static func is_bot_file(file: Variant) -> bool:
	if file is String and FileAccess.file_exists(file):
		var mark := RegEx.create_from_string(r'"format"\s*:\s*"%s"' % _FORMAT)
		return mark.search(FileAccess.get_file_as_string(file)) != null
	return file is Dictionary and str(file.get("format")) == _FORMAT


## Those of the inputs that the bot has met in practice. [param named] has a [name, weight] for
## each, and the result a number and then a weight.
func numbered(named: Array, factor := 1.0) -> PackedFloat32Array:
	var inputs := PackedFloat32Array()
	for input: Array in named:
		if input[1] and input[0] in _numbers:
			inputs.append(_numbers[input[0]])
			inputs.append(input[1] * factor)
	return inputs


func _take(data: Dictionary) -> void:
	levels = data.levels
	sees_show = data.layout.sees == "show"
	previews = is_same(data.layout.get("previews"), true)
	tells_seat = is_same(data.layout.get("tells_seat"), true)
	apart = is_same(data.layout.get("apart"), true)
	kinds = data.layout.kinds
	scales = data.layout.scales
	secrets = data.layout.secrets
	weights = Marshalls.base64_to_raw(data.weights)
	var inputs: Array = data.inputs
	if weights.size() != _Network.size_of_weights(inputs.size()) or _crc32(weights) != data.checksum:
		_refuse(_DAMAGED)
	for number in inputs.size():
		_numbers[inputs[number]] = number


static func _is_well_formed(data: Dictionary) -> bool:
	var layout: Dictionary = data.layout if data.get("layout") is Dictionary else {}
	var is_text := func(value: Variant) -> bool: return value is String
	var is_skill := func(value: Variant) -> bool: return _is_number(value) and absf(value - 0.5) <= 0.5
	var is_scale := func(value: Variant) -> bool: return _is_number(value) and value > 0
	return (
		[data.get("game"), data.get("weights")].all(is_text)
		and _is_number(data.get("checksum"))
		and layout.get("sees") in ["state", "show"]
		and (data.get("inputs") is Array and data.inputs.all(is_text))
		and (data.get("levels") is Array and data.levels.all(is_skill))
		and (layout.get("secrets") is Array and layout.secrets.all(is_text))
		and (layout.get("kinds") is Dictionary and layout.kinds.values().all(is_text))
		and (layout.get("scales") is Dictionary and layout.scales.values().all(is_scale))
	)


static func _is_number(value: Variant) -> bool:
	return value is float or value is int


## Godot has no CRC-32 for scripts, and a loop would be slow. But gzip's output ends with one.
static func _crc32(bytes: PackedByteArray) -> int:
	var zipped := bytes.compress(FileAccess.COMPRESSION_GZIP)
	return zipped.decode_u32(zipped.size() - 8)


func _refuse(reason: String) -> void:
	problem = "Cannot use this learned bot: %s." % reason
