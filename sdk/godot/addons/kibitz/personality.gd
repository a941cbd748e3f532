extends RefCounted
## A personality file: its search, its curves and its strategies.
##
## A curve is an array of values at even steps from the start of a game to its end.

const _Json := preload("json.gd")

const _VERSION := 1
const _SCALE := 20.0
## Each search's options, with their defaults. A budget of 0 sets no limit.
const _BUDGETS := {"nodes": 0.0, "depth": 0.0, "seconds": 0.0, "skill": 1.0}
const _SEARCHES := {
	"greedy": {"samples": 12.0, "redeals": 6.0, "enough": 0.0},
	"beam": {"samples": 12.0, "redeals": 6.0, "enough": 0.0, "width": 4.0},
	"alphabeta": {"samples": 12.0, "redeals": 6.0, "enough": 0.0},
	"mcts": {"sims": 0.0, "exploration": 0.7, "rollout": 2.0},
}


class _Strategy:
	var weights := {}
	var prospects := {}
	var lean := 0.0


## Why the file cannot be used, if it cannot.
var problem := ""
var search := ""
var options := {}
## The weight of a feature that has no curve.
var other_weight := 1.0
var rivalry := 1.0
var scale := _SCALE
var strategies: Dictionary[String, _Strategy] = {}
## The skill of each level of difficulty, weakest first.
var levels := []

var _weights := {}
var _margin := 0.0
var _patience := 3.0


## Reads a JSON personality file from its path, or takes what was parsed from one.
func _init(file: Variant) -> void:
	var data := _table(_read(file) if file is String else file, "it")
	var version: Variant = data.get("version", _VERSION)
	if _number(version, "version") != _VERSION:
		_refuse("it has version %s, and this addon reads %d" % [version, _VERSION])
	_read_search(str(data.get("search", "beam")))
	for key: String in data:
		match key:
			"version", "name", "search":
				pass
			"rivalry", "scale":
				set(key, _number(data[key], key))
			"margin", "patience":
				set("_" + key, _number(data[key], key))
			"weights":
				_weights = _curves(data[key])
				other_weight = 0.0
			"strategies":
				for title: String in _table(data[key], key):
					strategies[title] = _strategy(_table(data[key][title], title))
			"levels":
				levels = _points(data[key], key)
			_:
				_refuse("there is no '%s' here" % key)


## Whether it says anything about how to judge a position.
func has_taste() -> bool:
	return other_weight == 0 or not strategies.is_empty() or rivalry != 1 or scale != _SCALE


## Each named feature's weight, with this strategy and at this point of the game.
func weights_at(strategy: String, progress: float) -> Dictionary:
	var weights := _weights.merged(strategies[strategy].weights if strategy else {}, true)
	for name: String in weights:
		weights[name] = _at(weights[name], progress)
	return weights


## The strategy to follow next. Another must lead by the margin, and this one have had its turns.
func reconsider(old: String, turns: int, features: Dictionary, progress: float) -> String:
	var best := old
	var most := -INF
	var kept := -INF
	for title in strategies:
		var prospects := strategies[title].prospects
		var total := strategies[title].lean
		for name: String in prospects:
			total += _at(prospects[name], progress) * float(features.get(name, 0))
		if total > most:
			best = title
			most = total
		if title == old:
			kept = total
	return best if old.is_empty() or (most - kept > _margin and turns >= _patience) else old


static func _at(curve: Array, progress: float) -> float:
	var last := curve.size() - 1
	var place := clampf(progress, 0, 1) * last
	var before := int(place)
	return curve[before] + (curve[mini(before + 1, last)] - curve[before]) * (place - before)


func _read(path: String) -> Variant:
	if not FileAccess.file_exists(path):
		_refuse("there is no file %s" % path)
		return null
	var data: Variant = _Json.parse(FileAccess.get_file_as_string(path))
	if data == null:
		_refuse("%s is not JSON" % path)
	return data


func _read_search(text: String) -> void:
	search = text.get_slice(":", 0)
	if search not in _SEARCHES:
		_refuse("there is no search called '%s'" % search)
	options = _BUDGETS.merged(_SEARCHES.get(search, {}))
	for entry in text.substr(search.length() + 1).split(",", false):
		var name := entry.get_slice("=", 0).strip_edges()
		var given := entry.get_slice("=", 1).strip_edges().to_lower()
		var value := given.to_float()
		if name.is_empty() or given == "none":
			continue
		if name not in options:
			_refuse("there is no '%s' here" % name)
		elif not given.is_valid_float():
			_refuse("%s must be a number" % name)
		options[name] = value
		var may_be_zero := name in ["skill", "exploration", "rollout"]
		if value < 0 or (value == 0 and not may_be_zero) or options.skill > 1:
			_refuse("%s cannot be %s" % [name, given])


func _strategy(entries: Dictionary) -> _Strategy:
	var strategy := _Strategy.new()
	for key: String in entries:
		match key:
			"weights", "prospects":
				strategy.set(key, _curves(entries[key]))
			"lean":
				strategy.lean = _number(entries[key], key)
			_:
				_refuse("there is no '%s' here" % key)
	return strategy


func _curves(weights: Variant) -> Dictionary:
	var curves := {}
	for name: String in _table(weights, "a list of weights"):
		curves[name] = _points(weights[name], name)
		if curves[name].is_empty():
			_refuse("%s must be a number" % name)
	return curves


func _points(value: Variant, name: String) -> Array:
	return (value if value is Array else [value]).map(_number.bind(name))


func _number(value: Variant, name: String) -> float:
	if value is float or value is int:
		return value
	_refuse("%s must be a number" % name)
	return 0.0


func _table(value: Variant, name: String) -> Dictionary:
	if value is Dictionary:
		return value
	_refuse("%s must be an object" % name)
	return {}


func _refuse(reason: String) -> void:
	if problem.is_empty():
		problem = "Cannot use this personality: %s. Write it with `kibitz ship`." % reason
