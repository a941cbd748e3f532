extends RefCounted
## Makes one copy of a state, in which parts refer to each other as the original's do.
##
## Definitions, constants and resources from files stay the same objects. No _init, getter or setter
## runs. A signal stays connected to methods of the state and of the rules, and to nothing else.

const _Identities := preload("identities.gd")

var _definitions: Dictionary[int, bool]
var _containers := _Identities.new()
## Each object's copy, which is null while it is being made.
var _objects: Dictionary[Object, Object] = {}
## Containers that still hold the original's items. They are filled once the objects that hold them
## exist, so that an item may refer back to its holder.
var _unfilled := []
## Work that waits until every object of the state has its copy.
var _last_steps: Array[Callable] = []


## [param definitions] are the instance ids of objects that are not to be copied.
func _init(definitions: Dictionary[int, bool]) -> void:
	_definitions = definitions


func deep_copy(state: Variant) -> Variant:
	var copy: Variant = _copy(state)
	var done := 0
	while _unfilled or done < _last_steps.size():
		if _unfilled:
			_fill(_unfilled.pop_back())
		else:
			_last_steps[done].call()
			done += 1
	return copy


func _copy(value: Variant) -> Variant:
	match typeof(value):
		TYPE_OBJECT:
			return _copy_object(value) if is_instance_valid(value) else value
		TYPE_CALLABLE:
			return _copy_callable(value)
		TYPE_SIGNAL:
			return Signal(_copy(value.get_object()), value.get_name()) if _is_part(value) else value
	if typeof(value) < TYPE_OBJECT or _is_constant(value):
		return value
	var copy: Variant = value.duplicate()
	var known: Variant = _containers.meet(value, copy)
	if known != null:
		return known
	if not _Identities.is_flat(value):
		_unfilled.append([value, copy])
	return copy


func _fill(pair: Array) -> void:
	var original: Variant = pair[0]
	var copy: Variant = pair[1]
	if original is Array:
		for index: int in original.size():
			if typeof(original[index]) >= TYPE_OBJECT:
				copy[index] = _copy(original[index])
	else:
		copy.clear()
		for key: Variant in original:
			var item: Variant = original[key]
			var place: Variant = key if typeof(key) < TYPE_OBJECT else _copy_key(key)
			copy[place] = item if typeof(item) < TYPE_OBJECT else _copy(item)
	if original.is_read_only():
		copy.make_read_only()


## A key is found by its contents, so those must be final before it is stored.
func _copy_key(key: Variant) -> Variant:
	var waiting := _unfilled.size()
	var copy: Variant = _copy(key)
	while _unfilled.size() > waiting:
		_fill(_unfilled.pop_back())
	return copy


func _is_constant(value: Variant) -> bool:
	if typeof(value) == TYPE_OBJECT:
		return not is_instance_valid(value) or _is_definition(value)
	if value is not Array and value is not Dictionary:
		return typeof(value) < TYPE_OBJECT
	if not value.is_read_only():
		return false
	return (value.keys() + value.values() if value is Dictionary else value).all(_is_constant)


func _is_definition(object: Object) -> bool:
	if object is Resource and (object.resource_path or object is Script):
		return true
	return object.get_instance_id() in _definitions


## Whether a callable or a signal belongs to an object that can be a part of a state.
func _is_part(bound: Variant) -> bool:
	var owner: Object = bound.get_object()
	return owner is RefCounted and owner.get_script() is GDScript and not _is_definition(owner)


func _copy_object(object: Object) -> Object:
	if object in _objects:
		return _objects[object]
	if _is_definition(object):
		return object
	if object is WeakRef:
		return weakref(_copy(object.get_ref()))
	if object is not RefCounted or object.get_script() is not GDScript:
		push_error(
			"A %s cannot be copied. Add copy(state), or set copyable to false." % object.get_class()
		)
		return object
	_objects[object] = null
	# This pair of functions is Godot's only way past a variable's getter and setter.
	var fields := inst_to_dict(object)
	for field: Variant in fields:
		var value: Variant = fields[field]
		if typeof(value) < TYPE_OBJECT:
			continue
		if _is_under_way(value):
			_last_steps.append(_close_ring.bind(object, field, value))
		else:
			fields[field] = _copy(value)
	_objects[object] = dict_to_inst(fields)
	var signals: Array[Dictionary] = object.get_script().get_script_signal_list()
	if signals:
		_last_steps.append(_connect.bind(object, signals))
	return _objects[object]


## Whether a value refers to an object whose copy does not exist yet.
func _is_under_way(value: Variant) -> bool:
	if typeof(value) == TYPE_OBJECT:
		if is_instance_valid(value) and value is WeakRef:
			return _is_under_way(value.get_ref())
		return is_instance_valid(value) and _objects.get(value, value) == null
	if value is Callable and value.get_bound_arguments().any(_is_under_way):
		return true
	return typeof(value) in [TYPE_CALLABLE, TYPE_SIGNAL] and _is_under_way(value.get_object())


## Of objects that hold each other, the one that is made first gets its link afterwards.
func _close_ring(original: Object, field: StringName, value: Variant) -> void:
	var copy := _objects[original]
	var wanted := inst_to_dict(copy)
	wanted[field] = _copy(value)
	copy.set(field, wanted[field])
	var fields := inst_to_dict(copy)
	for name: Variant in fields:
		if not is_same(fields[name], wanted[name]):
			push_error("The setter of '%s' changes a copy. Add copy(state)." % field)


func _connect(original: Object, signals: Array[Dictionary]) -> void:
	for each in signals:
		for link in original.get_signal_connection_list(each.name):
			var owner: Object = link.callable.get_object()
			if _is_method(link.callable) and (owner in _objects or _is_definition(owner)):
				_objects[original].connect(each.name, _copy_callable(link.callable), link.flags)


## A lambda is no method, and Godot gives no way to point it at other objects.
func _is_method(callable: Callable) -> bool:
	var owner := callable.get_object()
	return owner != null and owner.has_method(callable.get_method())


func _copy_callable(callable: Callable) -> Callable:
	if not _is_method(callable) or callable.get_object() is not RefCounted:
		return callable
	var owner: Object = _copy(callable.get_object()) if _is_part(callable) else callable.get_object()
	var arguments := callable.get_bound_arguments().map(_copy)
	var copy := Callable(owner, callable.get_method())
	copy = copy.bindv(arguments) if arguments else copy
	var unbound := callable.get_unbound_arguments_count()
	return copy.unbind(unbound) if unbound else copy
