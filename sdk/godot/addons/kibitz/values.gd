extends RefCounted
## Copies of states, and states as JSON data, for games that do not say how.

static var _fields: Dictionary[Script, PackedStringArray] = {}
static var _lock := Mutex.new()


## A copy that shares nothing changeable. It keeps scripts, and objects that refer to each other.
## Resources that were loaded from files are shared, as Godot shares them.
static func deep_copy(value: Variant, copies := {}) -> Variant:
	match typeof(value):
		TYPE_ARRAY:
			var items: Array = value.duplicate()
			if not items.is_typed() or items.get_typed_builtin() >= TYPE_OBJECT:
				for index in items.size():
					if typeof(items[index]) >= TYPE_OBJECT:
						items[index] = deep_copy(items[index], copies)
			return items
		TYPE_DICTIONARY:
			var entries: Dictionary = value.duplicate()
			entries.clear()
			for key: Variant in value:
				entries[deep_copy(key, copies)] = deep_copy(value[key], copies)
			return entries
		TYPE_OBJECT:
			return _copy_object(value, copies)
	return value.duplicate() if typeof(value) > TYPE_ARRAY else value


## All that a value holds, as JSON data. An object that holds one of its holders names it by depth.
static func to_data(value: Variant, holders := []) -> Variant:
	match typeof(value):
		TYPE_NIL, TYPE_BOOL, TYPE_STRING:
			return value
		TYPE_INT:
			return value if absi(value) < 1 << 53 else str(value)
		TYPE_FLOAT:
			return value if is_finite(value) else str(value)
		TYPE_STRING_NAME, TYPE_CALLABLE, TYPE_SIGNAL:
			return str(value)
		TYPE_DICTIONARY:
			var entries := {}
			for key: Variant in value:
				entries[to_text(key, holders)] = to_data(value[key], holders)
			return entries
		TYPE_OBJECT:
			return _object_data(value, holders)
	if typeof(value) < TYPE_ARRAY:
		return var_to_str(value)
	var items := []
	for item: Variant in value:
		items.append(to_data(item, holders))
	return items


## A string as it is, and anything else as JSON.
static func to_text(value: Variant, holders := []) -> String:
	var data: Variant = to_data(value, holders)
	return data if data is String else JSON.stringify(data, "", true, true)


## Parsed JSON with its whole numbers as ints, since Godot reads every number as a float.
static func with_ints(data: Variant) -> Variant:
	if data is float and data == floorf(data) and absf(data) < 1 << 53:
		return int(data)
	if data is Array:
		return data.map(with_ints)
	if data is Dictionary:
		var entries := {}
		for key: String in data:
			entries[key] = with_ints(data[key])
		return entries
	return data


## The variables that an object's script declares.
static func fields_of(object: Object) -> PackedStringArray:
	var script: Script = object.get_script()
	if script == null:
		return []
	_lock.lock()
	if script not in _fields:
		var names := PackedStringArray()
		for property in object.get_property_list():
			if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
				names.append(property.name)
		_fields[script] = names
	var known := _fields[script]
	_lock.unlock()
	return known


static func _copy_object(object: Object, copies: Dictionary) -> Object:
	if object == null or (object is Resource and object.resource_path):
		return object
	if object in copies:
		return copies[object]
	if object is not RefCounted or object.get_script() == null:
		push_error(
			"A %s cannot be copied. Add copy(state), or set copyable to false." % object.get_class()
		)
		return object
	var copy := _blank(object.get_script())
	copies[object] = copy
	for field in fields_of(object):
		copy.set(field, deep_copy(object.get(field), copies))
	return copy


## Godot makes no object without calling its _init, so that gets empty arguments.
static func _blank(script: GDScript) -> Object:
	for method in script.get_script_method_list():
		if method.name == "_init":
			var needed: int = method.args.size() - method.default_args.size()
			return script.callv("new", method.args.slice(0, needed).map(_empty_argument))
	return script.new()


static func _empty_argument(argument: Dictionary) -> Variant:
	return null if argument.type in [TYPE_NIL, TYPE_OBJECT] else type_convert(null, argument.type)


static func _object_data(object: Object, holders: Array) -> Variant:
	if object == null:
		return null
	if object in holders:
		return "(holder %d)" % holders.find(object)
	if object is Resource and object.resource_path:
		return object.resource_path
	var entries := {}
	holders.append(object)
	for field in fields_of(object):
		entries[field] = to_data(object.get(field), holders)
	holders.pop_back()
	return entries
