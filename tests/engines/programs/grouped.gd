extends "res://joust.gd"


func tags(_state: Table, _player: int, action: String) -> Array:
	return [] if action == "rest" else ["card:long" if action.length() > 5 else "card:short"]
