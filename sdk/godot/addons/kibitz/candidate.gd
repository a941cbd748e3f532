extends RefCounted
## An action, with what a search found it to be worth.

const _Values := preload("values.gd")

var action: Variant
var value: float
## Its index in the list that the rules gave.
var origin: int


func _init(chosen: Variant, worth := 0.0, index := 0) -> void:
	action = chosen
	value = worth
	origin = index


## Sort candidates or other things by value, highest first. Unlike sort_custom, it keeps the order
## of equals.
static func rank(items: Array) -> void:
	for at in range(1, items.size()):
		var item: Variant = items[at]
		var to := at
		while to > 0 and items[to - 1].value < item.value:
			items[to] = items[to - 1]
			to -= 1
		items[to] = item


## A value for which is_same holds between equal actions.
static func identity_of(chosen: Variant) -> Variant:
	return chosen if typeof(chosen) < TYPE_OBJECT else _Values.to_text(chosen)
