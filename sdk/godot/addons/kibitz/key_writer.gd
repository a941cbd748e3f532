extends RefCounted
## Writes one state's default key. Unlike a snapshot, it tells apart all that can play differently:
## types, classes, the order of a dictionary, and one part held twice from two that are equal.

const _Identities := preload("identities.gd")
const _Values := preload("values.gd")

var _containers := _Identities.new()
var _objects: Dictionary[Object, int] = {}
var _words := []


func key_of(state: Variant) -> String:
	_add(state)
	return Marshalls.variant_to_base64(_words)


## A part begins with a list that says what it is. No plain value is a list, so none is taken for one.
func _add(value: Variant) -> void:
	var place := _words.size()
	if typeof(value) < TYPE_OBJECT:
		_words.append(value)
	elif typeof(value) == TYPE_OBJECT:
		_add_object(value if is_instance_valid(value) else null)
	elif value is Callable or value is Signal:
		_words.append([str(value)])
		_add(value.get_object() if value.get_object() is RefCounted else null)
		_add(value.get_bound_arguments() if value is Callable else null)
	elif _is_repeat(_containers.meet(value, place)):
		return
	elif _Identities.is_flat(value):
		_words.append([value])
	else:
		_words.append([typeof(value), value.size()])
		for item: Variant in value.keys() + value.values() if value is Dictionary else value:
			if typeof(item) < TYPE_OBJECT:
				_words.append(item)
			else:
				_add(item)


func _add_object(object: Object) -> void:
	if object == null:
		_words.append(null)
	elif object is WeakRef:
		_add(object.get_ref())
	elif object is Resource and object.resource_path:
		_words.append([object.resource_path])
	elif not _is_repeat(_objects.get(object)):
		_objects[object] = _words.size()
		if object.get_script() is GDScript:
			var fields := inst_to_dict(object)
			fields["@subpath"] = str(fields["@subpath"])
			_words.append([TYPE_OBJECT, fields.size()])
			fields.values().map(_add)
		else:
			_words.append([object.get_class()])
			Array(_Values.fields_of(object)).map(object.get).map(_add)


func _is_repeat(first_place: Variant) -> bool:
	if first_place != null:
		_words.append([first_place])
	return first_place != null
