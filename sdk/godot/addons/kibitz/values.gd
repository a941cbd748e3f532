extends RefCounted
## States as JSON data, for games that do not say how.

static var _fields: Dictionary[Script, PackedStringArray] = {}
static var _lock := Mutex.new()


## All that a value holds, as JSON data. A part that holds one of its holders names it by depth.
static func to_data(value: Variant, holders := []) -> Variant:
	match typeof(value):
		TYPE_NIL, TYPE_BOOL, TYPE_INT, TYPE_STRING:
			return value
		TYPE_FLOAT:
			return value if is_finite(value) else str(value)
		TYPE_STRING_NAME, TYPE_CALLABLE, TYPE_SIGNAL:
			return str(value)
	if typeof(value) < TYPE_OBJECT:
		return var_to_str(value)
	for depth in holders.size():
		if is_same(holders[depth], value):
			return "(holder %d)" % depth
	holders.append(value)
	var data: Variant = _contents(value, holders)
	holders.pop_back()
	return data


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


static func _contents(value: Variant, holders: Array) -> Variant:
	if typeof(value) >= TYPE_ARRAY:
		var items := []
		for item: Variant in value:
			items.append(to_data(item, holders))
		return items
	var entries := {}
	if typeof(value) == TYPE_DICTIONARY:
		for key: Variant in value:
			entries[to_text(key, holders)] = to_data(value[key], holders)
		return entries
	if not is_instance_valid(value):
		return null
	if value is Resource and value.resource_path:
		return value.resource_path
	for field in fields_of(value):
		entries[field] = to_data(value.get(field), holders)
	return entries
