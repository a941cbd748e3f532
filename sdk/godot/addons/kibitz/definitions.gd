extends RefCounted
## Finds the objects that belong to the rules and to no one state, such as the kinds of card.
##
## They are all that the game's own variables hold, static ones too, and all that static variables
## and autoloads hold elsewhere under a name in capitals.

const _Identities := preload("identities.gd")
const _Values := preload("values.gd")

var _found: Dictionary[int, bool] = {}
var _scripts: Dictionary[Script, bool] = {}
var _game: Object
var _state: Variant


## A variable that leads to [param state] holds things that change, and is left out.
func _init(game: Object, state: Variant) -> void:
	_game = game
	_state = state


## The instance ids of the definitions.
func find() -> Dictionary[int, bool]:
	_found[_game.get_instance_id()] = true
	_add_variables(_game, true)
	_add_script(_game.get_script(), true)
	for entry in ProjectSettings.get_global_class_list():
		if ResourceLoader.has_cached(entry.path):
			_add_script(load(entry.path), false)
	var tree := Engine.get_main_loop() as SceneTree
	if tree and OS.get_thread_caller_id() == OS.get_main_thread_id():
		for node in tree.root.get_children():
			if ProjectSettings.has_setting("autoload/" + node.name):
				_add_variables(node, false)
				_add_script(node.get_script(), false)
	return _found


func _add_script(script: Script, own: bool) -> void:
	if script is not GDScript or script in _scripts:
		return
	_scripts[script] = true
	_add_variables(script, own)
	_add_script(script.get_base_script(), own)
	for constant: Variant in script.get_script_constant_map().values():
		if constant is Script:
			_add_script(constant, own and constant.resource_path.is_empty())


## Those of a script are its static ones.
func _add_variables(holder: Object, own: bool) -> void:
	for property in holder.get_property_list():
		var name: String = property.name
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE and (own or name == name.to_upper()):
			var objects: Dictionary[int, bool] = {}
			if _gather(holder.get(name), objects, _Identities.new()):
				_found.merge(objects)


## Add the objects in a value, and say whether it was clear of the state.
func _gather(value: Variant, objects: Dictionary[int, bool], seen: _Identities) -> bool:
	if typeof(value) < TYPE_OBJECT:
		return true
	if is_same(value, _state):
		return false
	var inner := []
	if typeof(value) == TYPE_OBJECT:
		if not is_instance_valid(value) or value is not RefCounted or value is Script:
			return true
		if value != _game and value.get_instance_id() not in objects:
			objects[value.get_instance_id()] = true
			inner = Array(_Values.fields_of(value)).map(value.get)
	elif not _Identities.is_flat(value) and seen.meet(value, true) == null:
		inner = value.keys() + value.values() if value is Dictionary else value
	for item: Variant in inner:
		if not _gather(item, objects, seen):
			return false
	return true
