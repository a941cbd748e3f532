extends RefCounted
## A game's rule numbers, by the dotted names that --set takes.

const _Values := preload("values.gd")

const _DEEPEST := 4
const _PLAIN: Array[int] = [TYPE_BOOL, TYPE_INT, TYPE_FLOAT, TYPE_STRING, TYPE_STRING_NAME]


## Every rule number: the exported variables, and what their dictionaries and resources hold.
static func of(game: Object) -> Dictionary:
	var numbers := _places(game)
	for name: String in numbers:
		numbers[name] = _Values.to_data(numbers[name].holder[numbers[name].key])
	return numbers


## Change rule numbers, as a pack's settings ask.
static func change(game: Object, numbers: Dictionary) -> void:
	var places := _places(game)
	for name: String in numbers:
		if name not in places:
			push_error("The game has no rule number '%s'." % name)
			continue
		var holder: Variant = places[name].holder
		var old: Variant = holder[places[name].key]
		var value: Variant = _like(old, numbers[name])
		if value != old:
			holder[places[name].key] = value


## The value with the types of the one that it replaces. JSON has only floats, and a pack may hold
## a value as the text that was typed for it.
static func _like(old: Variant, value: Variant) -> Variant:
	if value is String and old is bool:
		return value.to_lower() in ["true", "yes", "y", "1"]
	if value is String and typeof(old) >= TYPE_ARRAY:
		var texts: Array = value.lstrip("([").rstrip("])").replace(";", ",").split(",", false)
		value = texts.map(func(text: String) -> String: return text.strip_edges())
	if typeof(old) < TYPE_ARRAY:
		var whole: Variant = _Values.with_ints(value)
		return whole if old is int and whole is float else type_convert(value, typeof(old))
	var items: Variant = old.slice(0, 0)
	for index: int in value.size():
		items.append(_like(old[mini(index, old.size() - 1)], value[index]))
	return items


## For each rule number, what holds it and its key there.
static func _places(holder: Variant, prefix := "", depth := 1) -> Dictionary:
	var places := {}
	for key: Variant in _keys(holder):
		var name := prefix + _Values.to_text(key)
		if _is_number(holder[key]):
			places[name] = {"holder": holder, "key": key}
		elif depth < _DEEPEST:
			places.merge(_places(holder[key], name + ".", depth + 1))
	return places


static func _keys(holder: Variant) -> Array:
	if holder is Dictionary:
		return holder.keys()
	if holder is Array:
		return range(holder.size())
	var exported := PROPERTY_USAGE_SCRIPT_VARIABLE | PROPERTY_USAGE_EDITOR
	var names := []
	for property: Dictionary in holder.get_property_list() if holder is Object else []:
		if property.usage & exported == exported:
			names.append(property.name)
	return names


static func _is_number(value: Variant) -> bool:
	if typeof(value) < TYPE_ARRAY:
		return typeof(value) in _PLAIN and (value is not float or is_finite(value))
	var is_plain := func(item: Variant) -> bool: return typeof(item) in _PLAIN
	return not value.is_empty() and Array(value).all(is_plain)
