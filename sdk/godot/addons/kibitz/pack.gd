extends RefCounted
## A pack of proved deals, as `kibitz pack` writes it.
##
## To ship one, add *.jsonl to the export preset's filter for files that are not resources.

const _Game := preload("game.gd")
const _Json := preload("json.gd")
const _Numbers := preload("numbers.gd")
const _Rng := preload("rng.gd")
const _Values := preload("values.gd")

const _VERSION := 1

## Each has an id, a deal, settings, the moves that win it, a difficulty and a rating.
var deals: Array[Dictionary] = []
## Why the text is no pack, or nothing if it is one.
var error := ""


## [param text] is the whole file, as FileAccess.get_file_as_string gives it.
func _init(text: String) -> void:
	var lines := text.replace("\ufeff", "").split("\n")
	for index in lines.size():
		if lines[index].strip_edges().is_empty():
			continue
		var parsed: Variant = _Values.with_ints(_Json.parse(lines[index]))
		var entry: Dictionary = parsed if parsed is Dictionary else {}
		if [entry.get("format"), entry.get("version")] != ["kibitz-pack", _VERSION]:
			error = "Line %d is not from a Kibitz pack of version %d." % [index + 1, _VERSION]
			deals.clear()
			return
		deals.append(entry)


## One of the deals at random, or one of those that are "easy", "medium" or "hard".
func pick(rng: _Rng, difficulty := "") -> Dictionary:
	var fits := func(proved: Dictionary) -> bool: return difficulty in ["", proved.difficulty]
	return rng.choice(deals.filter(fits))


## Give a new game the deal's rule numbers, and return its first state.
static func start(game: _Game, proved: Dictionary) -> Variant:
	_Numbers.change(game, proved.settings)
	return game.start(proved.duplicate(true).deal, _Rng.new())
