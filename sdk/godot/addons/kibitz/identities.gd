extends RefCounted
## Notes on arrays and dictionaries, each by its identity. A Dictionary would take two that are
## equal for one, and Godot gives them no id.

## For each fingerprint, containers and their notes by turns.
var _buckets := {}


## The container's note. If it has none yet, it gets [param note] and the result is null.
func meet(container: Variant, note: Variant) -> Variant:
	var bucket: Array = _buckets.get_or_add(_fingerprint(container), [])
	for index in range(0, bucket.size(), 2):
		if is_same(bucket[index], container):
			return bucket[index + 1]
	bucket.append(container)
	bucket.append(note)
	return null


## Whether all that a container can hold is numbers, texts and other such values.
static func is_flat(container: Variant) -> bool:
	if container is Array:
		return container.is_typed() and container.get_typed_builtin() < TYPE_OBJECT
	return container is not Dictionary


## It leaves out inner containers, which may hold the outer one.
static func _fingerprint(container: Variant) -> int:
	if is_flat(container):
		return hash(container)
	var sum: int = container.size()
	for item: Variant in container.values() if container is Dictionary else container:
		if typeof(item) < TYPE_DICTIONARY:
			sum = sum * 31 + hash(item)
	return sum
